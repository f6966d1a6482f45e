package feed

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var firstMonday = time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)

// judgeInTurn judges a delivery for each day from firstMonday, and lists the faults as "day:kind".
func judgeInTurn(e Expect, deliveries []Delivery) string {
	var found []string
	for i := range deliveries {
		d := &deliveries[i]
		d.Date = anyDay.At(firstMonday.AddDate(0, 0, i))
		d.Faults = e.Judge(*d, deliveries[:i])
		for _, fault := range d.Faults {
			found = append(found, fmt.Sprintf("%d:%s", i, fault.Kind))
		}
	}
	return strings.Join(found, " ")
}

// sized makes deliveries of about these sizes, give or take 2%.
func sized(parts ...[]int64) (deliveries []Delivery) {
	for i, records := range slices.Concat(parts...) {
		deliveries = append(deliveries, Delivery{Records: records + records*int64(i*i%5-2)/100})
	}
	return deliveries
}

func repeated(n int, records ...int64) []int64 { return slices.Repeat(records, n) }

func TestWhatIsUsualIsLearnt(t *testing.T) {
	week := []int64{12000, 10000, 10000, 10000, 9000, 3000, 2000}
	scaled := func(n int, percent int64) (weeks []int64) {
		for _, records := range repeated(n, week...) {
			weeks = append(weeks, records*percent/100)
		}
		return weeks
	}
	for _, c := range []struct {
		name       string
		deliveries []Delivery
		want       string
	}{
		{"an ordinary second day", sized([]int64{1000, 2100, 900}), ""},
		{"a tenth on day 4", sized([]int64{1000, 1000, 1000, 100, 1000}), "3:smaller"},
		{"nothing on day 2", sized([]int64{1000, 0, 1000}), "1:smaller"},
		{"quiet weekends from the first", sized(repeated(12, week...)), ""},
		{"a first day that was a full load", sized([]int64{900000}, repeated(30, 1000)), "1:smaller 2:smaller 3:smaller 4:smaller 5:smaller"},
		{"empty weekends alarm once", sized(repeated(6, 900, 900, 900, 900, 900, 0, 0)), "5:smaller"},
		{"40% short in the second week", sized(week, []int64{12000, 10000, 10000, 6000, 9000}), "10:smaller"},
		{"a Monday of a Sunday's size", sized(repeated(4, week...), []int64{2000, 10000}), "28:smaller"},
		{"a short Sunday", sized(repeated(4, week...), week[:6], []int64{1400}), "34:smaller"},
		{"sent twice over", sized(repeated(4, week...), []int64{24000, 10000}), "28:larger"},
		{"a fault does not excuse the next", sized(repeated(3, week...), repeated(2, 12000, 5000, 10000, 10000, 9000, 3000, 2000), week), "22:smaller 29:smaller"},
		{"a lasting fall", sized(repeated(4, week...), scaled(4, 50), []int64{4200}), "28:smaller 29:smaller 30:smaller 31:smaller 32:smaller 56:smaller"},
		{"a lasting rise", sized(repeated(4, week...), scaled(1, 300), []int64{25000}, scaled(3, 300)[1:]), "28:larger 29:larger 30:larger 31:larger 32:larger 35:smaller"},
		{"a recovery is no fault", sized(repeated(4, week...), scaled(1, 50), repeated(3, week...)), "28:smaller 29:smaller 30:smaller 31:smaller 32:smaller"},
		{"running dry does not become usual", sized(repeated(28, 500), repeated(8, 0)), "28:smaller 29:smaller 30:smaller 31:smaller 32:smaller 33:smaller 34:smaller 35:smaller"},
		{"Sundays change for good", sized(repeated(8, week...), repeated(7, 12000, 10000, 10000, 10000, 9000, 3000, 500)), "62:smaller 69:smaller 76:smaller"},
		{"a handful of records", sized(repeated(5, 3, 7, 2, 5, 4, 9, 6, 1, 5)), ""},
	} {
		if got := judgeInTurn(Expect{}, c.deliveries); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAnHourIsComparedWithTheSameHour(t *testing.T) {
	var earlier []Delivery
	for hour := range 16 * 24 {
		at := firstMonday.Add(time.Duration(hour) * time.Hour)
		d := Delivery{Date: Date("2027-01-04T00").At(at), Records: 1000 + int64(hour%7)*10}
		if at.Hour() >= 9 && at.Hour() < 17 && at.Weekday() != time.Saturday && at.Weekday() != time.Sunday {
			d.Records *= 5
		}
		if d.Faults = (Expect{}).Judge(d, earlier); d.Faults != nil {
			t.Errorf("%s: %v", d.Date, d.Faults)
		}
		earlier = append(earlier, d)
	}
	faults := Expect{}.Judge(Delivery{Date: "2027-01-20T10", Records: 3500}, earlier)
	if len(faults) != 1 || !strings.Contains(faults[0].Message, "3,500 records, against about 5,1") {
		t.Errorf("got %v", faults)
	}
}

func TestLimitsThatAreSetReplaceThoseThatAreLearnt(t *testing.T) {
	history := make([]Delivery, 21)
	for i := range history {
		history[i].Records = 1000
	}
	judgeInTurn(Expect{}, history)
	for _, c := range []struct {
		expect  Expect
		records int64
		want    string
	}{
		{Expect{}, 600, "Smaller than usual: 600 records, against about 1,000 on a Monday (−40%)."},
		{Expect{MinRecords: new(int64(500))}, 500, ""},
		{Expect{MinRecords: new(int64(500))}, 499, "Too few records: 499, and the least allowed is 500."},
		{Expect{MinRecords: new(int64(500))}, 3000, "Larger than usual"},
		{Expect{MaxRecords: new(int64(3000))}, 3000, ""},
		{Expect{MaxRecords: new(int64(3000))}, 3001, "Too many records: 3,001, and the most allowed is 3,000."},
		{Expect{Tolerance: "5%"}, 950, ""},
		{Expect{Tolerance: "5%"}, 949, "The tolerance is 5%."},
		{Expect{Tolerance: "5%", MaxRecords: new(int64(3000))}, 1051, "Larger than usual"},
		{Expect{Tolerance: "60%"}, 400, ""},
	} {
		got := fmt.Sprint(c.expect.Judge(Delivery{Date: "2027-01-25", Records: c.records}, history))
		if !strings.Contains(got, c.want) || (got == "[]") != (c.want == "") {
			t.Errorf("%d records: got %s, want %q", c.records, got, c.want)
		}
	}
	if faults := (Expect{MinRecords: new(int64(1))}).Judge(Delivery{}, nil); len(faults) != 1 {
		t.Errorf("an empty first delivery has %v", faults)
	}
}

func TestRecordsOfHalfTheUsualLengthAreAFault(t *testing.T) {
	deliveries := sized(repeated(6, 1000))
	for i := range deliveries {
		deliveries[i].Bytes = deliveries[i].Records * 80
	}
	deliveries[4].Bytes /= 3
	if got := judgeInTurn(Expect{}, deliveries); got != "4:smaller" {
		t.Errorf("got %q", got)
	}
}

func TestADuplicateIsAFaultOnlyInAFeedThatChanges(t *testing.T) {
	// Each letter is a content, and - is a file with only a header.
	for contents, want := range map[string]string{
		"abcdd":                 "4:duplicate",
		"abcdea":                "5:duplicate",
		"abcdefghhhhi":          "8:duplicate 9:duplicate 10:duplicate",
		"aaaaaaaaaabbbbbbbbbbb": "",
		"abcdeeefghijjjklmnooo": "5:duplicate 6:duplicate",
		"abcdeeefghijjjkkl":     "5:duplicate 6:duplicate 15:duplicate",
		"ab--c-":                "",
	} {
		var deliveries []Delivery
		for _, content := range contents {
			d := Delivery{Records: 10, Bytes: 100, Digest: Hashes{Sample: string(content), Whole: string(content)}.Digest()}
			if content == '-' {
				d.Records = 0
			}
			deliveries = append(deliveries, d)
		}
		if got := judgeInTurn(Expect{MinRecords: new(int64(0))}, deliveries); got != want {
			t.Errorf("%s: got %q, want %q", contents, got, want)
		}
	}
	unread := []Delivery{{Records: 9}, {Records: 10}, {Records: 11}, {Records: 11, Digest: "a:a:"}}
	if got := judgeInTurn(Expect{}, unread); got != "" {
		t.Errorf("equal sizes alone gave %q", got)
	}
}

// secretTable is a counted file whose name and columns must stay out of messages.
func secretTable(names string, change func(*dialect.Format)) Delivery {
	file := weight.FileCount{Weight: &weight.Weight{Records: 5}}
	file.Path = "/drop/secret.csv"
	file.Format = dialect.Format{Kind: dialect.Delimited, Delimiter: ",", Header: true, Names: strings.Fields(names), Columns: len(strings.Fields(names))}
	if change != nil {
		change(&file.Format)
	}
	if names == "" {
		file.Records = 0
	}
	return Delivery{Records: 5, Layouts: LayoutsOf([]weight.FileCount{file})}
}

func TestAChangeOfFormatIsNamed(t *testing.T) {
	for want, change := range map[string]func(*dialect.Format){
		"the delimiter is a semicolon, and was a comma": func(f *dialect.Format) { f.Delimiter = ";" },
		"the encoding is UTF-16LE, and was UTF-8":       func(f *dialect.Format) { f.Encoding = "utf-16le" },
		"the kind is jsonl, and was delimited":          func(f *dialect.Format) { *f = dialect.Format{Kind: dialect.JSONLines} },
		"the compression is gzip, and was none":         func(f *dialect.Format) { f.Packing = "gzip" },
		"the header has gone":                           func(f *dialect.Format) { f.Header, f.Names = false, nil },
	} {
		before := secretTable("id kg", nil)
		faults := Expect{}.Judge(secretTable("id kg", change), []Delivery{before})
		if len(faults) != 1 || faults[0].Kind != FormatChanged || faults[0].Message != "The format has changed: "+want+"." {
			t.Errorf("want %q, got %v", want, faults)
		}
		before.Layouts[0].Format = Format{}
		if faults := (Expect{}).Judge(secretTable("id kg", change), []Delivery{before}); faults != nil {
			t.Errorf("a layout that was stored with no format gave %v", faults)
		}
	}
}

func TestAChangeOfColumnsIsOneFaultAndItsRepairIsNone(t *testing.T) {
	var deliveries []Delivery
	for _, names := range []string{"id kg", "", "id secret", "id secret", "id kg", "id kg", "kg id"} {
		deliveries = append(deliveries, secretTable(names, nil))
	}
	if got := judgeInTurn(Expect{}, deliveries); got != "2:columns_changed 6:columns_changed" {
		t.Fatalf("got %q", got)
	}
	want := Fault{ColumnsChanged, "The columns have changed: added 1; removed 1.", "In secret.csv: added secret; removed kg."}
	if deliveries[2].Faults[0] != want {
		t.Errorf("got %v", deliveries[2].Faults)
	}
}

func TestRequiredColumnsMustBeInEveryFile(t *testing.T) {
	required := Expect{Columns: []string{"ID", "kg"}}
	both := secretTable("id kg", nil)
	both.Layouts = append(both.Layouts, secretTable("id", nil).Layouts...)
	for want, d := range map[string]Delivery{
		"[]": secretTable("Kg extra id", nil),
		"The delivery lacks 1 of its 2 required columns. secret.csv lacks kg.": both,
		"does not name its columns":  secretTable("id kg", func(f *dialect.Format) { f.Names = nil }),
		"the delivery has no header": secretTable("", nil),
	} {
		if got := fmt.Sprint(required.Judge(d, nil)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAChangeAmongSeveralTablesIsNamed(t *testing.T) {
	layout := func(file, names string) Layout {
		return Layout{File: file, Columns: len(strings.Fields(names)), Names: strings.Fields(names)}
	}
	before := []Layout{
		layout("orders_1.csv", "order total"), layout("people_1.csv", "id name"), {File: "artist", Columns: 4},
		layout("a.csv", "Gr\uFFFDe Tür Ort"),
	}
	for _, c := range []struct {
		after Layout
		want  string
	}{
		{layout("people_2.csv", "id name"), ""},
		{layout("people_2.csv", "id name city"), "added city."},
		{layout("orders_2.csv", "order"), "removed total."},
		{layout("people_2.csv", "name id"), "in another order"},
		{Layout{File: "artist", Columns: 5}, "there are 5, and were 4"},
		{layout("new.csv", "x y"), "no file of the delivery before had"},
		{layout("a.csv", "Größe Tür Ort"), ""}, // It was stored undecoded.
		{layout("a.csv", "Größe Tör Ort"), "added Tör; removed Tür."},
	} {
		var got string
		if fault := columnChange(before, []Layout{c.after}); fault != nil {
			got = fault.Message + " " + fault.Detail
		}
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v gave %q, want %q", c.after, got, c.want)
		}
	}
}
