package detect

import (
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func TestLastRowsWithNumbersAreTotalsIfTheyLackAKeyOrAddUp(t *testing.T) {
	const byItem = "item,kg\nsand,10\nlime,20\nclay,30\npeat,45\n"
	checkFooters(t, "t.csv", map[string]footerCase{
		"a last record":                {text: orders},
		"a total by name":              {text: orders + "Total,,,99\n", footer: 1, totals: true},
		"sums with no label":           {text: orders + ",,,120\n", footer: 1, totals: true},
		"sums with an unknown label":   {text: orders + "Kokku,,,120\n", footer: 1, totals: true},
		"a mean":                       {text: orders + "Mean,,,24\n", footer: 1, totals: true},
		"a balance":                    {text: orders + ",,Closing balance,7\n", footer: 1, totals: true},
		"a number with no key":         {text: orders + ",,,7\n", doubts: "-1 by skip-footer to 1"},
		"a record whose item is Total": {text: orders + "6,2024-01-10,Total Recall,5\n"},
		"a total that fits the types":  {text: byItem + "Total,105\n", footer: 1, totals: true},
		"a total that does not add up": {
			text: byItem + "Total,7\n", footer: 1, totals: true, doubts: "+1 by skip-footer to 0",
		},
		"sums under a label like the items": {text: byItem + "kokku,105\n", doubts: "-1 by skip-footer to 1"},
		"a label that the records have":     {text: "age,n\nyoung,1\nTotal,3\nold,2\nyoung,4\nold,5\nTotal,9\n"},
		"decimal commas":                    {text: "id;kg\n1;1,5\n2;2,5\n3;1.000,5\n;1.004,5\n", footer: 1, totals: true},
		"many rows with no id are records":  {text: orders + numbered(",2024-01-10,slag,%d\n", 12)},
	})
}

func TestLastRowsOfWordsAreNotesIfTheyStandOut(t *testing.T) {
	checkFooters(t, "t.csv", map[string]footerCase{
		"a remark":                  {text: orders + "Source: the gate\n", footer: 1},
		"a word below a gap":        {text: orders + "\nDraft\n", footer: 1},
		"a word with no gap":        {text: orders + "Draft\n", doubts: "-1 by skip-footer to 1"},
		"a padded sentence":         {text: orders + "All weights are net of packing,,,\n", footer: 1},
		"a padded caption":          {text: orders + ",,Written at: 18:05,\n", footer: 1},
		"a note of two lines":       {text: orders + "\"Note: weights\nare net\",,,\n", footer: 2},
		"all that follows a note":   {text: orders + "Notes:\n1,net\n2,gross\n", footer: 3},
		"a border":                  {text: orders + "----------\n", footer: 1},
		"a client's count":          {text: orders + "\n(5 rows affected)\n", footer: 1},
		"a count alone":             {text: orders + "5\n", doubts: "-1 by skip-footer to 1"},
		"a trailer record":          {text: numbered("D,%d,sand,5\n", 6) + "T,6\n", footer: 1},
		"words in every column":     {text: orders + "id,when,what,weight\n", doubts: "-1 by skip-footer to 1"},
		"a record that stops short": {text: orders + "6,2024-01-10,slag\n"},
		"skip-footer 0":             {text: orders + "Total,,,120\n", settings: dialect.Settings{SkipFooter: "0"}},
		"skip-footer 2":             {text: orders, settings: dialect.Settings{SkipFooter: "2"}, footer: 2},
	})
}

func TestTheFooterOfAFileWithNoDelimiter(t *testing.T) {
	details := numbered("D000%d  SAND    00150\n", 9)
	checkFooters(t, "t.txt", map[string]footerCase{
		"only detail records":      {text: details},
		"a trailer record":         {text: details + "T000000009          \n", footer: 1},
		"a total":                  {text: details + "       Total    1350\n", footer: 1},
		"a closing line":           {text: details + "\n9 rows selected.\n", footer: 1},
		"prose has no footer":      {text: "It was late in the day.\nWe all went home.\nSource: my diary\n"},
		"a fence below JSON Lines": {text: "```\n{}\n{}\n```\n", footer: 1},
	})
}

func TestOnlyALineThatIsAboutItsNumberStatesACount(t *testing.T) {
	for line, want := range map[string]int64{
		"(27 rows affected)":                     27,
		"Records: 1,234":                         1234,
		"3 rows in set (0.01 sec)":               3,
		"12 Zeilen":                              12,
		"The first 27 rows were checked by hand": -1,
		"Page 27":                                -1,
	} {
		got, ok := statedCount([]byte(line))
		if ok != (want >= 0) || ok && got != want {
			t.Errorf("%q: got %d, %v; want %d", line, got, ok, want)
		}
	}
}

func TestATrailersCountIsNeitherItsTypeNorADate(t *testing.T) {
	for _, c := range []struct {
		line, delimiter string
		want            []int64
		isSure          bool
	}{
		{"9|20240105|27|1.50", "|", []int64{27}, true},
		{"T,2024-01-05,27,4", ",", []int64{27, 4}, true},
		{"99000027", "", []int64{27}, true},
		{"T20240105000000027", "", []int64{27, 2}, false},
		{"EOF", "", nil, false},
	} {
		got, isSure := trailerNumbers([]byte(c.line), c.delimiter)
		if !slices.Equal(got, c.want) || isSure != c.isSure {
			t.Errorf("%q: got %v, %v; want %v, %v", c.line, got, isSure, c.want, c.isSure)
		}
	}
}

func TestAStatedCountIsComparedWithTheRecords(t *testing.T) {
	const records, lines = 6, 7
	for footer, want := range map[string]struct {
		stated int64
		agrees bool
	}{
		"(6 rows)": {6, true},
		"(7 rows)": {7, false},
		"T,7":      {6, true}, // a trailer may count itself
		"T,1,9":    {9, false},
		"T,1,2":    {0, true},
	} {
		text := numbered("D,%d,sand,5\n", records) + footer + "\n"
		tail := mustReadTail(t, mustDetect(t, "t.csv", text, dialect.Settings{}), text)
		stated, agrees := tail.StatedCount(records, lines)
		if stated != want.stated || agrees != want.agrees {
			t.Errorf("%q: got %d, %v; want %+v", footer, stated, agrees, want)
		}
	}
}

func TestNULsAtTheEndAreACutOffFileUnlessFewOrPadding(t *testing.T) {
	for text, want := range map[string]string{
		"a\n\x1a":                               "a\n",
		"a\n\x00":                               "a\n",
		"a\n\x1a" + strings.Repeat("\x00", 100): "a\n",
		"a\x00\x00\nb\x00\x00":                  "a\x00\x00\nb",
		"a\n" + strings.Repeat("\x00", 8):       "",
		"a\nb\x00":                              "",
	} {
		got, err := trimCheckedEOFBytes([]byte(text), true)
		if string(got) != want || (statusOf(err) == storage.StatusCutOff) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}
