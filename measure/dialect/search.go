package dialect

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/scan"
)

const (
	usualDelimiters = ",\t;|"
	// rareDelimiters are tried when no usual one explains the sample. The last two are so common
	// in plain text that they need a header as well.
	rareDelimiters = "\x01\x1f^~: "

	// A glance settles an ordinary file; any other gets a study.
	glanceRows, studyRows = 12, 2000
	glanceBytes           = 1 << 10
)

// search finds the candidate with the best score, and leaves its rows read.
func (d *detector) search() candidate {
	d.rowLimit = glanceRows
	best := d.bestDelimiter(d.data[:min(len(d.data), glanceBytes)])
	if best.score < 0.7 || best.start > 0 || !d.holds(best.syntax) {
		d.rowLimit = studyRows
		best = d.bestDelimiter(d.data)
	}
	if x := best.syntax; d.syntax != withColumns(x, 0) {
		d.read(x)
	}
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
	if x.Delimiter == "\t" && x.Quote != 0 && t.Continuations()+t.Strays.Total > 0 {
		return false
	}
	return t.Ragged.Total+t.AfterQuote.Total+t.UnclosedLine == 0
}

// bestDelimiter tries the delimiters that occur in seen.
func (d *detector) bestDelimiter(seen []byte) candidate {
	if d.want.delimiter.set {
		d.contenders = 1
		return d.bestWith(d.want.delimiter.value, seen)
	}
	var present [len(usualDelimiters)]string
	d.contenders = 0
	for i := range usualDelimiters {
		if delimiter := usualDelimiters[i : i+1]; contains(seen, delimiter) {
			present[d.contenders] = delimiter
			d.contenders++
		}
	}
	var best candidate
	for _, delimiter := range present[:d.contenders] {
		if c := d.bestWith(delimiter, seen); c.score > best.score {
			best = c
		}
	}
	if best.score > 0.7 || d.rowLimit == glanceRows {
		return best
	}
	for i := range rareDelimiters {
		if delimiter := rareDelimiters[i : i+1]; contains(seen, delimiter) {
			if c := d.bestWith(delimiter, seen); c.score > max(best.score, 0.8) && d.convinces(&c) {
				best = c
			}
		}
	}
	// Mixed cells lower a score only to compare delimiters, not to doubt that there is one.
	if d.contenders = 1; best.score > oneColumnScore || best.score > 0 && d.score(best.syntax).score > oneColumnScore {
		return best
	}
	return d.bestWith("", seen)
}

// convinces asks more of a rare delimiter than a good score.
func (d *detector) convinces(c *candidate) bool {
	d.read(c.syntax)
	if c.syntax.Delimiter[0] < ' ' {
		return true
	}
	d.profile(c.start, c.syntax.Columns, manyRows)
	header := d.weigh(d.rows[0])
	if c.start > 0 && strings.Contains(": ", c.syntax.Delimiter) {
		return false
	}
	if strings.Contains(": ", c.syntax.Delimiter) {
		return header.isNames() && header.firm > 0
	}
	return len(d.rows) > 2 || header.isNames()
}

// bestWith starts from the usual syntax for a delimiter, and keeps each change that raises the
// score. A change is tried only if its bytes occur.
func (d *detector) bestWith(delimiter string, seen []byte) candidate {
	best := d.score(d.want.impose(scan.Syntax{Delimiter: delimiter, Quote: '"'}))
	try := func(handicap float64, change func(x *scan.Syntax)) {
		x := best.syntax
		change(&x)
		if x = d.want.impose(x); x == best.syntax {
			return
		}
		if c := d.score(x); c.score*handicap > best.score || best.score == 0 && c.score > 0 {
			best = c
		}
	}
	for _, prefix := range [...]string{"#", "//", "-- ", "% ", "; "} {
		if !strings.HasPrefix(prefix, delimiter) || delimiter == "" {
			if startsLine(seen, prefix) {
				try(1.0001, func(x *scan.Syntax) { x.Comment = prefix })
			}
		}
	}
	if best.quoted == 0 && contains(seen, "'") && (startsLine(seen, "'") || delimiter != "" &&
		(contains(seen, delimiter+"'") || contains(seen, delimiter+" '"))) {
		padded := delimiter != " " && contains(seen, delimiter+" '")
		try(0.999, func(x *scan.Syntax) { x.Quote, x.Padded = '\'', padded })
	}
	if best.syntax.Quote == 0 {
		return best
	}
	if contains(seen, `\`) && contains(seen, `\`+string(best.syntax.Quote)) {
		try(0.9999, func(x *scan.Syntax) { x.Backslash = true })
	}
	if best.strays+best.afterQuote > 0 && delimiter != " " {
		try(0.9999, func(x *scan.Syntax) { x.Padded = true })
	}
	unquoted := func(x *scan.Syntax) { x.Quote = 0 }
	switch {
	case delimiter == "\t" && best.quoted == 0 && best.folded+best.strays+best.afterQuote+best.swallowing > 0:
		try(1.0001, unquoted)
	case best.swallowing > 0, delimiter == "\t" && best.afterQuote > 0, best.score == 0 && d.unfinished.Lines > 2 && d.whole && endsLine(d.data):
		try(0.9999, unquoted)
	}
	return best
}
