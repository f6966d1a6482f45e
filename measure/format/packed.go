package format

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file has what an estimate asks of compression and archives, and what they ask of the formats inside them.

// Packed is [Tables] that cost time to unpack, so that an estimate has to plan for that.
type Packed interface {
	// Packing is the outermost layer.
	Packing(ctx context.Context) (archive.Packing, error)
	// Members lists the data files of an archive, if each can be read without those before it. Otherwise it
	// returns nil. The members keep reading the input's File, after the input is closed.
	Members(ctx context.Context) ([]Member, error)
	// NewBlockSample is like [Sampler.NewSample], but each window is a block that can be decoded by itself.
	NewBlockSample(ctx context.Context, limits SampleLimits) (BlockSample, error)
}

// Member is a data file of an archive, which an estimate weighs as if it lay in a folder.
type Member struct {
	// Result has the member's name and findings, and its share of the archive's bytes. It is final if Open is nil.
	Result
	// Compression is [archive.None] for a member that is stored as it is.
	Compression archive.Packing
	// StoredBytes is the size of the member's content in the archive.
	StoredBytes int64
	// Open takes an input for the whole archive.
	Open func(ctx context.Context, in *Input) (*Input, error)
}

// BlockSample is a [Sample] whose windows are so costly that they are few. The Read of one takes a thread of the CPU pool.
type BlockSample interface {
	Sample
	BlockFacts() BlockFacts
	// BlockOf gives the stored offset of the block that a window fell in. Windows are numbered in the order added.
	BlockOf(window int) int64
}

// BlockFacts is what a [BlockSample] knows of its blocks.
type BlockFacts struct {
	// Work is what all the blocks so far took to decode, by [archive.Work]. Blocks is their number, and ExpandedBytes their size.
	Work          time.Duration
	Blocks        int
	ExpandedBytes int64
	// Share is the fraction of the file that has been decoded.
	Share float64
	// ArePartial says that only the start of each block is read, so that a second window in a block adds nothing.
	ArePartial bool
}

// FragmentSampler is [Tables] whose records can be counted in a fragment from anywhere in its bytes, without reading
// around that fragment. Only such a format can be sampled inside compressed blocks.
type FragmentSampler interface {
	// NewFragmentReader takes the first bytes, and reads no others. It returns nil if fragments of this input cannot be counted.
	NewFragmentReader(head []byte) FragmentReader
	// GuessFragmentReader takes a fragment of a file whose start is unknown. It returns nil unless that is plainly
	// a fragment of a table in this format.
	GuessFragmentReader(fragment []byte) FragmentReader
}

// FragmentReader counts the fragments of one table. It may be called from several goroutines at once.
type FragmentReader interface {
	// Weigh counts the records that end in a fragment, so that those of all fragments add up to the count. ok is false if
	// the fragment contradicts the format.
	Weigh(fragment Fragment) (_ Figures, ok bool)
	// Describe is as [Sample.Describe].
	Describe(estimate Figures) (dialect.Format, []weight.Finding)
}

// Fragment is a range of a table's bytes.
type Fragment struct {
	Data           []byte
	AtStart, AtEnd bool
}
