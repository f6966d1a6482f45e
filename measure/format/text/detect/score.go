package detect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// oneColumnScore is the score of reading a file as a single column. A delimiter must explain more
// than half of the rows to beat it.
const oneColumnScore = 0.5

// candidate is a syntax, and how well it explains the sample.
type candidate struct {
	syntax scan.Syntax
	// score is about 1 when every row has the table's number of fields and every field is well formed.
	score float64
	// start is the index of the first row that is wide enough to belong to the table.
	start int
	// quoted counts the rows that have well-formed quoted fields and the table's number of fields.
	quoted int
	// quotedAnyWidth counts the rows that have well-formed quoted fields, however many fields they have.
	quotedAnyWidth int
	// multiLine counts the rows that hold a line break, and runaway those where a misplaced quote
	// seems to be the cause.
	multiLine, runaway int
	// strays counts the rows with a quote inside an unquoted field, and afterQuote those with text
	// after a closing quote.
	strays, afterQuote int
	// isWellQuoted is set if some fields are in double quotes, and no quote is out of place.
	isWellQuoted bool
	// isRagged is set if the table's rows really differ in width, so that short rows do not count against the syntax.
	isRagged bool
}

// widthCount counts the rows that have a given number of fields, and holds the index of the first such row.
type widthCount struct{ fields, rows, first int }

// score reads the sample with a syntax and rates the result.
func (d *detector) score(x scan.Syntax) candidate {
	d.read(x)
	c := candidate{syntax: withColumns(x, 1)}
	if x.Delimiter != "" {
		c.syntax.Columns = d.commonestWidth()
	}
	if len(d.rows) == 0 || c.syntax.Columns == 0 {
		return c
	}
	d.checkQuotes(&c)
	var rated int // the index of the first row to score
	if d.hasRowNames() {
		c.syntax.Columns, rated = d.rows[1].Fields, 1
	} else if columns, ok := d.raggedColumns(&c); ok {
		c.syntax.Columns, c.isRagged = columns, true
	} else {
		for !d.settings.Skip.IsSet && !d.isWide(c.start, c.syntax.Columns) {
			c.start++
		}
		rated = c.start
	}

	var credit, cost float64
	for _, row := range d.rows[rated:d.tableEnd(&c)] {
		if row.Fields == 1 && c.syntax.Columns > 1 && isBorder(d.text(row), "") {
			continue
		}
		rowCredit, rowCost := d.scoreRow(&c, row)
		credit += rowCredit
		cost += rowCost
	}
	// A quote still open at the end of the sample may be a long field or a cut-off file. It counts only against
	// tab-separated files, which are often unquoted.
	open := d.unfinished
	if open.Unclosed && open.Lines > 2 && isOftenUnquoted(x.Delimiter) && c.quoted == 0 {
		c.runaway++
		cost++
	}
	// If the last field ends in a backslash, taking that as an escape hides a ragged last row.
	// Charge for the row anyway.
	if d.isWhole && d.unfinished.Unclosed && x.Backslash && d.unfinished.Lines <= 1 && endsLine(d.data) {
		cost++
	}
	c.score = d.prior(&c) * credit / (cost + d.preambleCost(&c) + d.commentCost(&c))
	return c
}

// hasRowNames recognises the output of R's write.table: a quoted header, and a quoted first column
// that the header does not name.
func (d *detector) hasRowNames() bool {
	if d.syntax.Delimiter != " " || len(d.rows) < 2 {
		return false
	}
	names, first, last := d.rows[0], d.rows[1], d.rows[len(d.rows)-1]
	isQuoted := func(row scan.Row) bool {
		return hasPrefix(d.text(row), `"`) && row.Quoted && row.Strays+row.AfterQuote == 0
	}
	return first.Fields == names.Fields+1 && last.Fields == first.Fields &&
		isQuoted(names) && isQuoted(first) && isQuoted(last)
}

// tableEnd returns the index of the row after the table, so that notes at the end of a short file are not scored.
func (d *detector) tableEnd(c *candidate) int {
	end := len(d.rows)
	if !d.isWhole || c.syntax.Columns < 2 || end == d.rowLimit {
		return end
	}
	for i, tabular := end-1, 0; i > c.start+1 && d.rows[i].Fields == 1 && d.rows[i].Lines == 1; i-- {
		// Lines that another delimiter divides are table rows and not notes.
		line := d.text(d.rows[i])
		if holdsDelimiter(line, c.syntax.Quote) && !contains(line, " ") {
			tabular++
			if tabular > fewRows {
				return len(d.rows)
			}
		}
		// Notes start below a blank line, or where a run of one-field lines follows a full row.
		if d.gapBefore(i) || len(d.rows)-i > fewRows && !c.isRagged &&
			d.rows[i-1].Fields == c.syntax.Columns && i > c.start+fewRows {
			end = i
		}
	}
	return end
}

// commonestWidth finds the table's number of columns, or 0 if no row has two. It leans to wide
// rows, and to those after a gap, since metadata above a short table is narrow.
func (d *detector) commonestWidth() int {
	d.widths = d.widths[:0]
	at := 0
	for i, row := range d.rows {
		if len(d.widths) == 0 || d.widths[at].fields != row.Fields {
			for at = 0; at < len(d.widths) && d.widths[at].fields != row.Fields; {
				at++
			}
			if at == len(d.widths) {
				d.widths = append(d.widths, widthCount{fields: row.Fields, first: i})
			}
		}
		d.widths[at].rows++
	}
	columns, most := 0, 0.0
	for _, w := range d.widths {
		weight := (float64(w.rows) - 0.9) * float64(min(w.fields, 8))
		switch {
		case w.first == 0:
			weight *= 1.5
		case d.gapBefore(w.first) && w.rows > 1 &&
			(w.fields > columns || w.rows > d.widths[0].rows && d.startsTypedTable(w.first)):
			weight *= 6
		}
		if w.fields > 1 && weight > most {
			columns, most = w.fields, weight
		}
	}
	return columns
}

// startsTypedTable says whether a row could be a header, and the next row has a number or date after its first cell.
func (d *detector) startsTypedTable(i int) bool {
	return d.mayBeHeader(i) && slices.ContainsFunc(d.split(d.rows[i+1])[1:], func(cell []byte) bool {
		return typeOf(trimCell(cell)).isValue()
	})
}

// isWide says whether a row has enough fields to belong to the table. A title may have a comma or two.
func (d *detector) isWide(i, columns int) bool {
	row, last := d.rows[i], len(d.rows)-1
	if row.Fields == columns {
		amongTitles := i < last && d.rows[i+1].Fields == 1 && d.rows[last].Fields == columns
		return !amongTitles || !d.isProse(row)
	}
	return 2*row.Fields > columns && row.Fields > 1 && !d.isProse(row)
}

// isProse says whether a row has a space after its delimiter, as a sentence would, while the table's last row has none.
func (d *detector) isProse(row scan.Row) bool {
	return hasSpaceAfter(d.text(row), d.syntax.Delimiter) &&
		!hasSpaceAfter(d.text(d.rows[len(d.rows)-1]), d.syntax.Delimiter)
}

// scoreRow gives the credit that a row earns and its cost, which is the credit of a perfect row. A runaway quote costs
// all the lines that it took in. scoreRow also adds the row to the candidate's counters.
func (d *detector) scoreRow(c *candidate, row scan.Row) (credit, cost float64) {
	hasWidth := row.Fields == c.syntax.Columns
	cost = 1
	switch {
	case hasWidth:
		credit = 1
	case c.isRagged && row.Fields > 1:
		credit = 0.8
	case c.isRagged:
		credit = 0.6
	case row.Fields > 1 && !hasSpaceAfter(d.text(row), c.syntax.Delimiter):
		credit = 0.5
	}
	if row.Strays > 0 {
		c.strays++
		credit *= 0.95
	}
	if row.AfterQuote > 0 {
		c.afterQuote++
		credit *= 0.6
	}
	if row.Lines > 1 {
		c.multiLine++
		if !hasWidth && !c.isRagged && (!c.isWellQuoted || isOftenUnquoted(c.syntax.Delimiter)) || row.AfterQuote > 0 {
			c.runaway++
			cost = float64(min(row.Lines, 8))
		}
	}
	// Apostrophes, and the quotes of an unquoted TSV, can pair across lines by chance.
	if row.Quoted && hasWidth && row.AfterQuote == 0 &&
		(row.Lines == 1 || !isOftenUnquoted(c.syntax.Delimiter) && c.syntax.Quote == '"') {
		c.quoted++
	}
	return credit, cost
}

// preambleCost is the penalty for leaving out the rows above the table. It is small if a header follows them.
// Without a header, those rows are as likely to be the first values of a single column.
func (d *detector) preambleCost(c *candidate) float64 {
	if c.start == 0 {
		return 0
	}
	d.profileColumns(c.start, c.syntax.Columns, fewRows)
	if d.matchTypes(d.rows[c.start]).isHeader() {
		return 0.02 * float64(min(c.start, 20))
	}
	first := d.text(d.rows[c.start])
	underName := c.start == 1 && !d.gapBefore(1) && c.syntax.Delimiter == ","
	isPunctuated := c.syntax.Columns == 2 && bytes.HasSuffix(first, []byte(c.syntax.Delimiter))
	if isPunctuated || underName && (hasSpaceAfter(first, ",") || c.syntax.Columns == 2 && typeOf(first) == number) {
		return 2 * float64(len(d.rows))
	}
	if !contains(d.data[:d.rows[c.start].Start], " ") {
		// Titles seldom have just one word each.
		return float64(c.start)
	}
	return 0.5 * float64(c.start)
}

// commentCost is the penalty for taking lines as comments that would have been good rows.
func (d *detector) commentCost(c *candidate) (cost float64) {
	for _, comment := range d.comments {
		line := d.text(comment)
		after := line[len(c.syntax.Comment):]
		switch {
		case len(after) > 0 && isDigit(after[0]) && comment.Start > d.rows[c.start].Start:
			cost += 2 // a number, as in #7
		case !c.isRagged && !hasTableWidth(line, &c.syntax) &&
			(c.syntax.Quote == 0 || bytes.Count(line, []byte{c.syntax.Quote}) < 2):
		case len(after) > 0 && after[0] != ' ' && after[0] != line[0]:
			cost++
		case comment.Start > d.rows[c.start].Start:
			cost += 0.1
		}
	}
	return cost
}

// hasTableWidth says whether a line without quoting, such as a comment, has the syntax's number of fields.
func hasTableWidth(line []byte, x *scan.Syntax) bool {
	return x.Delimiter == "" || bytes.Count(line, []byte(x.Delimiter))+1 == x.Columns
}

// prior is a factor near 1 on a candidate's score, which breaks near ties in favour of the more common delimiter.
func (d *detector) prior(c *candidate) float64 {
	prior := 0.9
	switch c.syntax.Delimiter {
	case "":
		prior = oneColumnScore
	case "\t":
		// A tab in every row is hardly ever part of a value.
		prior = 1.08
	case ",":
		prior = 1
	case ";":
		prior = 0.995
	case "|":
		prior = 0.99
		if d.extension == ".psv" {
			prior = 1.05
		}
	}
	if c.quoted > 0 {
		prior *= 1.004
	}
	return prior
}

// mixedCellRatio grows from 0 towards 1 with the number of cells per row that hold another usual delimiter. When two
// delimiters both give regular rows, the true one leaves fewer such cells.
func (d *detector) mixedCellRatio(c *candidate) float64 {
	d.readIfChanged(c.syntax)
	rows := d.rows[c.start:]
	mixed, seen := 0, 0
	for i := 0; i < len(rows); i += len(rows)/fewRows + 1 {
		seen++
		for _, cell := range d.split(rows[i]) {
			if holdsDelimiter(bytes.TrimSpace(cell), c.syntax.Quote) {
				mixed++
			}
		}
	}
	return float64(mixed) / float64(mixed+seen)
}

// holdsDelimiter says whether an unquoted cell holds a usual delimiter, other than before a space
// or as a comma between digits.
func holdsDelimiter(cell []byte, quote byte) bool {
	n := len(cell)
	if n > 1 && cell[0] == quote && cell[n-1] == quote {
		return false
	}
	for i, b := range cell {
		if strings.IndexByte(usualDelimiters, b) < 0 {
			continue
		}
		if !hasPrefix(cell[i+1:], " ") && (b != ',' || i == 0 || i+1 == len(cell) ||
			!isDigit(cell[i-1]) || !isDigit(cell[i+1])) {
			return true
		}
	}
	return false
}

// checkQuotes notes in a candidate whether the double quotes of all rows read are well formed.
func (d *detector) checkQuotes(c *candidate) {
	faults := 0
	for _, row := range d.rows {
		faults += row.Strays + row.AfterQuote
		if row.Quoted && row.Strays+row.AfterQuote == 0 {
			c.quotedAnyWidth++
		}
	}
	c.isWellQuoted = c.quotedAnyWidth > 0 && faults == 0 && c.syntax.Quote == '"' && (!d.isWhole || !d.unfinished.Unclosed)
}
