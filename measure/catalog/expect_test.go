package catalog

import (
	"bytes"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/feed"
)

func TestExpectationsSurviveExportAndImport(t *testing.T) {
	want := feed.Expect{
		Due: "*/5 6 * * 1-5", Zone: "Europe/London", Skip: []string{"2027-12-25"}, DaysBehind: new(0),
		MinRecords: new(int64(0)), MaxRecords: new(int64(12000)), Tolerance: "2.5%",
		Columns: []string{"id", "null", "no", "007", "a, b", `5" nail`, "#", "x: y", "[z]", "größe"},
	}
	var text bytes.Buffer
	if err := Write(&text, []Source{{Name: "a", Path: "a-{date}.csv", Expect: want}}); err != nil {
		t.Fatal(err)
	}
	got, _, err := Parse(text.Bytes())
	if err != nil || !got[0].Expect.Equal(want) || !strings.Contains(text.String(), "watch: false") {
		t.Errorf("%s gave %+v, %v", &text, got, err)
	}
}

func TestAListChangesOnlyTheExpectationsThatItNames(t *testing.T) {
	old := Source{Path: "a", Name: "a", Expect: feed.Expect{Due: "0 6 * * *", MaxRecords: new(int64(50)), Columns: []string{"id"}}}
	for keys, want := range map[string]string{
		``:                                   "",
		`, expect: {}`:                       "",
		`, expect: {due: daily by 6am}`:      "",
		`, Expect: {minRecords: 10}`:         `sets min-records to "10"`,
		`, expect: {columns: [], due: }`:     `clears due, which was "0 6 * * *"; clears columns, which was "id"`,
		`, expect: {columns: "id, amount"}`:  `changes columns from "id" to "id, amount"`,
		`, expect: null`:                     `clears due, which was "0 6 * * *"; clears max-records, which was "50"; clears columns, which was "id"`,
		`, expect: {min_records: 60}`:        "min_records: the least records, 60, is above the most, 50",
		`, expect: 100`:                      "line 1: expect: give keys under it, such as due and min-records",
		`, due: daily by 6am`:                "line 1: due: this key belongs under expect",
		`, expect: {zone: [UTC]}`:            "line 1: expect: zone: give one value",
		`, expect: {columns: [{name: id}]}`:  "line 1: expect: columns: give a list of plain values",
		",\n  expect: {max-records: plenty}": `line 2: expect: max-records: give a whole number, such as 10,000, and not "plenty"`,
	} {
		entries, _, err := Parse([]byte("sources: [{path: a" + keys + "}]"))
		var merged Source
		if err == nil {
			merged, err = Merge(old, entries[0])
		}
		got := strings.Join(Changes(old, merged), "; ")
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", keys, got, want)
		}
	}
}
