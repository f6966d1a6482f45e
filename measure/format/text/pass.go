package text

import (
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// pass is the scan of a whole file under one reading.
type pass struct {
	detect.Reading
	size        int64
	tail        detect.Tail
	tally       scan.Tally
	density     []weight.Segment
	checkpoints []format.Checkpoint
	// reread is nil if the text can be read only once.
	reread rereader
}

// passMaker scans a file under a reading. It may stop early, with a partial tally, once giveUp returns true.
type passMaker func(reading detect.Reading, giveUp func(*scan.Tally) bool) (pass, error)

// chooseReading counts under the likeliest reading, and tries its alternatives if the tally of the whole file speaks against it.
func chooseReading(likeliest detect.Reading, makePass passMaker) (format.Result, error) {
	p, err := makePass(likeliest, func(*scan.Tally) bool { return false })
	if err != nil {
		return format.Result{}, err
	}
	switch {
	case p.IsKnown && (p.tally.HoleLine == 0 || !p.Syntax.HasEndMarker()):
		return p.knownResult()
	case p.tally.HoleLine != 0:
		return format.Result{}, storage.Errorf(storage.StatusCutOff, "line %d runs into thousands of NUL bytes, as a copy in several parts "+
			"leaves them until it is complete; check whether the transfer finished", p.Head.Sum()+p.tally.HoleLine)
	case p.tail.EndMarker && p.mayBeCopyText():
		return p.asCopyText().result(), nil
	case p.Syntax.Braces != "" && p.tally.Ragged.Total > 0:
		return p.countValues()
	}

	var doubts []weight.Finding
	for _, alternative := range p.Alternatives(&p.tally) {
		q, err := makePass(alternative.Reading, alternative.IsRuledOut)
		if err != nil {
			return format.Result{}, err
		}
		if alternative.IsRuledOut(&q.tally) || q.tally.UnclosedLine != 0 || q.escapesNothing() {
			continue
		}
		if alternative.Wins && !isIrregular(&q.tally) && q.explains(&p) {
			return q.result(p.findingsAsLoser(&q, &alternative)...), nil
		}
		difference := q.records() - p.records()
		if difference != 0 && q.tally.AfterQuote.Total == 0 {
			doubts = append(doubts, detect.Doubt{
				If: alternative.If, Setting: alternative.Setting, Instead: alternative.Instead,
				Difference: difference, Lines: q.tally.Ragged.Lines(q.Head.Sum()),
			}.Finding(p.records()))
		}
	}
	if p.tally.UnclosedLine != 0 {
		return format.Result{}, p.unclosedError()
	}
	return p.result(doubts...), nil
}

// mayBeCopyText says whether the file fits COPY text, though its start gave no sign of that.
func (p *pass) mayBeCopyText() bool {
	isTabbed := p.Syntax.Delimiter == "\t" || p.Syntax.Columns <= 1
	return isTabbed && p.Syntax.RowEnd == "" && p.KindIsGuessed && (!p.Format.Header || p.HeaderIsAssumed)
}

// asCopyText needs no second scan, since every line above the end marker is a record.
func (p *pass) asCopyText() *pass {
	q := &pass{Reading: p.AsCopyText(), size: p.size, tail: p.tail, density: p.density}
	lines := p.Head.Sum() + p.tally.Lines - q.Head.Sum()
	q.tally, q.tail.Guessed = scan.Tally{Lines: lines, Records: lines}, false
	return q
}

func isIrregular(t *scan.Tally) bool { return t.Ragged.Total > 0 || t.UnclosedLine != 0 }

// escapesNothing rules out a reading with backslash escapes in which nothing is escaped.
// Tab-separated text with bare CRs in its values is spared, since MySQL writes that.
func (p *pass) escapesNothing() bool {
	return p.Syntax.Escaped && p.tally.Escapes == 0 && (p.Syntax.Delimiter != "\t" || p.tally.Continuations() == 0)
}

// explains says whether an alternative pass with no ragged rows accounts for the faults of the first pass,
// and does not merely hide them.
func (p *pass) explains(first *pass) bool {
	t, before := &p.tally, &first.tally
	// What follows a quote that never closes looks like notes.
	if p.tail.Lines.Footer > first.tail.Lines.Footer || before.UnclosedLine != 0 && p.tail.Guessed && p.tail.Lines.Footer > 0 && !p.tail.HasCount {
		return false
	}
	if p.Syntax.Escaped || p.Syntax.RowEnd != first.Syntax.RowEnd {
		return true
	}
	if p.Syntax.Comment != first.Syntax.Comment && t.Continuations() == before.Continuations() && before.UnclosedLine == 0 {
		// Lines that start with # and have the table's shape are records.
		return t.Comments > 0 && t.Comments < 2*before.Ragged.Total
	}
	return t.AfterQuote.Total == 0 || t.Continuations() == 0 || t.AfterQuote.Total < before.AfterQuote.Total
}

// findingsAsLoser gives the count of the first pass as a doubt, if an alternative won and yet the first is plausible.
func (p *pass) findingsAsLoser(winner *pass, alternative *detect.Alternative) []weight.Finding {
	t := &p.tally
	difference := p.records() - winner.records()
	switch {
	case winner.Syntax.Escaped && difference != 0 && p.MayBeChance(t):
		return []weight.Finding{detect.Doubt{
			If: "backslashes are just text", Setting: alternative.Instead, Instead: alternative.Setting,
			Difference: difference, Lines: t.Ragged.Lines(p.Head.Sum()),
		}.Finding(winner.records())}
	case p.Syntax.Escaped || winner.Syntax.Escaped:
	case winner.Syntax.RowEnd != p.Syntax.RowEnd:
		return []weight.Finding{detect.RowEndFinding(winner.Syntax.RowEnd)}
	case t.UnclosedLine != 0 && winner.Syntax.Quote == 0:
		return []weight.Finding{{
			Code: "unclosed_quote", Total: 1, Lines: []int64{p.Head.Sum() + t.UnclosedLine},
			Message: "A quote is never closed, but every line has the table's shape, so quotes were read as text. " +
				"If they should enclose fields, the file is cut off.",
		}}
	case difference == 0:
	case winner.tally.Comments > t.Comments+t.Ragged.Total && t.Continuations() == winner.tally.Continuations():
		return []weight.Finding{detect.Doubt{
			If: "the lines that start with # are records", Setting: alternative.Instead, Instead: alternative.Setting,
			Difference: difference,
		}.Finding(winner.records())}
	case t.UnclosedLine+t.AfterQuote.Total == 0 && (t.Ragged.Total == 0 || t.Strays.Total == 0 && winner.Syntax.Quote == 0):
		return []weight.Finding{detect.Doubt{
			If: "quotes enclose fields", Setting: alternative.Instead, Instead: alternative.Setting,
			Difference: difference,
		}.Finding(winner.records())}
	}
	return nil
}

func (p *pass) unclosedError() error {
	advice := "check whether the export finished"
	if p.Syntax.Escaped {
		return storage.Errorf(storage.StatusCutOff, "the row at line %d ends in an escaped line break; %s, or set escape to none "+
			"if backslashes are just text", p.Head.Sum()+p.tally.UnclosedLine, advice)
	}
	if !p.tally.Unterminated {
		advice += ", or set quote to none if quotes are just text"
	}
	return storage.Errorf(storage.StatusCutOff, "the quote in the row at line %d is never closed; %s", p.Head.Sum()+p.tally.UnclosedLine, advice)
}

// headersInBody is how many of the scanner's records are the header.
func (p *pass) headersInBody() int64 {
	if p.HeaderInBody {
		return min(p.tally.Records, 1)
	}
	return 0
}

func (p *pass) records() int64 { return p.tally.Records - p.headersInBody() }

func (p *pass) lines() int64 { return p.Head.Sum() + p.tally.Lines + p.tail.Lines.Sum() }

func (p *pass) result(doubts ...weight.Finding) format.Result {
	t := &p.tally
	other := p.Head.Plus(p.tail.Lines).Plus(weight.OtherLines{
		Header: p.headersInBody() + t.RepeatedHeaders.Total, Footer: t.Trailing, Comment: t.Comments, Blank: t.Blank.Total, Empty: t.Empty.Total,
		Continuation: t.Continuations(),
	})
	result := format.NewResult(
		weight.Outcome{Format: p.Format, Findings: p.findings(doubts)},
		&weight.Weight{Bytes: p.size, Records: p.records(), LineCount: &weight.LineCount{Lines: p.lines(), OtherLines: other}},
	)
	result.Density, result.Layout = p.density, p.layout()
	return result
}

// layout is how the chosen pass read a file, for going on to split it or to read its records.
type layout struct {
	syntax scan.Syntax
	// start and end are the bounds of the body.
	start, end int64
	// headerRows is how many of the rows before start are the header.
	headerRows      int64
	repeatedHeaders int64
	// headerInBody is as [detect.Reading.HeaderInBody].
	headerInBody          bool
	hasRowsAfterEndMarker bool
	checkpoints           []format.Checkpoint
}

func (p *pass) layout() *layout {
	return &layout{
		syntax: p.Syntax, start: p.BodyStart, end: p.size - p.tail.Bytes,
		headerRows: p.Head.Header, repeatedHeaders: p.tally.RepeatedHeaders.Total, headerInBody: p.HeaderInBody,
		hasRowsAfterEndMarker: p.tally.Trailing > 0, checkpoints: p.checkpoints,
	}
}

// layoutOf is nil if there is no result, or if its records are not lines.
func layoutOf(result *format.Result) *layout {
	if result == nil {
		return nil
	}
	l, _ := result.Layout.(*layout)
	return l
}
