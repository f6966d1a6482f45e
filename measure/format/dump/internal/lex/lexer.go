// Package lex divides the SQL of a dump into tokens, in a fixed amount of memory.
package lex

import (
	"bytes"
	"io"
	"math"
	"slices"
)

// Dialect is a family of SQL. A lexer starts with Unknown unless it is told, and goes by the first clear sign.
type Dialect uint8

// The dialects.
const (
	Unknown Dialect = iota
	PostgreSQL
	MySQL
	SQLite
	SQLServer
)

// Kind is a class of tokens.
type Kind uint8

const (
	// End is the end of the text.
	End Kind = iota + 1
	// Terminator ends a statement: a semicolon, or what DELIMITER has put in its place.
	Terminator
	// Go is the line that ends one of SQL Server's batches.
	Go
	// Word is a keyword, a bare name or a number.
	Word
	// Quoted is in double quotes, backticks or brackets.
	Quoted
	// String is in single quotes or dollar quotes.
	String
	// Symbol is any other byte.
	Symbol
)

const (
	// maxWordBytes is more than any database allows in a name.
	maxWordBytes = 512
	// maxKeywordBytes is more than any keyword has.
	maxKeywordBytes = 32
	// MaxValueBytes is how much is kept of a string or a line.
	MaxValueBytes = 4 << 10
)

// Lexer shows the next token without consuming it, so that a caller can turn to the Source at any token.
type Lexer struct {
	Source
	Dialect Dialect
	Quoting
	// Delimiter ends statements.
	Delimiter string
	// Depth is the number of open parentheses.
	Depth int
	// StartsLine is set if only blanks and comments come before the next token in its line.
	StartsLine bool
	// OnComment, if set, sees each line that is a "--" comment between statements.
	OnComment func(line []byte)
	// Unclosed names what the text ended in, if that was a string, a quoted name or a comment.
	Unclosed string
	// inVersioned is set within /*! */, whose content MySQL runs.
	inVersioned bool

	// kind is 0 until the next token has been looked at. size is the length of a Word, or of another token's opening.
	kind    Kind
	size    int
	keyword []byte
	value   []byte
}

// New makes a lexer that works in a buffer of at least [MinBufferBytes].
func New(r io.Reader, buffer []byte) *Lexer {
	return &Lexer{Source: Source{reader: r, buffer: buffer[:0]}, Delimiter: ";", StartsLine: true}
}

// Suggest sets the dialect if it is still unknown.
func (l *Lexer) Suggest(d Dialect) {
	if l.Dialect == Unknown {
		l.Dialect = d
	}
}

// Allows reports whether the text is, or may yet turn out to be, in a dialect.
func (l *Lexer) Allows(d Dialect) bool { return l.Dialect == d || l.Dialect == Unknown }

// Peek returns the kind of the next token.
func (l *Lexer) Peek() Kind {
	if l.err != nil {
		return End
	}
	if l.kind == 0 {
		l.skipBlanks(false)
		l.kind = l.classify(l.Fill(maxWordBytes))
	}
	return l.kind
}

// AtEnd reports whether the statement has no more tokens.
func (l *Lexer) AtEnd() bool { return l.Peek() <= Go }

func (l *Lexer) classify(rest []byte) Kind {
	l.size, l.keyword = 1, l.keyword[:0]
	if len(rest) == 0 {
		return End
	}
	switch b := rest[0]; {
	case hasPrefix(rest, l.Delimiter):
		l.size = len(l.Delimiter)
		return Terminator
	case b == '\'':
		return String
	case b == '`':
		l.Suggest(MySQL)
		return Quoted
	case b == '"', b == '[' && l.opensName(rest):
		return Quoted
	case b|0x20 == 'e' && hasPrefix(rest[1:], "'") && l.Allows(PostgreSQL):
		l.size = 2
		return String
	case b == '$' && l.Allows(PostgreSQL) && dollarTagBytes(rest) > 0:
		l.size = dollarTagBytes(rest)
		return String
	case IsWordByte(b):
		return l.classifyWord(rest[:min(len(rest), maxWordBytes)])
	default:
		l.keyword = append(l.keyword, b)
		return Symbol
	}
}

func (l *Lexer) classifyWord(rest []byte) Kind {
	l.size = l.wordBytes(rest)
	if l.size <= maxKeywordBytes {
		for _, b := range rest[:l.size] {
			if 'a' <= b && b <= 'z' {
				b -= 'a' - 'A'
			}
			l.keyword = append(l.keyword, b)
		}
	}
	if string(l.keyword) == "GO" && l.StartsLine && l.Depth == 0 && l.Allows(SQLServer) {
		after := bytes.TrimLeft(rest[l.size:], " \t;0123456789")
		if len(after) == 0 || after[0] == '\r' || after[0] == '\n' || hasPrefix(after, "--") {
			l.Dialect = SQLServer
			return Go
		}
	}
	return Word
}

func (l *Lexer) wordBytes(text []byte) int {
	n := 0
	for n < len(text) && IsWordByte(text[n]) {
		n++
	}
	if IsWordByte(l.Delimiter[0]) {
		i := bytes.Index(text[:min(n+len(l.Delimiter), len(text))], []byte(l.Delimiter))
		if i >= 0 {
			return min(i, n)
		}
	}
	return n
}

// opensName tells a name in brackets from PostgreSQL's arrays.
func (l *Lexer) opensName(rest []byte) bool {
	if l.Dialect != Unknown {
		return l.Dialect != PostgreSQL
	}
	return len(rest) > 1 && (rest[1] == '#' || IsWordByte(rest[1]) && (rest[1] > '9' || l.Depth == 0))
}

// wordBits has a bit for each byte that can be in a word: letters, digits, $, @, _ and all outside ASCII.
var wordBits = [4]uint64{0x03FF001000000000, 0x07FFFFFE87FFFFFF, ^uint64(0), ^uint64(0)}

// IsWordByte reports whether a byte can be part of a Word.
func IsWordByte(b byte) bool { return wordBits[b>>6]>>(b&63)&1 != 0 }

func hasPrefix(text []byte, prefix string) bool {
	return len(text) >= len(prefix) && string(text[:len(prefix)]) == prefix
}

// Keyword is the next token in upper case if it is a Symbol or a short Word, and is otherwise empty.
// It lasts until that token is consumed.
func (l *Lexer) Keyword() []byte {
	if l.Peek() == End {
		return nil
	}
	return l.keyword
}

// Is reports whether the next token is one of some keywords or symbols.
func (l *Lexer) Is(keywords ...string) bool {
	next := l.Keyword()
	return slices.ContainsFunc(keywords, func(keyword string) bool { return string(next) == keyword })
}

// Accept consumes the next token if it is one of some keywords or symbols.
func (l *Lexer) Accept(keywords ...string) bool {
	found := l.Is(keywords...)
	if found {
		l.Skip()
	}
	return found
}

// Skip consumes the next token.
func (l *Lexer) Skip() { l.consume(0, false) }

// Take consumes the next token, and returns up to [MaxValueBytes] of its text without quotes and escapes.
func (l *Lexer) Take() string {
	l.consume(MaxValueBytes, false)
	return string(l.value)
}

// TakeAll is Take for a string of any length.
func (l *Lexer) TakeAll() string {
	l.consume(math.MaxInt, false)
	return string(l.value)
}

// TakeName is Take where a name must stand, in which a backslash escapes nothing.
func (l *Lexer) TakeName() string {
	l.consume(maxWordBytes, true)
	return string(l.value)
}

func (l *Lexer) consume(keep int, isName bool) {
	l.value = l.value[:0]
	kind := l.Peek()
	if kind == End {
		return
	}
	l.kind, l.StartsLine = 0, false
	rest := l.Rest()
	if kind == Quoted || kind == String {
		l.consumeQuoted(rest[:l.size], keep, isName)
		return
	}
	l.keepValue(rest[:l.size], keep)
	switch rest[0] {
	case '(':
		l.Depth++
	case ')':
		l.Depth--
	}
	l.Advance(l.size)
	// A long word, such as a blob in hex, goes on past what Peek saw.
	for goesOn := kind == Word && l.size == maxWordBytes; goesOn; {
		rest = l.Fill(maxWordBytes)
		n := l.wordBytes(rest)
		l.Advance(n)
		goesOn = n > 0 && n == len(rest)
	}
}

func (l *Lexer) keepValue(text []byte, keep int) {
	if len(l.value) < keep {
		l.value = append(l.value, text[:min(len(text), keep-len(l.value))]...)
	}
}

// TakeLine consumes the rest of the line but not its ending, and returns up to [MaxValueBytes] of it,
// which last until the next token is consumed.
func (l *Lexer) TakeLine() []byte {
	l.kind, l.StartsLine, l.value = 0, false, l.value[:0]
	for rest := l.Fill(1); len(rest) > 0; rest = l.Fill(1) {
		n := 0
		for n < len(rest) && rest[n] != '\n' && rest[n] != '\r' {
			n++
		}
		l.keepValue(rest[:n], MaxValueBytes)
		l.Advance(n)
		if n < len(rest) {
			break
		}
	}
	return l.value
}
