package feed

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func TestExpectationsGetTheirStandardSpelling(t *testing.T) {
	e, err := Expect{}.With(ExpectText{
		"due": "Weekdays by 6am", "zone": " europe/london ", "skip": "2027-12-27\n2027-12-25, 2027-12-25,", "days_behind": "1",
		"min_records": "10,000", "max_records": "1 200 000", "tolerance": "± 2,5 %", "columns": `id; Amount ;"a;b";ID`,
	})
	got, _ := json.Marshal(e)
	want := `{"due":"0 6 * * 1-5","zone":"Europe/London","skip":["2027-12-25","2027-12-27"],"days_behind":1,` +
		`"min_records":10000,"max_records":1200000,"tolerance":"2.5%","columns":["id","Amount","a;b"]}`
	if err != nil || string(got) != want || e.ToleranceFraction() != 0.025 {
		t.Fatalf("got %s, %v", got, err)
	}
	if again, err := (Expect{}).With(e.Text()); err != nil || !again.Equal(e) {
		t.Errorf("its text reads back as %+v, %v", again, err)
	}
	if cleared, err := e.With(Expect{}.Text()); err != nil || !cleared.IsZero() {
		t.Errorf("cleared to %+v, %v", cleared, err)
	}
	moved, err := e.With(ExpectText{"due": "daily by 07:00, Asia/Tokyo"})
	if err != nil || moved.Zone != "Asia/Tokyo" || moved.Tolerance != "2.5%" {
		t.Errorf("a due time with its own zone gave %+v, %v", moved, err)
	}
}

func TestABadExpectationNamesItsField(t *testing.T) {
	for field, texts := range map[string][]string{
		"tolerance":   {"20", "0.2", "0%", "-5%", "NaN%", "5000%", "1,000%", "%"},
		"min_records": {"-1", "1.5", "10.000", "1,5", "10k", "99999999999999999999", "101"},
		"days_behind": {"400", "one"},
		"skip":        {"2027-02-30", "2027-12", "Christmas", "03/04/2027", strings.Repeat("2027-01-01,", MaxSkipped+1)},
		"columns":     {`"open`, "a\x00b", strings.Repeat("x", 501)},
		"zone":        {"London time"},
		"dew":         {"daily by 06:00"},
	} {
		for _, text := range texts {
			_, err := Expect{MaxRecords: new(int64(100))}.With(ExpectText{field: text})
			if err == nil || !strings.HasPrefix(err.Error(), field+": ") {
				t.Errorf("%s %.30q: got %v", field, text, err)
			}
		}
	}
}

func TestAnyNamesSurviveALineOfText(t *testing.T) {
	for _, names := range [][]string{{"a;b"}, {"a,b", "c|d"}, {`5" nail`, "x"}, {`"`, ",", ";"}, {"größe", "名前"}} {
		if got, err := SplitList(JoinList(names)); err != nil || !slices.Equal(got, names) {
			t.Errorf("%q came back as %q, %v", names, got, err)
		}
	}
}
