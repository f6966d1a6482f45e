// Package blocks divides a table's records among loaders: into byte ranges that hold whole records,
// or into batches by key.
package blocks

import (
	"iter"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Block is a byte range that holds whole records. A file's blocks follow one another from the end of
// its header to the start of any footer.
type Block struct {
	Offset  int64 `json:"offset"`
	Bytes   int64 `json:"bytes"`
	Records int64 `json:"records"`
	// Path is that of the part, if the block was written to one.
	Path string `json:"path,omitempty"`
}

func (b Block) segment() weight.Segment {
	return weight.Segment{Offset: b.Offset, Bytes: b.Bytes, Records: b.Records}
}

// Rule decides where a block ends, as the number of the file's records up to there. It is given the
// block's number, from 1, and its start.
type Rule func(t *measure.IndexedFile, number int64, from format.Checkpoint) (records int64, err error)

// ByRecords puts n records in each block but the last.
func ByRecords(n int64) Rule {
	const cutsAtOnce = 2048
	return func(t *measure.IndexedFile, number int64, from format.Checkpoint) (int64, error) {
		if number%cutsAtOnce == 1 {
			t.PrefetchEnds(from.Records, n, cutsAtOnce)
		}
		return from.Records + min(n, t.Records), nil
	}
}

// ByBytes fills each block up to n bytes. A longer record has a block to itself.
func ByBytes(n int64) Rule {
	return func(t *measure.IndexedFile, _ int64, from format.Checkpoint) (int64, error) {
		return t.RecordsWithin(from.Offset + min(n, t.End))
	}
}

// IntoParts makes n blocks of about the same size, or one for each record if there are fewer.
func IntoParts(n int64) Rule {
	return func(t *measure.IndexedFile, number int64, from format.Checkpoint) (int64, error) {
		left := n - number + 1
		if left <= 1 {
			return t.Records, nil
		}
		even := from.Offset + (t.End-from.Offset)/left
		records, err := t.RecordsWithin(even)
		if err == nil && records < t.Records {
			var before, after int64
			before, err = t.RecordEnd(records)
			if err == nil {
				after, err = t.RecordEnd(records + 1)
			}
			if after-even < even-before {
				records++
			}
		}
		return min(records, t.Records-(left-1)), err
	}
}

// Ranges yields blocks for loaders that seek. It is Cut, but a block also ends at each copy of the header,
// which then lies in none.
func Ranges(t *measure.IndexedFile, rule Rule) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		for block, err := range Cut(t, rule) {
			if err != nil {
				yield(block, err)
				return
			}
			for run, err := range t.WithoutHeaders(block.segment()) {
				if (run.Records > 0 || err != nil) && !yield(Block{Offset: run.Offset, Bytes: run.Bytes, Records: run.Records}, err) || err != nil {
					return
				}
			}
		}
	}
}

// Cut yields a table's blocks, which may span copies of the header. An error comes last, and voids them.
func Cut(t *measure.IndexedFile, rule Rule) iter.Seq2[Block, error] {
	return func(yield func(Block, error) bool) {
		from := format.Checkpoint{Offset: t.Start}
		for number := int64(1); from.Records < t.Records; number++ {
			records, err := rule(t, number, from)
			to := format.Checkpoint{Offset: t.End, Records: min(max(records, from.Records+1), t.Records)}
			if err == nil && to.Records < t.Records {
				to.Offset, err = t.RecordEnd(to.Records)
			}
			if !yield(Block{Offset: from.Offset, Bytes: to.Offset - from.Offset, Records: to.Records - from.Records}, err) || err != nil {
				return
			}
			from = to
		}
		if err := t.File.Verify(); err != nil {
			yield(Block{}, err)
		}
	}
}

// Parts lists the blocks of [IntoParts].
func Parts(t *measure.IndexedFile, n int) (parts []weight.Segment, err error) {
	for block, err := range Cut(t, IntoParts(int64(n))) {
		if err != nil {
			return nil, err
		}
		parts = append(parts, block.segment())
	}
	return parts, nil
}
