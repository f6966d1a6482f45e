package text

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// sampleTime is how long a pipe has to fill the head for detection, once it has given two lines.
const sampleTime = 50 * time.Millisecond

// OpenLivePipe detects the format of a pipe from what has come so far, since the rest may take hours. If the
// pipe proves to be no slow text, it returns no rows but an input, which the caller walks and closes.
func OpenLivePipe(ctx context.Context, job *format.Job, name string, r io.Reader, settings dialect.Settings,
) (*format.Rows, *format.Input, error) {
	pipe := newLivePipe(ctx, r)
	for layers, lines := 0, 2; ; {
		if err := pipe.gather(lines); err != nil {
			return nil, nil, err
		}
		in := format.NewPipeInput(ctx, job, name, pipe, settings, nil)
		packing, encoding := archive.Sniff(pipe.pending), findEncoding(pipe.pending, settings)
		isCompressed := packing != archive.None && packing != archive.Zip && packing != archive.Tar
		var decoded io.Reader
		switch {
		case layers == archive.MaxLayers:
			return nil, in, nil
		case isCompressed:
			// Another goroutine reads the decoder and may outlive this call, so it cannot share the pool's memory.
			resources := archive.Resources{TryGo: job.Pool.TryGo, Memory: new(archive.Budget).NewAccount(ctx, nil)}
			decoded = archive.NewDecoder(packing, pipe, resources)
		case len(pipe.pending) >= detect.HeadBytes, format.Recognize(in, pipe.pending).Name != formatName:
			return nil, in, nil
		case encoding.Encoding != nil:
			decoded = encoding.NewDecoder().Reader(pipe)
			settings.Encoding = ""
		}
		if decoded != nil {
			pipe = newLivePipe(ctx, decoded)
			layers, lines = layers+1, 2
			continue
		}
		if rows, err := pipe.rows(name, settings, lines); rows != nil || err != nil {
			return rows, nil, err
		}
		lines++
	}
}

// rows detects the reading of the complete lines so far. It returns nil if they are only titles or a header,
// and it is worth waiting for more than that many lines.
func (p *livePipe) rows(name string, settings dialect.Settings, lines int) (*format.Rows, error) {
	const maxAwaitedLines = 8
	head := p.pending
	lastBreak := bytes.LastIndexAny(head, "\r\n")
	if lastBreak >= 0 && !errors.Is(p.err, io.EOF) {
		head = head[:lastBreak+1]
	}
	// A lone object may be a whole document, but not in a pipe that stays open after it.
	if p.err == nil && settings.Kind == "" && settings.JSONKey == "" && isObjectLine(head) {
		settings.Kind = string(dialect.JSONLines)
	}
	memory := &scratch{scanner: scan.New(scan.Syntax{})}
	reading, err := detect.Detect(memory.scanner, name, settings, detect.InMemory(head, true))
	if err != nil {
		return nil, err
	}
	isUnsettled := reading.Format.Columns == 0 && reading.Format.Kind != dialect.JSONLines
	if p.err == nil && lines < maxAwaitedLines && (isUnsettled || int(reading.BodyStart) == len(head)) {
		return nil, nil
	}
	p.pending = p.pending[len(head):]
	r := newRecordReader(memory, head, p, &reading)
	r.isPipe = true
	return r.rows, nil
}

// isObjectLine says whether the only whole line of text is a JSON object, which needs no second line to be understood.
func isObjectLine(text []byte) bool {
	line, rest, isEnded := bytes.Cut(text, []byte("\n"))
	return isEnded && !bytes.Contains(rest, []byte("\n")) && bytes.HasPrefix(line, []byte("{")) && json.Valid(line)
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
				// After cancellation, receive waits briefly for a read that was under way, so that its bytes are not lost.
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

// gather waits until that many lines are pending, and then briefly for more.
func (p *livePipe) gather(lines int) error {
	var timeout <-chan time.Time
	for p.err == nil && len(p.pending) < detect.HeadBytes {
		if timeout == nil && (archive.Sniff(p.pending) != archive.None || isObjectLine(p.pending) ||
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
