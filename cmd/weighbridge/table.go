package main

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// maxColumnWidth keeps one long path from stretching every row.
const maxColumnWidth = 48

// noFigure fills a table's cell whose number is unknown.
const noFigure = "-"

// table lays out text in columns for a terminal. The first figureColumns columns hold numbers, are aligned
// to the right, and are left out if all their cells are empty. The others are aligned to the left.
type table struct {
	figureColumns int
	rows          [][]string
}

func newTable(figureColumns int, headings ...string) *table {
	return &table{figureColumns: figureColumns, rows: [][]string{headings}}
}

func (t *table) add(cells ...string) {
	for i, cell := range cells {
		cells[i] = printable(cell)
	}
	t.rows = append(t.rows, cells)
}

func (t *table) String() string {
	widths := make([]int, len(t.rows[0]))
	used := make([]bool, len(widths))
	for n, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(cellWidth(cell), maxColumnWidth))
			used[i] = used[i] || n > 0 && cell != ""
		}
	}
	var out []byte
	for _, row := range t.rows {
		for i, cell := range row {
			if !used[i] && i < t.figureColumns {
				continue
			}
			padding := strings.Repeat(" ", max(0, widths[i]-cellWidth(cell)))
			if i < t.figureColumns {
				out = append(append(out, padding...), cell...)
			} else {
				out = append(append(out, cell...), padding...)
			}
			out = append(out, "  "...)
		}
		out = append(bytes.TrimRight(out, " "), '\n')
	}
	return string(out)
}

// cellWidth is a cell's width on a terminal. ASCII skips the Unicode tables, which are slow for thousands of rows.
func cellWidth(cell string) int {
	if utf8.RuneCountInString(cell) == len(cell) {
		return len(cell)
	}
	return uniseg.StringWidth(cell)
}
