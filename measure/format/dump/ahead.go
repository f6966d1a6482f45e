package dump

import (
	"sync"

	"github.com/weighbridge/weighbridge/measure/format/dump/internal/rowscan"
)

// scanners is the memory for counting rows on one thread.
type scanners struct {
	values rowscan.Values
	copy   rowscan.Copy
}

var idleScanners = sync.Pool{New: func() any { return new(scanners) }}

func getScanners() *scanners {
	s, _ := idleScanners.Get().(*scanners)
	return s
}

func (s *scanners) release() { idleScanners.Put(s) }

type readAhead struct{}

func (a *readAhead) bytesToCut(_ int64, n int) int             { return n }
func (a *readAhead) bytesToCopy(_ *parser, n int) int          { return n }
func (a *readAhead) skipInserts(*parser, *insertRun) bool      { return false }
func (a *readAhead) skipCopy(*parser, *rowscan.CopyTally) bool { return false }
