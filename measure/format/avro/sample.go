package avro

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// A sample takes each block's records to be spread evenly over its bytes. A window is one cell of the file, and
// reads back to the sync marker before it, to learn what the block that it starts in holds. Of a block longer than
// the reach, the records are spread over only the first reach bytes, so that no window has to read back further.

const (
	// A file whose first block is larger is quicker to count, by jumping from block to block.
	maxSampledBlockBytes = 2 << 20
	// The reach is reachBlocks times the first block, and at least minReachBytes.
	reachBlocks   = 4
	minReachBytes = 256 << 10
)

type sample struct {
	file    *format.File
	header  *header
	outcome weight.Outcome
	facts   format.SampleFacts

	densities []format.Figures
	// seen has the records of the blocks that were met, by their offsets.
	seen map[int64]int64
}

// NewSample implements [format.Sampler].
func (t table) NewSample(ctx context.Context, limits format.SampleLimits) (format.Sample, error) {
	h, head, err := t.fileHeader(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.checkLastMarker(h); err != nil {
		return nil, err
	}
	first, err := parseBlock(head[h.size:], h.size)
	blockBytes := first.end() - h.size
	if err != nil || blockBytes > maxSampledBlockBytes {
		return nil, nil // The count will name any fault.
	}
	window := format.WindowSize{Cell: format.MaxCellBytes, Margin: blockBytes / 4, Reach: max(reachBlocks*blockBytes, minReachBytes)}
	if limits.IsSlow {
		window.Cell, window.Margin = limits.WindowSize(0, 0).Cell, blockBytes+blockBytes/4
	}
	window.Margin = max(window.Margin, format.MinCellBytes)
	return &sample{
		file: t.in.File, header: h, outcome: h.describe(t.in), seen: map[int64]int64{h.size: first.records},
		facts: format.SampleFacts{
			Window: window, HeadDensity: float64(first.records) / float64(blockBytes), MinRecords: first.records, HasNoLines: true,
		},
	}, nil
}

func (s *sample) Read(_ context.Context, fraction float64) (add func(), err error) {
	cell := s.facts.Window.Cell
	from := min(int64(fraction*float64(s.file.Size)), s.file.Size-1) / cell * cell
	to := min(from+cell, s.file.Size)
	data, offset, err := s.readAround(from, to)
	var blocks map[int64]block
	if err == nil {
		blocks, err = s.blocksIn(data, offset, to)
	}
	var records float64
	for _, start := range slices.Sorted(maps.Keys(blocks)) {
		b := blocks[start]
		end := min(b.end(), start+s.facts.Window.Reach)
		records += float64(b.records) * float64(max(min(end, to)-max(start, from), 0)) / float64(end-start)
	}
	return func() {
		s.densities = append(s.densities, format.Figures{Records: records / float64(to-from)})
		for start, b := range blocks {
			s.seen[start] = b.records
		}
	}, err
}

// readAround reads a cell, and further and further back until it has a marker that ends before the cell.
func (s *sample) readAround(from, to int64) (data []byte, offset int64, err error) {
	window := s.facts.Window
	limit := max(from-window.Reach-syncBytes, 0)
	offset = min(to+maxBlockHeaderBytes, s.file.Size)
	for back := window.Margin; ; back += max(back/2, window.Margin) {
		start := max(from-back, limit)
		more, err := format.ReadRange(s.file, s.file.Size, make([]byte, offset-start), start, offset)
		if err != nil {
			return nil, 0, err
		}
		data, offset = append(more, data...), start
		if offset == limit || bytes.Contains(data[:from-offset], s.header.sync[:]) {
			return data, offset, nil
		}
	}
}

// blocksIn finds the blocks that start in data and before to, by their offsets. Each must end in a marker, if data shows its end.
func (s *sample) blocksIn(data []byte, offset, to int64) (map[int64]block, error) {
	sync := s.header.sync[:]
	first := bytes.Index(data, sync)
	if first < 0 {
		return nil, nil
	}
	blocks := map[int64]block{}
	for start := max(offset+int64(first)+syncBytes, s.header.size); start < to; {
		b, err := parseBlock(data[start-offset:], start)
		switch {
		case errors.Is(err, errShort), err == nil && b.end() > s.file.Size:
			return nil, errDamagedBlock(start)
		case err != nil:
			return nil, err
		case b.end() <= offset+int64(len(data)) && !bytes.HasPrefix(data[b.syncStart-offset:], sync):
			return nil, errNoSync(b.syncStart)
		}
		blocks[start], start = b, b.end()
	}
	return blocks, nil
}

func (*sample) FollowUps() []format.FollowUp { return nil }

func (*sample) DenseEnds(format.Figures, int64) []func(context.Context) error { return nil }

func (s *sample) Densities() []format.Figures { return s.densities }

func (s *sample) Facts() format.SampleFacts { return s.facts }

func (s *sample) SeenRecords() (records int64) {
	for _, n := range s.seen {
		records += n
	}
	return records
}

func (s *sample) Describe(format.Figures) (dialect.Format, []weight.Finding) {
	return s.outcome.Format, s.outcome.Findings
}
