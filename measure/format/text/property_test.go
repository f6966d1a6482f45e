package text_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

// tableWriter writes a random table in a random dialect.
type tableWriter struct {
	*rand.Rand
	delimiter, quote, escape, padding, ending string
	quoteAll                                  bool
}

func (w tableWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w tableWriter) cell(kind int) string {
	switch kind {
	case 0:
		return fmt.Sprint(w.IntN(100000))
	case 1:
		return fmt.Sprintf("%d%s%02d", w.IntN(999), map[bool]string{true: ",", false: "."}[w.delimiter == ";"], w.IntN(100))
	case 2:
		return fmt.Sprintf("2024-%02d-%02d", 1+w.IntN(12), 1+w.IntN(28))
	}
	return w.pick("sand", "road salt", "", "wet, loose", "a; b", "two\nlines", "gap\n\nhere", `6" pipe`, `said "no"`, "Ann's", "x|y", "#7", "Zürich")
}

func (w tableWriter) row(cells []string) string {
	for i, cell := range cells {
		if w.quoteAll || strings.ContainsAny(cell, w.delimiter+w.quote+"\"\n") {
			cells[i] = w.quote + strings.ReplaceAll(cell, w.quote, w.escape+w.quote) + w.quote
		}
	}
	return strings.Join(cells, w.delimiter+w.padding) + w.ending
}

func randomTable(seed uint64) (text string, records int64) {
	w := tableWriter{Rand: rand.New(rand.NewPCG(seed, 0))}
	w.delimiter, w.quote, w.ending = w.pick(",", ",", ";", "\t", "|"), w.pick(`"`, `"`, `"`, "'"), w.pick("\n", "\r\n", "\r")
	w.escape, w.padding, w.quoteAll = w.pick(w.quote, w.quote, `\`), w.pick("", "", "", " "), w.IntN(4) == 0
	// The first column has a type, or nothing could tell a header from a record.
	kinds := []int{w.IntN(3)}
	for range 1 + w.IntN(7) {
		kinds = append(kinds, w.IntN(5))
	}
	text = w.pick("", "\ufeff")
	if w.IntN(4) > 0 {
		text += strings.ReplaceAll(w.pick("", "", "Yard report\n", "Yard report\nAll lanes\n\n", "# from the scale\n"), "\n", w.ending)
		text += w.row(strings.Fields("id name day net gross note lane gate")[:len(kinds)])
	}
	records = int64(4 + w.IntN(40))
	for range records {
		var cells []string
		for _, kind := range kinds {
			cells = append(cells, w.cell(kind))
		}
		text += w.row(cells)
		if w.IntN(30) == 0 {
			text += w.ending
		}
	}
	text += w.pick("", "", "", fmt.Sprintf("%s(%d rows affected)%[1]s", w.ending, records))
	if w.IntN(4) == 0 {
		text = strings.TrimSuffix(text, w.ending)
	}
	return text + w.pick("", "", "", "\x1a"), records
}

func TestARandomTableInARandomDialect(t *testing.T) {
	for seed := range uint64(3000) {
		text, records := randomTable(seed)
		if got := weighText(t, "t.csv", text, dialect.Settings{}); got.Weight == nil || got.Records != records {
			t.Errorf("seed %d: got %s, want %d records in %.300q", seed, describeCount(got), records, text)
		}
	}
}

// FuzzVerdict holds any bytes, under any settings, to the number of lines that they have.
func FuzzVerdict(f *testing.F) {
	for seed := range uint64(8) {
		text, _ := randomTable(seed)
		f.Add(text, uint16(seed))
	}
	for _, text := range []string{"sep=;\na;b\n", "1\t\\N\n\\.\n", "{}\n[", "a  b\n-- -\n1  2\n", "# a,b\n1,2\nT,1\x00", "A,,\n,,\na,b,c\n1,2,3"} {
		f.Add(text, uint16(0))
	}
	f.Add("\r\r\x10\x00\x1a", uint16(4))
	f.Fuzz(func(t *testing.T, text string, choice uint16) {
		pick := func(choices ...string) string {
			chosen := choices[int(choice)%len(choices)]
			choice /= uint16(len(choices))
			return chosen
		}
		name := pick("t.csv", "t", "t.jsonl")
		settings := dialect.Settings{
			Header: pick("", "yes", "no"), Skip: pick("", "1"), SkipFooter: pick("", "1"), Comment: pick("", "#"),
			Quote: pick("", "none", "single"), Delimiter: pick("", "::", "none", "space"), Kind: pick("", "csv", "pgtext", "fixed", "jsonl"),
		}
		// The lines of UTF-16 are not those of its bytes.
		if settings.Validate() != nil || strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
			t.Skip()
		}
		got := weighText(t, name, text, settings)
		if got.Weight == nil || got.LineCount == nil || got.Format.Packing != "" || got.Format.RowEnd != "" {
			return
		}
		text = strings.TrimRight(strings.TrimRight(strings.TrimPrefix(text, "\ufeff"), "\x00"), "\x1a")
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		lines := strings.Count(text, "\n")
		if text != "" && !strings.HasSuffix(text, "\n") {
			lines++
		}
		if got.Lines != int64(lines) {
			t.Errorf("%+v: %d lines, want %d: %s", settings, got.Lines, lines, describeCount(got))
		}
	})
}
