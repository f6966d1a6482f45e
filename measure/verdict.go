package measure

import (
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
	if line := p.tally.UnclosedLine; line != 0 {
		return FileCount{}, input.Errorf(input.StatusCutOff,
			"the quote in the row at line %d is never closed; check whether the export finished", line+p.Head.Sum())
	}
	return p.count(), nil
}

func (p *pass) count() FileCount {
	t := &p.tally
	other := p.Head.Plus(p.tail.Lines).Plus(dialect.OtherLines{
		Footer: t.Trailing, Comment: t.Comments, Blank: t.Blank.Total, Empty: t.Empty.Total, Continuation: t.Continuations(),
	})
	lines := &LineCount{Lines: p.Head.Sum() + t.Lines + p.tail.Lines.Sum(), OtherLines: other}
	return FileCount{
		Outcome: Outcome{Format: p.Format, Findings: p.Findings},
		Weight:  &Weight{Bytes: p.size, Records: t.Records, LineCount: lines},
		Density: p.density,
	}
}
