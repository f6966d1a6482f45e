package measure

import (
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
)

// StdinPath is the location that stands for [Options.Stdin].
const StdinPath = "-"

// Options adjust [Count] and [Estimate]. The zero value is ready to use.
type Options struct {
	// Format overrides detection for every file.
	Format dialect.Settings
	// FS finds and opens files; nil means the whole local filesystem.
	FS input.FS
	// Stdin, if set, is read for the location "-".
	Stdin io.Reader
	// Pool bounds parallel work and may be shared between calls; nil means one thread a core.
	Pool *Pool
	// Progress, if set, is kept up to date by Count.
	Progress *Progress
	// Density asks Count for [FileCount.Density].
	Density bool

	// Within is the half-width that Estimate aims for, as a fraction; 0 means 0.01.
	Within float64
	// Seed, unless 0, makes Estimate repeatable and lifts its time cap.
	Seed uint64
}
