package text

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
)

// sumCells reads every cell of a body as a window. If the sum is the count, a sample has no bias.
func sumCells(t *testing.T, syntax scan.Syntax, data string, window format.WindowSize) (sum format.Figures) {
	t.Helper()
	size := int64(len(data))
	s := &sample{storedBytes: size, window: window, isRegular: syntax.Columns > 1}
	s.reading.Syntax = syntax
	s.body = body{file: &file{reader: strings.NewReader(data), size: size}, syntax: syntax, end: size}
	for n := range s.cells() {
		w := s.windowAt((float64(n) + 0.5) / float64(s.cells()))
		if err := s.readWindow(t.Context(), w); err != nil {
			t.Fatal(err)
		}
		s.windows = append(s.windows, w)
	}
	for _, density := range s.Densities() {
		sum.Add(density, float64(size)/float64(s.cells()))
	}
	return sum
}

func TestCellsAddUpWithoutQuotes(t *testing.T) {
	scantest.ForRandomFiles(3, 20, func(r *rand.Rand, syntax scan.Syntax, data string) {
		// A window cannot know that it starts in a comment, or past an end marker.
		syntax.Quote = 0
		if syntax.Comment != "" || syntax.HeaderRows[0] != "" || syntax.RowEnd != "" || syntax.CopyText {
			return
		}
		l := format.WindowSize{Cell: 1 + r.Int64N(300), Margin: 1 + r.Int64N(50), Reach: 1 << 20}
		got, want := sumCells(t, syntax, data, l), scantest.Read(syntax, data).Tally
		if want.UnclosedLine != 0 {
			return // an estimate fails such a file as cut off
		}
		if math.Abs(got.Records-float64(want.Records)) > 1e-6 || math.Abs(got.Lines-float64(want.Lines)) > 1e-6 {
			t.Fatalf("%+v, %+v, %.500q: got %+v, want %d records in %d lines", syntax, l, data, got, want.Records, want.Lines)
		}
	})
}

func TestCellsAddUpWithQuotes(t *testing.T) {
	m := virtual.NewMaker(0)
	syntax := scan.Syntax{Delimiter: ",", Quote: '"', Columns: 4}
	backslash := syntax
	backslash.Backslash = true
	for name, c := range map[string]struct {
		syntax scan.Syntax
		note   func() string
	}{
		"line breaks":          {syntax, func() string { return virtual.Quoted(m.Prose(m.IntN(6))) }},
		"fields of many cells": {syntax, func() string { return virtual.Quoted(m.Prose(m.IntN(200))) }},
		"rows beyond reach":    {syntax, func() string { return virtual.Quoted(strings.Repeat("x", m.IntN(40_000))) }},
		"doubled quotes":       {syntax, func() string { return virtual.Quoted(`{"a":"` + m.Prose(m.IntN(3)) + `","b":""}`) }},
		"strays":               {syntax, func() string { return [...]string{`12" pipe`, `pipe 12"`, virtual.Quoted(m.Prose(1))}[m.IntN(3)] }},
		"empty fields":         {syntax, func() string { return `""` }},
		"escaped quotes":       {backslash, func() string { return `"\"` + m.Prose(m.IntN(3)) + `\\\" \\"` }},
	} {
		for _, ending := range []string{"\n", "\r\n", "\r"} {
			data := strings.ReplaceAll(virtual.Repeated(300, func() string { return m.Row(c.note()) }), "\n", ending)
			got, want := sumCells(t, c.syntax, data, format.SampleLimits{MaxRowBytes: 1 << 20}.WindowSize(50, 100)), scantest.Read(c.syntax, data).Tally
			if math.Abs(got.Records-300) > 1e-6 || math.Abs(got.Lines-float64(want.Lines)) > 1e-6 {
				t.Errorf("%s, %q: got %+v, want 300 records in %d lines", name, ending, got, want.Lines)
			}
		}
	}
}
