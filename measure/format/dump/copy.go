package dump

import (
	"bytes"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/rowscan"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// copyOptions is what a COPY statement says of its rows.
type copyOptions struct {
	// columns is 0 if the statement does not list them.
	columns          int
	isCSV, hasHeader bool
	delimiter, quote string
	escape           string
	// null is nil unless the statement says how NULL is written.
	null *string
}

func (p *parser) copyStatement() {
	p.Suggest(lex.PostgreSQL)
	p.Skip()
	if p.Is("(") {
		p.finish()
		return
	}
	n := p.name()
	var listed table
	var options copyOptions
	if p.Accept("(") {
		options.columns = p.columnList(&listed)
	}
	if !p.Accept("FROM") {
		p.finish()
		return
	}
	t := p.fill(n, dialect.CopyText)
	if t == nil {
		return
	}
	if !p.Accept("STDIN") {
		p.cannotCount(t, "COPY from a file")
		p.finish()
		return
	}
	if listed.columns != nil {
		t.columns = listed.columns
	}
	if p.sampler != nil {
		p.sampler.listed = listed.columns
	}
	p.hasCopy = true
	p.finishWith(func() bool { return p.copyOption(t, &options) })
	p.TakeLine()
	p.skipLineEnding()
	p.copyRows(t, options)
	t.bytes += p.Offset() - p.start
}

func (p *parser) copyOption(t *table, o *copyOptions) bool {
	value := func() string {
		p.Accept("AS")
		return p.Take()
	}
	switch {
	case p.Accept("FORMAT"):
		o.isCSV = strings.EqualFold(value(), "csv")
	case p.Accept("CSV"):
		o.isCSV = true
	case p.Accept("HEADER"):
		o.hasHeader = !p.Is("FALSE", "OFF", "0")
	case p.Accept("DELIMITER"):
		o.delimiter = value()
	case p.Accept("QUOTE"):
		o.quote = value()
	case p.Accept("ESCAPE"):
		o.escape = value()
	case p.Accept("NULL"):
		p.Accept("AS")
		if p.Peek() == lex.String { // Otherwise it is that of FORCE NOT NULL.
			o.null = new(p.Take())
		}
	case p.Accept("WHERE", "ON_ERROR"):
		p.cannotCount(t, "COPY that leaves out some rows")
	default:
		return false
	}
	return true
}

func (p *parser) skipLineEnding() {
	for _, b := range []byte("\r\n") {
		rest := p.Fill(1)
		if len(rest) > 0 && rest[0] == b {
			p.Advance(1)
		}
	}
}

// copyRows reads from the start of the first row through `\.`.
func (p *parser) copyRows(t *table, o copyOptions) {
	before := t.records
	if o.isCSV {
		t.isUnusual = true
		p.count(t, p.copyCSV(t, o))
	} else {
		p.copyText(t, o)
	}
	if o.hasHeader && t.records > before {
		p.count(t, -1)
	}
	if !rowscan.IsCopyEnd(p.Fill(rowscan.CopyLookahead)) {
		p.Fail(storage.Errorf(storage.StatusCutOff, `ends among the rows of %s, which start at line %d and have no closing \. line; %s`,
			t.name, p.line+1, checkFinished))
	}
	p.TakeLine()
}

func (p *parser) copyText(t *table, o copyOptions) {
	if rowscan.IsCopyEnd(p.Fill(rowscan.CopyLookahead)) {
		return
	}
	var tally rowscan.CopyTally
	if p.watcher.wants(p, t) {
		p.watcher.startCopy(p, o)
	} else if p.sampler.of(t) != nil {
		syntax := scan.Syntax{Delimiter: "\t", CopyText: true}
		if len(o.delimiter) == 1 && !strings.ContainsAny(o.delimiter, "\r\n\\") {
			syntax.Delimiter = o.delimiter
		}
		feed, finish := p.sampleCopy(t, o, syntax)
		defer finish()
		p.Tee(feed)
	}
	for isEnd := false; !isEnd && len(p.Fill(2*rowscan.CopyLookahead)) > 0; {
		rest := p.Rest()
		size := len(rest)
		if !p.Ended() {
			size -= rowscan.CopyLookahead
		}
		var more rowscan.CopyTally
		more, size, isEnd = p.scanners.copy.Skip(rest, size)
		p.AdvanceLines(size, more.Lines)
		tally.Add(more)
		p.count(t, more.Lines)
		if !isEnd {
			more, isEnd = p.ahead.skipCopy(p, t)
			tally.Add(more)
		}
	}
	p.Tee(nil)
	// Text that is no rows has other numbers of tabs, as when another dump follows one that was cut off.
	fits := tally.Tabs == tally.Lines*int64(o.columns-1) || o.columns == 0 && tally.Tabs%max(tally.Lines, 1) == 0
	if !fits && (o.delimiter == "" || o.delimiter == "\t") && len(p.Fill(1)) > 0 {
		fields := "the same number of fields"
		if o.columns > 0 {
			fields = wording.Plural(int64(o.columns), "field")
		}
		p.Fail(storage.Errorf(storage.StatusMalformed, "the rows of %s in lines %d to %d do not all have %s; check whether the dump is damaged, "+
			"or was cut off and joined to another", t.name, p.line+1, p.Line()-1, fields))
	}
}

// copyCSV counts rows that may span lines. psql ends them at the line `\.` even within quotes.
func (p *parser) copyCSV(t *table, o copyOptions) (rows int64) {
	syntax := scan.Syntax{Delimiter: ",", Quote: '"', Backslash: o.escape == `\`, EveryRow: true}
	if len(o.quote) == 1 && ' ' < o.quote[0] && o.quote[0] < 0x7F {
		syntax.Quote = o.quote[0]
	}
	if len(o.delimiter) == 1 && !bytes.ContainsAny([]byte{syntax.Quote, '\r', '\n'}, o.delimiter) {
		syntax.Delimiter = o.delimiter
	}
	scanner := scan.New(syntax)
	p.Tee(scanner.Feed)
	if p.sampler.of(t) != nil {
		feed, finish := p.sampleCopy(t, o, syntax)
		defer finish()
		p.Tee(func(text []byte) {
			scanner.Feed(text)
			feed(text)
		})
	}
	for !rowscan.IsCopyEnd(p.Fill(rowscan.CopyLookahead)) && len(p.Rest()) > 0 {
		p.TakeLine()
		p.skipLineEnding()
	}
	p.Tee(nil)
	tally := scanner.Finish()
	if tally.UnclosedLine != 0 && len(p.Rest()) > 0 {
		p.failMalformed("a quote in its rows is never closed")
	}
	return tally.Records
}
