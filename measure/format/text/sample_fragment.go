package text

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// A fragment is a decoded block of a compressed file. Unlike a window it cannot grow, but it is large enough
// for its own quotes to tell where it starts.

const (
	// fragmentStartBytes is how much of a fragment is studied row by row.
	fragmentStartBytes = 32 << 10
	// maxGuesses is how many lines are tried as the first row of a fragment, since a line may lie inside a field.
	maxGuesses = 12
	// minGuessedRows is the fewest rows that show a fragment to be of a table.
	minGuessedRows = 4
)

// fragmentReader is a sample with no file, which has only the reading and what the first rows showed.
type fragmentReader struct{ sample }

// NewFragmentReader leaves it to the count of a prefix to say why some text is refused.
func (t Table) NewFragmentReader(head []byte) format.FragmentReader {
	r := detectFragment(t.Input, head)
	if r == nil {
		return nil
	}
	return r
}

func detectFragment(in *format.Input, head []byte) (r *fragmentReader) {
	encoding := inputEncoding(in, head)
	lines := head[:bytes.LastIndexAny(head, "\r\n")+1]
	if !encoding.countsAsBytes(in.Settings) || len(lines) == 0 {
		return nil
	}
	withScanner(func(scanner *scan.Scanner) {
		reading, err := findReading(scanner, in, func(n int) ([]byte, bool, error) {
			return lines[:min(n, len(lines))], n > len(lines), nil
		})
		if err != nil || reading.Format.Kind == dialect.JSON || reading.HeaderInBody {
			return
		}
		reading.Format.Encoding = encoding.name
		r = &fragmentReader{sample{reading: reading}}
		body := head[min(reading.BodyStart, int64(len(head))):]
		r.studyHead(scanner, body[:min(len(body), detect.HeadBytes)], format.SampleLimits{MaxRowBytes: format.MinReachBytes})
	})
	return r
}

// notRows matches the lines of JSON, SQL and markup, which can have as regular a number of commas as a table.
var notRows = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^([ (\[{<]|\t*"[^"\n]*" ?:|(?i:insert|replace)\b)`)
})

// GuessFragmentReader accepts only JSON Lines, and rows of several fields of which hardly any is ragged.
func (t Table) GuessFragmentReader(fragment []byte) format.FragmentReader {
	in := *t.Input
	in.Name = "fragment" // With no name, it would be taken for a pipe.
	in.Settings.Header, in.Settings.Skip, in.Settings.SkipFooter = "no", "", ""
	rest := fragment
	for range maxGuesses {
		next := scan.NextLine(rest)
		if next < 0 {
			break
		}
		rest = rest[next:]
		start := rest[:min(len(rest), detect.HeadBytes)]
		r := detectFragment(&in, start)
		if r == nil {
			continue
		}
		syntax := &r.reading.Syntax
		lines := start[:min(len(start), fragmentStartBytes/4)]
		isTable := syntax.Columns > 1 && 10*len(notRows().FindAllIndex(lines, -1)) <= bytes.Count(lines, []byte("\n"))
		tally := tallyOf(syntax, format.Fragment{Data: rest}, false)
		if (isTable || syntax.Braces == "{}") && tally.Records >= minGuessedRows && 100*(tally.Ragged.Total+tally.AfterQuote.Total) <= tally.Records {
			return r
		}
	}
	return nil
}

// fragmentTally is the tally of a fragment under one reading.
type fragmentTally struct{ scan.Tally }

func tallyOf(syntax *scan.Syntax, fragment format.Fragment, startsInside bool) (t fragmentTally) {
	withScanner(func(scanner *scan.Scanner) {
		resetScanner(scanner, syntax, startsInside)
		scanner.Feed(fragment.Data)
		t.Tally = scanner.Tally()
		if fragment.AtEnd {
			t.Tally = scanner.Finish()
		}
	})
	// The first row has lost its start, which makes it ragged and is no evidence.
	if !fragment.AtStart && t.Ragged.Total > 0 && t.Ragged.First[0] == 1 {
		t.Ragged.Total--
	}
	return t
}

func (t *fragmentTally) faults() int64 {
	return t.Strays.Total + t.AfterQuote.Total + min(t.UnclosedLine, 1)
}

// isNoWorseThan says that nothing in the fragment speaks for the other tally.
func (t *fragmentTally) isNoWorseThan(other *fragmentTally) bool {
	return t.Ragged.Total <= other.Ragged.Total && t.AfterQuote.Total <= other.AfterQuote.Total
}

func (r *fragmentReader) Weigh(fragment format.Fragment) (format.Figures, bool) {
	var linesAround int64
	if fragment.AtStart {
		fragment.Data = fragment.Data[min(r.reading.BodyStart, int64(len(fragment.Data))):]
		linesAround = r.reading.Head.Sum()
	} else {
		// A fragment may start between the two quotes of a pair, or just after a backslash.
		e := excerpt{data: fragment.Data, from: len(fragment.Data)}
		e.trim(&r.reading.Syntax)
		fragment.Data = e.data
	}
	best, rivals := r.readBothWays(fragment)
	for _, alternative := range r.reading.Alternatives(&best.Tally) {
		if !alternative.Wins || best.Ragged.Total+best.faults() == 0 {
			continue
		}
		// Whether a count would choose it depends on the other fragments too.
		rival := tallyOf(&alternative.Syntax, fragment, false)
		if rival.isNoWorseThan(&best) {
			rivals = append(rivals, rival)
		}
	}

	figures := format.Figures{Records: float64(best.Records), Lines: float64(best.Lines + linesAround)}
	for i := range rivals {
		figures.DoubtBelow = max(figures.DoubtBelow, float64(best.Records-rivals[i].Records))
		figures.DoubtAbove = max(figures.DoubtAbove, float64(rivals[i].Records-best.Records))
	}
	return figures, best.HoleLine == 0 && (best.Trailing == 0 || fragment.AtEnd) && best.UnclosedLine == 0
}

// readBothWays tallies a fragment as starting outside quotes and as starting inside. It returns the
// likelier tally, which as for a window may be that of escaped text, and the other if the fragment does not rule that out.
func (r *fragmentReader) readBothWays(fragment format.Fragment) (best fragmentTally, rivals []fragmentTally) {
	syntax := &r.reading.Syntax
	out := tallyOf(syntax, fragment, false)
	if escapedSyntax, isPossible := r.reading.EscapedSyntax(); isPossible && out.Ragged.Total > 0 {
		escaped := tallyOf(&escapedSyntax, fragment, false)
		if escaped.Escapes > 0 && escaped.Ragged.Total == 0 {
			return escaped, nil
		}
	}
	if syntax.Quote == 0 || fragment.AtStart {
		return out, nil
	}
	if bytes.IndexByte(fragment.Data, syntax.Quote) < 0 {
		if r.looksLikeRows(fragment.Data) {
			return out, nil
		}
		return fragmentTally{scan.Tally{Lines: out.Lines}}, []fragmentTally{out}
	}
	in := tallyOf(syntax, fragment, true)
	switch {
	case in.faults() > out.faults(), in.faults() == out.faults() && !in.isNoWorseThan(&out):
		return out, nil
	case in.faults() == 0 && out.AfterQuote.Total > 0, !out.isNoWorseThan(&in):
		return in, nil
	case in.faults() == 0 && out.faults() > 0:
		return in, []fragmentTally{out}
	default:
		return out, []fragmentTally{in}
	}
}

// looksLikeRows says that text with no quote has the shape of some table, and not that of prose inside a field.
func (r *fragmentReader) looksLikeRows(data []byte) (ok bool) {
	withScanner(func(scanner *scan.Scanner) {
		p := r.parse(scanner, &excerpt{data: data[:min(len(data), fragmentStartBytes)]}, false)
		ok = r.fitsTable(&p) || p.fields > 1
	})
	return ok
}
