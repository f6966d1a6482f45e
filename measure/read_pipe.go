package measure

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// sampleTime is how long a pipe has to fill the sample, once it has given two lines.
const sampleTime = 50 * time.Millisecond

// readPipe detects the format from what has come so far, since a live pipe may be slow for hours.
func (j *job) readPipe(ctx context.Context, r io.Reader, layers int, read func(*Body) error) error {
	pipe := newLivePipe(ctx, r)
	for enough := 2; ; enough++ {
		if err := pipe.gather(enough); err != nil {
			return err
		}
		encoding := findEncoding(pipe.pending, j.Format)
		switch packing := archive.Sniff(pipe.pending); {
		case packing == archive.Zip, packing == archive.Tar, layers == maxLayers, len(pipe.pending) >= detect.HeadBytes && packing == archive.None:
			j.Stdin = pipe
			return j.readTargets(ctx, j.list(ctx, []string{StdinPath}), nil, read)
		case packing != archive.None:
			// Another goroutine reads the decoder and may outlive this call, so it cannot share the pool's budget.
			resources := archive.Resources{Spare: j.Pool.spare, Memory: new(archive.Budget).NewAccount(ctx, nil)}
			return j.readPipe(ctx, archive.NewDecoder(packing, pipe, resources), layers+1, read)
		case encoding.Encoding != nil:
			j.Format.Encoding = ""
			return j.readPipe(ctx, encoding.NewDecoder().Reader(pipe), layers+1, read)
		}

		head := pipe.pending
		if end := bytes.LastIndexAny(head, "\r\n"); end >= 0 && !errors.Is(pipe.err, io.EOF) {
			head = head[:end+1]
		}
		reading, err := detect.Detect(scan.New(scan.Syntax{}), detect.Sample{Name: StdinPath, Head: head, Whole: true}, j.Format)
		if err != nil {
			return err
		}
		// Titles, or a header alone, say too little.
		const patientLines = 8
		if pipe.err == nil && enough < patientLines && (reading.Format.Columns == 0 || int(reading.BodyStart) == len(head)) {
			continue
		}
		pipe.pending = pipe.pending[len(head):]
		return read(newBody(StdinPath, head, pipe, &reading))
	}
}

// livePipe reads on another goroutine, so that waiting for it can time out or be cancelled. What it
// has read by then is still handed over.
type livePipe struct {
	done    <-chan struct{}
	reads   chan pipeRead
	pending []byte
	err     error
}

type pipeRead struct {
	data []byte
	err  error
}

func newLivePipe(ctx context.Context, r io.Reader) *livePipe {
	p := &livePipe{done: ctx.Done(), reads: make(chan pipeRead, 1)}
	go func() {
		buffer := make([]byte, detect.HeadBytes)
		for err := error(nil); err == nil && ctx.Err() == nil; {
			var n int
			n, err = r.Read(buffer)
			select {
			case p.reads <- pipeRead{bytes.Clone(buffer[:n]), err}:
			case <-ctx.Done():
				// The reader takes what is on offer for a moment yet.
				select {
				case p.reads <- pipeRead{bytes.Clone(buffer[:n]), err}:
				case <-time.After(time.Second):
				}
			}
		}
	}()
	return p
}

// receive returns false if the timeout comes first.
func (p *livePipe) receive(timeout <-chan time.Time) bool {
	var next pipeRead
	select {
	case next = <-p.reads:
	case <-timeout:
		return false
	case <-p.done:
		select {
		case next = <-p.reads:
		case <-time.After(sampleTime):
			next.err = context.Canceled
		}
	}
	if len(p.pending) == 0 {
		p.pending = next.data
	} else {
		p.pending = append(p.pending, next.data...)
	}
	p.err = next.err
	return true
}

// gather waits for so many lines, and then briefly for more.
func (p *livePipe) gather(lines int) error {
	var timeout <-chan time.Time
	for p.err == nil && len(p.pending) < detect.HeadBytes {
		if timeout == nil && (archive.Sniff(p.pending) != archive.None ||
			max(bytes.Count(p.pending, []byte("\n")), bytes.Count(p.pending, []byte("\r"))) >= lines) {
			timeout = time.After(sampleTime)
		}
		if !p.receive(timeout) {
			break
		}
	}
	if errors.Is(p.err, io.EOF) || len(p.pending) > 0 {
		return nil
	}
	return p.err
}

func (p *livePipe) Read(data []byte) (int, error) {
	for len(p.pending) == 0 && p.err == nil {
		p.receive(nil)
	}
	if len(p.pending) == 0 {
		return 0, p.err
	}
	n := copy(data, p.pending)
	p.pending = p.pending[n:]
	return n, nil
}
