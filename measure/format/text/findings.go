package text

import (
	"fmt"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const raggedRows = "ragged_rows"

// closingLines is the end marker of COPY text, and the two blank lines that pg_dump writes after it.
const closingLines = 3

// findings lists what is worth knowing about a pass, doubts about the count first.
func (p *pass) findings(doubts []weight.Finding) []weight.Finding {
	findings := doubts
	for _, doubt := range p.Doubts {
		findings = append(findings, doubt.Finding(p.records()))
	}
	findings = append(findings, p.wholeFileDoubts()...)
	for _, finding := range p.Findings {
		if finding.Code != weight.Ambiguous {
			findings = append(findings, finding)
		}
	}
	return p.appendEndFindings(p.appendRowFindings(findings))
}

func (p *pass) appendRowFindings(findings []weight.Finding) []weight.Finding {
	t := &p.tally
	note := func(code string, found scan.Occurrences, message string) {
		findings = append(findings, weight.Finding{Code: code, Message: message, Total: found.Total, Lines: found.Lines(p.Head.Sum())})
	}
	if t.Ragged.Total > 0 && p.Syntax.Braces != "" {
		note("not_json_lines", t.Ragged, "Some lines are not one JSON value from end to end. Each is counted as one record, but a loader may reject them.")
	} else if t.Ragged.Total > 0 {
		note(raggedRows, t.Ragged, fmt.Sprintf(
			"Some rows do not have the table's %s. They are counted as records, but a loader may reject them.",
			wording.Plural(p.Syntax.Columns, "field")))
	}
	if t.Strays.Total > 0 {
		note("stray_quotes", t.Strays, "Quotes inside unquoted fields were read as text. PostgreSQL's COPY would "+
			"take them to open a field and merge rows; quote those fields, or load with another quote character.")
	}
	if t.AfterQuote.Total > 0 {
		note("text_after_quote", t.AfterQuote, "Text follows a closing quote, so a quote in that field is probably not escaped. A loader may reject the row.")
	}
	if t.RepeatedHeaders.Total > 0 && p.Format.Kind == dialect.FixedWidth {
		note("page_headings", t.RepeatedHeaders,
			"The header comes again above each page, and is not counted. If those lines are records, set repeated-headers to count.")
	} else if t.RepeatedHeaders.Total > 0 {
		note("repeated_header", t.RepeatedHeaders, "The header comes again, as in files that were joined, and is not counted. "+
			"A loader may take those rows for records; to count them, set repeated-headers to count.")
	}
	if t.Comments > 0 {
		note("comment_lines", scan.Occurrences{Total: t.Comments}, fmt.Sprintf(
			"Lines that start with %q are comments, and not counted. If they are records, set comment to none.", p.Syntax.Comment))
	}
	if p.Format.Kind != dialect.Delimited {
		return findings
	}
	if t.Empty.Total > 0 {
		note("empty_rows", t.Empty, "Rows with only delimiters and spaces are not counted, but a loader may take them as rows of NULLs. "+
			"To count them, set empty-rows to count.")
	}
	// Blank lines at the very end are not inside the column.
	if p.Syntax.Columns == 1 && t.Blank.Total > 0 && t.Blank.First[0]+t.Blank.Total <= t.Lines {
		note("blank_values", t.Blank, "Blank lines in a file of one column are not counted, but a loader may take them as NULLs.")
	}
	return findings
}

func (p *pass) appendEndFindings(findings []weight.Finding) []weight.Finding {
	t, tail := &p.tally, &p.tail
	bodyEnd := p.Head.Sum() + t.Lines
	note := func(code string, line int64, message string) {
		findings = append(findings, weight.Finding{Code: code, Message: message, Total: 1, Lines: []int64{line}})
	}
	if tail.HasTotals {
		note("totals_row", bodyEnd+1, "The row below the table looks like totals or a balance, and is not counted. "+
			"If it is a record, set skip-footer to 0.")
	}
	stated, agrees := p.footerCount()
	switch {
	case !agrees:
		note("footer_mismatch", bodyEnd+tail.CountLine, fmt.Sprintf(
			"The footer gives a count of %d, but the file has %d. Check whether rows were lost or split.", stated, p.records()))
	case tail.Guessed && tail.Lines.Footer > 0 && !tail.HasCount && !tail.HasTotals:
		note("footer", bodyEnd+1, "The text below the table was taken as a footer, and is not counted. "+
			"If it holds records, set skip-footer to 0.")
	}
	if p.Format.Kind == dialect.CopyText && tail.EndsEmpty && t.Trailing == 0 {
		note("empty_rows", bodyEnd, "The file ends in a row with no values, which is a record in COPY text. "+
			"To leave such rows out, set kind to delimited.")
	}
	if t.Trailing > closingLines {
		note("after_end_marker", bodyEnd-t.Trailing+1, fmt.Sprintf(
			`The line \. ends the data, and the %d lines after it are not counted. If they hold other tables, dump each to its own file.`,
			t.Trailing-1))
	}
	if t.Unterminated && t.Ragged.Total == 1 && t.Ragged.First[0] == t.Lines {
		note("last_row_unfinished", bodyEnd, "The only ragged row is the last, and it has no line ending. Check whether the export finished.")
	}
	if p.records() == 0 && p.size > 0 {
		findings = append(findings, weight.Finding{Code: "no_records", Total: 1, Message: "The file has no records. If it should, check the export."})
	}
	return findings
}

// footerCount is the count that the footer states, and whether it agrees. The sender may have counted empty rows,
// and the footer of joined parts is only that of the last.
func (p *pass) footerCount() (stated int64, agrees bool) {
	t := &p.tally
	stated, agrees = p.tail.StatedCount(p.records(), p.lines())
	withEmpty := p.records() + t.Empty.Total
	isNULLs := stated == withEmpty || p.Syntax.Columns == 1 && stated > p.records() && stated <= withEmpty+t.Blank.Total
	return stated, agrees || isNULLs || p.isJoined() && stated < p.records()
}

func (p *pass) isJoined() bool {
	return p.tally.RepeatedHeaders.Total > 0 && p.Format.Kind == dialect.Delimited
}
