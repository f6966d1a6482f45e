package sampling

import "github.com/weighbridge/weighbridge/measure/format"

const (
	maxReachBytes = 1 << 20

	// With more than fewFiles, the format of each is detected from only shortHeadBytes.
	fewFiles       = 32
	shortHeadBytes = 8 << 10
	// usualTailBytes is about how much a format reads of a file's end.
	usualTailBytes = 8 << 10
)

// fileBudget is what each of several files may take of the estimate's budget.
type fileBudget struct {
	format.SampleLimits
	headBytes int64
	// minWindows is the fewest that a file gets, however little it adds to the total.
	minWindows int
	// mayList lets an archive be replaced by its members.
	mayList bool
}

func (e *estimator) newFileBudget(files int) fileBudget {
	b := fileBudget{
		SampleLimits: format.SampleLimits{
			MaxRowBytes: min(max(MaxBytes/32/int64(files), format.MinReachBytes), maxReachBytes),
			IsSlow:      e.isSlow, CPU: e.Job.Pool,
		},
		headBytes:  format.HeadBytes,
		minWindows: min(max(2*thoroughWindows/files, minFrameWindows), firstWindows),
	}
	if e.isSlow {
		b.minWindows = max(firstSlowWindows/files, minFrameWindows)
	}
	if files > fewFiles {
		b.headBytes = shortHeadBytes
	}
	return b
}

// endsBytes is what reading both ends of a file usually takes.
func (b fileBudget) endsBytes() int64 { return b.headBytes + usualTailBytes + format.MaxCellBytes }

// isWorthCounting says that a file is hardly larger than its smallest sample.
func (b fileBudget) isWorthCounting(size int64) bool {
	smallestSample := int64(b.minWindows) * b.WindowSize(0, 0).Cell
	if !b.IsSlow {
		smallestSample += 2 * b.endsBytes()
	}
	return size <= smallestSample
}

// maxFirstWindowBytes is the most that a window can cost in a file whose ends have not been read yet.
func (b fileBudget) maxFirstWindowBytes() int64 {
	return 2 * (b.endsBytes() + b.WindowSize(b.MaxRowBytes, b.MaxRowBytes).MaxBytes())
}
