package feed

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/wording"
)

const namesShown = 5

// missingColumns is the fault of a delivery in which any file lacks a required column, or nil.
func missingColumns(required []string, layouts []Layout) *Fault {
	if len(required) == 0 {
		return nil
	}
	if len(layouts) == 0 {
		return &Fault{Kind: ColumnsChanged, Message: "The required columns are missing: the delivery has no header."}
	}
	for _, l := range layouts {
		names := l.columnNames()
		if len(names) == 0 {
			return &Fault{ColumnsChanged, "The required columns cannot be found: a file does not name its columns.", "No header or keys were read in " + l.File + "."}
		}
		missing := slices.DeleteFunc(slices.Clone(required), func(want string) bool {
			return slices.ContainsFunc(names, func(name string) bool {
				return isSameName(strings.ToLower(strings.TrimSpace(name)), strings.ToLower(strings.TrimSpace(want)))
			})
		})
		if len(missing) > 0 {
			message := fmt.Sprintf("The delivery lacks %d of its %s.", len(missing), wording.Plural(len(required), "required column"))
			if len(required) == 1 {
				message = "The delivery lacks its required column."
			}
			subject := l.File
			if len(l.Names) == 0 {
				subject = "A sample of its records"
			}
			return &Fault{ColumnsChanged, message, fmt.Sprintf("%s lacks %s.", subject, shortList(missing))}
		}
	}
	return nil
}

// columnChange describes the first set of columns that is new in after, or returns nil.
func columnChange(before, after []Layout) *Fault {
	hasNoColumns := func(l Layout) bool { return l.Columns == 0 }
	before = slices.DeleteFunc(slices.Clone(before), hasNoColumns)
	known := map[string]bool{}
	for _, l := range before {
		known[l.columnsKey()] = true
	}
	changed := slices.DeleteFunc(slices.Clone(after), func(l Layout) bool {
		return hasNoColumns(l) || known[l.columnsKey()] || slices.ContainsFunc(before, l.hasSameColumns)
	})
	if len(changed) == 0 || len(before) == 0 {
		return nil
	}
	now := changed[0]
	was := slices.MaxFunc(before, func(a, b Layout) int { return now.likeness(a) - now.likeness(b) })
	count := func(names []string) string { return wording.Number(len(names)) }
	fault := &Fault{
		Kind:    ColumnsChanged,
		Message: fmt.Sprintf("The columns have changed: %s.", now.differenceFrom(was, count)),
		Detail:  fmt.Sprintf("In %s: %s.", now.File, now.differenceFrom(was, shortList)),
	}
	if len(before) > 1 && now.likeness(was) == 0 {
		fault.Message = "A file has columns that no file of the delivery before had."
		fault.Detail = "It is " + now.File + "."
	}
	if len(changed) > 1 {
		fault.Message += fmt.Sprintf(" In all, %d sets of columns are new.", len(changed))
	}
	return fault
}

// columnNames are those of the header, or else the keys.
func (l Layout) columnNames() []string {
	if len(l.Names) > 0 {
		return l.Names
	}
	return l.Keys
}

func (l Layout) columnsKey() string { return fmt.Sprintf("%d %q", l.Columns, l.Names) }

// likeness is highest for the earlier layout that this one most probably follows, and 0 for one with nothing in common.
func (l Layout) likeness(earlier Layout) int {
	if earlier.File == l.File {
		return len(l.Names) + 1
	}
	return len(l.Names) - len(without(l.Names, earlier.Names))
}

// differenceFrom says how the columns differ, and has list write those that were added or removed.
func (l Layout) differenceFrom(was Layout, list func(names []string) string) string {
	var parts []string
	added := without(l.Names, was.Names)
	if len(added) > 0 && len(was.Names) > 0 {
		parts = append(parts, "added "+list(added))
	}
	removed := without(was.Names, l.Names)
	if len(removed) > 0 && len(l.Names) > 0 {
		parts = append(parts, "removed "+list(removed))
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ")
	case l.Columns != was.Columns:
		return fmt.Sprintf("there are %d, and were %d", l.Columns, was.Columns)
	default:
		return "they are in another order"
	}
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return isSameName(name, other) })
	})
}

// hasSameColumns goes by the number alone if either has no names. A header that comes or goes is a change of format.
func (l Layout) hasSameColumns(other Layout) bool {
	isUnnamed := len(l.Names) == 0 || len(other.Names) == 0
	return l.Columns == other.Columns && (isUnnamed || slices.EqualFunc(l.Names, other.Names, isSameName))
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
