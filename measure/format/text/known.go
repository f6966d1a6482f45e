package text

import (
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// OpenKnown opens rows that a database wrote in a known format. They are counted, sampled and cut like any
// other text, but nothing is detected, and text that does not fit the format fails. The result has no findings but those given.
func OpenKnown(in *format.Input, f dialect.Format, findings ...weight.Finding) format.Tables {
	in.Known = &weight.Outcome{Format: f, Findings: findings}
	return Format.Open(in)
}

// findReading detects the input's reading, unless its format is known.
func findReading(s *scan.Scanner, in *format.Input, readHead detect.ReadFunc) (detect.Reading, error) {
	if in.Known == nil {
		return detect.Detect(s, in.Name, in.Settings, readHead)
	}
	head, _, err := readHead(detect.HeadBytes)
	reading := detect.Known(s, in.Known.Format, head[:min(len(head), detect.HeadBytes)])
	reading.Findings = in.Known.Findings
	return reading, err
}

// inputEncoding does not look for a byte order mark in a known format, whose first value may be any bytes.
func inputEncoding(in *format.Input, head []byte) textEncoding {
	if in.Known != nil {
		head = nil
	}
	return findEncoding(head, in.Settings)
}

// knownResult adds no findings, since a database writes only whole records and an empty table is no surprise.
func (p *pass) knownResult() (format.Result, error) {
	t := &p.tally
	switch {
	case t.UnclosedLine != 0:
		return format.Result{}, storage.Errorf(storage.StatusCutOff,
			"stops in the middle of the row at line %d; check whether the dump and its transfer finished", t.UnclosedLine)
	case t.Trailing > 0:
		return format.Result{}, storage.Errorf(storage.StatusMalformed, `has rows after the line \. that ends them; fetch the dump again`)
	case t.Ragged.Total > 0:
		return format.Result{}, storage.Errorf(storage.StatusMalformed, "the row at line %d does not have the table's %s, so the "+
			"dump is damaged or was written with other options; to read it as any other text, set kind",
			t.Ragged.First[0], wording.Plural(p.Syntax.Columns, "field"))
	}
	result := p.result()
	result.Findings = p.Findings
	return result, nil
}
