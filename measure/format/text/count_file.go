package text

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func (t fileTable) Count(ctx context.Context) (format.Result, error) {
	result, err := t.countAtOffsets(ctx, nil)
	if err == nil && result.Weight == nil {
		return t.Table.Count(ctx)
	}
	return result, err
}

func (t fileTable) CountInParts(ctx context.Context, run format.RunParts) ([]format.Result, error) {
	result, err := t.countAtOffsets(ctx, run)
	if result.Weight == nil {
		return nil, err
	}
	return []format.Result{result}, nil
}

// countAtOffsets gives no weight if the text has to be counted from its start. run may be nil.
func (t fileTable) countAtOffsets(ctx context.Context, run format.RunParts) (format.Result, error) {
	result, err := t.scanAtOffsets(ctx, run)
	if err != nil || !wantsExcerpts(&result) {
		return result, err
	}
	ends, err := readEdges(t.Input)
	if err != nil {
		return format.Result{}, err
	}
	ends.addExcerpts(&result)
	return result, nil
}

func (t fileTable) scanAtOffsets(ctx context.Context, run format.RunParts) (format.Result, error) {
	in := t.Input
	if in.File.Size <= pool.BufferBytes && in.HeadBytes == 0 && in.ChunkBytes == 0 {
		return t.countSmall(ctx)
	}
	f, reading, err := detectFile(ctx, in)
	if f == nil {
		return format.Result{}, err
	}
	counter := chunkedCount{in: in, file: f, run: run}
	result, err := counter.count(ctx, reading)
	if err != nil || f.mayMistakeHeader(&result) {
		return format.Result{}, err
	}
	result.Bytes = in.File.Size
	return result, nil
}

// countSmall counts a file that one read has brought into the worker's buffer. It gives no weight for a
// file that needs decoding, which costs little at this size, nor for a JSON document.
func (t fileTable) countSmall(ctx context.Context) (format.Result, error) {
	f, w, err := openFile(ctx, t.Input)
	if f == nil || f.units != nil || int64(len(f.head)) < f.size {
		return format.Result{}, err
	}
	f.whole = f.head
	reading, ok, err := f.detect(t.Input, w)
	if !ok {
		return format.Result{}, err
	}
	return countInMemory(w, f, reading)
}

// mayMistakeHeader says whether only decoding can confirm the repeated headers that a count found.
func (f *file) mayMistakeHeader(result *format.Result) bool {
	layout := layoutOf(result)
	return f.hasLossyHeader && layout != nil && layout.repeatedHeaders > 0
}

// countInMemory counts a file that is whole.
func countInMemory(w *pool.Worker, f *file, likeliest detect.Reading) (format.Result, error) {
	return chooseReading(likeliest, func(reading detect.Reading, _ func(*scan.Tally) bool) (pass, error) {
		tail, err := f.tail(w, &reading)
		if err != nil {
			return pass{}, err
		}
		scanner := scannerOf(w)
		scanner.Reset(reading.Syntax)
		scanner.Feed(f.whole[reading.BodyStart : f.size-tail.Bytes])
		return pass{Reading: reading, size: f.size, tail: tail, tally: scanner.Finish(), reread: f.reread(nil)}, nil
	})
}

// chunkedCount is the count of a file on all threads.
type chunkedCount struct {
	in   *format.Input
	file *file
	// run, if set, has other machines scan the chunks.
	run format.RunParts
	// isIndexing asks for checkpoints.
	isIndexing bool
}

func (c *chunkedCount) count(ctx context.Context, likeliest detect.Reading) (format.Result, error) {
	in, f := c.in, c.file
	f.head = nil
	in.ReleaseWorker()
	return chooseReading(likeliest, func(reading detect.Reading, giveUp func(*scan.Tally) bool) (pass, error) {
		p := pass{Reading: reading, size: f.size, reread: f.reread(ctx.Err)}
		err := in.Pool.Do(ctx, func(w *pool.Worker) (err error) {
			p.tail, err = f.tail(w, &reading)
			return err
		})
		if err != nil {
			return pass{}, err
		}
		s := chunkScan{
			job: in.Job, body: body{file: f, syntax: reading.Syntax, start: reading.BodyStart, end: f.size - p.tail.Bytes},
			isSlow: in.IsSlow(), run: c.run,
		}
		if c.isIndexing {
			s.checkpointBytes = format.CheckpointBytes(f.size)
		}
		err = s.scan(ctx, func(chunk scan.Summary) bool {
			p.tally.Extend(chunk.Tally)
			chunk.Start, chunk.End = f.storedOffset(chunk.Start), f.storedOffset(chunk.End)
			in.File.Progress.Reach(chunk.End, p.tally.Records)
			if in.Density {
				p.density = addToDensity(p.density, chunk, f.storedOffset(f.size))
			}
			return !giveUp(&p.tally)
		})
		p.checkpoints = s.checkpoints
		return p, err
	})
}

// maxSegments is about as many as a chart can show.
const maxSegments = 128

// addToDensity lets the last segment grow until it has its share of the file.
func addToDensity(density []weight.Segment, chunk scan.Summary, size int64) []weight.Segment {
	if len(density) == 0 || density[len(density)-1].Bytes > size/maxSegments {
		density = append(density, weight.Segment{Offset: chunk.Start})
	}
	last := &density[len(density)-1]
	last.Bytes += chunk.End - chunk.Start
	last.Records += chunk.Records
	return density
}
