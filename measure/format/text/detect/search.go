package detect

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

const (
	usualDelimiters = ",\t;|"
	hiveDelimiter   = "\x01"
	boxDelimiter    = "│"

	// Detection first tries a file's first quickRows rows, with the delimiters in its first quickBytes bytes. That
	// decides an ordinary file; for any other it reads up to maxSampleRows rows.
	quickRows, maxSampleRows = 12, 2000
	quickBytes               = 1 << 10
)

var (
	commentPrefixes = [...]string{"#", "//", "-- ", "% ", "; "}
	// reservedDelimiters are hardly ever part of a value. One that divides the rows from the first on therefore wins,
	// unless only a usual delimiter gives a column of numbers or dates.
	reservedDelimiters = []string{hiveDelimiter, "\x1f", boxDelimiter}
	// rareDelimiters are tried when no usual delimiter explains the sample. The colon and the space are so common
	// in prose that they need a header as well.
	rareDelimiters = slices.Concat(reservedDelimiters, []string{"^", "~", ":", " "})
)

func isOftenUnquoted(delimiter string) bool { return delimiter == "\t" || delimiter == hiveDelimiter }

// findSyntax returns the candidate with the best score, and leaves the sample read with its syntax.
func (d *detector) findSyntax() candidate {
	d.rowLimit = quickRows
	best := d.bestDelimiter(d.data[:min(len(d.data), quickBytes)])
	if best.score < 0.7 || best.start > 0 || best.syntax.Comment != "" && !d.settings.Comment.IsSet ||
		!d.fitsSample(best.syntax) {
		d.rowLimit = maxSampleRows
		best = d.bestDelimiter(d.data)
	}
	d.readIfChanged(best.syntax)
	return best
}

func withColumns(x scan.Syntax, columns int) scan.Syntax {
	x.Columns = columns
	return x
}

// fitsSample says whether a syntax reads the whole sample with no ragged row and no misplaced quote.
func (d *detector) fitsSample(x scan.Syntax) bool {
	t := d.tally(x)
	if isOftenUnquoted(x.Delimiter) && x.Quote != 0 && t.Continuations()+t.Strays.Total > 0 {
		return false
	}
	return t.Ragged.Total+t.AfterQuote.Total+t.UnclosedLine == 0
}

// bestDelimiter returns the best candidate among the delimiters that occur in seen, which is a prefix of the sample.
func (d *detector) bestDelimiter(seen []byte) candidate {
	if d.settings.Delimiter.IsSet {
		return d.bestWith(d.settings.Delimiter.Value, seen)
	}
	for _, delimiter := range reservedDelimiters {
		if !d.mayDelimit(delimiter) {
			continue
		}
		reserved := d.bestWith(delimiter, seen)
		if reserved.score > 0.75 && reserved.start == 0 && d.isCredible(&reserved) {
			usual := d.bestUsual(seen)
			if usual.score > reserved.score && d.isTyped(&usual) && !d.isTyped(&reserved) {
				return usual
			}
			return reserved
		}
	}
	usual := d.bestUsual(seen)
	custom := d.bestCustomDelimiter(seen)
	if custom.score > 0 && d.prefersCustom(&custom, &usual) {
		return custom
	}
	return usual
}

// isTyped says whether a candidate gives the table a column of numbers, dates or booleans.
func (d *detector) isTyped(c *candidate) bool {
	d.readIfChanged(c.syntax)
	d.profileColumns(c.start, c.syntax.Columns, 2*fewRows)
	return hasValueColumn(d.columns)
}

// bestUsual tries the usual delimiters, and the rare ones if none of those explains the sample.
func (d *detector) bestUsual(seen []byte) candidate {
	var room [len(usualDelimiters)]candidate
	plausible := room[:0]
	for i := range usualDelimiters {
		delimiter := usualDelimiters[i : i+1]
		if contains(seen, delimiter) {
			c := d.bestWith(delimiter, seen)
			if c.score > oneColumnScore {
				plausible = append(plausible, c)
			} else if c.score == 0 && len(d.rows) == 0 && d.unfinished.Unclosed &&
				d.unfinished.Fields > 1 && d.hasTableExtension() {
				return c
			}
		}
	}
	best := d.bestOf(plausible)
	if best.score > 0.7 || d.rowLimit == quickRows {
		return best
	}
	if len(plausible) == 0 {
		// No more rows are needed to tell plain text from one column.
		d.rowLimit = 2 * manyRows
	}
	for _, delimiter := range rareDelimiters {
		if d.mayDelimit(delimiter) {
			c := d.bestWith(delimiter, seen)
			if c.score > max(best.score, 0.75) && d.isCredible(&c) {
				best = c
			}
		}
	}
	if best.score > 0 {
		return best
	}
	return d.bestWith("", seen)
}

// bestOf picks among candidates that each explain most rows: by score, less a penalty for cells
// that hold another delimiter.
func (d *detector) bestOf(candidates []candidate) (best candidate) {
	if len(candidates) == 1 {
		return candidates[0]
	}
	most := 0.0
	anyWellQuoted := slices.ContainsFunc(candidates, func(c candidate) bool { return c.isWellQuoted && c.isRagged })
	for i := range candidates {
		c := &candidates[i]
		merit := c.score * (1 - d.mixedCellRatio(c)/2)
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

// mayDelimit is a quick check before a rare delimiter is scored. It rejects the spaces and colons of a log, whose
// first line starts with a timestamp, and the bars in a drawing of a directory tree.
func (d *detector) mayDelimit(delimiter string) bool {
	start := d.data[:min(len(d.data), quickBytes)]
	return contains(start, delimiter) && (delimiter != boxDelimiter || !contains(start, "── ")) &&
		(!isCommonInText(delimiter) || !isDigit(d.data[0]) && d.data[0] != '[')
}

// isCredible says whether more than a good score speaks for a rare delimiter, such as a header above typed columns.
func (d *detector) isCredible(c *candidate) bool {
	if c.syntax.Delimiter[0] < ' ' {
		return true
	}
	d.readIfChanged(c.syntax)
	d.profileColumns(c.start, c.syntax.Columns, 2*fewRows)
	header := d.matchTypes(d.rows[c.start])
	if isCommonInText(c.syntax.Delimiter) {
		// A sentence above lines with numbers can look like a header, but seldom has exactly their number of fields.
		return d.hasRowNames() ||
			c.start == 0 && header.isHeader() && header.strongMismatches > 0 &&
				(d.rows[0].Fields == c.syntax.Columns || d.rows[0].Quoted)
	}
	// If the first rows lack the delimiter and no column is typed, the file is as likely to be a single column.
	return header.isHeader() || len(d.rows) > 2 && (c.start == 0 || hasValueColumn(d.columns))
}

// withSettings applies the user's settings to a syntax. With no quoting, the setting "escape
// backslash" means escaped text.
func (d *detector) withSettings(x scan.Syntax) scan.Syntax {
	x = applySettings(&d.settings, x)
	if x.Quote == 0 && !x.Escaped && d.settings.Backslash.Value && d.mayEscape(x.Delimiter) {
		return asEscapedText(x, d.endsRowsWithLF())
	}
	return x
}

// syntaxSearch varies the quoting, escapes and comments for one delimiter, and keeps the best candidate so far.
type syntaxSearch struct {
	*detector
	best candidate
}

// try keeps a syntax if its score, times a bias that breaks ties, beats the best so far.
func (c *syntaxSearch) try(bias float64, x scan.Syntax) {
	x = c.withSettings(x)
	if withColumns(x, 0) == withColumns(c.best.syntax, 0) {
		return
	}
	next := c.score(x)
	if next.score*bias > c.best.score {
		c.best = next
	}
}

// favoured and disfavoured break ties between scores. They are too close to 1 to outweigh a single row.
const favoured, disfavoured = 1.00001, 0.99999

// bestWith finds the best syntax for one delimiter. It starts from standard CSV quoting, and tries
// the variants whose bytes occur in seen.
func (d *detector) bestWith(delimiter string, seen []byte) candidate {
	c := syntaxSearch{d, d.score(d.withSettings(scan.Syntax{Delimiter: delimiter, Quote: '"'}))}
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
	if contains(seen, "'") && !d.settings.Quote.IsSet && 2*c.best.quoted < max(len(d.rows), 1) &&
		(startsLine(seen, "'") || delimiter != "" && (contains(seen, delimiter+"'") || contains(seen, delimiter+" '"))) {
		c.tryQuote('\'', seen)
	}

	x, tabs := c.best.syntax, isOftenUnquoted(delimiter)
	x.Quote, x.Backslash = 0, false
	b := &c.best
	switch {
	case b.isWellQuoted && b.multiLine > 0:
		c.tryUnquoted()
	case tabs && b.quoted == 0 && b.multiLine+b.strays+b.afterQuote+b.runaway > 0:
		c.try(favoured, x)
	case b.runaway > 0, tabs && b.afterQuote > 0,
		b.score == 0 && d.unfinished.Lines > 2 && (d.isWhole && endsLine(d.data) || tabs):
		c.try(disfavoured, x)
	}
	c.tryEscapes(seen)
	return c.best
}

// tryUnquoted tries taking well-formed quotes as text. That is plausible only in a tab-separated file, where quotes
// can pair by chance, and only if every line then has the table's number of fields.
func (c *syntaxSearch) tryUnquoted() {
	x := c.best.syntax
	x.Quote = 0
	if isOftenUnquoted(x.Delimiter) && c.fitsSample(c.withSettings(x)) && !c.settings.Quote.IsSet {
		c.try(favoured, x)
	}
}

// tryQuote tries a quote with and without escapes and padding, since a file may need both to make sense.
func (c *syntaxSearch) tryQuote(quote byte, seen []byte) {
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
				c.try(disfavoured, x)
				if quote == '\'' && !c.settings.Quote.IsSet && c.best.quotedAnyWidth == 0 {
					c.best = before
				}
			}
		}
	}
}

// applySettings replaces each part of a guessed syntax that the user has set.
func applySettings(o *dialect.Overrides, x scan.Syntax) scan.Syntax {
	x.Delimiter = o.Delimiter.Or(x.Delimiter)
	x.Comment = o.Comment.Or(x.Comment)
	x.Quote = o.Quote.Or(x.Quote)
	x.Backslash = o.Backslash.Or(x.Backslash)
	x.Padded = o.Padded.Or(x.Padded)
	if x.Quote == 0 || strings.IndexByte(x.Delimiter, x.Quote) >= 0 {
		x.Quote, x.Backslash, x.Padded = 0, false, false
	}
	return x
}
