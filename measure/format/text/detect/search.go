package detect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

const (
	usualDelimiters = ",\t;|"
	hiveDelimiter   = "\x01"
	boxDelimiter    = "│"

	// A glance settles an ordinary file; any other gets a study.
	glanceRows, studyRows = 12, 2000
	glanceBytes           = 1 << 10
)

var (
	commentPrefixes = [...]string{"#", "//", "-- ", "% ", "; "}
	// firmDelimiters are hardly ever part of a value, so they win if they start with the first row,
	// unless only another delimiter gives a column of values.
	firmDelimiters = []string{hiveDelimiter, "\x1f", boxDelimiter}
	// rareDelimiters are tried when no usual one explains the sample. The last two are so common
	// in plain text that they need a header as well.
	rareDelimiters = slices.Concat(firmDelimiters, []string{"^", "~", ":", " "})
)

func isOftenUnquoted(delimiter string) bool { return delimiter == "\t" || delimiter == hiveDelimiter }

// search finds the candidate with the best score, and leaves its rows read.
func (d *detector) search() candidate {
	d.rowLimit = glanceRows
	best := d.bestDelimiter(d.data[:min(len(d.data), glanceBytes)])
	if best.score < 0.7 || best.start > 0 || best.syntax.Comment != "" && !d.want.Comment.IsSet || !d.holds(best.syntax) {
		d.rowLimit = studyRows
		best = d.bestDelimiter(d.data)
	}
	d.reread(best.syntax)
	return best
}

func withColumns(x scan.Syntax, columns int) scan.Syntax {
	x.Columns = columns
	return x
}

// tally scans all of the sample's finished rows.
func (d *detector) tally(x scan.Syntax) scan.Tally {
	d.scanner.Reset(x)
	d.scanner.Feed(d.data)
	if d.whole {
		return d.scanner.Finish()
	}
	return d.scanner.Tally()
}

// holds says whether nothing in the sample speaks against a syntax.
func (d *detector) holds(x scan.Syntax) bool {
	t := d.tally(x)
	if isOftenUnquoted(x.Delimiter) && x.Quote != 0 && t.Continuations()+t.Strays.Total > 0 {
		return false
	}
	return t.Ragged.Total+t.AfterQuote.Total+t.UnclosedLine == 0
}

// bestDelimiter tries the delimiters that occur in seen.
func (d *detector) bestDelimiter(seen []byte) candidate {
	if d.want.Delimiter.IsSet {
		return d.bestWith(d.want.Delimiter.Value, seen)
	}
	for _, delimiter := range firmDelimiters {
		if !d.mayDelimit(delimiter) {
			continue
		}
		if firm := d.bestWith(delimiter, seen); firm.score > 0.75 && firm.start == 0 && d.convinces(&firm) {
			if usual := d.bestUsual(seen); usual.score > firm.score && d.isTyped(&usual) && !d.isTyped(&firm) {
				return usual
			}
			return firm
		}
	}
	usual := d.bestUsual(seen)
	if marked := d.bestMarked(seen); marked.score > 0 && d.prefersMarked(&marked, &usual) {
		return marked
	}
	return usual
}

// isTyped says whether a candidate has a column of values.
func (d *detector) isTyped(c *candidate) bool {
	d.reread(c.syntax)
	d.profile(c.start, c.syntax.Columns, 2*fewRows)
	return hasValueColumn(d.columns)
}

// bestUsual tries the usual delimiters, and the rare ones if none of those explains the sample.
func (d *detector) bestUsual(seen []byte) candidate {
	var room [len(usualDelimiters)]candidate
	plausible := room[:0]
	for i := range usualDelimiters {
		if delimiter := usualDelimiters[i : i+1]; contains(seen, delimiter) {
			c := d.bestWith(delimiter, seen)
			if c.score > oneColumnScore {
				plausible = append(plausible, c)
			} else if c.score == 0 && len(d.rows) == 0 && d.unfinished.Unclosed && d.unfinished.Fields > 1 && d.hasTableExtension() {
				return c
			}
		}
	}
	best := d.leastMixed(plausible)
	if best.score > 0.7 || d.rowLimit == glanceRows {
		return best
	}
	if len(plausible) == 0 {
		// No more rows are needed to tell plain text from one column.
		d.rowLimit = 2 * manyRows
	}
	for _, delimiter := range rareDelimiters {
		if d.mayDelimit(delimiter) {
			if c := d.bestWith(delimiter, seen); c.score > max(best.score, 0.75) && d.convinces(&c) {
				best = c
			}
		}
	}
	if best.score > 0 {
		return best
	}
	return d.bestWith("", seen)
}

// leastMixed picks among delimiters that each explain most rows, by their scores and their cells.
func (d *detector) leastMixed(candidates []candidate) (best candidate) {
	if len(candidates) == 1 {
		return candidates[0]
	}
	most := 0.0
	anyWellQuoted := slices.ContainsFunc(candidates, func(c candidate) bool { return c.isWellQuoted && c.isRagged })
	for i := range candidates {
		c := &candidates[i]
		merit := c.score * (1 - d.mixedness(c)/2)
		if anyWellQuoted && c.strays+c.afterQuote > 0 {
			merit /= 2
		}
		if merit > most {
			best, most = *c, merit
		}
	}
	return best
}

func isCommonInText(delimiter string) bool { return delimiter == " " || delimiter == ":" }

// mayDelimit spares a log, whose first line cannot be a header, the scoring of its spaces and colons.
// The bars in a drawing of a tree part nothing.
func (d *detector) mayDelimit(delimiter string) bool {
	glance := d.data[:min(len(d.data), glanceBytes)]
	return contains(glance, delimiter) && (delimiter != boxDelimiter || !contains(glance, "── ")) &&
		(!isCommonInText(delimiter) || !isDigit(d.data[0]) && d.data[0] != '[')
}

// convinces asks more of a rare delimiter than a good score.
func (d *detector) convinces(c *candidate) bool {
	if c.syntax.Delimiter[0] < ' ' {
		return true
	}
	d.reread(c.syntax)
	d.profile(c.start, c.syntax.Columns, 2*fewRows)
	header := d.weigh(d.rows[c.start])
	if isCommonInText(c.syntax.Delimiter) {
		// A sentence above lines that hold numbers has the look of a header, but not their exact shape.
		return d.hasRowNames() ||
			c.start == 0 && header.isNames() && header.firm > 0 && (d.rows[0].Fields == c.syntax.Columns || d.rows[0].Quoted)
	}
	// Rows above untyped ones that lack the delimiter are as likely to be values of one column.
	return header.isNames() || len(d.rows) > 2 && (c.start == 0 || hasValueColumn(d.columns))
}

// impose also makes escaped text of a syntax with no quoting, if backslashes are set to escape.
func (d *detector) impose(x scan.Syntax) scan.Syntax {
	if x = impose(&d.want, x); x.Quote == 0 && !x.Escaped && d.want.Backslash.Value && d.mayEscape(x.Delimiter) {
		return escaped(x, d.endsRowsWithLF())
	}
	return x
}

// climb keeps the best candidate so far for one delimiter.
type climb struct {
	*detector
	best candidate
}

// try keeps a change if it raises the score, after a handicap that settles ties.
func (c *climb) try(handicap float64, x scan.Syntax) {
	if x = c.impose(x); withColumns(x, 0) == withColumns(c.best.syntax, 0) {
		return
	}
	if next := c.score(x); next.score*handicap > c.best.score {
		c.best = next
	}
}

// The handicaps are too small to outweigh a single row.
const favoured, doubted = 1.00001, 0.99999

// bestWith starts from the usual syntax for a delimiter, and tries the changes whose bytes occur in seen.
func (d *detector) bestWith(delimiter string, seen []byte) candidate {
	c := climb{d, d.score(d.impose(scan.Syntax{Delimiter: delimiter, Quote: '"'}))}
	for _, prefix := range commentPrefixes {
		if (delimiter == "" || !strings.HasPrefix(prefix, delimiter)) && startsLine(seen, prefix) {
			x := c.best.syntax
			x.Comment = prefix
			c.try(favoured, x)
		}
	}
	if c.best.isWellQuoted && c.best.isRagged {
		c.tryUnquoted()
		return c.best
	}
	c.tryQuote(c.best.syntax.Quote, seen)
	if contains(seen, "'") && !d.want.Quote.IsSet && 2*c.best.quoted < max(len(d.rows), 1) &&
		(startsLine(seen, "'") || delimiter != "" && (contains(seen, delimiter+"'") || contains(seen, delimiter+" '"))) {
		c.tryQuote('\'', seen)
	}

	x, tabs := c.best.syntax, isOftenUnquoted(delimiter)
	x.Quote, x.Backslash = 0, false
	switch b := &c.best; {
	case b.isWellQuoted && b.folded > 0:
		c.tryUnquoted()
	case tabs && b.quoted == 0 && b.folded+b.strays+b.afterQuote+b.swallowing > 0:
		c.try(favoured, x)
	case b.swallowing > 0, tabs && b.afterQuote > 0, b.score == 0 && d.unfinished.Lines > 2 && (d.whole && endsLine(d.data) || tabs):
		c.try(doubted, x)
	}
	c.tryEscapes(seen)
	return c.best
}

// tryUnquoted overrules quotes that are well formed throughout only if they stand between tabs, where they
// can pair by chance, and every line has the table's shape without them.
func (c *climb) tryUnquoted() {
	x := c.best.syntax
	if x.Quote = 0; isOftenUnquoted(x.Delimiter) && c.holds(c.impose(x)) && !c.want.Quote.IsSet {
		c.try(favoured, x)
	}
}

// tryQuote tries a quote with and without escapes and padding, since a file may need both to make sense.
func (c *climb) tryQuote(quote byte, seen []byte) {
	if quote == 0 || bytes.IndexByte(seen, quote) < 0 {
		return
	}
	x := c.best.syntax
	escapes := bytes.Contains(seen, []byte{'\\', quote})
	pads := x.Delimiter != " " && (quote != x.Quote || c.best.strays+c.best.afterQuote > 0 || c.best.score < 0.9)
	x.Quote = quote
	for _, x.Backslash = range []bool{false, true} {
		for _, x.Padded = range []bool{false, true} {
			if (escapes || !x.Backslash) && (pads || !x.Padded) {
				before := c.best
				// An apostrophe is no quote unless it encloses some field.
				if c.try(doubted, x); quote == '\'' && !c.want.Quote.IsSet && c.best.enclosed == 0 {
					c.best = before
				}
			}
		}
	}
}
