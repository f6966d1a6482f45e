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
		var groupStart int
		for g := 0; groupStart < len(batch); g, groupStart = g+1, groupStart+scan.GroupBytes {
			breaks, delimiters, backslashes, dots := c.classifier.Group(g)
			// The masks cannot show what follows a line break at the end of a block, or of the batch.
			isLast := groupStart+scan.GroupBytes >= len(batch)
			var suspects uint64
			moreLines, moreTabs := 0, 0
			for i := range breaks {
				moreLines += bits.OnesCount64(breaks[i])
				moreTabs += bits.OnesCount64(delimiters[i])
				next := (i + 1) % len(breaks)
				suspects |= breaks[i] & (backslashes[i]>>1 | backslashes[next]<<63) & (dots[i]>>2 | dots[next]<<62)
			}
			if suspects|breaks[len(breaks)-1]>>62 != 0 || isLast {
				from := start + groupStart
				end := findCopyEnd(data, from, breaks)
				if end > 0 {
					lines += bytes.Count(data[from:end], []byte("\n"))
					tabs += bytes.Count(data[from:end], []byte("\t"))
					return CopyTally{int64(lines), int64(tabs)}, end, true
				}
			}
			lines, tabs = lines+moreLines, tabs+moreTabs
		}
	}
	return CopyTally{int64(lines), int64(tabs)}, size, false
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
