package measure

import (
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/scan"
)

// pass is one reading of a whole file.
type pass struct {
	dialect.Reading
	size    int64
	tail    dialect.Tail
	tally   scan.Tally
	density []Stretch
}

// reader makes a pass. It may stop early, with a partial tally, once giveUp returns true.
type reader func(reading dialect.Reading, giveUp func(*scan.Tally) bool) (pass, error)

// decide lets the whole file have the last word on how to read it. Unless again is set, read can
// be called only once.
func decide(likeliest dialect.Reading, again bool, read reader) (FileCount, error) {
	p, err := read(likeliest, func(*scan.Tally) bool { return false })
	if err != nil {
		return FileCount{}, err
	}
	rivals := p.Rivals(&p.tally)
	if !again {
		return p.countOnce(rivals)
	}

	var doubts []dialect.Finding
	for _, rival := range rivals {
		q, err := read(rival.Reading, isIrregular)
		if err != nil {
			return FileCount{}, err
		}
		if isIrregular(&q.tally) {
			continue
		}
		if rival.Wins && q.explains(&p) {
			return q.count(p.asRivalOf(&q, &rival)...), nil
		}
		if difference := q.records() - p.records(); difference != 0 && q.tally.AfterQuote.Total == 0 {
			doubts = append(doubts, dialect.Doubt{If: rival.If, Setting: rival.Setting, Difference: difference}.Finding(p.records()))
		}
	}
	if p.tally.UnclosedLine != 0 {
		return FileCount{}, p.unclosed()
	}
	return p.count(doubts...), nil
}

func isIrregular(t *scan.Tally) bool { return t.Ragged.Total > 0 || t.UnclosedLine != 0 }

// explains says whether a regular pass accounts for the faults of the first one, and does not
// merely hide them.
func (p *pass) explains(first *pass) bool {
	t, before := &p.tally, &first.tally
	if p.tail.Lines.Footer > first.tail.Lines.Footer {
		return false
	}
	if p.Syntax.Comment != first.Syntax.Comment && t.Continuations() == before.Continuations() && before.UnclosedLine == 0 {
		// Lines that start with # and have the table's shape are records.
		return t.Comments > 0 && t.Comments < 2*before.Ragged.Total
	}
	return t.AfterQuote.Total == 0 || t.Continuations() == 0 || t.AfterQuote.Total < before.AfterQuote.Total
}

// asRivalOf reports the first pass if it lost to another and yet is plausible.
func (p *pass) asRivalOf(winner *pass, rival *dialect.Rival) []dialect.Finding {
	t := &p.tally
	difference := p.records() - winner.records()
	switch {
	case t.UnclosedLine != 0 && winner.Syntax.Quote == 0:
		return []dialect.Finding{{
			Code: "unclosed_quote", Total: 1, Lines: []int64{p.Head.Sum() + t.UnclosedLine},
			Message: "A quote is never closed, but every line has the table's shape, so quotes were read as text. " +
				"If they should enclose fields, the file is cut off.",
		}}
	case difference == 0:
	case winner.tally.Comments > t.Comments+t.Ragged.Total && t.Continuations() == winner.tally.Continuations():
		return []dialect.Finding{dialect.Doubt{
			If: "the lines that start with # are records", Setting: rival.Instead, Difference: difference,
		}.Finding(winner.records())}
	case !isIrregular(t) && t.AfterQuote.Total == 0:
		return []dialect.Finding{dialect.Doubt{
			If: "quotes enclose fields", Setting: rival.Instead, Difference: difference,
		}.Finding(winner.records())}
	}
	return nil
}

// countOnce settles what cannot be read again: it fails if only a rival could tell the count.
func (p *pass) countOnce(rivals []dialect.Rival) (FileCount, error) {
	var others, own []string
	for _, rival := range rivals {
		if rival.Contradicted {
			others, own = append(others, rival.Setting+" if "+rival.If), append(own, rival.Instead)
		}
	}
	t := &p.tally
	switch {
	case t.UnclosedLine != 0 && (t.Unterminated || len(others) == 0):
		return FileCount{}, p.unclosed()
	case len(others) == 0:
		count := p.count()
		// What a file would settle by a second scan is left to the user.
		for i := range count.Findings {
			for _, rival := range rivals {
				if f := &count.Findings[i]; f.Code == raggedRows && rival.Wins {
					f.Message += fmt.Sprintf(" If %s, set %s.", rival.If, rival.Setting)
				}
			}
		}
		return count, nil
	}
	advice := "set " + strings.Join(others, ", or ")
	if t.UnclosedLine == 0 {
		advice += ". To keep the first reading, set " + strings.Join(own, ", ")
	}
	return FileCount{}, input.Errorf(input.StatusMalformed,
		"%s, and a pipe cannot be read a second way; count it as a file, or %s", p.contradiction(), advice)
}

func (p *pass) contradiction() string {
	t, above := &p.tally, p.Head.Sum()
	switch {
	case t.UnclosedLine != 0:
		return fmt.Sprintf("the quote in the row at line %d is never closed", above+t.UnclosedLine)
	case t.AfterQuote.Total > 0:
		return fmt.Sprintf("text follows a closing quote at line %d", above+t.AfterQuote.First[0])
	case t.Ragged.Total > 0:
		return fmt.Sprintf("the row at line %d is ragged, perhaps because of its quotes", above+t.Ragged.First[0])
	}
	return "quotes join lines that may be rows of their own"
}

func (p *pass) unclosed() error {
	advice := "check whether the export finished"
	if !p.tally.Unterminated {
		advice += ", or set quote to none if quotes are just text"
	}
	return input.Errorf(input.StatusCutOff, "%s; %s", p.contradiction(), advice)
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

func (p *pass) count(doubts ...dialect.Finding) FileCount {
	t := &p.tally
	other := p.Head.Plus(p.tail.Lines).Plus(dialect.OtherLines{
		Header: p.headersInBody(), Footer: t.Trailing, Comment: t.Comments, Blank: t.Blank.Total, Empty: t.Empty.Total,
		Continuation: t.Continuations(),
	})
	return FileCount{
		Outcome: Outcome{Format: p.Format, Findings: p.findings(doubts)},
		Weight:  &Weight{Bytes: p.size, Records: p.records(), LineCount: &LineCount{Lines: p.lines(), OtherLines: other}},
		Density: p.density,
	}
}
