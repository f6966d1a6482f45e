// Package avro counts Apache Avro container files from the headers of their blocks, with nothing
// decompressed, and decodes their first records for a preview.
package avro

import (
	"bytes"
	"context"
	"path"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Format is Avro.
var Format = format.Format{
	Name:      "avro",
	Recognize: recognize,
	Open:      func(in *format.Input) format.Tables { return table{in} },
}

// recognize wants more than the magic number, which is also a cell "Obj" before Hive's delimiter. A key of
// the header will do, but a writer's own long entries may come first, so its name or a small count of entries will too.
func recognize(in *format.Input, head []byte) bool {
	hasName := strings.EqualFold(path.Ext(in.Name), ".avro")
	if !bytes.HasPrefix(head, []byte(magic)) {
		return hasName && len(head) < len(magic) && strings.HasPrefix(magic, string(head)) // It has been cut off.
	}
	if bytes.Contains(head, []byte("\x16avro.schema")) || bytes.Contains(head, []byte("\x14avro.codec")) {
		return true
	}
	return hasName || len(head) > len(magic) && isSmallCount(head[len(magic)])
}

// isSmallCount reports whether a byte encodes a count from 2 to 15, and is no character of text.
func isSmallCount(b byte) bool { return b%2 == 0 && b >= 4 && b < ' ' && b != '\n' }

type table struct{ in *format.Input }

func (t table) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, t.in, t)
}

func (h *header) describe(in *format.Input) weight.Outcome {
	o := typed.Describe(in, dialect.Avro, h.schema.columns, h.schema.names)
	if h.schema.err != nil {
		o.Findings = []weight.Finding{{Code: "schema_not_read", Total: 1,
			Message: "The blocks are counted, but their columns are not known, since the schema " + h.schema.err.Error() + "."}}
	}
	return o
}

func (t table) CheckEnd(ctx context.Context) (format.Ending, error) {
	h, _, err := t.fileHeader(ctx)
	if err != nil {
		return format.Ending{}, err
	}
	return format.Ending{}, t.checkLastMarker(h)
}

func (t table) Rows(context.Context, *format.Result) (*format.Rows, error) {
	return typed.Rows(t.in, dialect.Avro), nil
}

// Index only refuses, with a better reason than a format without it gives.
func (table) Index(context.Context) (format.Result, format.Index, error) {
	return format.Result{}, format.Index{}, typed.CannotSplit("Avro")
}

// SampleRows only refuses, since values are decoded no further than a preview needs.
func (table) SampleRows(context.Context, format.RowRequest) (format.RowSample, error) {
	return format.RowSample{}, typed.CannotSample("an Avro")
}
