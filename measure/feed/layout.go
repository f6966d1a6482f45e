package feed

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// maxLayouts is well above the number of tables in the dump of a database.
const maxLayouts = 2000

// Layout is the columns and format of some files of a delivery. File is the first of those files.
type Layout struct {
	File    string   `json:"file"`
	Columns int      `json:"columns"`
	Names   []string `json:"names,omitempty"`
	Format
	Sample
}

// Format is what a loader must be told of a file. Kind is "" in a layout that was stored without its format.
type Format struct {
	Kind      dialect.Kind `json:"kind,omitempty"`
	Delimiter string       `json:"delimiter,omitempty"`
	Encoding  string       `json:"encoding,omitempty"`
	Packing   string       `json:"packing,omitempty"`
	Header    bool         `json:"header,omitempty"`
}

// LayoutsOf returns the distinct layouts of counted files. A file with neither records nor columns shows none.
func LayoutsOf(files []weight.FileCount) (layouts []Layout) {
	seen := map[string]bool{}
	var previous Layout
	for _, file := range files {
		f := file.Format
		if file.Weight == nil || file.Records == 0 && f.Columns == 0 {
			continue
		}
		l := Layout{filepath.Base(file.Path), f.Columns, f.Names, Format{f.Kind, f.Delimiter, f.Encoding, f.Packing, f.Header}, Sample{}}
		if l.Format == previous.Format && l.Columns == previous.Columns && slices.Equal(l.Names, previous.Names) {
			continue
		}
		previous = l
		key := fmt.Sprint(l.Format, l.columnsKey())
		if !seen[key] && len(layouts) < maxLayouts {
			seen[key] = true
			layouts = append(layouts, l)
		}
	}
	return layouts
}

// layoutFault compares a delivery with the last one that showed a layout. Going back to the layout from before a
// recent fault of this kind is a repair, and no fault.
func layoutFault(kind Kind, compare func(before, after []Layout) *Fault, d Delivery, earlier []Delivery) *Fault {
	earlier = slices.DeleteFunc(slices.Clone(lastOf(earlier, LayoutHistory)), func(e Delivery) bool { return len(e.Layouts) == 0 })
	if len(earlier) == 0 {
		return nil
	}
	fault := compare(earlier[len(earlier)-1].Layouts, d.Layouts)
	for i := 1; i < len(earlier) && fault != nil; i++ {
		if earlier[i].has(kind) && !earlier[i-1].has(kind) && compare(earlier[i-1].Layouts, d.Layouts) == nil {
			return nil
		}
	}
	return fault
}

// KeepsChangeOf reports whether a delivery still has the columns or the format that were a fault of that kind in an earlier one.
func (d Delivery) KeepsChangeOf(earlier Delivery, kind Kind) bool {
	if len(d.Layouts) == 0 || len(earlier.Layouts) == 0 {
		return false
	}
	if kind == FormatChanged {
		return formatChange(d.Layouts, earlier.Layouts) == nil && (d.charset() == EightBit) == (earlier.charset() == EightBit)
	}
	// A name or a key that the earlier one lacked may be the required column.
	hasMoreNames := len(without(d.Layouts[0].columnNames(), earlier.Layouts[0].columnNames())) > 0 && len(earlier.Layouts[0].Names) == 0
	return kind == ColumnsChanged && columnChange(d.Layouts, earlier.Layouts) == nil && !hasMoreNames
}

// formatChange describes the first format that is new in after, or returns nil.
func formatChange(before, after []Layout) *Fault {
	if before[0].Kind == "" {
		return nil
	}
	for _, now := range after {
		isKnown := slices.ContainsFunc(before, func(was Layout) bool { return now.Format == was.Format || len(now.changesFrom(was.Format)) == 0 })
		if isKnown || now.Kind == "" {
			continue
		}
		was := slices.MinFunc(before, func(a, b Layout) int { return len(now.changesFrom(a.Format)) - len(now.changesFrom(b.Format)) })
		changes := strings.Join(now.changesFrom(was.Format), "; ")
		return &Fault{FormatChanged, "The format has changed: " + changes + ".", "The first such file is " + now.File + "."}
	}
	return nil
}

func (f Format) changesFrom(was Format) (changes []string) {
	compare := func(what, now, before string) {
		if now != before {
			changes = append(changes, fmt.Sprintf("%s is %s, and was %s", what, now, before))
		}
	}
	compare("the kind", string(f.Kind), string(was.Kind))
	compare("the encoding", encodingName(f.Encoding), encodingName(was.Encoding))
	compare("the compression", cmp.Or(f.Packing, "none"), cmp.Or(was.Packing, "none"))
	if f.Kind != was.Kind {
		return changes
	}
	compare("the delimiter", delimiterName(f.Delimiter), delimiterName(was.Delimiter))
	switch {
	case was.Header && !f.Header:
		changes = append(changes, "the header has gone")
	case f.Header && !was.Header:
		changes = append(changes, "there is now a header")
	}
	return changes
}

func encodingName(name string) string { return strings.ToUpper(cmp.Or(name, "utf-8")) }

func delimiterName(delimiter string) string {
	names := map[string]string{"": "none", ",": "a comma", ";": "a semicolon", "\t": "a tab", "|": "a pipe", " ": "a space"}
	return cmp.Or(names[delimiter], fmt.Sprintf("%q", delimiter))
}
