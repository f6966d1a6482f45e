package emit

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
)

// COPY always has a delimiter, and in CSV a quote. These bytes stand in where a file has none.
const (
	spareDelimiter = '\a'
	spareQuote     = '\b'
)

// copySyntax checks that PostgreSQL's COPY would read each record as the count did, and gives the options for that.
type copySyntax struct {
	format dialect.Format
	value  func(field []byte) []byte
	// isText is COPY's text format, in which a backslash escapes. The other is CSV.
	isText                   bool
	delimiter, quote, escape byte
	// columns is as in [input]. isTyped has [isTyped] for each field, and hasQuotedEmpty marks those of them with a "".
	columns                 []*ddl.Column
	isTyped, hasQuotedEmpty []bool

	hasQuoted, hasSpareQuote bool
	// hasNullWord is set by NULL in a typed column, as SQL Server's and MySQL's tools write it.
	hasNullWord bool
	// hasPaddedText and hasUnpadded say whether the fields that follow a delimiter start with a space.
	hasPaddedText, hasUnpadded bool
	// firstStray is the first record with a quote that is text, or 0.
	firstStray    int64
	empty, marked nullEvidence
	decoded       []byte
}

// nullEvidence is what a file shows of one way to write NULL.
type nullEvidence struct{ isSeen, isInTypedColumn bool }

func newCopySyntax(rows *format.Rows, columns []*ddl.Column) (*copySyntax, error) {
	f := rows.Format
	switch {
	case f.RowEnd != "" && strings.Trim(f.RowEnd, "\r\n") != "":
		return nil, fmt.Errorf("its rows end in %q, and COPY takes only line endings", f.RowEnd)
	case len(f.Delimiter) > 1 || f.Delimiter != "" && (f.Delimiter[0] == 0 || f.Delimiter[0] >= utf8.RuneSelf):
		return nil, fmt.Errorf("its delimiter is %q, and COPY takes only one ASCII character", f.Delimiter)
	}
	s := &copySyntax{format: f, value: rows.Value, columns: columns, delimiter: spareDelimiter}
	s.isTyped, s.hasQuotedEmpty = make([]bool, max(f.Columns, 1)), make([]bool, len(columns))
	for i, c := range columns {
		s.isTyped[i] = isTyped(c.Type)
	}
	s.isText = f.Kind == dialect.CopyText || f.Quote == "" && f.Escape != ""
	if f.Delimiter != "" {
		s.delimiter = f.Delimiter[0]
	}
	if f.Quote != "" {
		s.quote, s.escape = f.Quote[0], f.Escape[0]
	}
	return s, nil
}

// check takes a record without its line ending. The error completes "record 7 …".
func (s *copySyntax) check(number int64, text []byte, fields [][]byte) error {
	switch {
	case len(fields) != len(s.isTyped):
		return fmt.Errorf("has %d fields and not %d", len(fields), len(s.isTyped))
	case bytes.IndexByte(text, 0) >= 0:
		return errors.New("has a NUL byte, which PostgreSQL cannot store")
	case !utf8.Valid(text):
		return errors.New("is not UTF-8; set the file's encoding, as in --encoding windows-1252")
	case s.format.Delimiter == "" && bytes.IndexByte(text, spareDelimiter) >= 0:
		return errors.New("has a control character that COPY would take for a delimiter")
	case !s.isText && hasEndMarker(text):
		return errors.New(`has a line of only \., at which COPY would stop`)
	}
	s.hasSpareQuote = s.hasSpareQuote || bytes.IndexByte(text, spareQuote) >= 0
	isPlain := !s.format.Padded && bytes.IndexByte(text, '\\') < 0 && bytes.IndexByte(text, s.quote) < 0 &&
		bytes.IndexByte(text, '\r') < 0 && bytes.IndexByte(text, '\n') < 0
	for i, field := range fields {
		if i > 0 && len(field) > 0 {
			s.hasPaddedText = s.hasPaddedText || field[0] == ' ' && !s.isTyped[i]
			s.hasUnpadded = s.hasUnpadded || field[0] != ' '
		}
		var err error
		switch {
		case s.isTyped[i] && string(field) == "NULL":
			s.hasNullWord = true
		case len(field) == 0:
			s.empty = nullEvidence{true, s.empty.isInTypedColumn || s.isTyped[i]}
		case isPlain:
		case string(field) == `\N`:
			s.marked = nullEvidence{true, s.marked.isInTypedColumn || s.isTyped[i]}
		case s.isText:
			err = s.checkEscapes(field)
		case s.isTyped[i] && len(field) == 2 && field[0] == s.quote && field[1] == s.quote:
			s.empty, s.hasQuoted, s.hasQuotedEmpty[i] = nullEvidence{true, true}, true, true
		default:
			err = s.checkQuotes(number, field)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasEndMarker(text []byte) bool {
	if !bytes.Contains(text, []byte(`\.`)) {
		return false
	}
	for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if string(line) == `\.` {
			return true
		}
	}
	return false
}

var errBareLineBreak = errors.New("has a line break in a value that is not quoted, where COPY would end the row")

func (s *copySyntax) checkEscapes(field []byte) error {
	for i := 0; i < len(field); i++ {
		if field[i] == '\r' || field[i] == '\n' {
			return errBareLineBreak
		}
		if field[i] != '\\' {
			continue
		}
		i++
		switch {
		case i == len(field):
			return errors.New("has a value that ends in a backslash, which COPY would take for an escape")
		case field[i] == '.':
			return errors.New(`has \., at which COPY would stop`)
		// MySQL's escaped text shares only some of its escapes with PostgreSQL's.
		case s.format.Escape != "" && strings.IndexByte("01234567Zfvx", field[i]) >= 0:
			return fmt.Errorf(`has the escape \%c, which COPY reads in another way`, field[i])
		}
	}
	return nil
}

// checkQuotes reads a field as COPY does, for which a quote opens anywhere, and compares the values.
func (s *copySyntax) checkQuotes(number int64, field []byte) error {
	want := s.value(field)
	if field[0] != s.quote && bytes.Equal(want, field) {
		if s.firstStray == 0 && bytes.IndexByte(field, s.quote) >= 0 {
			s.firstStray = number
		}
		if bytes.ContainsAny(field, "\r\n") {
			return errBareLineBreak
		}
		return nil
	}
	s.hasQuoted = true
	got, inQuotes, isCut := s.decoded[:0], false, false
	for i := 0; i < len(field); i++ {
		b := field[i]
		switch {
		case inQuotes && b == s.escape && i+1 < len(field) && (field[i+1] == s.quote || field[i+1] == s.escape):
			i++
			got = append(got, field[i])
		case b == s.quote:
			inQuotes = !inQuotes
		default:
			isCut = isCut || !inQuotes && (b == s.delimiter || b == '\r' || b == '\n')
			got = append(got, b)
		}
	}
	s.decoded = got
	if inQuotes || isCut || !bytes.Equal(got, want) {
		return fmt.Errorf("has the field %.40q, whose padding, quotes or escapes COPY would read in another way", field)
	}
	return nil
}

// options are those of a COPY of the records that were checked, apart from the encoding.
func (s *copySyntax) options() (string, error) {
	if s.hasPaddedText && !s.hasUnpadded {
		return "", errors.New("a space follows every delimiter, and COPY would keep that padding in the text; export it without")
	}
	null, err := s.null()
	if err != nil {
		return "", err
	}
	common := "DELIMITER " + character(s.delimiter) + ", NULL " + null
	var forced []*ddl.Column
	for i, c := range s.columns {
		if s.hasQuotedEmpty[i] {
			forced = append(forced, c)
		}
	}
	if forced != nil {
		common += ", FORCE_NULL (" + columnList(forced) + ")"
	}
	quote, escape := s.quote, s.escape
	switch {
	case s.isText:
		return "FORMAT text, " + common, nil
	case s.firstStray > 0 && s.hasQuoted:
		return "", fmt.Errorf("record %d has a quote inside a field that is not quoted, at which COPY would merge rows", s.firstStray)
	case s.firstStray > 0 || s.quote == 0:
		if s.hasSpareQuote {
			return "", errors.New("it has a backspace character, which COPY would take for a quote")
		}
		quote, escape = spareQuote, spareQuote
	}
	return "FORMAT csv, " + common + ", QUOTE " + character(quote) + ", ESCAPE " + character(escape), nil
}

// null chooses one of the file's ways to write NULL, since COPY has only one.
func (s *copySyntax) null() (string, error) {
	const empty, marked = "''", `E'\\N'`
	switch {
	case s.format.Kind == dialect.CopyText:
		return marked, nil
	case s.hasNullWord && (s.marked.isSeen || s.empty.isInTypedColumn):
		return "", errors.New("it writes NULL both as that word and in another way")
	case s.hasNullWord:
		return "'NULL'", nil
	case !s.marked.isSeen, s.empty.isInTypedColumn && !s.marked.isInTypedColumn:
		return empty, nil
	case !s.empty.isSeen, !s.empty.isInTypedColumn && (s.marked.isInTypedColumn || s.isText):
		return marked, nil
	}
	return "", errors.New(`it has both \N and empty fields, and the columns' types do not show which one is NULL`)
}

func character(b byte) string {
	if b < ' ' || b == '\'' || b == '\\' {
		return fmt.Sprintf(`E'\x%02x'`, b)
	}
	return "'" + string(b) + "'"
}

// copyEncoding gives PostgreSQL's names for the encodings of 8 bits.
func copyEncoding(name string) (string, bool) {
	if page, ok := strings.CutPrefix(name, "windows-"); ok {
		return "WIN" + page, true
	}
	found, ok := map[string]string{
		"": "UTF8", "utf-8": "UTF8", "ibm866": "WIN866", "koi8-r": "KOI8R", "koi8-u": "KOI8U",
		"iso-8859-2": "LATIN2", "iso-8859-3": "LATIN3", "iso-8859-4": "LATIN4", "iso-8859-5": "ISO_8859_5",
		"iso-8859-6": "ISO_8859_6", "iso-8859-7": "ISO_8859_7", "iso-8859-8": "ISO_8859_8", "iso-8859-10": "LATIN6",
		"iso-8859-13": "LATIN7", "iso-8859-14": "LATIN8", "iso-8859-15": "LATIN9", "iso-8859-16": "LATIN10",
	}[name]
	return found, ok
}
