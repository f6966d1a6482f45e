package app

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// maxColumnSets is well above the number of tables in a database.
	maxColumnSets = 2000
	namesShown    = 5
)

// ColumnSet is a set of columns that a delivery has, and the first File that has it.
type ColumnSet struct {
	File    string   `json:"file"`
	Columns int      `json:"columns"`
	Names   []string `json:"names,omitempty"`
}

func (l ColumnSet) key() string { return fmt.Sprintf("%d %q", l.Columns, l.Names) }

func columnSetsOf(files []weight.FileCount) (layouts []ColumnSet) {
	seen := map[string]bool{}
	for i, file := range files {
		if i > 0 && file.Format.Columns == files[i-1].Format.Columns && slices.Equal(file.Format.Names, files[i-1].Format.Names) {
			continue
		}
		layout := ColumnSet{File: filepath.Base(file.Path), Columns: file.Format.Columns, Names: file.Format.Names}
		if key := layout.key(); layout.Columns > 0 && !seen[key] && len(layouts) < maxColumnSets {
			seen[key], layouts = true, append(layouts, layout)
		}
	}
	return layouts
}

// describeColumnChange describes the first layout that the delivery before did not have, or is "".
func describeColumnChange(before, after []ColumnSet) string {
	known := map[string]bool{}
	for _, layout := range before {
		known[layout.key()] = true
	}
	changed := slices.DeleteFunc(slices.Clone(after), func(l ColumnSet) bool { return known[l.key()] })
	if len(changed) == 0 || len(before) == 0 {
		return ""
	}
	now := changed[0]
	likeness := func(l ColumnSet) int {
		if l.File == now.File {
			return len(now.Names) + 1
		}
		return len(now.Names) - len(without(now.Names, l.Names))
	}
	was := slices.MaxFunc(before, func(a, b ColumnSet) int { return likeness(a) - likeness(b) })
	text := fmt.Sprintf("The columns of %s have changed: %s.", now.File, now.differenceFrom(was))
	if len(before) > 1 && likeness(was) == 0 {
		text = fmt.Sprintf("%s has columns that no file of the delivery before had.", now.File)
	}
	if len(changed) > 1 {
		text += fmt.Sprintf(" In all, %d sets of columns are new.", len(changed))
	}
	return text
}

func (l ColumnSet) differenceFrom(was ColumnSet) string {
	var parts []string
	if added := without(l.Names, was.Names); len(added) > 0 && len(was.Names) > 0 {
		parts = append(parts, "added "+shortList(added))
	}
	if removed := without(was.Names, l.Names); len(removed) > 0 && len(l.Names) > 0 {
		parts = append(parts, "removed "+shortList(removed))
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ")
	case l.Columns != was.Columns:
		return fmt.Sprintf("there are %d, and were %d", l.Columns, was.Columns)
	case len(l.Names) == 0:
		return "the header has gone"
	case len(was.Names) == 0:
		return "there is now a header"
	default:
		return "they are in another order"
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

func shortList(names []string) string {
	if len(names) > namesShown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
	}
	return strings.Join(names, ", ")
}
