package detect

import (
	"reflect"
	"testing"
)

func TestCellsAreTypedByTheirForm(t *testing.T) {
	for want, cells := range map[cellType][]string{
		missing:  {"", "-", `\N`, "NULL", "#DIV/0!"},
		words:    {"sand", "Ann Lee", "砂", "@home"},
		code:     {"A17", "17A", "ann@example.com", "https://example.com", "5 kg"},
		number:   {"7", "-1.5", "1.234,56", "1'000", "(12)", "€ 5", "12%", "1e-9", "\xa35"},
		dateTime: {"2024-01-05", "1/5/24", "10:30 PM", "2024-01-05T10:00:00Z"},
		boolean:  {"true", "FALSE"},
	} {
		for _, cell := range cells {
			if got := typeOf([]byte(cell)); got != want {
				t.Errorf("%q: got type %d, want %d", cell, got, want)
			}
		}
	}
}

func TestCodesThatAreBuiltAlikeShareAPattern(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"AB-123", "XYZ-98765"}:                         true,
		{"ann@a.org", "b.c@example.com"}:                true,
		{"http://a.org/1", "https://example.com"}:       true,
		{"0123456789abcdef", "ffffffff-0000-aaaa-1111"}: true,
		{"AB-123", "123-AB"}:                            false,
		{"col1", "col2"}:                                false,
	} {
		a, b := patternOf([]byte(pair[0])), patternOf([]byte(pair[1]))
		if (a != 0 && a == b) != want {
			t.Errorf("%q: got the patterns %x and %x", pair, a, b)
		}
	}
}

func TestAColumnHasTheTypeOfHalfItsFilledCells(t *testing.T) {
	for cells, want := range map[string]cellType{
		"1\n2\nx\ny":       number,
		"1\nx\ny":          words,
		"NULL\nNULL\n7":    number,
		"NULL\n-":          missing,
		"2024-01-05\nsoon": dateTime,
	} {
		if got := profileOf(cells)[0].commonType(); got != want {
			t.Errorf("%q: got type %d, want %d", cells, got, want)
		}
	}
}

func TestARowIsComparedWithTheRecordsCellByCell(t *testing.T) {
	columns := profileOf(ordersRecords)
	for row, want := range map[string]rowDiff{
		"6,2024-01-10,,5": {matches: 3, blanks: 1, hasID: true, hasDate: true},
		"6,,7,":           {matches: 2, blanks: 2, lacksValue: true, badKey: true, hasID: true},
		"North,,Total,120": {
			matches: 1, mismatches: 1, blanks: 1, texts: 1, lacksValue: true, badKey: true, hasLabel: true,
			label: []byte("Total"), labelColumn: 2,
		},
		"All weights are net of packing": {
			mismatches: 1, blanks: 3, lacksValue: true, badKey: true, hasLabel: true, hasProse: true,
			label: []byte("All weights are net of packing"),
		},
	} {
		if got := diffRow(cellsOf(row), columns); !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\n got %+v\nwant %+v", row, got, want)
		}
	}
}

func TestOnlyALabelThatMeansNothingElseIsAPlainTotal(t *testing.T) {
	checkPredicate(t, isPlainTotal,
		[]string{"Total", "GRAND TOTAL", "Summe:", "Total: all depots", "Итого", "合計"},
		[]string{"Total Recall", "Totally", "Consumer", ""})
}

func TestUnitsAreToldFromNames(t *testing.T) {
	checkPredicate(t, isUnit, []string{"kg", "[m/s]", "(net)", "°C", "EUR", "yyyy-mm-dd"}, []string{"weight", "()", "Oslo"})
}

func TestDescriptionsAreTypesTagsOrKeys(t *testing.T) {
	checkPredicate(t, isDescription,
		[]string{"VARCHAR(20)", "int64", "#adm1+name", `{""ImportId"":""QID1""}`},
		[]string{"interest", "#12", "#a1b2c3"})
}

func TestBordersAreToldFromDashesInValues(t *testing.T) {
	checkPredicate(t, func(line []byte) bool { return isBorder(line, ",") },
		[]string{"---,---", "+----+--+", "|:--|--:|", "├──┼──┤", "===="},
		[]string{"-,-", "--x", "***", ""})
}
