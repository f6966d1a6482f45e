package measure

import (
	"context"
	"errors"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func (j *job) countFile(ctx context.Context, of *target, progress *fileProgress) ([]weight.FileCount, error) {
	file, err := j.FS.Open(ctx, of.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	size := file.Identity().SizeBytes
	t := &text{name: of.Path, file: file, size: size, seeksBlurredHeader: true}
	if j.Executor != nil {
		t.of = new(j.newFileTask(of, file.Identity()))
	}
	count, err := j.countText(ctx, t, of.source.Format, progress)
	if err == nil && t.mayMistakeHeader(&count) {
		err = errSequential
	}
	counts := []weight.FileCount{count}
	switch {
	case errors.Is(err, errSequential) && j.Executor != nil:
		counts, err = j.farmWhole(ctx, of, file, progress)
	case errors.Is(err, errSequential):
		counts, err = j.unpackFile(ctx, of, file, progress)
	case err == nil:
		count.Bytes = size
		progress.read.Add(size)
	}
	// A change under the read explains whatever else went wrong.
	if changed := file.Verify(); changed != nil {
		return nil, changed
	}
	for i := range counts {
		counts[i].Identity = file.Identity()
	}
	return counts, err
}

// mayMistakeHeader says whether only decoding can tell what was taken for copies of the header.
func (t *text) mayMistakeHeader(count *weight.FileCount) bool {
	return t.blursHeader && bodyOf(count) != nil && bodyOf(count).headings > 0
}

func (j *job) countText(ctx context.Context, t *text, settings dialect.Settings, progress *fileProgress) (count weight.FileCount, err error) {
	small := t.size <= bufferBytes && j.chunkBytes == 0 && !j.marking
	var likeliest detect.Reading
	err = j.Pool.do(ctx, func(w *worker) (err error) {
		if small {
			if t.whole, err = t.read(w.buffer, 0, t.size); err != nil {
				return err
			}
		}
		if likeliest, err = t.recognise(w, settings, detect.HeadBytes); err == nil && j.Density {
			likeliest.Format.Names = columnNames(w.scanner, t.head, &likeliest)
		}
		if err == nil && small {
			count, err = countSmall(w, t, likeliest)
		}
		t.head = nil
		return err
	})
	if err != nil || small {
		return count, err
	}
	return decide(likeliest, func(reading detect.Reading, giveUp func(*scan.Tally) bool) (pass, error) {
		p := pass{Reading: reading, size: t.size, reread: t.section(ctx.Err)}
		if err := j.Pool.do(ctx, func(w *worker) (err error) {
			p.tail, err = t.tail(w, &reading)
			return err
		}); err != nil {
			return pass{}, err
		}
		b := body{text: t, syntax: reading.Syntax, start: reading.BodyStart, end: t.size - p.tail.Bytes}
		if b.of = t.of; j.marking {
			b.marks, b.markBytes = &p.marks, max(minMarkBytes, t.size/maxMarks)
		}
		err := j.scanChunks(ctx, &b, func(chunk scan.Summary) bool {
			p.tally.Extend(chunk.Tally)
			progress.reach(t.stored(chunk.End), p.tally.Records)
			if j.Density {
				chunk.Start, chunk.End = t.stored(chunk.Start), t.stored(chunk.End)
				p.density = addStretch(p.density, chunk, t.stored(t.size))
			}
			return !giveUp(&p.tally)
		})
		return p, err
	})
}

// countSmall counts a text that is in memory.
func countSmall(w *worker, t *text, likeliest detect.Reading) (weight.FileCount, error) {
	return decide(likeliest, func(reading detect.Reading, _ func(*scan.Tally) bool) (pass, error) {
		tail, err := t.tail(w, &reading)
		if err != nil {
			return pass{}, err
		}
		w.scanner.Reset(reading.Syntax)
		w.scanner.Feed(t.whole[reading.BodyStart : t.size-tail.Bytes])
		return pass{Reading: reading, size: t.size, tail: tail, tally: w.scanner.Finish(), reread: t.section(nil)}, nil
	})
}

// maxStretches is about as many as a chart can show.
const maxStretches = 128

// addStretch lets the last stretch grow until it has its share of the file.
func addStretch(density []weight.Stretch, chunk scan.Summary, size int64) []weight.Stretch {
	if n := len(density); n == 0 || density[n-1].Bytes > size/maxStretches {
		density = append(density, weight.Stretch{Offset: chunk.Start})
	}
	last := &density[len(density)-1]
	last.Bytes += chunk.End - chunk.Start
	last.Records += chunk.Records
	return density
}
