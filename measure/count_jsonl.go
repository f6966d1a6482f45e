package measure

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// countValues settles JSON Lines of which some are not one value each. If the body can be read again
// and is valid JSON, its values are the records, however they are laid out.
func (p *pass) countValues() (weight.FileCount, error) {
	if p.reread == nil || p.Syntax.Comment != "" {
		return p.count(), nil
	}
	body, err := p.reread(p.BodyStart, p.size-p.tail.Bytes)
	if err != nil {
		return weight.FileCount{}, err
	}
	counter := scan.NewJSONCounter("")
	_, err = io.Copy(feeder(counter.Feed), body)
	_, invalid := errors.AsType[*scan.JSONError](err)
	document := counter.Document()
	switch {
	case invalid, err == nil && document.Unclosed:
		return p.count(), nil
	case err != nil:
		return weight.FileCount{}, err
	case document.Values == p.tally.Records:
		p.tally.Ragged = scan.Spots{} // only spaces stood round the braces
		return p.count(), nil
	}
	return weight.FileCount{
		Outcome: weight.Outcome{Format: dialect.Format{Kind: dialect.JSON, Encoding: p.Format.Encoding}, Findings: []weight.Finding{{
			Code: "not_json_lines", Total: p.tally.Ragged.Total, Lines: p.tally.Ragged.Lines(p.Head.Sum()),
			Message: fmt.Sprintf("Some values share a line or take several, so values are counted, and not the %d lines. "+
				"A loader of JSON Lines will reject those.", p.tally.Records),
		}}},
		Weight: &weight.Weight{Bytes: p.size, Records: document.Values},
	}, nil
}

type feeder func([]byte) error

func (f feeder) Write(p []byte) (int, error) { return len(p), f(p) }

// section gives the bytes of a text between two offsets, for as long as alive returns nil.
func (t *text) section(alive func() error) func(from, to int64) (io.Reader, error) {
	return func(from, to int64) (io.Reader, error) {
		if t.whole != nil {
			return bytes.NewReader(t.whole[from:to]), nil
		}
		check := func(_ int, err error) error {
			if stopped := alive(); stopped != nil {
				return stopped
			}
			return err
		}
		return &meter{reader: io.NewSectionReader(t.file, from, to-from), check: check}, nil
	}
}

// section is nil if c can be read only once.
func (c *content) section() func(from, to int64) (io.Reader, error) {
	if c.reopen == nil {
		return nil
	}
	return func(from, to int64) (io.Reader, error) {
		r, err := c.reopen()
		if err == nil {
			_, err = io.CopyN(io.Discard, r, from)
		}
		return io.LimitReader(r, to-from), err
	}
}
