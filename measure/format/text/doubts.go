package text

import (
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// wholeFileDoubts gives the other counts that only the end of a file, or all of it, can show.
func (p *pass) wholeFileDoubts() (findings []weight.Finding) {
	t, records, above := &p.tally, p.records(), p.Head.Sum()
	doubt := func(found scan.Occurrences, difference int64, condition string, setting, instead detect.Choice) {
		findings = append(findings, detect.Doubt{
			If: condition, Setting: setting, Instead: instead, Difference: difference, Lines: found.Lines(above),
		}.Finding(records))
	}
	// warn is for a doubt that has only a bound for the other count, or no setting that gives it.
	warn := func(found scan.Occurrences, format string, args ...any) {
		findings = append(findings, weight.Finding{
			Code: weight.Ambiguous, Total: max(found.Total, 1), Lines: found.Lines(above),
			Message: fmt.Sprintf("The count is %d as read, but ", records) + fmt.Sprintf(format, args...),
		})
	}
	for _, d := range p.tail.Doubts {
		d.Lines = slices.Clone(d.Lines)
		for i, place := range d.Lines {
			d.Lines[i] = p.lines() - place + 1
		}
		findings = append(findings, d.Finding(records))
	}
	stated, agrees := p.footerCount()
	isConfirmed := p.tail.HasCount && stated == records
	if p.Format.Kind == dialect.Delimited && p.Syntax.Columns == 1 && t.Blank.Total > 0 && !isConfirmed && !p.EmptyRowsAreSet {
		doubt(t.Blank, t.Blank.Total+t.Empty.Total-p.blanksAboveFooter(), "the blank lines in its one column are NULLs",
			detect.Choice{EmptyRows: "count"}, detect.Choice{EmptyRows: "skip"})
	}
	prefix := p.LateComment(t)
	if prefix != "" {
		doubt(t.Ragged, -t.Ragged.Total, fmt.Sprintf("the ragged rows, the first of which starts with %q, are comments", prefix),
			detect.Choice{Comment: prefix}, detect.Choice{Comment: "none"})
	}
	if t.RepeatedHeaders.Total > 0 && p.HeaderIsAssumed && !p.RepeatedHeadersAreSet {
		doubt(t.RepeatedHeaders, t.RepeatedHeaders.Total, "the rows that equal the first are records",
			detect.Choice{RepeatedHeaders: "count"}, detect.Choice{RepeatedHeaders: "skip"})
	}
	around := p.linesAroundPart()
	if p.isJoined() && around > 0 {
		warn(t.RepeatedHeaders, "%d if each of the joined parts brought titles or a footer like the first and the last. Weigh the parts before they are joined.",
			max(0, records-around*(t.RepeatedHeaders.Total/p.headerLinesOfPart())))
	}
	if t.AfterQuote.Total > 0 && t.Continuations() > 0 && !p.QuoteIsSet {
		warn(t.AfterQuote, "up to %d if quotes are just text. For that reading, set quote to none.", records+t.Continuations())
		last := &findings[len(findings)-1]
		quote := map[byte]string{'"': "double", '\'': "single"}[p.Syntax.Quote]
		last.ThisReading, last.OtherReading = &dialect.Settings{Quote: quote}, &dialect.Settings{Quote: "none"}
	}
	if t.Trailing > closingLines {
		warn(scan.Occurrences{}, `up to %d if the lines after \. are records too, as in files that were joined. Weigh each part alone.`, records+t.Trailing-1)
	}
	if p.tail.Overflows {
		warn(t.Ragged, "as few as %d if the notes below the table start more than %d KiB from the end. Remove them, or weigh the table alone.",
			records-t.Ragged.Total, detect.MaxTailBytes>>10)
	}
	if !agrees && stated < records {
		warn(scan.Occurrences{}, "%d if the footer is right and some rows take several lines. Export the table with quoting.", stated)
	}
	return findings
}

// blanksAboveFooter is 1 if the footer would take a blank line with it when blank lines are counted.
func (p *pass) blanksAboveFooter() int64 {
	if p.tail.BelowBlank {
		return 1
	}
	return 0
}

// linesAroundPart counts the title and footer lines of one part. Between joined parts, such lines pass for records.
func (p *pass) linesAroundPart() int64 {
	// A sep= line is preamble, but its copies are found as the header's are.
	separatorLines := max(0, p.headerLinesOfPart()-p.Head.Header)
	return p.Head.Preamble - separatorLines + p.tail.Lines.Footer
}

func (p *pass) headerLinesOfPart() int64 { return int64(len(p.Syntax.UsedHeaderRows())) }
