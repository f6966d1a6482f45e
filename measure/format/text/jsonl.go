package text

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// countValues counts JSON Lines in which some lines are not one value each. If the body can be read again
// and is valid JSON, its values are the records, however they are laid out.
func (p *pass) countValues() (format.Result, error) {
	if p.reread == nil || p.Syntax.Comment != "" {
		return p.result(), nil
	}
	body, err := p.reread(p.BodyStart, p.size-p.tail.Bytes)
	if err != nil {
		return format.Result{}, err
	}
	counter := scan.NewJSONCounter("")
	_, err = io.Copy(feeder(counter.Feed), body)
	_, invalid := errors.AsType[*scan.JSONError](err)
	document := counter.Document()
	switch {
	case invalid, err == nil && document.Unclosed:
		return p.result(), nil
	case err != nil:
		return format.Result{}, err
	case document.Values == p.tally.Records:
		p.tally.Ragged = scan.Occurrences{} // The lines only had spaces around their braces.
		return p.result(), nil
	}
	finding := weight.Finding{
		Code: "not_json_lines", Total: p.tally.Ragged.Total, Lines: p.tally.Ragged.Lines(p.Head.Sum()),
		Message: fmt.Sprintf("Some values share a line or take several, so values are counted, and not the %s. "+
			"A loader of JSON Lines will reject those.", wording.Plural(p.tally.Records, "line")),
	}
	return format.NewResult(
		weight.Outcome{Format: dialect.Format{Kind: dialect.JSON, Encoding: p.Format.Encoding}, Findings: []weight.Finding{finding}},
		&weight.Weight{Bytes: p.size, Records: document.Values},
	), nil
}

type feeder func([]byte) error

func (f feeder) Write(p []byte) (int, error) { return len(p), f(p) }

// rereader gives the bytes of a text between two offsets.
type rereader func(from, to int64) (io.Reader, error)

// reread fails its reads once cancelled returns an error. A whole file has no need of that function.
func (f *file) reread(cancelled func() error) rereader {
	return func(from, to int64) (io.Reader, error) {
		if f.whole != nil {
			return bytes.NewReader(f.whole[from:to]), nil
		}
		check := func(_ int, err error) error { return cmp.Or(cancelled(), err) }
		return &format.Meter{Reader: io.NewSectionReader(f.reader, from, to-from), Check: check}, nil
	}
}

// rereadInput returns nil if the input can be read only once.
func rereadInput(in *format.Input) rereader {
	if in.Reopen == nil {
		return nil
	}
	return func(from, to int64) (io.Reader, error) {
		r, err := in.Reopen()
		if err == nil {
			_, err = io.CopyN(io.Discard, r, from)
		}
		return io.LimitReader(r, to-from), err
	}
}
