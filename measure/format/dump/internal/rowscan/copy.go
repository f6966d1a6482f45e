package rowscan

import (
	"bytes"
	"math/bits"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// CopyLookahead is how many bytes after a line break show whether the line `\.` comes next.
const CopyLookahead = 3

// CopyTally counts the separators in COPY text.
type CopyTally struct{ Lines, Tabs int64 }

// Add adds another tally.
func (t *CopyTally) Add(other CopyTally) {
	t.Lines += other.Lines
	t.Tabs += other.Tabs
}

// Copy scans the rows of COPY statements. The zero value is ready for use.
type Copy struct {
	classifier scan.Classifier
	isSet      bool
}

// IsCopyEnd reports whether text starts with the line `\.`. Its line break may be missing if nothing follows.
func IsCopyEnd(text []byte) bool {
	return bytes.HasPrefix(text, []byte(`\.`)) && (len(text) == 2 || text[2] == '\n' || text[2] == '\r')
}

// Skip tallies the first size bytes of data, or those through the first line break that the line `\.` follows.
// Unless the input ends there, data has CopyLookahead more bytes.
func (c *Copy) Skip(data []byte, size int) (tally CopyTally, n int, isEnd bool) {
	if !c.isSet {
		c.isSet = true
		c.classifier.SetClasses("\n", "\t", `\`, ".")
	}
	var lines, tabs int
	for start, step := 0, 4*scan.GroupBytes; start < size; start, step = start+step, min(2*step, scan.ClassifierBytes) {
		batch := data[start:min(start+step, size)]
		c.classifier.Classify(batch)
		for g := 0; g*scan.GroupBytes < len(batch); g++ {
			breaks, delimiters, backslashes, dots := c.classifier.Group(g)
			from := start + g*scan.GroupBytes
			// The masks cannot show what follows a group.
			edge := min(from+scan.GroupBytes, size)
			crossesEdge := edge < len(data) && (data[edge] == '\\' || data[edge-1] == '\\')
			if crossesEdge || mayHaveCopyEnd(breaks, backslashes, dots) {
				end := findCopyEnd(data, from, breaks)
				if end > 0 {
					lines += bytes.Count(data[from:end], []byte("\n"))
					tabs += bytes.Count(data[from:end], []byte("\t"))
					return CopyTally{int64(lines), int64(tabs)}, end, true
				}
			}
			lines, tabs = lines+countBits(breaks), tabs+countBits(delimiters)
		}
	}
	return CopyTally{int64(lines), int64(tabs)}, size, false
}

func countBits(m *[8]uint64) int {
	return bits.OnesCount64(m[0]) + bits.OnesCount64(m[1]) + bits.OnesCount64(m[2]) + bits.OnesCount64(m[3]) +
		bits.OnesCount64(m[4]) + bits.OnesCount64(m[5]) + bits.OnesCount64(m[6]) + bits.OnesCount64(m[7])
}

// mayHaveCopyEnd looks for a backslash between a line break and a dot. At the edge of a block, one of them will do.
func mayHaveCopyEnd(breaks, backslashes, dots *[8]uint64) bool {
	b := backslashes
	if b[0]|b[1]|b[2]|b[3]|b[4]|b[5]|b[6]|b[7] == 0 {
		return false
	}
	var found uint64
	for i := range b {
		found |= b[i] & (breaks[i]<<1 | 1) & (dots[i]>>1 | 1<<63)
	}
	return found != 0
}

// findCopyEnd returns the offset of the first line `\.` after one of a group's line breaks, or 0.
func findCopyEnd(data []byte, start int, breaks *[8]uint64) int {
	for i, block := range breaks {
		for ; block != 0; block &= block - 1 {
			at := start + 64*i + bits.TrailingZeros64(block) + 1
			if at < len(data) && data[at] == '\\' && IsCopyEnd(data[at:]) {
				return at
			}
		}
	}
	return 0
}
