package json_test

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// joined repeats a value with commas between, putting its number in place of each %.
func joined(n int, value string) string {
	values := make([]string, n)
	for i := range values {
		values[i] = strings.ReplaceAll(value, "%", strconv.Itoa(i))
	}
	return strings.Join(values, ",")
}

func rowsInJSON(n int) string { return "[" + joined(n, `{"town":"Alder","year":%}`) + "]" }

func TestJSONRecordsAndTheSettingThatGivesTheOtherCount(t *testing.T) {
	offer := regexp.MustCompile(`but (\d+) if .* set (json-key|header) to "?([^"]+)"?\.$`)
	const settled = -1
	for _, c := range []struct {
		name, text     string
		records, other int64
	}{
		{"paging, then rows", `[{"page":1,"pages":1,"total":24}, ` + rowsInJSON(24) + `]`, 24, settled},
		{"paging, then one row", `[{"page":1,"pages":1,"per_page":50,"total":1},` + rowsInJSON(1) + `]`, 1, settled},
		{"rows, then paging", `[` + rowsInJSON(9000) + `,{"page":1}]`, 9000, settled},
		{"paging, then no rows", `[{"page":1,"total":0},[]]`, 0, 2},
		{"one feature", `{"features":[{"geometry":{"coordinates":[` + joined(50, "[%,1]") + `]}}]}`, 1, settled},
		{"wrapped", `[` + rowsInJSON(24) + `]`, 24, settled},
		{"wrapped twice", `[[` + rowsInJSON(24) + `]]`, 24, settled},
		{"wrapped under a key", `{"data":[` + rowsInJSON(24) + `]}`, 24, settled},
		{"names, then rows", `[["a","b"],[` + joined(24, `[%,2]`) + `]]`, 24, settled},
		{"an answer in an array", `[{"ok":true,"data":` + rowsInJSON(24) + `}]`, 24, 1},
		{"series in results", `{"results":[{"series":[{"columns":["t","v"],"values":[` + joined(24, `[%,2]`) + `]}]}]}`, 24, 1},
		{"pages in an array", `[` + joined(12, rowsInJSON(50)) + `]`, 600, 12},
		{"answers in an array", `[` + joined(12, `{"page":%,"items":`+rowsInJSON(50)+`}`) + `]`, 600, 12},
		{"answers on lines", strings.Repeat(`{"next":"a","results":`+rowsInJSON(50)+"}\n", 3), 150, 3},
		{"arrays on lines", strings.Repeat(rowsInJSON(2)+"\n", 3), 6, 3},
		{"rows of cells", `[` + joined(40, `[`+joined(6, `{"v":1}`)+`]`) + `]`, 40, 240},
		{"records with long lists", `[` + joined(40, `{"id":%,"visits":`+rowsInJSON(20)+`}`) + `]`, 40, settled},
		{"rows of values", `[` + joined(40, `[%,"a"]`) + `]`, 40, settled},
		{"one row of values", `[[1,"a",3]]`, 1, settled},
		{"orders with items", `[` + joined(40, `{"id":%,"items":`+rowsInJSON(3)+`}`) + `]`, 40, settled},
		{"a few long orders", `[` + joined(3, `{"id":%,"items":`+rowsInJSON(12)+`}`) + `]`, 3, 36},
		{"one order", `{"data":[{"ID":7,"items":` + rowsInJSON(4) + `}]}`, 1, 4},
		{"orders on lines", strings.Repeat(`{"id":1,"items":`+rowsInJSON(12)+"}\n", 5), 5, settled},
		{"a map", `{"bbox":[1,2,3,4],"features":[` + joined(2, `{"geometry":{"coordinates":[[`+joined(50, "[%,1]")+`]]}}`) + `]}`, 2, settled},
		{"a header", `[["town","people"],` + joined(24, `["Alder","%"]`) + `]`, 24, 25},
		{"a header on a line", `["town","people"]` + strings.Repeat("\n[\"Alder\",7]", 3) + "\n", 4, 3},
		{"rows by id", `{` + joined(4, `"u%":{"tags":["a","b","c","d","e"]}`) + `}`, 4, 1},
		{"rows by name", `{"ann":{"a":1,"b":2,"c":3,"d":4},"bob":{"a":1,"b":2,"c":3,"d":4},"cy":{"a":1,"b":2,"c":3,"d":4}}`, 3, 4},
		{"rows by id under a key", `{"ok":true,"users":{` + joined(9, `"u%":{"n":1}`) + `}}`, 9, 1},
		{"columns by row number", `{"a":{"0":1,"1":2},"b":{"0":1,"1":2},"c":{"0":1,"1":2}}`, 2, 3},
		{"columns", `{"a":[1,2,3],"b":[4,5,6]}`, 3, settled},
		{"groups", `{` + joined(6, `"201%":`+rowsInJSON(4)) + `}`, 24, 6},
		{"two tables of one length", `{"north":` + rowsInJSON(4) + `,"south":` + rowsInJSON(4) + `}`, 4, 8},
		{"two tables", `{"north":` + rowsInJSON(5) + `,"south":` + rowsInJSON(4) + `}`, 5, 4},
		{"a record with a list", "{\n" + `"id":7,"name":"Ann Lee","town":"Alder","tags":["a","b"]}`, 1, 2},
		{"no rows", `{"count":0,"data":[]}`, 0, settled},
	} {
		for _, name := range []string{"t.json", "t"} {
			got := counttest.CountData(t, name, []byte(c.text), dialect.Settings{})
			if got.Total.Weight == nil || got.Total.Records != c.records || strings.Contains(counttest.Outline(got), weight.Ambiguous) != (c.other != settled) {
				t.Errorf("%s as %s: got %s, want %d, or else %d; %+v", c.name, name, counttest.Outline(got), c.records, c.other, got.Files[0].Outcome)
				continue
			}
			if c.other == settled {
				continue
			}
			message := got.Files[0].Findings[0].Message
			parts := offer.FindStringSubmatch(message)
			if parts == nil || parts[1] != fmt.Sprint(c.other) {
				t.Errorf("%s as %s: %q does not offer %d", c.name, name, message, c.other)
				continue
			}
			settings := dialect.Settings{JSONKey: parts[3]}
			if parts[2] == "header" {
				settings = dialect.Settings{Header: parts[3]}
			}
			if again := counttest.Outline(counttest.CountData(t, name, []byte(c.text), settings)); again != parts[1] {
				t.Errorf("%s as %s: %q, but that gives %s", c.name, name, message, again)
			}
		}
	}
}

func TestJSONIsEstimatedByItsRecords(t *testing.T) {
	const records = 200_000
	padding := `"note":"` + strings.Repeat("x", 40) + `"`
	for name, text := range map[string]string{
		"rows by id":        `{` + joined(records, `"u%":{`+padding+`,"tags":["a","b","c","d","e","f"]}`) + `}`,
		"paging, then rows": `[{"page":1},[` + joined(records, `{"id":%,`+padding+`}`) + `]]`,
		"columns":           `{` + joined(3, `"c%":[`+joined(records, `"a fairly long value"`)+`]`) + `}`,
		"numbered cells":    `{"a":{` + joined(records, `"%":"a longer value"`) + `},"b":{` + joined(records, `"%":"a fairly long value"`) + `}}`,
	} {
		e, err := measure.Estimate(t.Context(), []string{counttest.SaveFile(t, t.TempDir(), "t.json", []byte(text))}, measure.Options{})
		counttest.Must(t, err)
		if a := e.Total.Approximation; a == nil || math.Abs(float64(a.Records)/records-1) > 0.02 {
			t.Errorf("%s: got %+v, want about %d", name, a, records)
		}
	}
}
