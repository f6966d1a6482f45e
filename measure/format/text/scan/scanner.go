package scan

import "cmp"

// The scanner works on one batch of bytes at a time. batchGroups keeps a batch's masks in the L1
// cache; BenchmarkScan chose it.
const (
	batchGroups = 32
	batchBytes  = batchGroups * groupBytes
)

// Scanner tallies a stream of bytes that starts at the beginning of a row. It holds a fixed
// amount of memory, and is worth reusing through Reset.
type Scanner struct {
	syntax Syntax
	kernel *kernel
	tables *struct{ common, extra classTable }
	scanState

	// held is the last bytes fed, if they could be the start of a long separator or a header. They
	// are scanned once more bytes follow.
	held []byte

	// The current batch is the first size bytes of data; the rest of data is lookahead.
	data         []byte
	size         int
	groups       *[batchGroups]group
	hasComments  bool
	hasEscapes   bool
	commentLines []commentLine
	// headers has one search for each header row. It is filled when the first batch needs it.
	headers []headerSearch
	// hiddenGroups is how many groups may still have hidden bits from an earlier batch.
	hiddenGroups int
	// hasStrayMasks is set if the masks strays and afterQuote were filled for this batch. Otherwise they are stale.
	hasStrayMasks bool
	shape         shapeState
	ragged        []int
	// visit, if set, is called for each batch once its masks are ready.
	visit func()
}

// scanState is all the state that one batch hands to the next.
type scanState struct {
	offset     int
	quotes     quoteState
	rows       rowState
	braces     braceState
	delimiters uint64
	// misplacedQuotes is how many misplaced quotes had been seen before the last batch that had quotes.
	misplacedQuotes uint64
	// nuls is the length of the run of NULs that the last batch ended in.
	nuls int
	// openLine is the comment or repeated header that the last batch ended in, if inComment is set.
	inComment bool
	openLine  commentLine
	escapes   escapeState
	separator separatorState
	// rowLine is the first line of the current row, and endLine the line of COPY text's end marker, or 0.
	rowLine, endLine int64
	rowPrefix        rowPrefix
	tally            Tally
}

// New makes a Scanner that runs on the best kernel for this CPU.
func New(syntax Syntax) *Scanner {
	s := &Scanner{kernel: chosenKernel(), groups: new([batchGroups]group)}
	s.tables = new(struct{ common, extra classTable })
	s.tables.common.setCommon(&s.syntax)
	s.Reset(syntax)
	return s
}

// Reset makes s ready for a new stream.
func (s *Scanner) Reset(syntax Syntax) {
	if syntax.Delimiter != s.syntax.Delimiter || syntax.Quote != s.syntax.Quote || syntax.Braces != s.syntax.Braces {
		s.tables.common.setCommon(&syntax)
	}
	if (syntax.Backslash || syntax.Escaped) && !s.syntax.Backslash && !s.syntax.Escaped {
		s.tables.extra.set(`\`, "", "", "")
	}
	if len(s.headers) > 0 && syntax != s.syntax {
		s.headers = s.headers[:0]
	}
	s.syntax = syntax
	s.held = s.held[:0]
	s.scanState = scanState{rowLine: 1, quotes: quoteState{fieldStart: 1},
		rows: rowState{brk: 1}, braces: braceState{brk: 1}}
	if syntax.CopyText || syntax.EveryRow {
		s.rows.everyRow = ^uint64(0)
	}
}

// ResetInQuotes is Reset for a stream that starts just after a line break inside a quoted field.
// The rest of that row is a record of unknown shape, and may well be tallied as ragged.
func (s *Scanner) ResetInQuotes(syntax Syntax) {
	s.Reset(syntax)
	s.quotes.inside, s.rows.content = 1, 1
}

// Feed scans the next bytes. How the stream is cut into calls makes no difference to the tally.
func (s *Scanner) Feed(p []byte) {
	lookahead := s.syntax.lookahead()
	kept := len(s.held)
	if kept > 0 {
		s.held = append(s.held, p[:min(len(p), lookahead)]...)
		if len(p) <= lookahead {
			settled := s.scanSettled(s.held)
			s.held = s.held[:copy(s.held, s.held[settled:])]
			return
		}
		s.scan(s.held, kept)
	}
	settled := s.scanSettled(p)
	s.held = append(s.held[:0], p[settled:]...)
}

// scanSettled scans the part of p whose meaning does not depend on later bytes, and returns its length.
func (s *Scanner) scanSettled(p []byte) (n int) {
	n = s.syntax.settledBytes(p)
	s.scan(p, n)
	// The rest of a RowEnd that has begun may look like the start of another separator, but need not be held back.
	rest := s.separator.rest
	if s.separator.inRowEnd && rest > 0 && n+rest <= len(p) {
		s.scan(p[n:], rest)
		n += rest
	}
	return n
}

func (s *Scanner) scan(data []byte, n int) {
	for n > 0 {
		s.data, s.size = data, min(n, batchBytes)
		quotes, rows := s.quotes, s.rows
		s.hasStrayMasks = false
		anyQuote := s.classifyPass()
		if s.syntax.Braces == "" {
			s.quotesPass(anyQuote)
			s.rowsPass()
			s.countInnerBreaks()
			s.shapePass()
		} else {
			faulty := s.bracesPass()
			s.rowsPass()
			s.listFaultyLines(faulty)
		}
		s.findHole()
		s.updateTally(&quotes, &rows)
		s.tally.Lines = int64(s.rows.lines)
		if s.visit != nil {
			s.visit()
		}
		s.offset += s.size
		data, n = data[s.size:], n-s.size
	}
	s.data = nil
}

// Tally covers the rows that have ended so far.
func (s *Scanner) Tally() Tally {
	t := s.tally
	t.Records, t.Comments = int64(s.rows.records), int64(s.quotes.comments)-t.RepeatedHeaders.Total
	if s.endLine != 0 {
		t.Records = s.endLine - 1
		t.Trailing = t.Lines - t.Records
	}
	return t
}

// Finish ends the stream, and with it a last line that has no ending.
func (s *Scanner) Finish() Tally {
	if s.syntax.EndsLine(s.held) && !s.syntax.OnlyLF {
		s.scanHeld()
	}
	if len(s.held) > 0 || s.rows.brk|s.escapes.escapedBreak == 0 {
		s.tally.Unterminated = true
		if len(s.held) == 0 {
			s.escapes.escaping = 0 // a last backslash escapes nothing
		}
		s.Feed([]byte(cmp.Or(s.syntax.RowEnd, "\n")))
		s.scanHeld()
	}
	if s.quotes.inside|s.escapes.escapedBreak != 0 {
		s.tally.UnclosedLine = s.rowLine
	}
	return s.Tally()
}

// scanHeld scans the bytes that were held back, once it is known that no more will follow.
func (s *Scanner) scanHeld() {
	if len(s.held) > 0 {
		s.scan(s.held, len(s.held))
		s.held = s.held[:0]
	}
}

func (s *Scanner) groupSize(n int) int { return min(s.size-n*groupBytes, groupBytes) }

// locate returns the group, the block within it and the bit for a position in the batch.
func (s *Scanner) locate(at int) (g *group, block int, bit uint64) {
	u := uint(at)
	return &s.groups[u/groupBytes], int(u / blockBytes % groupBlocks), 1 << (u % blockBytes)
}
