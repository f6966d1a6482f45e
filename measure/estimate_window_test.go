package measure

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// sumCells reads every cell of a body as a window. If the sum is the count, a sample has no bias.
func sumCells(t *testing.T, syntax scan.Syntax, data string, l layout) (sum figures) {
	t.Helper()
	j, err := newJob(Options{})
	if err != nil {
		t.Fatal(err)
	}
	s, size := newSurvey(j), int64(len(data))
	f := &sampledFile{target: &target{Entry: storage.Entry{Identity: storage.Identity{SizeBytes: size}}}, layout: l, regular: syntax.Columns > 1}
	f.reading.Syntax = syntax
	f.body = &body{text: &text{file: strings.NewReader(data), size: size}, syntax: syntax, end: size}
	for n := range f.cells() {
		w := &window{file: f, fraction: (float64(n) + 0.5) / float64(f.cells())}
		w.place()
		if err := s.readWindow(t.Context(), w); err != nil {
			t.Fatal(err)
		}
		f.windows = append(f.windows, w)
	}
	return f.meanOfWindows()
}

func TestCellsAddUpWithoutQuotes(t *testing.T) {
	scantest.ForRandomFiles(3, 20, func(r *rand.Rand, syntax scan.Syntax, data string) {
		// A window cannot know that it starts in a comment, or past an end marker.
		if syntax.Quote = 0; syntax.Comment != "" || syntax.Headings[0] != "" || syntax.RowEnd != "" || syntax.CopyText {
			return
		}
		l := layout{cell: 1 + r.Int64N(300), margin: 1 + r.Int64N(50), reach: 1 << 20}
		got, want := sumCells(t, syntax, data, l), scantest.Read(syntax, data).Tally
		if want.UnclosedLine != 0 {
			return // an estimate fails such a file as cut off
		}
		if math.Abs(got.records-float64(want.Records)) > 1e-6 || math.Abs(got.lines-float64(want.Lines)) > 1e-6 {
			t.Fatalf("%+v, %+v, %.500q: got %+v, want %d records in %d lines", syntax, l, data, got, want.Records, want.Lines)
		}
	})
}

func TestCellsAddUpWithQuotes(t *testing.T) {
	m := newMaker(0)
	syntax := scan.Syntax{Delimiter: ",", Quote: '"', Columns: 4}
	backslash := syntax
	backslash.Backslash = true
	for name, c := range map[string]struct {
		syntax scan.Syntax
		note   func() string
	}{
		"line breaks":          {syntax, func() string { return quoted(m.prose(m.IntN(6))) }},
		"fields of many cells": {syntax, func() string { return quoted(m.prose(m.IntN(200))) }},
		"rows beyond reach":    {syntax, func() string { return quoted(strings.Repeat("x", m.IntN(40_000))) }},
		"doubled quotes":       {syntax, func() string { return quoted(`{"a":"` + m.prose(m.IntN(3)) + `","b":""}`) }},
		"strays":               {syntax, func() string { return [...]string{`12" pipe`, `pipe 12"`, quoted(m.prose(1))}[m.IntN(3)] }},
		"empty fields":         {syntax, func() string { return `""` }},
		"escaped quotes":       {backslash, func() string { return `"\"` + m.prose(m.IntN(3)) + `\\\" \\"` }},
	} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			data := strings.ReplaceAll(repeated(300, func() string { return m.row(c.note()) }), "\n", ending)
			got, want := sumCells(t, c.syntax, data, newLayout(50, 100, allowance{reach: maxReachBytes})), scantest.Read(c.syntax, data).Tally
			if math.Abs(got.records-300) > 1e-6 || math.Abs(got.lines-float64(want.Lines)) > 1e-6 {
				t.Errorf("%s, %q: got %+v, want 300 records in %d lines", name, ending, got, want.Lines)
			}
		}
	}
}
