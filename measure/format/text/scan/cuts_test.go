package scan_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

// checkCut cuts data in two where FinishRow says, and expects the parts to add up to the whole.
func checkCut(t *testing.T, syntax scan.Syntax, data string, cut int) {
	t.Helper()
	want := scantest.Read(syntax, data)
	wantSeam := len(data)
	for _, row := range want.Rows {
		// An ending that is cut in two cannot be seen from the second part.
		if row.End > cut && (syntax.RowEnd == "" || row.TextEnd >= cut) {
			wantSeam = row.End
			break
		}
	}

	s := scan.New(syntax)
	s.Feed([]byte(data[:cut]))
	n, found := s.FinishRow([]byte(data[cut:]))
	seam := cut + n
	if found {
		seam = syntax.AfterEnding([]byte(data), seam-1)
	}
	if seam != wantSeam {
		t.Fatalf("%+v, %.2000q cut at %d: seam at %d, want %d", syntax, data, cut, seam, wantSeam)
	}
	got := s.Finish()
	s.Reset(syntax)
	got.Extend(feedInChunks(s, data[seam:], 1<<20))
	if got != want.Tally {
		t.Fatalf("%+v, %.2000q cut at %d:\n got %+v\nwant %+v", syntax, data, cut, got, want.Tally)
	}
}

func TestPartsAddUpToTheWhole(t *testing.T) {
	scantest.ForRandomFiles(5, 40, func(r *rand.Rand, syntax scan.Syntax, data string) {
		checkCut(t, syntax, data, r.IntN(len(data)+1))
	})
	longRow := "a,\"" + strings.Repeat("line \"\"x\"\"\r\n", 3000) + "\"\r\nb,c\r\n"
	checkCut(t, commas, longRow, 10)
}

func TestGuessRowStart(t *testing.T) {
	for name, row := range map[string]string{
		"plain":                 "12,plain\r\n",
		"quoted line breaks":    "12,\"one\ntwo, \"\"so\"\"\nthree\"\n",
		"strays":                "12\" pipe,\"one\ntwo\"\n",
		"rows inside a field":   "12,\"pasted:\n13,a\n14,b\"\n",
		"field of line endings": "12,\"\n\n\"\r\n",
	} {
		data := []byte(strings.Repeat(row, 500))
		s := scan.New(commas)
		for cut := range len(row) {
			got := cut + s.GuessRowStart(commas, data[cut:])
			if got != len(row) {
				t.Errorf("%s, cut at %d: guessed %d, want %d", name, cut, got, len(row))
			}
		}
	}
}

func TestAProvedRowStartIsOne(t *testing.T) {
	var proved int
	scantest.ForRandomFiles(5, 10, func(r *rand.Rand, syntax scan.Syntax, data string) {
		if syntax.Quote == 0 || syntax.RowEnd != "" || data == "" {
			return
		}
		rows, s := scantest.Read(syntax, data).Rows, scan.New(syntax)
		for range 20 {
			at := r.IntN(len(data))
			line := at + scan.NextLine([]byte(data[at:]))
			if line < at {
				continue
			}
			start, _ := s.ProveRowStart(syntax, []byte(data[line:]))
			if start < 0 {
				continue
			}
			proved++
			if !slices.ContainsFunc(rows, func(row scan.Row) bool { return row.Start == line+start }) {
				t.Fatalf("%+v: no row starts at %d of %q", syntax, start, data[line:line+start+1])
			}
		}
	})
	if proved < 500 {
		t.Errorf("only %d were proved", proved)
	}
}
