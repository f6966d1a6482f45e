// Package pgarchive reads the archives of pg_dump: the custom form (-Fc), which is one file, and the directory
// form (-Fd), which the tar form (-Ft) is a tar of. Each has a table of contents that names the tables. Their
// rows are COPY text or INSERT statements, and go to the formats that read those.
package pgarchive

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const dumpName = "pg_dump"

// The types of block.
const (
	rowsBlock         = 1
	largeObjectsBlock = 3
)

// Format is the custom form. The blocks of data follow its table of contents, one for each table.
var Format = format.Format{
	Name: "pg_dump archive",
	Recognize: func(_ *format.Input, head []byte) bool {
		// The magic ends in Hive's delimiter, so no text may follow it.
		rest, found := bytes.CutPrefix(head, []byte(magic))
		return found && (len(rest) == 0 || rest[0] < ' ')
	},
	Open: func(in *format.Input) format.Tables { return customArchive{in} },
}

type customArchive struct{ in *format.Input }

var errLoneTOC = storage.Errorf(storage.StatusUnsupported, "is only the table of contents of a pg_dump folder; name the folder")

// open reads the table of contents, and leaves the reader at the first block.
func (a customArchive) open(ctx context.Context) (*toc, *reader, error) {
	if _, err := a.in.Worker(ctx); err != nil {
		return nil, nil, err
	}
	r := newReader(a.in.Reader(), 0, readBytes, 0)
	t, err := readTOC(r, a.in.DDL)
	switch {
	case err != nil:
	case t.form != customForm:
		err = errLoneTOC
	case t.tables == 0:
		err = errNoTables
	case a.in.File != nil:
		err = t.checkEnd(a.in.File)
	}
	return t, r, err
}

// checkEnd finds a cut without reading the data: the last block must start in the file, and end in a length of 0.
func (t *toc) checkEnd(file *format.File) error {
	last := make([]byte, 1+t.intBytes)
	last, err := format.ReadRange(file, file.Size, last, file.Size-int64(len(last)), file.Size)
	if err != nil {
		return err
	}
	isPastEnd := func(b block) bool { return b.offset >= file.Size }
	if len(bytes.Trim(last, "\x00")) > 0 || slices.ContainsFunc(t.blocks, isPastEnd) {
		return errCutOff
	}
	return nil
}

// CheckEnd leaves the archive sealed, since a cut that happens to follow a few NULs passes checkEnd.
func (a customArchive) CheckEnd(ctx context.Context) (format.Ending, error) {
	_, _, err := a.open(ctx)
	if err == nil && format.EndsInNULs(a.in.StoredFile(), 64) {
		err = archive.ErrPreallocated
	}
	return format.Ending{Sealed: err == nil}, err
}

func (a customArchive) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	t, r, err := a.open(ctx)
	if err == nil && a.isWorthLocating(t) {
		err = a.locateBlocks(ctx, t, r.offset())
	}
	if err != nil {
		return nil, err
	}
	var results []format.Result
	if a.in.ReaderAt() != nil && t.hasOffsets() {
		results, err = a.walkAtOffsets(ctx, v, t, r.offset())
	} else {
		results, err = a.walkInOrder(ctx, v, t, r)
	}
	first := slices.IndexFunc(results, hasWeight)
	if first >= 0 {
		results[first].Findings = slices.Concat(results[first].Findings, t.findings())
		results[first].DDL = t.schema()
	}
	return results, err
}

func hasWeight(r format.Result) bool { return r.Weight != nil }

// hasOffsets is false if pg_dump wrote to a pipe, and so could not go back to fill them in.
func (t *toc) hasOffsets() bool {
	return !slices.ContainsFunc(t.blocks, func(b block) bool { return b.offset == 0 })
}

// isWorthLocating says that a pass to find the blocks costs far less than decompressing them in parallel saves.
// An estimate cannot afford to read the whole file.
func (a customArchive) isWorthLocating(t *toc) bool {
	in := a.in
	return !t.hasOffsets() && t.compression != archive.None && t.tables > 1 &&
		in.File != nil && !in.IsSlow() && !in.InOrder && in.PrefixBytes == 0 && in.Pool.Threads() > 1
}

func (a customArchive) locateBlocks(ctx context.Context, t *toc, start int64) error {
	w, err := a.in.Worker(ctx)
	if err != nil {
		return err
	}
	rest := &format.Meter{Reader: io.NewSectionReader(a.in.File, start, a.in.File.Size-start)}
	rest.Check = func(_ int, err error) error { return cmp.Or(w.Yield(ctx), err) }
	r := newReader(rest, start, readBytes, t.intBytes)
	for i := range t.blocks {
		t.blocks[i].offset = r.offset()
		skipBlock(r, t.blocks[i])
	}
	r.expectEnd()
	return r.err
}

// startBlock reads the type and the id that a block starts with.
func startBlock(r *reader, b block) {
	want := byte(rowsBlock)
	if b.table == "" {
		want = largeObjectsBlock
	}
	offset := r.offset()
	if r.byte() != want || r.int() != b.id {
		r.fail(errDamaged("the data of %s does not start at byte %d", cmp.Or(b.table, "the large objects"), offset))
	}
}

func skipBlock(r *reader, b block) {
	startBlock(r, b)
	if b.table != "" {
		(&chunks{reader: r}).skipRest()
		return
	}
	for r.int() != 0 { // The OID of the next large object.
		(&chunks{reader: r}).skipRest()
	}
}

// blockSizes wants the blocks to fill the file from start to end, so that no byte goes unexplained.
func (t *toc) blockSizes(start, end int64) ([]int64, error) {
	sizes := make([]int64, len(t.blocks))
	for i, b := range slices.Backward(t.blocks) {
		if b.offset >= end || i == 0 && b.offset != start {
			return nil, errDamaged("its table of contents puts data at byte %d", b.offset)
		}
		sizes[i], end = end-b.offset, b.offset
	}
	return sizes, nil
}

// walkAtOffsets reads the tables in parallel.
func (a customArchive) walkAtOffsets(ctx context.Context, v *format.Visitor, t *toc, start int64) ([]format.Result, error) {
	sizes, err := t.blockSizes(start, a.in.ReaderAt().Size())
	if err != nil {
		return nil, err
	}
	order := make([]int, len(t.blocks))
	for i := range order {
		order[i] = i
	}
	if !a.in.InOrder && !a.in.IsSlow() {
		// The largest go first, so that none is left to run alone at the end.
		slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(sizes[j], sizes[i]) })
	}
	results := make([][]format.Result, len(t.blocks))
	err = a.in.Each(ctx, v, len(order), func(in *format.Input, n int) (err error) {
		i := order[n]
		b := t.blocks[i]
		if b.table == "" && (in.PrefixBytes > 0 || in.InOrder) {
			return nil
		}
		r := newReader(io.NewSectionReader(in.ReaderAt(), b.offset, sizes[i]), b.offset, sizes[i], t.intBytes)
		results[i], err = t.visitBlock(ctx, v, in, r, b, sizes[i])
		if err == nil && !v.Stopped() && !format.AnyExtrapolated(results[i]) {
			r.expectEnd()
		}
		if r.err == errCutOff && i < len(t.blocks)-1 { //nolint:errorlint // It is the reader's own.
			return errDamaged("the data at byte %d runs into the next table's", b.offset)
		}
		return cmp.Or(err, r.err)
	})
	return slices.Concat(results...), err
}

func (a customArchive) walkInOrder(ctx context.Context, v *format.Visitor, t *toc, r *reader) (results []format.Result, err error) {
	rest := *a.in
	start := r.offset()
	for i, b := range t.blocks {
		if a.in.PrefixBytes > 0 {
			rest.PrefixBytes = max(a.in.PrefixBytes-(r.offset()-start), format.MinPrefixBytes)
		}
		ofBlock, err := t.visitBlock(ctx, v, &rest, r, b, 0)
		if err != nil || v.Stopped() {
			return nil, err
		}
		results = append(results, ofBlock...)
		hasPrefix := a.in.PrefixBytes > 0 && r.offset()-start > a.in.PrefixBytes && i < len(t.blocks)-1
		if (hasPrefix || format.AnyExtrapolated(ofBlock)) && slices.ContainsFunc(results, hasWeight) {
			return a.extrapolate(results, start), nil
		}
	}
	r.expectEnd()
	if r.err != nil {
		return nil, r.err
	}
	return results, nil
}

// extrapolate makes one result of the first tables, since the sizes of the others are unknown.
func (a customArchive) extrapolate(results []format.Result, start int64) []format.Result {
	first := results[slices.IndexFunc(results, hasWeight)]
	whole := format.NewResult(weight.Outcome{Member: a.in.Member, Format: first.Format}, weight.SumCounts(format.Counts(results)).Weight)
	whole.Format.Columns, whole.Format.Schema, whole.Format.Table = 0, "", ""
	whole.Extrapolate((a.in.Size() - float64(start)) / float64(whole.Bytes))
	whole.PrefixRecords = format.SeenRecords(results)
	return append(slices.DeleteFunc(results, hasWeight), whole)
}

// visitBlock leaves r after the block, unless only its start was wanted. sizeBytes is 0 if it is not known. A table
// whose rows are damaged has a result that says so; the error is for what dooms the other tables too.
func (t *toc) visitBlock(ctx context.Context, v *format.Visitor, in *format.Input, r *reader, b block, sizeBytes int64,
) ([]format.Result, error) {
	if b.table == "" {
		skipBlock(r, b)
		return nil, r.err
	}
	defer in.Resources(ctx).Memory.Scope()()
	start := r.offset()
	rows, stored, err := t.openBlock(ctx, in, r, b, sizeBytes)
	var results []format.Result
	if err == nil {
		results, err = openRows(rows, b.kind).Walk(ctx, v)
	}
	if v.Stopped() {
		return nil, nil
	}
	storedBytes := sizeBytes
	if !format.AnyExtrapolated(results) {
		stored.skipRest()
		storedBytes = r.offset() - start
	} else if sizeBytes == 0 {
		storedBytes = stored.consumed()
	}
	if r.err != nil {
		return nil, r.err
	}
	setExpandedBytes(results)
	return in.MemberResults(ctx, b.table, storedBytes, results, err)
}

// setExpandedBytes keeps the size of the rows themselves, also where they were not compressed.
func setExpandedBytes(results []format.Result) {
	for i := range results {
		if results[i].Weight != nil {
			results[i].ExpandedBytes = results[i].UnpackedBytes()
		}
	}
}

// storedRows is the chunks of a table as its decoder reads them.
type storedRows struct {
	chunks
	start int64
	// unread is how much the decoder has read ahead of its output.
	unread func() int64
}

func (s *storedRows) consumed() int64 { return s.offset() - s.start - s.unread() }

// openBlock gives the decompressed rows of the table whose block r is at.
func (t *toc) openBlock(ctx context.Context, in *format.Input, r *reader, b block, sizeBytes int64) (*format.Input, *storedRows, error) {
	stored := &storedRows{chunks: chunks{reader: r}, start: r.offset()}
	startBlock(r, b)
	member := in.OpenMember(b.table, stored, sizeBytes)
	member.Piece = b.piece()
	if sizeBytes == 0 {
		member.Size = func() float64 { return float64(stored.consumed()) } // A prefix then stands only for what was read.
	}
	rows, err := member.Expand(func(compressed io.Reader) (output io.Reader, _ func() int64, err error) {
		output, stored.unread, err = decompress(t.compression, compressed, sizeBytes, in.Resources(ctx))
		return output, stored.consumed, err
	})
	if err == nil && t.compression != archive.None {
		rows.Packing = append(rows.Packing, t.compression)
	}
	return rows, stored, err
}
