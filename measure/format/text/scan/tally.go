package scan

// LinesKept is how many line numbers are kept for each kind of occurrence.
const LinesKept = 5

// Occurrences counts how often something occurs, and remembers the lines of the first few times.
type Occurrences struct {
	Total int64
	// First holds distinct line numbers from 1, in order; unused places are 0.
	First [LinesKept]int64
}

// Lines returns the remembered line numbers, with offset added to each.
func (s Occurrences) Lines(offset int64) []int64 {
	var lines []int64
	for _, line := range s.First {
		if line != 0 {
			lines = append(lines, line+offset)
		}
	}
	return lines
}

func (s *Occurrences) full() bool { return s.First[LinesKept-1] != 0 }

func (s *Occurrences) remember(line int64) {
	for i, known := range s.First {
		if known == 0 || known == line {
			s.First[i] = line
			return
		}
	}
}

func (s *Occurrences) extend(next Occurrences, offset int64) {
	s.Total += next.Total
	for _, line := range next.First {
		if line != 0 {
			s.remember(line + offset)
		}
	}
}

// Tally holds the counts and faults that a scan found. Its line numbers count from the first line scanned.
type Tally struct {
	Lines, Records, Comments int64
	// Trailing is the number of lines from COPY text's end marker on.
	Trailing     int64
	Blank, Empty Occurrences
	// RepeatedHeaders are the copies of the header's rows, each given by its last line.
	RepeatedHeaders Occurrences
	// Ragged are the records that do not have Syntax.Columns fields, each given by its first line.
	Ragged Occurrences
	// RaggedStart is the first two bytes of the first ragged record, padded with 0.
	RaggedStart [2]byte
	// Strays are the quotes inside unquoted fields, and AfterQuote the places where text follows a closing quote.
	Strays, AfterQuote Occurrences
	// Escapes is the number of delimiters and line endings that Escaped text escapes.
	Escapes int64
	// UnclosedLine is the first line of a last row that ends inside quotes or in an escaped line break, or 0.
	UnclosedLine int64
	// HoleLine is the line of the first run of HoleBytes NULs, or 0.
	HoleLine int64
	// Unterminated is set when the last line has no ending.
	Unterminated bool
}

// Continuations is the number of further lines in rows that have quoted or escaped line breaks.
func (t Tally) Continuations() int64 {
	return t.Lines - t.Records - t.Comments - t.Trailing - t.Blank.Total - t.Empty.Total - t.RepeatedHeaders.Total
}

// Extend adds the tally of the bytes that come next, from the start of a row.
func (t *Tally) Extend(next Tally) {
	if next.Lines == 0 {
		return
	}
	offset := t.Lines
	t.Lines += next.Lines
	t.Unterminated = next.Unterminated
	if t.HoleLine == 0 && next.HoleLine != 0 {
		t.HoleLine = next.HoleLine + offset
	}
	if t.Trailing > 0 {
		t.Trailing += next.Lines
		return
	}
	t.Records += next.Records
	t.Comments += next.Comments
	t.Escapes += next.Escapes
	t.Trailing = next.Trailing
	t.Blank.extend(next.Blank, offset)
	t.Empty.extend(next.Empty, offset)
	t.RepeatedHeaders.extend(next.RepeatedHeaders, offset)
	if t.Ragged.Total == 0 {
		t.RaggedStart = next.RaggedStart
	}
	t.Ragged.extend(next.Ragged, offset)
	t.Strays.extend(next.Strays, offset)
	t.AfterQuote.extend(next.AfterQuote, offset)
	if next.UnclosedLine != 0 {
		t.UnclosedLine = next.UnclosedLine + offset
	}
}

// Summary is the tally of the bytes from Start to End, on the assumption that a row begins at Start. The assumption
// is proved when Start equals the End of the summary before it.
type Summary struct {
	Start, End int64
	Tally
}
