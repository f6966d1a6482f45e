package measure

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file scales up the start of what can be read only from there.

// errPrefixRead ends the reading of a stream that is to be extrapolated.
var errPrefixRead = errors.New("the prefix has been read")

// extrapolated scales up the count of what was fed.
func (s *stream) extrapolated(count weight.FileCount) weight.FileCount {
	count.Bytes = s.offset
	extrapolate(&count, s.content.size()/float64(s.offset))
	return count
}

// extrapolateTar makes one result of the first members, since the names of the others are unknown.
func (c *content) extrapolateTar(counts []weight.FileCount, covered int64) []weight.FileCount {
	first := slices.IndexFunc(counts, func(c weight.FileCount) bool { return c.Weight != nil })
	if first < 0 {
		return counts
	}
	whole := weight.FileCount{Outcome: weight.Outcome{Member: c.member, Format: counts[first].Format}, Weight: weight.SumCounts(counts).Weight}
	// The member's own finding has figures that mean nothing for the whole.
	doubted := slices.IndexFunc(counts, func(c weight.FileCount) bool { return c.InDoubt() })
	if doubted >= 0 {
		whole.Findings = []weight.Finding{{Code: weight.Ambiguous, Total: 1, Message: fmt.Sprintf(
			"The member %s can be read in two ways. Count the archive to get both figures.", counts[doubted].Member)}}
	}
	extrapolate(&whole, c.size()/float64(covered))
	return append(slices.DeleteFunc(counts, func(c weight.FileCount) bool { return c.Weight != nil }), whole)
}

func extrapolated(counts []weight.FileCount) bool {
	return slices.ContainsFunc(counts, func(c weight.FileCount) bool { return c.Extrapolated })
}

// extrapolate scales the count of a prefix up to the whole.
func extrapolate(c *weight.FileCount, times float64) {
	scale := func(n int64) int64 { return nearest(float64(n) * max(times, 1)) }
	c.Bytes, c.ExpandedBytes, c.Records = scale(c.Bytes), scale(c.ExpandedBytes), scale(c.Records)
	if c.LineCount != nil {
		c.LineCount = &weight.LineCount{Lines: scale(c.Lines)}
	}
	if !c.Extrapolated {
		c.Findings = append(slices.Clip(c.Findings), weight.Finding{Code: "from_prefix", Total: 1, Message: "This can be " +
			"read only from its start, so the estimate is scaled up from the first rows and has no interval. Count it to be sure."})
	}
	c.Extrapolated = true
}
