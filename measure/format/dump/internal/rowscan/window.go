package rowscan

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
)

// Style is how the start of a dump writes its rows, for finding them in a window from anywhere else in it.
type Style struct {
	IsCopy    bool
	Quote     byte
	Backslash lex.Backslash
	// RowsStartLines is set if no line has more than one row of an INSERT.
	RowsStartLines bool
}

// Start is where a row starts, or another line of a dump that uses COPY.
type Start struct {
	Offset int
	IsRow  bool
	// Fields is 0 if the row does not end within the window.
	Fields int
	// Key is the number that the row starts with, or 0.
	Key int64
}

func keyOf(row []byte) (key int64) {
	for i := 0; i < min(len(row), 18) && '0' <= row[i] && row[i] <= '9'; i++ {
		key = 10*key + int64(row[i]-'0')
	}
	return key
}

// Rows is what a window seems to hold.
type Rows struct {
	Starts []Start
	// IsDoubtful is set if no reading fits the window well, and IsOtherStyle if it has rows of the other kind.
	IsDoubtful, IsOtherStyle bool
}

// FindRows takes a window that may start anywhere, even within a string.
func (s Style) FindRows(window []byte) Rows {
	if s.IsCopy {
		return findCopyRows(window)
	}
	rows := s.findInsertRows(window)
	if len(rows.Starts) == 0 && bytes.IndexByte(window, '\t') >= 0 && bytes.IndexByte(window, ';') < 0 && s.Backslash == lex.Literal {
		lines := findCopyRows(window).Starts
		rows.IsOtherStyle = len(lines) > 16 && lines[0].IsRow && lines[0].Fields > 2 && window[lines[0].Offset] != '\t'
	}
	return rows
}

// findInsertRows tries each way to pair the quotes, and takes the one that fits best.
func (s Style) findInsertRows(window []byte) Rows {
	if bytes.IndexByte(window, s.Quote) < 0 && isProse(window) {
		return Rows{}
	}
	var best []Start
	fewest := len(window) + 1
	for _, escapes := range []bool{false, true} {
		if s.Backslash != lex.Undecided && escapes != (s.Backslash == lex.Escapes) {
			continue
		}
		for _, inside := range []bool{false, true} {
			finder := insertFinder{Style: s, window: window}
			faults := lex.ReadQuotes(window, s.Quote, escapes, inside, finder.visit).Faults
			if faults < fewest || faults == fewest && len(finder.starts) > len(best) {
				best, fewest = finder.starts, faults
			}
		}
	}
	return Rows{Starts: best, IsDoubtful: fewest > 2+len(best)/8}
}

// isProse tells the inside of a long string from rows that have no strings. In those, words meet only in a statement's head.
func isProse(window []byte) bool {
	if bytes.Contains(window, []byte(" VALUES")) || bytes.Contains(window, []byte(" values")) {
		return false
	}
	for i := 1; i+1 < len(window); i++ {
		if window[i] == ' ' && lex.IsWordByte(window[i-1]) && lex.IsWordByte(window[i+1]) {
			return true
		}
	}
	return false
}

// insertFinder collects the rows in the stretches of a window that are outside strings.
type insertFinder struct {
	Style
	window []byte
	starts []Start
	// depth counts the open parentheses from the last start on, and commas those of that row.
	depth, commas int
}

func (f *insertFinder) visit(from, to int) {
	for i := from; i < to; i++ {
		switch b := f.window[i]; {
		case b == '(' && f.depth == 0 && f.opensRow(f.window[from:i]):
			f.starts = append(f.starts, Start{Offset: i, IsRow: true, Key: keyOf(f.window[i+1:])})
			f.depth, f.commas = 1, 0
		case f.depth == 0:
		case b == '(':
			f.depth++
		case b == ',' && f.depth == 1:
			f.commas++
		case b == ')':
			f.depth--
			if f.depth == 0 {
				f.starts[len(f.starts)-1].Fields = f.commas + 1
			}
		}
	}
}

// opensRow takes the text before a "(".
func (f *insertFinder) opensRow(before []byte) bool {
	const blanks = " \t\r\n"
	text := bytes.TrimRight(before, blanks)
	if bytes.EqualFold(text[max(len(text)-len("VALUES"), 0):], []byte("VALUES")) {
		return true
	}
	list, ok := bytes.CutSuffix(text, []byte(","))
	return ok && bytes.HasSuffix(bytes.TrimRight(list, blanks), []byte(")")) &&
		(!f.RowsStartLines || bytes.IndexByte(before[len(text):], '\n') >= 0)
}

// findCopyRows tells rows from SQL by the statements in the window, and where it has none by the look of its lines.
func findCopyRows(window []byte) (rows Rows) {
	var lines [][]byte
	for at := bytes.IndexByte(window, '\n') + 1; at > 0 && at < len(window); {
		line, _, isWhole := bytes.Cut(window[at:], []byte("\n"))
		start := Start{Offset: at, Key: keyOf(line)}
		if isWhole {
			start.Fields = 1 + bytes.Count(line, []byte("\t"))
		}
		rows.Starts, lines = append(rows.Starts, start), append(lines, bytes.TrimSuffix(line, []byte("\r")))
		at += len(line) + 1
	}
	first := slices.IndexFunc(lines, func(line []byte) bool { return string(line) == `\.` || startsCopy(line) })
	var inRows bool
	if first >= 0 {
		inRows = !startsCopy(lines[first])
	} else {
		inRows, rows.IsDoubtful = looksLikeRows(lines, rows.Starts)
	}
	for i, line := range lines {
		isEnd := string(line) == `\.`
		rows.Starts[i].IsRow = inRows && !isEnd
		if isEnd || !inRows {
			inRows = startsCopy(line)
			rows.IsOtherStyle = rows.IsOtherStyle || bytes.HasPrefix(line, []byte("INSERT INTO ")) && i > 0 && i+1 < len(lines) &&
				bytes.HasPrefix(lines[i-1], line[:min(len(line), 20)]) && bytes.HasPrefix(lines[i+1], line[:min(len(line), 20)])
		}
	}
	return rows
}

func startsCopy(line []byte) bool {
	return bytes.HasPrefix(line, []byte("COPY ")) && bytes.HasSuffix(line, []byte(" FROM stdin;")) && bytes.IndexByte(line, '\t') < 0
}

// looksLikeRows judges lines that are either all rows of one table or all SQL.
func looksLikeRows(lines [][]byte, starts []Start) (areRows, isDoubtful bool) {
	fields, likeSQL := 0, 0
	for i, line := range lines {
		n := starts[i].Fields
		if n != 0 && fields != 0 && n != fields {
			return false, false
		}
		fields = max(fields, n)
		if bytes.IndexByte(line, '\t') >= 0 {
			continue
		}
		for _, prefix := range []string{"-- Name: ", "-- Data for Name: ", "SELECT pg_catalog.", "-- PostgreSQL database ", "INSERT INTO "} {
			if bytes.HasPrefix(line, []byte(prefix)) {
				return false, false
			}
		}
		if bytes.HasPrefix(line, []byte("  ")) || bytes.HasSuffix(line, []byte(";")) {
			likeSQL++
		}
	}
	// The body of a long function cannot be told for certain from a table of one column.
	return true, fields == 1 && likeSQL > len(lines)/2
}
