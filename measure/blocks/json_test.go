package blocks_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

func elementsOf(t *testing.T, text string) (elements []any) {
	t.Helper()
	must(t, json.Unmarshal([]byte(text), &elements))
	return elements
}

func TestJSONPartsAndRangesHoldTheSameRecords(t *testing.T) {
	for seed := range uint64(36) {
		r := rand.New(rand.NewPCG(seed, 0))
		records := make([]any, 1+r.IntN(1500))
		for i := range records {
			note := []string{"", `],[{"a":1},`, `\`, `"`, "é"}[r.IntN(5)]
			if r.IntN(400) == 0 {
				note = strings.Repeat(note, 30_000)
			}
			records[i] = map[string]any{"id": i, "note": note, "tags": []any{1, []int{2, 3}, map[string]int{"a": 1}}[:r.IntN(4)]}
		}
		array, err := json.Marshal(records)
		if seed%2 == 0 {
			array, err = json.MarshalIndent(records, "", " ")
		}
		must(t, err)
		text := fmt.Sprintf([]string{"%s", "\ufeff %s\n", `{"page":[1],"data":%s,"next":"]"}`}[seed%3], array)
		table := open(t, "t.json", text, dialect.Settings{})
		size := int64(2000 + r.IntN(40_000))
		rule := []blocks.Rule{blocks.ByRecords(size / 50), blocks.ByBytes(size), blocks.IntoParts(size / 2000)}[seed/3%3]

		parts, err := blocks.WriteParts(t.Context(), table, rule, t.TempDir(), false, measure.NewPool(2))
		must(t, err)
		var inParts, inRanges []any
		for _, part := range parts {
			data, err := os.ReadFile(part.Path)
			must(t, err)
			elements := elementsOf(t, string(data))
			if int64(len(elements)) != part.Records || seed/3%3 == 1 && part.Records > 1 && part.Bytes > size {
				t.Fatalf("seed %d: %+v has %d records", seed, part, len(elements))
			}
			inParts = append(inParts, elements...)
		}
		for block, err := range blocks.Ranges(table, rule) {
			must(t, err)
			inRanges = append(inRanges, elementsOf(t, "["+text[block.Offset:][:block.Bytes]+"]")...)
		}
		if want := elementsOf(t, string(array)); !reflect.DeepEqual(inParts, want) || !reflect.DeepEqual(inRanges, want) {
			t.Fatalf("seed %d: %d records in parts and %d in ranges, or not the %d of the file", seed, len(inParts), len(inRanges), len(want))
		}
	}
}

func TestJSONThatIsCutAndThatIsRefused(t *testing.T) {
	for _, c := range []struct{ text, key, want string }{
		{`[["a","b"],[1,2],[3,4]]`, "", `[["a","b"],[1,2]] [["a","b"],[3,4]]`},
		{`[1, "a", null]`, "", `[1] [ "a"] [ null]`},
		{`[ ]`, "", ``},
		{`{"count":0,"data":[]}`, "", ``},
		{`[{"page":1},[{"a":1},{"a":2}]]`, "", `[{"a":1}] [{"a":2}]`},
		{`{"a":[1,2,3],"b":[4,5,6]}`, "", "may be columns"},
		{`{"a":[1,2,3],"b":[4,5,6]}`, "b", `[4] [5] [6]`},
		{`{"x":1,"years":{"a":[1,2]}}`, "years.*", `[1] [2]`},
		{`[{"items":[1]},{"items":[2]}]`, "*.items", "do not lie in one array"},
		{`[{"a":1}]` + "\n" + `[{"a":2}]`, "", "do not lie in one array"},
		{`{"u1":{"a":1},"u2":{"a":1}}`, "{}", "do not lie in one array"},
		{`[{"a":1},{"a":2}]`, "none", "do not lie in one array"},
		{`[{"a":1},{"a":2}`, "", "never closed"},
		{"\xff\xfe[\x001\x00,\x002\x00]\x00", "", "JSON array in UTF-8"},
	} {
		table, err := measure.OpenIndexed(t.Context(), save(t, "t.json", c.text), measure.Options{Format: dialect.Settings{JSONKey: c.key}})
		if err != nil {
			if c.want == "" || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %s", c.text, err, c.want)
			}
			continue
		}
		parts, err := blocks.WriteParts(t.Context(), table, blocks.ByRecords(1), t.TempDir(), false, measure.NewPool(1))
		must(t, err)
		table.File.Close()
		var texts []string
		for _, part := range parts {
			data, err := os.ReadFile(part.Path)
			must(t, err)
			texts = append(texts, strings.TrimSpace(string(data)))
		}
		if got := strings.Join(texts, " "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}
