package packed

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// tarEndBytes is the NULs that end a tar.
const tarEndBytes = 1024

// readTail fails content that was cut off before it was compressed, and notes how dense its end is.
func (s *blockSample) readTail(ctx context.Context, scratch *format.Input) error {
	// The last block may be short, or as in bgzip empty.
	tail := archive.Block{From: s.size, To: s.size}
	for n := 0; len(tail.Data) < tarEndBytes && n < maxHeadBlocks && tail.From > 0; n++ {
		block, err := s.file.BlockAt(tail.From-1, scratch.Resources(ctx))
		if err != nil || block.IsPartial() {
			return err
		}
		tail.From, tail.Data = block.From, append(block.Data, tail.Data...)
	}
	tail.ExpandedBytes = int64(len(tail.Data))
	weighed, err := s.weigh(ctx, scratch, &tail)
	if err != nil {
		return err
	}
	s.endDensities[1] = weighed.density.Records

	table, isTable := s.content.(tableContent)
	switch {
	case !isTable && len(bytes.Trim(tail.Data[max(len(tail.Data)-tarEndBytes, 0):], "\x00")) > 0:
		return storage.Errorf(storage.StatusCutOff, "the tar has no end marker; check whether the export finished")
	case !isTable || !weighed.isUnknown:
		return nil
	}
	// A quote before whole rows may be just text, which only a count can decide.
	_, couldGoOn := table.Weigh(format.Fragment{Data: tail.Data, AtStart: tail.From == 0})
	if couldGoOn && len(bytes.TrimRight(tail.Data, "\r\n")) == len(tail.Data) {
		return storage.Errorf(storage.StatusCutOff, "a quote near the end is never closed; check whether the export finished")
	}
	s.isUnknown = true
	return nil
}

// endExcess allows for a run at either end that has far more records for each stored byte, as rows that repeat
// do. It may stop anywhere before the nearest window.
func (s *blockSample) endExcess() (excess [2]format.Excess) {
	if len(s.windows) == 0 {
		return excess
	}
	byOffset := func(a, b *weighedBlock) int { return cmp.Compare(a.from, b.from) }
	nearest := [2]*weighedBlock{slices.MinFunc(s.windows, byOffset), slices.MaxFunc(s.windows, byOffset)}
	for i, unseenBytes := range []int64{nearest[0].from, s.size - nearest[1].to} {
		if density := nearest[i].density.Records; s.endDensities[i] > 2*density {
			excess[i].DoubtAbove = (s.endDensities[i] - density) * float64(unseenBytes)
		}
	}
	return excess
}
