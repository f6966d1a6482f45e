package report_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/storage"
	_ "github.com/weighbridge/weighbridge/measure/storage/s3"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var noon = time.Date(2026, 3, 4, 13, 0, 0, 0, time.FixedZone("CET", 3600))

func source(name string, facts weight.Facts) report.Source {
	facts.CountedAt, facts.EstimatedAt = noon, noon
	return report.Source{Name: name, Path: "/srv/drop/" + name, Current: weight.Decide(facts)}
}

func file(path string, bytes, records int64) weight.FileCount {
	return weight.FileCount{
		Outcome: weight.Outcome{Path: path, Status: storage.StatusOK, Identity: storage.Identity{SizeBytes: bytes}},
		Weight:  &weight.Weight{Bytes: bytes, Records: records},
	}
}

func withFiles(name string, files ...weight.FileCount) report.Source {
	results := weight.Results{Counted: files}
	s := source(name, weight.Facts{Count: new(weight.SumCounts(files)), Outcomes: results.Outcomes()})
	s.Files = results
	return s
}

func counted(name string, bytes, records int64) report.Source {
	return withFiles(name, file("/srv/drop/"+name, bytes, records))
}

func estimated(name string, bytes, records, margin int64) report.Source {
	return source(name, weight.Facts{Estimate: &weight.EstimateTotal{Files: 1, Approximation: &weight.Approximation{
		Bytes: bytes, Records: records, Interval: &weight.Interval{Low: records - margin, High: records + margin},
	}}})
}

func failed(name string, status storage.Status) report.Source {
	return withFiles(name, weight.FileCount{Outcome: weight.Outcome{Status: status}})
}

func unweighed(name, path string) report.Source {
	return report.Source{Name: name, Path: path, Current: weight.Decide(weight.Facts{})}
}

func build(sources ...report.Source) report.Report {
	return report.Build(report.Input{Time: noon, Sources: sources})
}

func TestSummary(t *testing.T) {
	partial, unbounded := counted("logs", 1e9, 500), estimated("packed", 1e6, 123_456, 0)
	partial.Current.Files, partial.Current.FailedFiles, partial.Current.Stale = 5, 2, weight.FilesChanged
	unbounded.Current.Bounds, unbounded.Current.ExpandedBytes = nil, 9e6
	for name, c := range map[string]struct {
		in   report.Input
		want []string
	}{
		"no sources": {want: []string{"There are no sources in this report."}},
		"one, empty": {report.Input{Sources: []report.Source{counted("a", 0, 0)}}, []string{
			"The source holds 0 B and 0 records.", "The records were counted exactly.",
		}},
		"no weight": {report.Input{Sources: []report.Source{failed("a", storage.StatusUnmounted), unweighed("b", "")}}, []string{
			"The size of this load is not known, since no source has a weight.",
			"2 sources were not weighed (a: drive not mounted; b: not weighed yet).",
		}},
		"no interval": {report.Input{Sources: []report.Source{unbounded}}, []string{
			"The source holds 1.00 MB (about 9.00 MB unpacked) and an estimated 120,000 records (with no known margin of error).",
			"The records were estimated from samples, not counted.",
		}},
		"mixed": {report.Input{
			Sources: []report.Source{partial, failed("gone", storage.StatusMissing), estimated("events", 2e9, 1_000_123, 10_000), counted("orders", 3e9, 2_000_000)},
			Plan:    &plan.Plan{Forecast: &plan.Forecast{Load: &plan.Span{LowSeconds: 600, HighSeconds: 1200}}},
		}, []string{
			"Of 4 sources, the 3 that were weighed hold 6.00 GB and an estimated 3,001,000 records (95% interval 2,990,000 to 3,011,000).",
			"2 sources were counted exactly, and 1 estimated from a sample.",
			"The whole load may be larger: the total leaves out 1 source that was not weighed (gone: missing), and 2 files that could not be weighed in 1 source.",
			"1 source is stale, so its figures may be out of date.",
			"The 2 largest sources, orders and events, make up 83% of the size.",
			"Loading what was weighed is forecast to take 10 min to 20 min.",
		}},
		"a shared file": {report.Input{
			Sources: []report.Source{withFiles("a", file("own", 9998, 9), file("shared", 1, 1)), withFiles("b", file("shared", 1, 1))},
		}, []string{
			"The 2 sources hold 10.0 kB and 10 records. 1 file that several sources share is counted once.",
			"The records were counted exactly.", "The largest source, a, makes up >99% of the size.",
		}},
	} {
		if got := report.Build(c.in).Summary; !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestChangeTakesNeitherAFailureNorLuckForAFall(t *testing.T) {
	earlier := build(counted("grew", 100, 10), counted("broke", 900, 90), counted("shrank in part", 500, 50), counted("left", 7, 1),
		counted("old name", 30, 3), estimated("resampled", 5000, 1000, 50))
	renamed, partial := counted("old name", 30, 3), counted("shrank in part", 100, 10)
	renamed.Name, partial.Current.Files, partial.Current.FailedFiles = "new name", 2, 1
	r := report.Build(report.Input{Earlier: &earlier, Sources: []report.Source{
		counted("grew", 150, 15), failed("broke", storage.StatusCutOff), partial, counted("came", 8, 1), renamed, counted("resampled", 5000, 1020),
	}})
	var got []string
	for _, shift := range r.Change.Sources {
		got = append(got, shift.Name+": "+string(shift.Kind))
	}
	want := []string{"grew: changed", "came: new", "left: gone", "shrank in part: not comparable", "broke: not comparable"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	const wantSentence = "Since the report of 4 Mar 2026, 12:00 UTC, the 3 sources weighed both times changed by +50 B and +5 records; " +
		"1 source is new; 1 source is gone; 2 sources are not comparable."
	if !slices.Contains(r.Summary, wantSentence) {
		t.Errorf("summary %q", r.Summary)
	}
}

func TestAnUnchangedSourceAddsNothingToTheChange(t *testing.T) {
	noInterval := estimated("large", 9000, 1_130_000, 0)
	noInterval.Current.Bounds = nil
	exact := counted("large", 9000, 1_000_000)
	for name, large := range map[string][2]report.Source{
		"counted since":           {estimated("large", 9000, 1_000_860, 2000), exact},
		"the interval missed":     {estimated("large", 9000, 1_002_500, 2000), exact},
		"there was no interval":   {noInterval, exact},
		"estimated a second time": {estimated("large", 9000, 1_000_860, 2000), estimated("large", 9000, 999_000, 2000)},
	} {
		earlier := build(large[0], counted("small", 100, 10))
		r := report.Build(report.Input{Earlier: &earlier, Sources: []report.Source{large[1], counted("small", 600, 510)}})
		sentence := r.Summary[len(r.Summary)-1]
		if !strings.HasSuffix(sentence, "+500 B and +500 records.") || r.Change.After.Records-r.Change.Before.Records != 500 {
			t.Errorf("%s: %s From %+v to %+v", name, sentence, r.Change.Before, r.Change.After)
		}
	}
	earlier := build(estimated("large", 9000, 2_000_000, 2000))
	r := report.Build(report.Input{Earlier: &earlier, Sources: []report.Source{exact}})
	if !strings.HasSuffix(r.Summary[len(r.Summary)-1], "≈ −1,000,000 records.") {
		t.Errorf("a count far outside the interval gave %q", r.Summary)
	}
}

func TestAStaleSourceIsNotCalledUnchanged(t *testing.T) {
	earlier := build(counted("a", 100, 10), counted("b", 100, 10))
	for stale, want := range map[weight.Staleness]int{weight.FilesChanged: 1, weight.LastRunFailed: 1, weight.Overdue: 0} {
		b := counted("b", 100, 10)
		b.Current.Stale = stale
		r := report.Build(report.Input{Earlier: &earlier, Sources: []report.Source{counted("a", 100, 10), b}})
		if r.Change.Count(report.NotComparable) != want || r.Change.Compared != 2-want {
			t.Errorf("%s: %q", stale, r.Summary)
		}
	}
}

func TestChangeOfASharedFile(t *testing.T) {
	twice := func(records int64, earlier *report.Report, more ...report.Source) report.Report {
		shared := file("shared", records, records)
		return report.Build(report.Input{Sources: append(more, withFiles("a", shared), withFiles("b", shared)), Earlier: earlier})
	}
	earlier := twice(10, nil)
	for want, r := range map[string]report.Report{
		"+5 records.":                         twice(15, &earlier),
		"+10 records (counting a shared file": twice(15, &earlier, unweighed("c", "")),
	} {
		if !strings.Contains(strings.Join(r.Summary, " "), want) {
			t.Errorf("no %q in %q", want, r.Summary)
		}
	}
}

func TestRedactedHasNoPathsAndNoContents(t *testing.T) {
	var sources []report.Source
	for _, namePath := range [][2]string{
		{"/srv/secret/a/orders.csv", "/srv/secret/a/orders.csv"},
		{"secret/b/orders.csv", "secret/b/orders.csv"},
		{"my secret/c", "/srv/my secret/c"},
		{"my secret/moved.csv", "/elsewhere"},
		{`C:\secret\d\`, "/elsewhere"},
		{"copy of /srv/secret/e", "/elsewhere"},
		{"Orders 2026/27", "/srv/secret/f"},
		{"Sales / EMEA", "/srv/secret/g"},
		{"EU/orders", "/srv/secret/h"},
		{"secret-bucket", "s3://secret-bucket/"},
		{"s3://secret-lake", "s3://secret-lake"},
	} {
		malformed := weight.Outcome{Path: "/srv/secret/x", Status: storage.StatusMalformed, Error: `has "secret" in line 3`}
		noted := file("/srv/secret/y", int64(100-len(sources)), 1)
		noted.Findings = []weight.Finding{
			{Code: "columns_changed", Message: "The column secret is new."}, {Code: "of_the_future", Message: "secret"},
		}
		s := withFiles(namePath[0], weight.FileCount{Outcome: malformed}, noted)
		s.Path = namePath[1]
		sources = append(sources, s)
	}
	earlier := report.Build(report.Input{Title: "secret", Sources: []report.Source{unweighed("", "/srv/secret/left.csv")}})
	r := report.Build(report.Input{Earlier: &earlier, Sources: append(sources, unweighed("", "/srv/secret/unweighed"))})
	before, shared := asJSON(t, r), r.Redacted()
	text := asJSON(t, shared)
	if strings.Contains(text, "secret") || strings.Contains(text, "/srv") || strings.Contains(text, "elsewhere") {
		t.Errorf("leak in %s", text)
	}
	var names []string
	for _, row := range shared.Sources {
		names = append(names, row.Name)
	}
	want := []string{
		"…/orders.csv", "…/orders.csv (2)", "…/c", "…/moved.csv", "…/d", "…/e", "Orders 2026/27", "Sales / EMEA",
		"EU/orders", "S3 bucket", "S3 bucket (2)", "…/unweighed",
	}
	if !slices.Equal(names, want) || len(shared.Attention()) != 4 {
		t.Errorf("names %q, attention %+v", names, shared.Attention())
	}
	if asJSON(t, r) != before || !strings.Contains(before, "The column secret is new.") {
		t.Error("the report itself lost its details")
	}
}

func TestTextCannotDriveATerminal(t *testing.T) {
	r := report.Build(report.Input{Title: "a\x1b[2J", Notes: "one\r\ntwo\x07\n", Sources: []report.Source{unweighed("x\u202ey\xff\u009b\té売", "")}})
	got, want := []string{r.Title, r.Notes, r.Sources[0].Name}, []string{`a\x1b[2J`, "one\ntwo\\a", `x\u202ey\xff\u009b\té売`}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParse(t *testing.T) {
	earlier := build(counted("a", 1, 1))
	r := report.Build(report.Input{Time: noon, Earlier: &earlier, Sources: []report.Source{estimated("a", 9, 5, 1), failed("b", storage.StatusDenied)}})
	if read, err := report.Parse([]byte(asJSON(t, r))); err != nil || !reflect.DeepEqual(read, r) {
		t.Errorf("read %+v, %v; wrote %+v", read, err, r)
	}
	for text, want := range map[string]string{`{"files": []}`: "not a report", "a,b": "not a report", `{"version": 2, "sources": 1}`: "version 2"} {
		if _, err := report.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func asJSON(t *testing.T, r report.Report) string {
	t.Helper()
	data, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
