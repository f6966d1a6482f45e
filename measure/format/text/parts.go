package text

import (
	"context"
	"encoding/gob"
	"errors"
	"iter"
	"sync"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// maxPartChunks keeps a part's result small; see docs/cluster.md.
	maxPartChunks = 128
	// A file has minFileParts, so that every machine gets a share, unless they would be under minPartBytes
	// and cost more to queue than to do.
	minFileParts = 64
	minPartBytes = 4 << 20
	// batchesAhead is how many calls of RunParts are in flight for one file.
	batchesAhead = 4
)

func init() { //nolint:gochecknoinits // A worker must know the types before it decodes its first task.
	gob.Register(part{})
	gob.Register([]chunkResult{})
}

// part asks another machine for some consecutive chunks of a body, by the offsets of their cuts.
type part struct {
	Syntax     scan.Syntax
	Start, End int64
	Cuts       []int64
}

// chunkResult is the scan of one chunk, from a guess that the merge will check.
type chunkResult struct {
	Summary    scan.Summary
	IsComplete bool
}

func (p part) Bytes() int64 { return p.Cuts[len(p.Cuts)-1] - p.Cuts[0] }

func (p part) chunks(yield func(from, to int64) bool) {
	for i := 1; i < len(p.Cuts); i++ {
		if !yield(p.Cuts[i-1], p.Cuts[i]) {
			return
		}
	}
}

// startParts is startChunks on other machines. The chunks are the same, and so is the result of their merge.
func (s *chunkScan) startParts(ctx context.Context, chunks chan<- *chunk, running *sync.WaitGroup) {
	pending := make(chan chan []*chunk, batchesAhead-1)
	running.Go(func() {
		defer close(pending)
		for batch := range s.batches() {
			scanned := make(chan []*chunk, 1)
			select {
			case pending <- scanned:
				running.Go(func() { scanned <- s.runBatch(ctx, batch) })
			case <-ctx.Done():
				return
			}
		}
	})
	for scanned := range pending {
		for _, c := range <-scanned {
			select {
			case chunks <- c:
			case <-ctx.Done():
				return
			}
		}
	}
}

// batches groups the chunks into parts, and yields the parts of each call of RunParts.
func (s *chunkScan) batches() iter.Seq[[]part] {
	return func(yield func([]part) bool) {
		var batch []part
		var perPart int
		for from, to := range s.cuts() {
			if perPart == 0 {
				partBytes := max((s.end-s.start)/minFileParts, minPartBytes)
				perPart = int(min(max(partBytes/to, 1), maxPartChunks))
			}
			if len(batch) == 0 || len(batch[len(batch)-1].Cuts) > perPart {
				if len(batch) == format.MaxParts {
					if !yield(batch) {
						return
					}
					batch = nil
				}
				batch = append(batch, part{s.syntax, s.start, s.end, []int64{from}})
			}
			last := &batch[len(batch)-1]
			last.Cuts = append(last.Cuts, to)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

// runBatch leaves a chunk incomplete if no result came for it, and the merge then scans it here.
func (s *chunkScan) runBatch(ctx context.Context, batch []part) (chunks []*chunk) {
	done := make(chan struct{})
	close(done)
	parts := make([]format.Part, len(batch))
	for i, p := range batch {
		parts[i] = p
	}
	scanned, err := s.run(ctx, parts)
	if err != nil {
		return []*chunk{{err: err, done: done}}
	}
	for i, p := range batch {
		results, _ := scanned[i].([]chunkResult)
		for from, to := range p.chunks {
			c := &chunk{from: from, to: to, done: done}
			if len(results) > 0 {
				c.summary, c.isComplete = results[0].Summary, results[0].IsComplete
				results = results[1:]
			}
			chunks = append(chunks, c)
		}
	}
	return chunks
}

func (p part) Scan(ctx context.Context, in *format.Input) (any, error) {
	// The machine that made the part has detected the reading, so only a byte order mark matters here.
	head, err := format.ReadRange(in.File, in.File.Size, make([]byte, maxByteOrderMarkBytes), 0, in.File.Size)
	if err != nil {
		return nil, err
	}
	f := newFile(in, head)
	if f == nil {
		return nil, storage.Errorf(storage.StatusChanged, "has changed its encoding; weigh it again when nothing is writing to it")
	}

	s := chunkScan{job: in.Job, body: body{file: f, syntax: p.Syntax, start: p.Start, end: p.End}}
	var running sync.WaitGroup
	chunks := make(chan *chunk, len(p.Cuts))
	s.startChunks(ctx, p.chunks, chunks, &running)
	running.Wait()
	close(chunks)
	var results []chunkResult
	for c := range chunks {
		results = append(results, chunkResult{c.summary, c.isComplete})
		err = errors.Join(err, c.err)
	}
	if cause, ok := errors.AsType[*storage.Error](err); ok {
		return nil, cause
	}
	return results, err
}
