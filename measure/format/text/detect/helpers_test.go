package detect

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// orders is a small table with an id, a date, a text and a number in each record.
const (
	ordersHeader  = "id,day,item,kg\n"
	ordersRecords = "1,2024-01-05,sand,10\n2,2024-01-06,lime,20\n3,2024-01-07,clay,30\n" +
		"4,2024-01-08,peat,45\n5,2024-01-09,salt,15\n"
	orders = ordersHeader + ordersRecords
)

// numbered repeats a row n times, with each %d replaced by the row's number from 1.
func numbered(row string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(row, "%d", fmt.Sprint(i+1)))
	}
	return b.String()
}

func newScanner() *scan.Scanner { return scan.New(scan.Syntax{}) }

func tryDetect(name, text string, settings dialect.Settings) (Reading, error) {
	return Detect(newScanner(), name, settings, InMemory([]byte(text), true))
}

func mustDetect(t *testing.T, name, text string, settings dialect.Settings) *Reading {
	t.Helper()
	r, err := tryDetect(name, text, settings)
	if err != nil {
		t.Fatal(err)
	}
	return &r
}

func mustReadTail(t *testing.T, r *Reading, text string) Tail {
	t.Helper()
	tail, err := r.ReadTail(newScanner(), InMemory([]byte(text[r.BodyStart:]), true))
	if err != nil {
		t.Fatal(err)
	}
	return tail
}

// describeDoubts gives the effect and the setting of each doubt, as in "-1 by header to yes".
func describeDoubts(doubts []Doubt) string {
	var parts []string
	for _, d := range doubts {
		parts = append(parts, fmt.Sprintf("%+d by %s", d.Difference, d.Setting))
	}
	return strings.Join(parts, "; ")
}

func cellsOf(row string) (cells [][]byte) {
	for cell := range strings.SplitSeq(row, ",") {
		cells = append(cells, []byte(cell))
	}
	return cells
}

// profileOf makes the column profile of some unquoted, comma-separated lines.
func profileOf(records string) (columns []column) {
	for row := range strings.FieldsFuncSeq(records, func(r rune) bool { return r == '\n' }) {
		if columns == nil {
			columns = newColumns(nil, len(cellsOf(row)))
		}
		addRow(columns, cellsOf(row))
	}
	return columns
}

// checkPredicate expects a function to accept each text of yes and to reject each of no.
func checkPredicate(t *testing.T, is func([]byte) bool, yes, no []string) {
	t.Helper()
	for want, texts := range map[bool][]string{true: yes, false: no} {
		for _, text := range texts {
			if is([]byte(text)) != want {
				t.Errorf("%q: got %v", text, !want)
			}
		}
	}
}

// headCase says how many lines of a file are preamble and header, and what doubts that leaves.
type headCase struct {
	text             string
	settings         dialect.Settings
	preamble, header int64
	doubts           string
}

func checkHeads(t *testing.T, fileName string, cases map[string]headCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r := mustDetect(t, fileName, c.text, c.settings)
			doubts := describeDoubts(r.Doubts)
			if r.Head.Preamble != c.preamble || r.Head.Header != c.header || doubts != c.doubts {
				t.Errorf("got %d lines of preamble, %d of header and the doubts %q; want %d, %d and %q",
					r.Head.Preamble, r.Head.Header, doubts, c.preamble, c.header, c.doubts)
			}
		})
	}
}

// footerCase says how many lines of a file are footer, and what doubts that leaves.
type footerCase struct {
	text     string
	settings dialect.Settings
	footer   int64
	totals   bool
	doubts   string
}

func checkFooters(t *testing.T, fileName string, cases map[string]footerCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			tail := mustReadTail(t, mustDetect(t, fileName, c.text, c.settings), c.text)
			doubts := describeDoubts(tail.Doubts)
			if tail.Lines.Footer != c.footer || tail.HasTotals != c.totals || doubts != c.doubts {
				t.Errorf("got %d lines of footer, totals %v and the doubts %q; want %d, %v and %q",
					tail.Lines.Footer, tail.HasTotals, doubts, c.footer, c.totals, c.doubts)
			}
		})
	}
}

func statusOf(err error) storage.Status {
	if cause, ok := errors.AsType[*storage.Error](err); ok {
		return cause.Status
	}
	return ""
}
