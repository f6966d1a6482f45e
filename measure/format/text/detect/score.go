package detect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// oneColumnScore is what a delimiter has to beat: explaining half of the rows.
const oneColumnScore = 0.5

// candidate is a syntax, and how well it explains the sample.
type candidate struct {
	syntax scan.Syntax
	// score is about 1 when every row has the table's shape and every field is well formed.
	score float64
	// start is the first row wide enough to belong to the table.
	start int
	// These count rows: well-formed ones with quoted fields, and those with line breaks, with stray
	// quotes, with text after a closing quote, and with line breaks as well as a fault.
	quoted, folded, strays, afterQuote, swallowing int
	// enclosed counts the well-formed rows with quoted fields, whatever their shape. isWellQuoted is set if
	// there are some, and no quote is out of place.
	enclosed     int
	isWellQuoted bool
	// isRagged is set if short rows are the table's own, and no sign of a wrong reading.
	isRagged bool
}

// width is the rows that have one number of fields.
type width struct{ fields, rows, first int }

// score reads the sample with a syntax and rates the result.
func (d *detector) score(x scan.Syntax) candidate {
	d.read(x)
	c := candidate{syntax: x}
	if c.syntax.Columns = 1; x.Delimiter != "" {
		c.syntax.Columns = d.commonestWidth()
	}
	if len(d.rows) == 0 || c.syntax.Columns == 0 {
		return c
	}
	d.weighQuotes(&c)
	var rated int // the first row to rate
	if d.hasRowNames() {
		c.syntax.Columns, rated = d.rows[1].Fields, 1
	} else if columns, isRagged := d.raggedColumns(&c); isRagged {
		c.syntax.Columns, c.isRagged = columns, true
	} else {
		for !d.want.Skip.IsSet && !d.isWide(c.start, c.syntax.Columns) {
			c.start++
		}
		rated = c.start
	}

	var credit, cost float64
	for _, row := range d.rows[rated:d.tableEnd(&c)] {
		if row.Fields == 1 && c.syntax.Columns > 1 && isRule(d.text(row), "") {
			continue
		}
		rowCredit, rowCost := d.rate(&c, row)
		credit, cost = credit+rowCredit, cost+rowCost
	}
	// An open quote may be a long field or a cut-off file, so it counts only against tabs, which
	// are often unquoted.
	if open := d.unfinished; open.Unclosed && open.Lines > 2 && isOftenUnquoted(x.Delimiter) && c.quoted == 0 {
		c.swallowing++
		cost++
	}
	// A last field that ends in a backslash would otherwise rid that reading of a ragged row.
	if d.whole && d.unfinished.Unclosed && x.Backslash && d.unfinished.Lines <= 1 && endsLine(d.data) {
		cost++
	}
	c.score = d.prior(&c) * credit / (cost + d.preambleCost(&c) + d.commentCost(&c))
	return c
}

// hasRowNames knows R's write.table by its quoted names, and a quoted column on the left that has none.
func (d *detector) hasRowNames() bool {
	if d.syntax.Delimiter != " " || len(d.rows) < 2 {
		return false
	}
	names, first, last := d.rows[0], d.rows[1], d.rows[len(d.rows)-1]
	isQuoted := func(row scan.Row) bool {
		return hasPrefix(d.text(row), `"`) && row.Quoted && row.Strays+row.AfterQuote == 0
	}
	return first.Fields == names.Fields+1 && last.Fields == first.Fields && isQuoted(names) && isQuoted(first) && isQuoted(last)
}

// tableEnd leaves out the notes that follow a gap at the end of a short file.
func (d *detector) tableEnd(c *candidate) int {
	end := len(d.rows)
	if !d.whole || c.syntax.Columns < 2 || end == d.rowLimit {
		return end
	}
	for i, tabular := end-1, 0; i > c.start+1 && d.rows[i].Fields == 1 && d.rows[i].Lines == 1; i-- {
		// Rows that another delimiter divides are no notes.
		if line := d.text(d.rows[i]); isMixed(line, c.syntax.Quote) && !contains(line, " ") {
			if tabular++; tabular > fewRows {
				return len(d.rows)
			}
		}
		// So many lines are notes even with no gap above them.
		if d.gapBefore(i) || len(d.rows)-i > fewRows && !c.isRagged && d.rows[i-1].Fields == c.syntax.Columns && i > c.start+fewRows {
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
				d.widths = append(d.widths, width{fields: row.Fields, first: i})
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
		case d.gapBefore(w.first) && w.rows > 1 && (w.fields > columns || w.rows > d.widths[0].rows && d.startsTypedTable(w.first)):
			weight *= 6
		}
		if w.fields > 1 && weight > most {
			columns, most = w.fields, weight
		}
	}
	return columns
}

// startsTypedTable says whether a row has only names, and the next some value after its first cell.
func (d *detector) startsTypedTable(i int) bool {
	return d.mayBeNames(i) && slices.ContainsFunc(d.split(d.rows[i+1])[1:], func(cell []byte) bool { return typeOf(bare(cell)).isValue() })
}

// isWide tells a ragged row of the table from a title, which may have a comma or two.
func (d *detector) isWide(i, columns int) bool {
	row, last := d.rows[i], len(d.rows)-1
	if row.Fields == columns {
		amongTitles := i < last && d.rows[i+1].Fields == 1 && d.rows[last].Fields == columns
		return !amongTitles || !d.isProse(row)
	}
	return 2*row.Fields > columns && row.Fields > 1 && !d.isProse(row)
}

// isProse says whether a row has spaces after its delimiters, and the table none.
func (d *detector) isProse(row scan.Row) bool {
	return isSpaced(d.text(row), d.syntax.Delimiter) && !isSpaced(d.text(d.rows[len(d.rows)-1]), d.syntax.Delimiter)
}

// rate gives a row's credit out of its cost. A faulty row costs all the lines that it took in.
func (d *detector) rate(c *candidate, row scan.Row) (credit, cost float64) {
	shaped := row.Fields == c.syntax.Columns
	switch credit, cost = 0, 1; {
	case shaped:
		credit = 1
	case c.isRagged && row.Fields > 1:
		credit = 0.8
	case c.isRagged:
		credit = 0.6
	case row.Fields > 1 && !isSpaced(d.text(row), c.syntax.Delimiter):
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
		c.folded++
		if !shaped && !c.isRagged && (!c.isWellQuoted || isOftenUnquoted(c.syntax.Delimiter)) || row.AfterQuote > 0 {
			c.swallowing++
			cost = float64(min(row.Lines, 8))
		}
	}
	// Apostrophes, and the quotes of an unquoted TSV, can pair across lines by chance.
	if row.Quoted && shaped && row.AfterQuote == 0 && (row.Lines == 1 || !isOftenUnquoted(c.syntax.Delimiter) && c.syntax.Quote == '"') {
		c.quoted++
	}
	return credit, cost
}

// preambleCost is small if a header follows the rows set aside. Without one, they are as likely
// to be the first values of a single column.
func (d *detector) preambleCost(c *candidate) float64 {
	if c.start == 0 {
		return 0
	}
	d.profile(c.start, c.syntax.Columns, fewRows)
	if d.weigh(d.rows[c.start]).isNames() {
		return 0.02 * float64(min(c.start, 20))
	}
	first := d.text(d.rows[c.start])
	underName := c.start == 1 && !d.gapBefore(1) && c.syntax.Delimiter == ","
	isPunctuated := c.syntax.Columns == 2 && bytes.HasSuffix(first, []byte(c.syntax.Delimiter))
	if isPunctuated || underName && (isSpaced(first, ",") || c.syntax.Columns == 2 && typeOf(first) == number) {
		return 2 * float64(len(d.rows))
	}
	if !contains(d.data[:d.rows[c.start].Start], " ") {
		// Titles seldom have just one word each.
		return float64(c.start)
	}
	return 0.5 * float64(c.start)
}

// commentCost charges for the comment lines that would have been good rows.
func (d *detector) commentCost(c *candidate) (cost float64) {
	for _, comment := range d.comments {
		line := d.text(comment)
		after := line[len(c.syntax.Comment):]
		switch {
		case len(after) > 0 && isDigit(after[0]) && comment.Start > d.rows[c.start].Start:
			cost += 2 // a number, as in #7
		case !c.isRagged && !hasShape(line, &c.syntax) && (c.syntax.Quote == 0 || bytes.Count(line, []byte{c.syntax.Quote}) < 2):
		case len(after) > 0 && after[0] != ' ' && after[0] != line[0]:
			cost++
		case comment.Start > d.rows[c.start].Start:
			cost += 0.1
		}
	}
	return cost
}

// hasShape counts the delimiters in a line that has no quoting, such as a comment.
func hasShape(line []byte, x *scan.Syntax) bool {
	return x.Delimiter == "" || bytes.Count(line, []byte(x.Delimiter))+1 == x.Columns
}

// prior settles near ties in favour of the more usual reading.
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
		if prior = 0.99; d.extension == ".psv" {
			prior = 1.05
		}
	}
	if c.quoted > 0 {
		prior *= 1.004
	}
	return prior
}

// mixedness grows from 0 towards 1 with the cells in a row that hold another delimiter, other than
// as prose or a number does. Of two delimiters that are both regular, the outer leaves fewer.
func (d *detector) mixedness(c *candidate) float64 {
	d.reread(c.syntax)
	rows := d.rows[c.start:]
	mixed, seen := 0, 0
	for i := 0; i < len(rows); i += len(rows)/fewRows + 1 {
		seen++
		for _, cell := range d.split(rows[i]) {
			if isMixed(bytes.TrimSpace(cell), c.syntax.Quote) {
				mixed++
			}
		}
	}
	return float64(mixed) / float64(mixed+seen)
}

func isMixed(cell []byte, quote byte) bool {
	if n := len(cell); n > 1 && cell[0] == quote && cell[n-1] == quote {
		return false
	}
	for i, b := range cell {
		if strings.IndexByte(usualDelimiters, b) < 0 {
			continue
		}
		if !hasPrefix(cell[i+1:], " ") && (b != ',' || i == 0 || i+1 == len(cell) || !isDigit(cell[i-1]) || !isDigit(cell[i+1])) {
			return true
		}
	}
	return false
}

// split returns the fields of a row, which last until the next call.
func (d *detector) split(row scan.Row) [][]byte {
	// No decision needs more of a huge row than its start.
	text := d.text(row)
	d.cells = d.scanner.AppendFields(d.cells[:0], d.syntax, text[:min(len(text), HeadBytes)])
	return d.cells
}
