package app

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// maxColumnSets is well above the number of tables in the dump of a database.
	maxColumnSets = 2000
	namesShown    = 5
)

// ColumnSet is the columns of some files of a delivery. File is the first of those files.
type ColumnSet struct {
	File    string   `json:"file"`
	Columns int      `json:"columns"`
	Names   []string `json:"names,omitempty"`
}

func (c ColumnSet) key() string { return fmt.Sprintf("%d %q", c.Columns, c.Names) }

func columnSetsOf(files []weight.FileCount) (sets []ColumnSet) {
	seen := map[string]bool{}
	for i, file := range files {
		if i > 0 && file.Format.Columns == files[i-1].Format.Columns && slices.Equal(file.Format.Names, files[i-1].Format.Names) {
			continue
		}
		set := ColumnSet{File: filepath.Base(file.Path), Columns: file.Format.Columns, Names: file.Format.Names}
		key := set.key()
		if set.Columns > 0 && !seen[key] && len(sets) < maxColumnSets {
			seen[key] = true
			sets = append(sets, set)
		}
	}
	return sets
}

// describeColumnChange describes the first set of columns that is new in after, or returns "".
func describeColumnChange(before, after []ColumnSet) string {
	known := map[string]bool{}
	for _, set := range before {
		known[set.key()] = true
	}
	changed := slices.DeleteFunc(slices.Clone(after), func(c ColumnSet) bool {
		return known[c.key()] || slices.ContainsFunc(before, c.hasSameColumns)
	})
	if len(changed) == 0 || len(before) == 0 {
		return ""
	}
	now := changed[0]
	similarity := func(c ColumnSet) int {
		if c.File == now.File {
			return len(now.Names) + 1
		}
		return len(now.Names) - len(without(now.Names, c.Names))
	}
	was := slices.MaxFunc(before, func(a, b ColumnSet) int { return similarity(a) - similarity(b) })
	text := fmt.Sprintf("The columns of %s have changed: %s.", now.File, now.differenceFrom(was))
	if len(before) > 1 && similarity(was) == 0 {
		text = fmt.Sprintf("%s has columns that no file of the delivery before had.", now.File)
	}
	if len(changed) > 1 {
		text += fmt.Sprintf(" In all, %d sets of columns are new.", len(changed))
	}
	return text
}

func (c ColumnSet) differenceFrom(was ColumnSet) string {
	var parts []string
	added := without(c.Names, was.Names)
	if len(added) > 0 && len(was.Names) > 0 {
		parts = append(parts, "added "+shortList(added))
	}
	removed := without(was.Names, c.Names)
	if len(removed) > 0 && len(c.Names) > 0 {
		parts = append(parts, "removed "+shortList(removed))
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ")
	case c.Columns != was.Columns:
		return fmt.Sprintf("there are %d, and were %d", c.Columns, was.Columns)
	case len(c.Names) == 0:
		return "the header has gone"
	case len(was.Names) == 0:
		return "there is now a header"
	default:
		return "they are in another order"
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return isSameName(name, other) })
	})
}

func (c ColumnSet) hasSameColumns(other ColumnSet) bool {
	return c.Columns == other.Columns && slices.EqualFunc(c.Names, other.Names, isSameName)
}

// isSameName compares only the ASCII of two names if either was stored undecoded, with U+FFFD for the rest.
func isSameName(a, b string) bool {
	if strings.Contains(a, "\uFFFD") || strings.Contains(b, "\uFFFD") {
		return onlyASCII(a) == onlyASCII(b)
	}
	return a == b
}

func onlyASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return -1
		}
		return r
	}, name)
}

func shortList(names []string) string {
	if len(names) > namesShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
	}
	return strings.Join(names, ", ")
}
