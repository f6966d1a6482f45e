// Package parquet counts Apache Parquet files from their footers, and decodes their first rows for a preview.
//
// It has its own readers for both. A count needs a few numbers of the footer and a preview a few values of
// each page, while a general library decodes all of either into memory whose size the file chooses.
package parquet

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	// fileStart is the magic number and the first byte of a page's header, or of the footer if there is no page.
	fileStart = magic + "\x15"
	// startBytes is enough of the head to recognize.
	startBytes = 8
)

// Format is Parquet. A file with the usual name is read from its end first.
var Format = format.Format{
	Name:       "parquet",
	Recognize:  recognize,
	Open:       func(in *format.Input) format.Tables { return &table{in: in} },
	OpenByName: openByName,
}

// HasUsualName reports whether a path has one of the suffixes of Parquet.
func HasUsualName(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".parquet", ".parq", ".pqt", ".pq":
		return true
	}
	return false
}

// recognize wants more than the magic number, which could be the name of a column. An encrypted page starts with its length.
func recognize(in *format.Input, head []byte) bool {
	if len(head) < len(fileStart) {
		return HasUsualName(in.Name) && strings.HasPrefix(fileStart, string(head)) // It has been cut off.
	}
	hasMagic := bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(encryptedMagic))
	return bytes.HasPrefix(head, []byte(fileStart)) || hasMagic && len(head) >= startBytes && head[6] == 0 && head[7] == 0
}

// openByName reads the end. The second read is for the rest of the footer if there is more, and otherwise for the start.
func openByName(ctx context.Context, in *format.Input) (format.Tables, error) {
	if !HasUsualName(in.Name) || in.Settings.RecordBytes() != 0 {
		return nil, nil
	}
	if _, err := in.Worker(ctx); err != nil {
		return nil, err
	}
	size := int64(tailBytes)
	if in.IsSlow() {
		size = slowTailBytes
	}
	e, err := readEnding(in, size)
	if err != nil {
		return nil, err
	}
	t := &table{in: in, ending: e}
	if offset, err := e.footerOffset(); err == nil && offset < e.offset() {
		return t, nil
	}
	head := e.data
	if e.offset() > 0 {
		head, err = e.read(0, startBytes)
	}
	if err != nil || !recognize(in, head) {
		return nil, err
	}
	return t, nil
}

type table struct {
	in *format.Input
	// ending is nil until it has been read.
	ending *ending
}

func (t *table) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	return v.Visit(ctx, t.in, t)
}

// CountsQuickly implements [format.QuickCounter].
func (*table) CountsQuickly() {}

func (t *table) Count(ctx context.Context) (format.Result, error) {
	defer t.in.Resources(ctx).Memory.Scope()()
	if err := t.readEnding(ctx, false); err != nil {
		return format.Result{}, err
	}
	f, outcome, err := t.describe(ctx, false)
	t.in.NoteRead(t.ending.bytesRead)
	if err != nil {
		return format.Result{}, err
	}
	return format.NewResult(outcome, &weight.Weight{Bytes: t.ending.size, Records: f.records}), nil
}

// readEnding leaves ending nil if it is for the preview of a stream that is too long to hold.
func (t *table) readEnding(ctx context.Context, isForPreview bool) (err error) {
	in := t.in
	switch {
	case t.ending != nil:
		return nil
	case in.File == nil:
		t.ending, err = streamEnding(ctx, in, isForPreview)
		return err
	}
	head, err := in.Head(ctx)
	if err != nil {
		return err
	}
	in.NoteRead(len(head))
	if int64(len(head)) == in.File.Size {
		t.ending = &ending{in: in, data: head, size: in.File.Size}
		return nil
	}
	t.ending, err = readEnding(in, min(max(in.File.Size/onlyTailShare, minOnlyTailBytes), maxOnlyTailBytes))
	return err
}

// describe reads the footer, and checks it against the file.
func (t *table) describe(ctx context.Context, isForPreview bool) (*footer, weight.Outcome, error) {
	if filename.IsParquetSummary(filepath.Base(t.in.Name)) {
		return nil, weight.Outcome{}, errSummary
	}
	f, err := t.ending.footer(ctx, isForPreview)
	if err != nil {
		return nil, weight.Outcome{}, err
	}
	outcome := typed.Describe(t.in, dialect.Parquet, f.sized, f.names)
	outcome.Findings, err = f.checkGap(t.ending)
	if f.statedRecords != f.records {
		outcome.Findings = append(outcome.Findings, weight.Finding{Code: "stated_count_differs", Total: 1, Message: fmt.Sprintf(
			"The footer states %s, but the row groups, which are what a reader gets, have %s.",
			wording.Plural(f.statedRecords, "record"), wording.Number(f.records))})
	}
	return f, outcome, err
}

// CheckEnd is a whole count, which reads no more than the ends.
func (t *table) CheckEnd(ctx context.Context) (format.Ending, error) {
	_, err := t.Count(ctx)
	return format.Ending{}, err
}

func (t *table) Rows(context.Context, *format.Result) (*format.Rows, error) {
	return typed.Rows(t.in, dialect.Parquet), nil
}

// Index only refuses, with a better reason than a format without it gives.
func (*table) Index(context.Context) (format.Result, format.Index, error) {
	return format.Result{}, format.Index{}, typed.CannotSplit("Parquet")
}

// SampleRows only refuses, since values are decoded no further than a preview needs.
func (*table) SampleRows(context.Context, format.RowRequest) (format.RowSample, error) {
	return format.RowSample{}, typed.CannotSample("a Parquet")
}
