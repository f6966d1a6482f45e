package packed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// A window of a compressed file is the block that a random stored byte lies in. A large block is the likelier to be
// picked, and its records are divided by its stored size, so the two cancel and the estimate has no bias.

const (
	// Blocks are joined from the start of a file until they give detection headBytes.
	headBytes     = format.HeadBytes
	maxHeadBlocks = 16
)

var (
	blockLimits     = archive.BlockLimits{StoredBytes: 8 << 20, Streams: 4096, ReadBytes: 32 << 10}
	slowBlockLimits = archive.BlockLimits{StoredBytes: 4 << 20, Streams: 16, ReadBytes: 256 << 10}
)

// blockContent is what the blocks of a file hold: one table, or a tar.
type blockContent interface {
	// weigh takes an input that holds a worker, and that is only for opening others.
	weigh(ctx context.Context, in *format.Input, fragment format.Fragment) (blockWeight, error)
	Describe(estimate format.Figures) (dialect.Format, []weight.Finding)
}

// blockWeight is what the data of one block holds.
type blockWeight struct {
	format.Figures
	// isUnknown is set if some of it could not be understood, so that the figures have no bounds.
	isUnknown bool
	// failed is the first of the tar's members in it that cannot be counted.
	failed *format.Result
}

// tableContent is the content of a file that is one table.
type tableContent struct{ format.FragmentReader }

func (t tableContent) weigh(_ context.Context, _ *format.Input, fragment format.Fragment) (blockWeight, error) {
	figures, ok := t.Weigh(fragment)
	return blockWeight{Figures: figures, isUnknown: !ok}, nil
}

// weighedBlock is a block without its data.
type weighedBlock struct {
	blockWeight
	from, to int64
	// dataBytes is how much was decoded, and density the weight per stored byte.
	dataBytes int64
	density   format.Figures
	isPartial bool
}

type blockSample struct {
	packing archive.Packing
	file    archive.BlockFile
	size    int64
	content blockContent
	// layers names the packing of the tables.
	layers string
	// These make the input on whose worker a block is decoded.
	job      *format.Job
	settings dialect.Settings

	// blocks are those that are known, in the order of the file, and windows has the block of each window.
	blocks  []*weighedBlock
	windows []*weighedBlock
	facts   format.BlockFacts
	// endDensities are the records per stored byte at the start and at the end.
	endDensities [2]float64
	// isUnknown is set once a window has found no block, or not understood one.
	isUnknown bool
}

func (l layer) NewBlockSample(ctx context.Context, limits format.SampleLimits) (format.BlockSample, error) {
	in := l.in
	packing, err := l.Packing(ctx)
	if err != nil || in.File == nil || packing == archive.Zip {
		return nil, err
	}
	s := &blockSample{packing: packing, size: in.File.Size, job: format.NewJob(in.FS, limits.CPU), settings: in.Settings}
	err = s.withWorker(ctx, func(scratch *format.Input) error { return s.open(ctx, in, scratch, limits.IsSlow) })
	if errors.Is(err, archive.ErrNoBlock) {
		return nil, nil
	}
	if err != nil || s.content == nil || s.isUnknown {
		return nil, err
	}
	return s, nil
}

func (s *blockSample) withWorker(ctx context.Context, work func(scratch *format.Input) error) error {
	scratch := format.NewPipeInput(ctx, s.job, "", bytes.NewReader(nil), s.settings, nil)
	defer scratch.Close()
	if _, err := scratch.Worker(ctx); err != nil {
		return err
	}
	return work(scratch)
}

// open finds the blocks, and learns from the first what they hold.
func (s *blockSample) open(ctx context.Context, in, scratch *format.Input, isSlow bool) (err error) {
	limits := blockLimits
	if isSlow {
		limits = slowBlockLimits
	}
	resources := scratch.Resources(ctx)
	s.file, err = archive.OpenBlocks(s.packing, in.File, s.size, limits, resources)
	if err != nil {
		return err
	}
	first, err := s.file.BlockAt(0, resources)
	head := first.Data
	for n, last := 1, first; err == nil && len(head) < headBytes && n < maxHeadBlocks && last.To < s.size && !last.IsPartial(); n++ {
		last, err = s.file.BlockAt(last.To, resources)
		head = append(slices.Clip(head), last.Data...)
	}
	if err != nil {
		return err
	}
	if err := s.recognize(in, head); s.content == nil {
		return err
	}
	block, err := s.weigh(ctx, scratch, &first)
	if err != nil {
		return err
	}
	s.addBlock(block)
	s.endDensities[0] = block.density.Records
	return s.readTail(ctx, scratch)
}

// recognize sets the content, unless that is of a format which cannot be counted in fragments.
func (s *blockSample) recognize(in *format.Input, head []byte) (err error) {
	if s.packing != archive.Tar {
		in, err = expand(in, s.packing, func(io.Reader) (io.Reader, func() int64, error) {
			return bytes.NewReader(head), func() int64 { return 0 }, nil
		})
		if err != nil {
			return err
		}
	}
	var described weight.Outcome
	switch tables := format.Recognize(in, head).Open(in).(type) {
	case layer:
		if archive.Sniff(head) != archive.Tar || !archive.HasTarMagic(head) {
			return nil
		}
		inTar := *in
		inTar.Packing = append(slices.Clip(in.Packing), archive.Tar)
		inTar.Describe(&described)
		s.content = tarContent{}
	case format.FragmentSampler:
		in.Describe(&described)
		if reader := tables.NewFragmentReader(head); reader != nil {
			s.content = tableContent{reader}
		}
	}
	s.layers = described.Format.Packing
	return nil
}

func (s *blockSample) weigh(ctx context.Context, scratch *format.Input, block *archive.Block) (*weighedBlock, error) {
	fragment := format.Fragment{Data: block.Data, AtStart: block.From == 0, AtEnd: block.To == s.size && !block.IsPartial()}
	w, err := s.content.weigh(ctx, scratch, fragment)
	if _, isTable := s.content.(tableContent); isTable {
		w.ExpandedBytes = float64(len(block.Data))
	}
	weighed := &weighedBlock{blockWeight: w, from: block.From, to: block.To, dataBytes: int64(len(block.Data)), isPartial: block.IsPartial()}
	weighed.density.Add(w.Figures, float64(block.ExpandedBytes)/float64(max(len(block.Data), 1))/float64(block.To-block.From))
	return weighed, err
}

// find returns the place of the first known block that ends after an offset, and that block if it holds the offset.
func (s *blockSample) find(offset int64) (int, *weighedBlock) {
	i := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].to > offset })
	if i < len(s.blocks) && s.blocks[i].from <= offset {
		return i, s.blocks[i]
	}
	return i, nil
}

func (s *blockSample) addBlock(block *weighedBlock) {
	storedBytes := float64(block.to - block.from)
	if block.isPartial {
		storedBytes = min(storedBytes, float64(block.dataBytes)/max(block.density.ExpandedBytes, 1))
	}
	f := &s.facts
	f.Work += archive.Work(s.packing, int64(storedBytes), block.dataBytes)
	i, known := s.find(block.from)
	if known != nil {
		return // Two windows of one round have each decoded it.
	}
	s.blocks = slices.Insert(s.blocks, i, block)
	s.isUnknown = s.isUnknown || block.isUnknown
	f.Blocks++
	f.ExpandedBytes += block.dataBytes
	f.Share += storedBytes / float64(s.size)
	f.ArePartial = f.ArePartial || block.isPartial
}

func (s *blockSample) Read(ctx context.Context, fraction float64) (add func(), err error) {
	offset := min(int64(fraction*float64(s.size)), s.size-1)
	_, weighed := s.find(offset)
	isNew := weighed == nil
	if isNew {
		err = s.withWorker(ctx, func(scratch *format.Input) error {
			block, err := s.file.BlockAt(offset, scratch.Resources(ctx))
			if err == nil {
				weighed, err = s.weigh(ctx, scratch, &block)
			}
			return err
		})
	}
	if errors.Is(err, archive.ErrNoBlock) {
		err = nil
	}
	return func() {
		switch {
		case weighed == nil:
			s.isUnknown, weighed = true, new(weighedBlock)
		case isNew:
			s.addBlock(weighed)
		}
		s.windows = append(s.windows, weighed)
	}, err
}

func (s *blockSample) FollowUps() []format.FollowUp { return nil }

func (s *blockSample) DenseEnds(format.Figures, int64) []func(context.Context) error { return nil }

func (s *blockSample) Densities() []format.Figures {
	densities := make([]format.Figures, len(s.windows))
	for i, block := range s.windows {
		densities[i] = block.density
	}
	return densities
}

func (s *blockSample) BlockOf(window int) int64 { return s.windows[window].from }

func (s *blockSample) BlockFacts() format.BlockFacts { return s.facts }

func (s *blockSample) Facts() format.SampleFacts {
	return format.SampleFacts{Window: format.WindowSize{Reach: s.size}, Excess: s.endExcess(), IsContradicted: s.isUnknown}
}

func (s *blockSample) SeenRecords() int64 {
	var seen float64
	for _, block := range s.blocks {
		seen += block.Records - block.DoubtBelow
	}
	return int64(seen)
}

func (s *blockSample) Describe(estimate format.Figures) (dialect.Format, []weight.Finding) {
	described, findings := s.content.Describe(estimate)
	described.Packing = s.layers
	if i := slices.IndexFunc(s.blocks, func(b *weighedBlock) bool { return b.failed != nil }); i >= 0 {
		failed := s.blocks[i].failed
		findings = append(findings, weight.Finding{Code: "member_left_out", Total: 1, Message: fmt.Sprintf(
			"Members that cannot be counted are left out, such as %s: %s. Count the archive to list them.", failed.Member, failed.Error)})
	}
	return described, findings
}
