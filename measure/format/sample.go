package format

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Sampler is [Tables] that can be estimated from windows at random offsets of the file. The format reads
// each window; where the windows fall, how many there are and what they add up to is not its concern.
type Sampler interface {
	// NewSample reads the two ends of the file. It returns nil if this file has to be counted instead.
	// The sample outlives the input, and reads only its File.
	NewSample(ctx context.Context, limits SampleLimits) (Sample, error)
}

// QuickCounter is [Tables] whose count costs about the same at any size, as when a footer states it.
// An estimate counts all such files, however many there are.
type QuickCounter interface {
	// CountsQuickly only marks the type, and is never called.
	CountsQuickly()
}

// SampleLimits is one file's share of the budget of an estimate.
type SampleLimits struct {
	// MaxRowBytes is the furthest that a window may read to find where a row starts or ends.
	MaxRowBytes int64
	// IsSlow says that requests, and not bytes, are the cost.
	IsSlow bool
	// CPU is the pool for long computations. The input's own pool only bounds the reads in flight.
	CPU *pool.Pool
}

// Sample is the windows that have been read from one file. Only Read and the Run of follow-ups may be
// called from several goroutines at once.
type Sample interface {
	// Read reads the window at a fraction of the file, from 0 to 1. It joins the sample when add is
	// called, so that the order of the windows does not depend on which read came back first.
	Read(ctx context.Context, fraction float64) (add func(), err error)
	// FollowUps asks for more reads around windows that could be parsed in two ways, such as inside or outside quotes.
	FollowUps() []FollowUp
	// DenseEnds are the reads that would weigh a run of short rows at either end of the file, which the windows could
	// miss. total is the estimate so far, and each may read about maxBytes.
	DenseEnds(total Figures, maxBytes int64) []func(context.Context) error
	// Densities gives, for each window in the order added, the weight per byte of a file that is all like it.
	Densities() []Figures
	// Facts is cheap to call.
	Facts() SampleFacts
	// SeenRecords is how many different records the windows and the ends have shown.
	SeenRecords() int64
	// Describe gives the format, and the findings that go with an estimate of the file.
	Describe(estimate Figures) (dialect.Format, []weight.Finding)
}

// SampleFacts is what a sample knows of its file besides the windows' densities.
type SampleFacts struct {
	Window WindowSize
	// HeadDensity is the records per byte at the start of the file.
	HeadDensity float64
	// MinRecords is how many records were seen at the two ends.
	MinRecords int64
	// Excess is what the start and the end weigh over what the windows' densities give them.
	Excess [2]Excess
	// HasNoLines is set for a format that is not text.
	HasNoLines bool
	// IsContradicted is set if the windows speak against the format, so that no interval can be given.
	IsContradicted bool
}

// Excess is a correction to an estimate, with the variances of the pieces that it was measured in.
type Excess struct {
	Figures
	Variances []float64
}

// FollowUp is a read that a sample asks for.
type FollowUp struct {
	MaxBytes int64
	// Run reads. What it found joins the sample when add is called.
	Run func(ctx context.Context, w *pool.Worker) (add func(), err error)
}

// Figures is an estimated weight, or a weight per byte, before rounding.
type Figures struct {
	Records, Lines float64
	// DoubtBelow and DoubtAbove are how many records fewer or more there are if doubtful text is read the other way.
	DoubtBelow, DoubtAbove float64
}

// Add adds factor times other.
func (f *Figures) Add(other Figures, factor float64) {
	f.Records += other.Records * factor
	f.Lines += other.Lines * factor
	f.DoubtBelow += other.DoubtBelow * factor
	f.DoubtAbove += other.DoubtAbove * factor
}

// These bound the size of a window.
const (
	// A cell holds about cellRows rows. Small cells cover more places for the same bytes, and so find
	// more of what is rare; large ones waste less on their margins.
	cellRows     = 16
	MinCellBytes = 1 << 10
	MaxCellBytes = 3 << 10

	minMarginBytes = 128
	maxMarginBytes = 8 << 10

	// A window follows a row for up to reachRows times the mean length, and at least MinReachBytes.
	reachRows     = 16
	MinReachBytes = 16 << 10

	// On slow storage windows are larger, with margins that seldom need a second request.
	slowCellBytes   = 128 << 10
	slowMarginBytes = 16 << 10
)

// WindowSize is the size of one file's windows. A window is a cell, whose rows are tallied, and enough
// on each side of it to see where those rows start and end.
type WindowSize struct {
	// Margin is read on each side of the cell at first.
	Cell, Margin int64
	// Reach is the most by which a side may grow. A longer row is spread over only its last Reach bytes.
	Reach int64
}

// WindowSize suits the windows to the lengths of a file's first rows.
func (l SampleLimits) WindowSize(meanRow, longestRow int64) WindowSize {
	reach := min(max(reachRows*meanRow, MinReachBytes), l.MaxRowBytes)
	if l.IsSlow {
		return WindowSize{slowCellBytes, slowMarginBytes, reach}
	}
	return WindowSize{
		Cell:   min(max(cellRows*meanRow, MinCellBytes), MaxCellBytes),
		Margin: min(max(min(longestRow+longestRow/16, meanRow+meanRow/4), minMarginBytes), maxMarginBytes),
		Reach:  reach,
	}
}

// MaxBytes is the most that one window can read.
func (s WindowSize) MaxBytes() int64 { return s.Cell + 2*(s.Reach+s.Margin) }
