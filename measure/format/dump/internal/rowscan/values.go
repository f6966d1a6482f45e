// Package rowscan counts the rows of a dump at the speed of SIMD, on bytes in memory. It knows only the usual
// shapes of rows, and stops at anything else.
package rowscan

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// Pattern is how the rows of one table's INSERT statements are written.
type Pattern struct {
	// Quote encloses strings. Backslash says that a backslash escapes it.
	Quote     byte
	Backslash bool
	// Separators are texts that lead from just past the ")" of a row through the "(" of the next, such as ",(" or
	// ";\nINSERT INTO t VALUES (". The latest to be added comes first.
	Separators [4]string
}

// MaxSeparatorBytes leaves room for a list of the columns of a very wide table.
const MaxSeparatorBytes = 32 << 10

// AddSeparator ignores a text that would upset the pairing of quotes.
func (p *Pattern) AddSeparator(text []byte) {
	if len(text) > MaxSeparatorBytes || bytes.IndexByte(text, '\\') >= 0 || bytes.Count(text, []byte{p.Quote})%2 != 0 {
		return
	}
	for _, known := range p.Separators {
		if known == string(text) {
			return
		}
	}
	copy(p.Separators[1:], p.Separators[:])
	p.Separators[0] = string(text)
}

// GuessRowStart returns the offset past the first "(" that seems to open a row, or -1.
func (p *Pattern) GuessRowStart(data []byte) int {
	for at := 0; ; {
		i := bytes.IndexByte(data[at:], ')')
		if i < 0 {
			return -1
		}
		at += i + 1
		n := p.separatorAt(data[at:])
		if n > 0 {
			return at + n
		}
	}
}

func (p *Pattern) separatorAt(data []byte) int {
	for i := range p.Separators {
		s := p.Separators[i]
		if s != "" && len(data) >= len(s) && string(data[:len(s)]) == s {
			return len(s)
		}
	}
	return 0
}

// Values scans the rows of INSERT statements. The zero value is ready for use.
type Values struct {
	classifier scan.Classifier
	quote      byte
}

// Skipped is the rows that a scan has passed.
type Skipped struct {
	// Bytes leads to just past the "(" of the first row that was not passed.
	Bytes int
	Rows  int64
	// IsStuck is set if that row is unusual. If neither is set, the data ran out.
	IsStuck, IsAtLimit bool
}

// valuesScan is the state of one call of Skip.
type valuesScan struct {
	Skipped
	pattern *Pattern
	data    []byte
	limit   int
	// depth counts the open parentheses within the row.
	depth int
	// inside is all ones within a string, and escaping is 1 after a backslash that escapes.
	inside, escaping uint64
	// short is a separator that fits a word, to be compared under shortMask. With none, it matches nothing.
	short, shortMask uint64
	shortBytes       int
}

// Skip passes the rows that are followed by a separator. data starts just past the "(" of a row. It stops after
// the first row that ends at or past limit.
func (v *Values) Skip(p *Pattern, data []byte, limit int) Skipped {
	if v.quote != p.Quote {
		v.quote = p.Quote
		otherQuote := string('"' + '\'' - rune(p.Quote))
		v.classifier.SetClasses(string(rune(p.Quote)), `\`, "();-/$#"+otherQuote, "`[")
	}
	s := valuesScan{pattern: p, data: data, limit: limit, short: 1}
	for _, separator := range p.Separators {
		if separator != "" && len(separator) <= 8 {
			var word [8]byte
			s.shortBytes = copy(word[:], separator)
			s.short, s.shortMask = binary.LittleEndian.Uint64(word[:]), ^uint64(0)>>(64-8*s.shortBytes)
			break
		}
	}
	// Batches start small, since a scan may be stuck in its first row.
	for start, size := 0, scan.GroupBytes; start < len(data); start, size = start+size, min(2*size, scan.ClassifierBytes) {
		batch := data[start:min(start+size, len(data))]
		v.classifier.Classify(batch)
		for n := 0; n*scan.GroupBytes < len(batch); n++ {
			if !s.scanGroup(&v.classifier, n, start+n*scan.GroupBytes) {
				return s.Skipped
			}
		}
	}
	return s.Skipped
}

func (s *valuesScan) scanGroup(c *scan.Classifier, n, start int) (goOn bool) {
	quotes, backslashes, marks, moreMarks := c.Group(n)
	for i := range quotes {
		quote, events := quotes[i], marks[i]|moreMarks[i]|backslashes[i]
		var doubtful uint64
		if backslashes[i]|s.escaping != 0 {
			escapes := scan.EscapesAmong(backslashes[i] &^ s.escaping)
			escaped := (escapes<<1 | s.escaping) & quote
			s.escaping = escapes >> 63
			quote &^= escaped
			if !s.pattern.Backslash {
				doubtful = escaped // It may be in one of PostgreSQL's E'' strings.
			}
		}
		inside := scan.PrefixXor(quote) ^ s.inside
		s.inside = uint64(int64(inside) >> 63)
		events = events&^inside | doubtful
		if events != 0 && !s.follow(events, start+64*i) {
			return false
		}
	}
	return true
}

// follow takes the bytes of one block that may matter to the rows.
func (s *valuesScan) follow(events uint64, start int) (goOn bool) {
	data := s.data
	for {
		if s.Bytes > start {
			events &= ^uint64(0) << uint(s.Bytes-start)
		}
		if events == 0 {
			return true
		}
		at := start + bits.TrailingZeros64(events)
		events &= events - 1
		b, rest := data[at], data[at+1:]
		switch {
		case b == ')' && s.depth == 0:
			n := s.shortBytes
			if len(rest) < 8 || binary.LittleEndian.Uint64(rest)&s.shortMask != s.short {
				n = s.pattern.separatorAt(rest)
			}
			if n == 0 {
				s.IsStuck = len(rest) >= s.pattern.longestSeparator()
				return false
			}
			s.Rows++
			s.Bytes = at + 1 + n
			if at >= s.limit {
				s.IsAtLimit = true
				return false
			}
		case b == ')':
			s.depth--
		case b == '(':
			s.depth++
		case b != '-' || len(rest) > 0 && rest[0] == '-':
			s.IsStuck = true
			return false
		}
	}
}

func (p *Pattern) longestSeparator() (n int) {
	for _, s := range p.Separators {
		n = max(n, len(s))
	}
	return n
}
