package lex

import (
	"bytes"
	"strings"
)

// Backslash is what a backslash does in a string.
type Backslash uint8

const (
	// Undecided lasts until a setting says, or until a backslash comes before a quote.
	Undecided Backslash = iota
	// Literal is standard SQL.
	Literal
	// Escapes is MySQL's default.
	Escapes
)

// Quoting is the settings that decide where strings end.
type Quoting struct {
	Backslash Backslash
	// ANSIQuotes says that MySQL takes double quotes for a name.
	ANSIQuotes bool
	// GuessedLine, unless 0, is where Backslash had to be decided and the text that follows fitted both ways.
	GuessedLine int64
}

// BackslashIn says what a backslash does between two of the given quote.
func (l *Lexer) BackslashIn(quote byte) Backslash {
	switch {
	case quote != '\'' && (quote != '"' || l.ANSIQuotes || !l.Allows(MySQL)), l.Dialect == SQLite, l.Dialect == SQLServer:
		return Literal
	case l.Dialect == PostgreSQL && l.Backslash == Undecided:
		return Literal
	default:
		return l.Backslash
	}
}

// dollarTagBytes is the length of an opening such as $$ or $body$, or 0.
func dollarTagBytes(text []byte) int {
	for i := 1; i < min(len(text), maxWordBytes); i++ {
		if text[i] == '$' {
			return i + 1
		}
		if !IsWordByte(text[i]) || i == 1 && text[i] <= '9' {
			break
		}
	}
	return 0
}

func (l *Lexer) consumeQuoted(opening []byte, keep int, isName bool) {
	quote := opening[len(opening)-1]
	l.Advance(len(opening))
	backslash := l.BackslashIn(quote)
	switch {
	case quote == '$':
		l.consumeThrough(bytes.Clone(opening), keep)
		return
	case len(opening) == 2:
		backslash = Escapes
	case quote == '[':
		quote = ']'
	case isName:
		backslash = Literal
	}
	for {
		rest := l.Fill(2)
		if len(l.value) < keep {
			rest = rest[:min(len(rest), maxWordBytes)] // The search for the quote starts again at each backslash.
		}
		n := plainBytes(rest, quote, backslash, len(l.value) >= keep)
		l.keepValue(rest[:n], keep)
		l.Advance(n)
		rest = l.Fill(2)
		switch {
		case len(rest) == 0:
			l.Unclosed = "a string or a quoted name"
			return
		case rest[0] == quote && (len(rest) == 1 || rest[1] != quote):
			l.Advance(1)
			return
		case rest[0] == quote:
			l.keepValue(rest[:1], keep)
			l.Advance(2)
		case rest[0] == '\\' && backslash != Literal:
			backslash = l.consumeBackslash(quote, backslash, keep)
		}
	}
}

// plainBytes is the length of the text before the next quote or backslash that needs a closer look.
func plainBytes(text []byte, quote byte, backslash Backslash, skipsEscapes bool) int {
	for from := 0; ; {
		n := bytes.IndexByte(text[from:], quote)
		if n < 0 {
			n = len(text) - from
		}
		n += from
		if backslash == Literal {
			return n
		}
		if !skipsEscapes {
			i := bytes.IndexByte(text[:n], '\\')
			if i >= 0 {
				return i
			}
			return n
		}
		run := 0
		for run < n-from && text[n-1-run] == '\\' {
			run++
		}
		if run%2 == 0 || n == len(text) || backslash == Undecided {
			return n - run%2
		}
		from = n + 1
	}
}

// consumeBackslash consumes a backslash and what it escapes, and returns what the next one does.
func (l *Lexer) consumeBackslash(quote byte, backslash Backslash, keep int) Backslash {
	rest := l.Rest()
	switch {
	case len(rest) == 1:
		l.Advance(1)
		return backslash
	case backslash == Undecided && rest[1] == quote:
		l.decideBackslash(quote)
		return l.Backslash
	case backslash == Undecided && l.Dialect != MySQL:
		l.keepValue(rest[:2], keep)
	default:
		b := rest[1]
		i := strings.IndexByte("0bnrtZ", b)
		if i >= 0 {
			b = "\x00\b\n\r\t\x1a"[i]
		}
		l.keepValue([]byte{b}, keep)
	}
	l.Advance(2)
	return backslash
}

// decideBackslash takes the reading under which the strings ahead start and end in more likely places.
func (l *Lexer) decideBackslash(quote byte) {
	const lookahead = MinBufferBytes / 2
	text := l.Fill(lookahead + 1)
	isWhole := len(text) <= lookahead
	text = text[:min(len(text), lookahead)]
	faults := func(escapes bool) int {
		reading := ReadQuotes(text, quote, escapes, true, nil)
		if isWhole && reading.EndsInside {
			reading.Faults++
		}
		return reading.Faults
	}
	ifLiteral, ifEscapes := faults(false), faults(true)
	l.Backslash = Literal
	if ifEscapes < ifLiteral || ifEscapes == ifLiteral && l.Dialect == MySQL {
		l.Backslash = Escapes
	}
	if ifEscapes == ifLiteral && l.Dialect != MySQL {
		l.GuessedLine = l.Line()
	}
}

func (l *Lexer) consumeThrough(closing []byte, keep int) {
	for {
		rest := l.Fill(2 * len(closing))
		n := bytes.Index(rest, closing)
		if n >= 0 {
			l.keepValue(rest[:n], keep)
			l.Advance(n + len(closing))
			return
		}
		if l.ended {
			l.Advance(len(rest))
			l.Unclosed = "a string"
			return
		}
		n = len(rest) - len(closing)
		l.keepValue(rest[:n], keep)
		l.Advance(n)
	}
}

// QuoteReading is how well a piece of SQL fits one way to pair its quotes.
type QuoteReading struct {
	// Faults counts the strings that start or end next to something unlikely, and the backslashes outside strings.
	Faults     int
	EndsInside bool
}

// ReadQuotes pairs the quotes in a piece of SQL that starts inside or outside a string. visit, if set, gets the
// bounds of each stretch that is outside strings.
func ReadQuotes(text []byte, quote byte, escapes, inside bool, visit func(from, to int)) (r QuoteReading) {
	from := 0
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b == '\\' && !inside:
			r.Faults++
			if escapes {
				i++
			}
		case b == '\\' && escapes:
			i++
		case b != quote:
		case !inside:
			inside = true
			if i > 1 && !mayPrecedeString(text[i-2], text[i-1]) {
				r.Faults++
			}
			if visit != nil {
				visit(from, i)
			}
		case i+1 < len(text) && text[i+1] == quote:
			i++
		default:
			inside, from = false, i+1
			if from < len(text) && strings.IndexByte(",); \t\r\n|:+]*", text[from]) < 0 {
				r.Faults++
			}
		}
	}
	if !inside && visit != nil {
		visit(from, len(text))
	}
	r.EndsInside = inside
	return r
}

func mayPrecedeString(beforeLast, last byte) bool {
	return strings.IndexByte("(, \t\r\n=|+[", last) >= 0 || strings.IndexByte("NnXxBbEe", last) >= 0 && !IsWordByte(beforeLast)
}
