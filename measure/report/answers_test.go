package report_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/growth"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
)

// sized plans the sources, and gives each table twice the bytes of its files, give or take a tenth.
func sized(t *testing.T, sources ...report.Source) report.Input {
	t.Helper()
	var files []plan.File
	for _, s := range sources {
		files = append(files, plan.Files(s.Files)...)
	}
	p, err := plan.New(files, nil, plan.Options{KeepCopies: true})
	if err != nil {
		t.Fatal(err)
	}
	p.Target = &plan.Target{Name: "postgres", Title: "PostgreSQL"}
	p.Total.Loaded = new(plan.Loaded)
	for _, table := range p.Tables {
		n := table.Bytes
		table.Loaded = &plan.Loaded{Bytes: 2 * n, TableBytes: n * 3 / 2, IndexBytes: n / 2, LowBytes: n * 18 / 10, HighBytes: n * 22 / 10}
		p.Total.Loaded.Add(table.Loaded)
	}
	return report.Input{Time: noon, Sources: sources, Plan: p}
}

func withDeliveries(s report.Source, records ...int64) report.Source {
	for day, n := range records {
		s.Deliveries = append(s.Deliveries, growth.Delivery{Time: noon.AddDate(0, 0, day), Files: 1, Records: n})
	}
	return s
}

func TestAReportOpensWithSizeTimeCostAndGrowth(t *testing.T) {
	orders := withDeliveries(counted("orders.csv", 100e9, 1e9), 997e6, 998e6, 999e6, 1e9)
	in := sized(t, orders, counted("stores.csv", 50e9, 1000))
	in.Plan.Forecast = &plan.Forecast{Load: &plan.Span{LowSeconds: 3600, HighSeconds: 5400}}
	in.Prices = report.Prices{GBMonth: &report.Price{Amount: 0.1, Currency: "$"}, Hour: &report.Price{Amount: 4, Currency: "$"}}
	r := report.Build(in)
	// A million records of 200 bytes a day are 73 GB a year, give or take a quarter; at the top they compound.
	want := []string{
		"In PostgreSQL the data takes about 300 GB (270 GB to 330 GB), 2 times the size of its files. Indexes are 75.0 GB of that.",
		"Loading is forecast to take 1 h 00 min to 1 h 30 min.",
		"At the prices entered, storing it costs $27.00 to $33.00 a month, and loading it costs $4.00 to $6.00.",
		"Going by past deliveries, the size in PostgreSQL grows by 6.09 GB a month (≈ +30,000,000 records). In 12 months it is 319 GB to 447 GB, " +
			"which costs $31.93 to $44.73 a month. That adds nothing for 1 source with too few deliveries.",
		"The 2 sources hold 150 GB and 1,000,001,000 records.",
	}
	for i := range want {
		if r.Summary[i] != want[i] {
			t.Errorf("got  %s\nwant %s", r.Summary[i], want[i])
		}
	}
	if got := strings.Join(r.Assumptions(), " "); !strings.Contains(got, "If every delivery is appended instead, the size in 12 months is about 73.3 TB") {
		t.Errorf("the other reading is not given: %s", got)
	}
	data, _ := json.Marshal(r)
	if parsed, err := report.Parse(data); err != nil || !reflect.DeepEqual(parsed, r) {
		t.Errorf("the report does not survive its JSON: %v", err)
	}
}

func TestEachAnswerNeedsItsInputs(t *testing.T) {
	price := &report.Price{Amount: 1}
	short := withDeliveries(counted("a.csv", 1000, 10), 8, 9, 10)
	if r := report.Build(report.Input{Sources: []report.Source{short}, Prices: report.Prices{GBMonth: price, Hour: price}}); r.HasAnswers() {
		t.Errorf("prices and three deliveries gave %q", r.Summary)
	}
	in := sized(t, short)
	in.Prices.Hour = price
	if r := report.Build(in); r.Loaded == nil || r.Cost != nil || r.Growth != nil {
		t.Errorf("a size and the price of an hour gave %q", r.Summary)
	}
	r := build(withDeliveries(counted("a.csv", 1000, 10), 12, 9, 11, 10))
	if r.Loaded != nil || r.Growth.BytesPerMonth != 30438 || !strings.Contains(r.Summary[0], "the size of the files grows") {
		t.Errorf("batches of 1,000 bytes a day and no target gave %+v, %q", r.Growth, r.Summary)
	}
}

func TestASharedFileGrowsOnce(t *testing.T) {
	a := withDeliveries(counted("a.csv", 1000, 10), 12, 9, 11, 10)
	again := a
	again.Name = "again"
	if once, twice := build(a).Growth, build(a, again).Growth; once.Bytes != twice.Bytes || once.RecordsPerMonth != twice.RecordsPerMonth {
		t.Errorf("%+v, and with the file in two sources %+v", once, twice)
	}
}

func TestATableWithNoSizeIsNamedAndItsReasonIsRedacted(t *testing.T) {
	in := sized(t, counted("a.csv", 1000, 10), counted("b.csv", 10, 1))
	in.Plan.Tables[0].Loaded.Uncovered = []string{"The type of the column secret is not known."}
	in.Plan.Tables[1].Loaded, in.Plan.Tables[1].Unsized = nil, "/srv/secret/b.csv changed"
	in.Plan.Total.Loaded.Incomplete = true
	r := report.Build(in)
	whole, _ := json.Marshal(r)
	redacted, _ := json.Marshal(r.Redacted())
	if strings.Count(string(whole), "secret") != 3 || strings.Contains(string(redacted), "secret") {
		t.Errorf("whole: %s\nredacted: %s", whole, redacted)
	}
	if got := r.Redacted(); !strings.Contains(got.Summary[0], "the part that could be sized") || got.Loaded.Tables[1].Loaded != nil {
		t.Errorf("%q, %+v", got.Summary, got.Loaded.Tables)
	}
}

func TestRowsThatATrialRejectedNeedAttention(t *testing.T) {
	in := sized(t, counted("a.csv", 1000, 10))
	row := plan.RejectedRow{Path: "/srv/drop/a.csv", Line: 7, Reason: `invalid input syntax for type integer: "secret"`}
	in.Plan.Trial = &plan.Trial{Rejections: []plan.Rejection{{Table: "a", Share: 0.5, Examples: []plan.RejectedRow{row}}}}
	r := report.Build(in)
	if got := r.Attention(); len(got) != 1 || !strings.Contains(got[0].Sources[0].Detail, "a.csv:7: invalid input") {
		t.Errorf("%+v", got)
	}
	redacted, _ := json.Marshal(r.Redacted())
	if strings.Contains(string(redacted), "secret") || !strings.Contains(r.Redacted().Summary[1], "would fail") {
		t.Errorf("%s", redacted)
	}
}

func TestASizeSaysThatPartOfTheSchemaWasNotRead(t *testing.T) {
	in := sized(t, counted("a.csv", 1000, 10))
	in.Plan.Unread = []plan.Unread{{File: "schema.sql", Line: 3, Text: "CREATE INDEX"}}
	if got := report.Build(in).Redacted().Summary[0]; !strings.Contains(got, "may be too low") {
		t.Error(got)
	}
}

func TestAShareLinkQuotesNothingThatATrialLacked(t *testing.T) {
	source := counted("a.csv", 1000, 10)
	tried := plan.TrialTable{
		Name: "a", Fingerprint: plan.Fingerprint(nil), Records: 10, Bytes: 1000, RecordBytes: 100, Runs: 3,
		TrialTimes: plan.TrialTimes{CopySeconds: 1}, Lacks: []string{"CHECK (customer <> 'secret')", "trigger\tsecret"},
	}
	p, err := plan.New(plan.Files(source.Files), nil, plan.Options{Rates: plan.Rates{Trial: &plan.Trial{Tables: []plan.TrialTable{tried}}}})
	if err != nil {
		t.Fatal(err)
	}
	r := report.Build(report.Input{Sources: []report.Source{source}, Plan: p})
	redacted, _ := json.Marshal(r.Redacted())
	if !strings.Contains(strings.Join(r.Assumptions(), " "), "secret") || strings.Contains(string(redacted), "secret") ||
		!strings.Contains(string(redacted), "lacked some of its definition.") {
		t.Errorf("whole: %q\nredacted: %s", r.Assumptions(), redacted)
	}
}

func TestTheTimeWithoutKeysComesWithTheTimeToAddThem(t *testing.T) {
	in := sized(t, counted("a.csv", 1000, 10))
	in.Plan.Forecast = &plan.Forecast{
		WithoutKeys: &plan.Span{LowSeconds: 3600, HighSeconds: 3600}, AddKeys: &plan.Span{LowSeconds: 7200, HighSeconds: 7200},
	}
	if got := report.Build(in).Summary[1]; !strings.HasSuffix(got, "adding them afterwards takes about 2 h 00 min.") {
		t.Error(got)
	}
}
