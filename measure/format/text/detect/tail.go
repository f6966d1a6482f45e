package detect

import (
	"bytes"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// unwrittenBytes is the shortest run of NULs at the end of a file that is taken for space that was never written.
const unwrittenBytes = 8

// Tail describes what follows a file's last record: a footer, and bytes such as Ctrl-Z.
type Tail struct {
	Bytes int64
	Lines weight.OtherLines
	// Guessed is set if the footer was detected, and not given by a setting.
	Guessed bool
	// HasCount is set if the footer states a number of records, which StatedCount returns.
	HasCount bool
	// CountLine is the line of the footer that states the number of records, counting from 1.
	CountLine int64
	// HasTotals is set if the footer has a row of totals.
	HasTotals bool
	// Doubts are about the last rows. Their line numbers count back from the file's end, 1 being the last line.
	Doubts []Doubt
	// Overflows is set if the footer may start further from the end than MaxTailBytes.
	Overflows bool
	// EndsEmpty is set if the last line has only delimiters and spaces.
	EndsEmpty bool
	// BelowBlank is set if a blank line stands between the records and the footer.
	BelowBlank bool
	// EndMarker is set if the footer starts with the line that ends COPY text.
	EndMarker bool

	// stated are the numbers in the footer that could be its count of records.
	stated []int64
	// isTrailer is set if the footer is a trailer record, whose count may include the header and itself.
	isTrailer bool
	// needsMore is set, in place of a result, if the footer may start above the bytes that were read.
	needsMore bool
}

// StatedCount is the count that the footer states, and whether that agrees with the file's records or lines.
func (t *Tail) StatedCount(records, lines int64) (stated int64, agrees bool) {
	if slices.Contains(t.stated, records) || t.isTrailer && slices.Contains(t.stated, lines) {
		return records, true
	}
	// Among several numbers, one that is far too small is a version or a serial number.
	for _, n := range t.stated {
		if (len(t.stated) == 1 || 2*n > records) && (stated == 0 || n < stated) {
			stated = n
		}
	}
	return stated, !t.HasCount || stated == 0 && len(t.stated) > 1
}

// ReadTail finds where the body ends. It asks readEnd for the last TailBytes after BodyStart and, if the footer may
// start above those, for MaxTailBytes.
func (r *Reading) ReadTail(s *scan.Scanner, readEnd ReadFunc) (Tail, error) {
	for n := TailBytes; ; n = MaxTailBytes {
		data, isWhole, err := readEnd(n)
		if err != nil {
			return Tail{}, err
		}
		last := data[max(0, len(data)-n):]
		tail, err := r.tailOfRows(s, tailText{last, isWhole && len(last) == len(data), n == MaxTailBytes})
		if err != nil || !tail.needsMore {
			return tail, err
		}
	}
}

// tailText is the end of a file's body. isWhole is set if it is all of the body, and isFinal if no more can be had.
type tailText struct {
	data             []byte
	isWhole, isFinal bool
}

func (t tailText) mayGrow() bool { return !t.isWhole && !t.isFinal }

func (r *Reading) tailOfRows(s *scan.Scanner, t tailText) (Tail, error) {
	if r.IsKnown {
		return r.knownTail(t)
	}
	size := len(t.data)
	var err error
	t.data, err = trimCheckedEOFBytes(t.data, t.isWhole)
	if err != nil {
		return Tail{}, err
	}
	rowEnd, text := r.Syntax.RowEnd, t.data
	if rowEnd == "" {
		tail, end, err := r.tailOfLines(s, t)
		tail.Bytes = int64(size - end)
		return tail, err
	}
	// A line ending after the last custom row end is one that an editor added, and is not a row.
	if !r.Syntax.EndsLine(text) {
		text = bytes.TrimRight(text, "\r\n")
	}
	lines := newRowsAsLines(text, rowEnd)
	t.data = lines.text
	tail, end, err := r.tailOfLines(s, t)
	end = lines.original(end)
	tail.Bytes = int64(size - end)
	tail.Lines.Continuation += embeddedBreaks(s, text[end:], rowEnd)
	return tail, err
}

func (r *Reading) tailOfLines(s *scan.Scanner, t tailText) (tail Tail, end int, err error) {
	if r.skipFooter.IsSet {
		end, err = r.skippedFooter(t, &tail)
	} else {
		tail.Guessed = true
		end = r.detectFooter(s, t, &tail)
	}
	if err != nil || tail.needsMore {
		return Tail{needsMore: tail.needsMore}, 0, err
	}
	if r.Format.Kind == dialect.JSONLines && !endsLine(t.data[:end]) {
		before, line := cutLastLine(t.data[:end])
		err = checkLastValue(line, t.isWhole || len(before) > 0)
	}
	if err != nil {
		return Tail{}, 0, err
	}
	r.classifyFooter(s, t.data[end:], &tail)
	return tail, end, nil
}

// trimCheckedEOFBytes drops the Ctrl-Z or NULs at the end of a file, and fails if the NULs stand
// for data that was never written.
func trimCheckedEOFBytes(data []byte, atBodyStart bool) ([]byte, error) {
	text := bytes.TrimRight(data, "\x00")
	nuls := len(data) - len(text)
	switch {
	case nuls == 0, bytes.HasSuffix(text, []byte{ctrlZ}):
	case nuls < unwrittenBytes && (endsLine(text) || len(text) == 0 && atBodyStart):
	case !endsLine(text) && nuls < maxFooterBytes && (contains(text, "\x00\n") || contains(text, "\x00\r")):
		// NULs pad the other lines too.
	default:
		return nil, errUnwritten()
	}
	return trimEOFBytes(text), nil
}

// skippedFooter obeys the skip-footer setting, and returns the offset at which the body ends.
func (r *Reading) skippedFooter(t tailText, tail *Tail) (end int, err error) {
	text := t.data
	for range r.skipFooter.Value {
		text, _ = cutLastLine(text)
		switch {
		case len(text) > 0:
		case t.isWhole:
			return 0, nil
		case t.isFinal:
			return 0, storage.Errorf(storage.StatusUnsupported,
				"the lines to skip at the bottom take more than %d KiB; set skip-footer lower", MaxTailBytes>>10)
		default:
			tail.needsMore = true
			return 0, nil
		}
	}
	return len(text), nil
}

func (r *Reading) classifyFooter(s *scan.Scanner, footer []byte, tail *Tail) {
	if len(footer) == 0 {
		return
	}
	tail.EndMarker = hasPrefix(footer, endMarker) && tail.Guessed
	s.Reset(scan.Syntax{Delimiter: r.Syntax.Delimiter, Comment: r.Syntax.Comment})
	for row := range s.Rows(footer) {
		countExcluded(&tail.Lines, row, &tail.Lines.Footer)
		if !tail.HasCount {
			tail.CountLine = tail.Lines.Sum()
		}
		line := footer[row.Start:row.TextEnd]
		if count, ok := statedCount(line); ok {
			tail.stated = append(tail.stated, count)
			tail.HasCount = true
			tail.isTrailer = tail.isTrailer || r.isTrailer(line)
		} else if row.Class == scan.Record && r.isTrailer(line) {
			numbers, isSure := trailerNumbers(line, r.Syntax.Delimiter)
			tail.stated = append(tail.stated, numbers...)
			tail.HasCount = tail.HasCount || isSure
			tail.isTrailer = true
		}
	}
}

// isTrailer says whether a line of the footer is a trailer record: by its first word, or by a record
// type of nines.
func (r *Reading) isTrailer(line []byte) bool {
	line = bytes.TrimLeft(line, `" `)
	word, _ := cutWord(line)
	if len(word) > 0 && bytes.HasPrefix(line, word) {
		return isTrailerWord(word) && !hasPrefixFold(line, "end of") || r.hasRecordTypes && isAmong(word, "z", "zz", "f")
	}
	return r.hasRecordTypes && hasPrefix(line, "9")
}
