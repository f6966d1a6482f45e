package format

import (
	"context"
	"iter"

	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Splitter is [Tables] of one table whose file can be cut between any two records.
type Splitter interface {
	// Index counts the table, and notes where its records end. The index works under ctx, and for as
	// long as the file stays open.
	Index(ctx context.Context) (Result, Index, error)
}

// ErrCannotSplit refuses a file whose records do not lie at byte offsets of its own.
var ErrCannotSplit = storage.Errorf(storage.StatusUnsupported, "cannot be cut; that takes delimited text, lines or "+
	"fixed-length records in UTF-8, UTF-16 or an encoding of 8 bits, or a JSON array in UTF-8, and no dump, workbook, Parquet or Avro")

// Index says where the records of a file lie. Its offsets are those of the file as it is stored.
type Index struct {
	// The records lie from Start to End, with any blank lines, comments and repeated headers among them.
	Start, End int64
	// Header and Footer make a file of any run of records between them. For text they are the byte order mark
	// with the header's lines, and nothing; for JSON, the brackets.
	Header, Footer []byte
	RecordLocator
}

// RecordLocator converts between the numbers of records and their offsets. Only WithoutHeaders may be
// called from several goroutines at once.
type RecordLocator interface {
	// RecordEnd is the offset just past the nth record and its line ending or comma, or the index's Start if n is 0.
	// It is quickest when asked in order.
	RecordEnd(n int64) (int64, error)
	// PrefetchEnds uses all threads to prepare RecordEnd for after+step, after+2*step and so on, n times.
	PrefetchEnds(after, step int64, n int)
	// RecordsWithin is how many records end at or before an offset.
	RecordsWithin(offset int64) (int64, error)
	// Checkpoints lists row ends a few pages apart, from the index's Start to its End.
	Checkpoints() []Checkpoint
	// WithoutHeaders yields the pieces of a segment that lie between repeated headers, less any comma at its end.
	WithoutHeaders(whole weight.Segment) iter.Seq2[weight.Segment, error]
	// EncodeLine gives a line of text the file's encoding, and its line ending if it has any.
	EncodeLine(line string) ([]byte, error)
}

// Checkpoint is the offset of a row's end, and the number of records up to there.
type Checkpoint struct {
	Offset, Records int64
}

// MinCheckpointBytes is the size of the scanner's batches.
const MinCheckpointBytes = 16 << 10

// CheckpointBytes is the least gap between the checkpoints of a file, which bounds their number.
func CheckpointBytes(size int64) int64 {
	const maxCheckpoints = 1 << 18
	return max(MinCheckpointBytes, size/maxCheckpoints)
}
