package ddl

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// MatchFields gives the place in t.Columns of each field of a file. It goes by the names in the file's header,
// and by position if there is none or if none of its names is that of a column.
func (t *Table) MatchFields(header []string, fields int) ([]int, error) {
	columns := make([]int, len(header))
	var unknown []string
	for i, name := range header {
		columns[i] = t.find(name)
		if columns[i] < 0 {
			unknown = append(unknown, name)
		} else if slices.Contains(columns[:i], columns[i]) {
			return nil, fmt.Errorf("the header has %q twice", name)
		}
	}
	switch len(unknown) {
	case len(header):
		return t.matchByPosition(fields)
	case 0:
		return columns, nil
	}
	return nil, fmt.Errorf("the header has %q, which is no column of the table", unknown[0])
}

// find prefers the exact name to one that differs in letter case, and that to one that differs in separators.
// It gives -1 if two columns fit equally well.
func (t *Table) find(name string) int {
	for _, spell := range []func(string) string{func(text string) string { return text }, strings.ToLower, loosely} {
		want := spell(name)
		fits := func(c Column) bool { return want != "" && spell(c.Name.Text) == want }
		i := slices.IndexFunc(t.Columns, fits)
		if i >= 0 && slices.ContainsFunc(t.Columns[i+1:], fits) {
			return -1
		} else if i >= 0 {
			return i
		}
	}
	return -1
}

// HasAny reports whether some name in a file's header is that of a column.
func (t *Table) HasAny(header []string) bool {
	return slices.ContainsFunc(header, func(name string) bool { return t.find(name) >= 0 })
}

func loosely(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (t *Table) matchByPosition(fields int) ([]int, error) {
	var columns []int
	for i, c := range t.Columns {
		// An export by SELECT * has the generated columns too.
		if fields == len(t.Columns) || !c.Generated() {
			columns = append(columns, i)
		}
	}
	if len(columns) != fields {
		return nil, fmt.Errorf("the file has %d fields and the table %d columns, and no header says which are which", fields, len(columns))
	}
	return columns, nil
}
