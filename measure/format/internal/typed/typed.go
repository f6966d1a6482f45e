// Package typed has what the formats that state their own schema share: they describe their columns, write
// binary values as text for a preview, and decompress a block of them within a limit.
package typed

import (
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// PreviewColumns is how many columns a preview shows.
	PreviewColumns = 50
	// MaxDepth bounds the nesting of a schema, and so the recursion over it.
	MaxDepth = 100
	// MaxRecords is more than any real file holds, and so few that sums of them cannot overflow.
	MaxRecords = 1 << 46

	maxTypeBytes = 200
)

// Describe gives the outcome of a table with these columns. names are theirs, and may be shared between files.
func Describe(in *format.Input, kind dialect.Kind, columns []weight.Column, names []string) weight.Outcome {
	o := weight.Outcome{Format: dialect.Format{Kind: kind, Columns: len(columns)}, Columns: columns}
	if in.Density {
		o.Format.Names = names
	}
	return o
}

// Compose writes a type that is made of n others, as in list<string>, and cuts it short if it is long.
func Compose(kind string, n int, part func(i int) string) string {
	text := []byte(kind + "<")
	for i := range n {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = append(text, part(i)...)
		if len(text) > maxTypeBytes {
			return strings.ToValidUTF8(string(text[:maxTypeBytes]), "") + "…"
		}
	}
	return string(text) + ">"
}

// NewPreview starts a preview with a header row of the first columns' names.
func NewPreview(o weight.Outcome) format.Preview {
	header := format.PreviewRow{Class: "header"}
	for _, column := range o.Columns[:min(len(o.Columns), PreviewColumns)] {
		header.Fields = append(header.Fields, format.PreviewValue([]byte(column.Name)))
	}
	p := format.Preview{Outcome: o}
	if len(header.Fields) > 0 {
		p.Rows = append(p.Rows, header)
	}
	return p
}

// NotShown is the finding of a preview that lacks some values. A count never decodes them, so it may still succeed.
func NotShown(what string, cause error) weight.Finding {
	return weight.Finding{Code: "values_not_shown", Total: 1, Message: fmt.Sprintf("%s cannot be shown: %v.", what, cause)}
}

// Rows gives only the bytes of a table, since its records are not text.
func Rows(in *format.Input, kind dialect.Kind) *format.Rows {
	return &format.Rows{Outcome: weight.Outcome{Format: dialect.Format{Kind: kind}}, Records: -1, Text: in.Reader()}
}

// CannotSplit refuses to cut a file of the named format into blocks.
func CannotSplit(name string) error {
	return storage.Errorf(storage.StatusUnsupported,
		"is in %s, and a range of its bytes is no file that a loader can read; load it whole, or export it as CSV", name)
}

// CannotSample takes the format's name with its article.
func CannotSample(name string) error {
	return storage.Errorf(storage.StatusUnsupported, "the values of %s file are not sampled; export some of it as CSV", name)
}
