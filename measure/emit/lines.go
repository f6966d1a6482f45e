package emit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

// maxRuns bounds the runs of records in one file, each of which takes two numbers in the script.
const maxRuns = 1_000_000

// run is the first and the last of some lines of a block, counted from 1.
type run [2]int64

// numbering has the lines of a block that hold records, by one way to count lines.
type numbering struct {
	lines int64
	runs  []run
}

// add passes some lines, and then keeps some. It reports whether those start a run.
func (n *numbering) add(passed, kept int64, mayGrow bool) (isNew bool) {
	first := n.lines + passed + 1
	n.lines += passed + kept
	isNew = passed > 0 || len(n.runs) == 0
	if !isNew {
		n.runs[len(n.runs)-1][1] = n.lines
	} else if mayGrow {
		n.runs = append(n.runs, run{first, n.lines})
	}
	return isNew
}

// blockLines is where a block's records lie among its lines.
type blockLines struct {
	// byLF counts the lines that end in LF, and filled those that are not empty, whatever their ending.
	byLF, filled numbering
	hasGaps      bool
	// lacksEnding is set if the last record has no line ending.
	lacksEnding bool
}

// lineMap follows a file's text beside its records, to learn what lies between them: blank lines, empty rows,
// comments and copies of the header. It is the reader from which the records are read.
type lineMap struct {
	text io.Reader
	// unmatched has been read, and follows the last record.
	unmatched []byte
	memory    []byte
	// read counts the bytes of the text, and end those up to the end of the last record.
	read, end int64

	hasLF, hasCRLF, hasCR bool
	// hasInnerCR and hasInnerLF are about values, and hasOddGap is a gap that does not end in LF.
	hasInnerCR, hasInnerLF, hasEmptyRecord, hasOddGap bool
	runsByLF, runsFilled                              int
}

func (m *lineMap) Read(p []byte) (int, error) {
	n, err := m.text.Read(p)
	m.memory = append(append(m.memory[:0], m.unmatched...), p[:n]...)
	m.unmatched = m.memory
	m.read += int64(n)
	if len(m.memory) > maxHeldBytes {
		return n, errors.New("it has too many lines in a row that are not records")
	}
	return n, err
}

// maxHeldBytes is room for the longest record and as much before it.
const maxHeldBytes = 128 << 20

// add finds the next record, and returns it without its line ending.
func (m *lineMap) add(b *blockLines, raw []byte) (text []byte, err error) {
	text = bytes.TrimSuffix(bytes.TrimSuffix(raw, []byte("\n")), []byte("\r"))
	ending := string(raw[len(text):])
	var passedLFs, passedFilled int64
	from := len(m.unmatched)
	for !bytes.HasPrefix(m.unmatched, raw) || ending == "" && len(m.unmatched) > len(raw) {
		end := bytes.IndexAny(m.unmatched, "\r\n")
		if end < 0 {
			return nil, errors.New("was not found among the lines")
		}
		passedFilled += int64(min(end, 1))
		isLF := m.unmatched[end] == '\n'
		if isLF {
			passedLFs++
		}
		m.unmatched = m.unmatched[end+1:]
		m.hasOddGap = m.hasOddGap || !isLF && !bytes.HasPrefix(m.unmatched, []byte("\n"))
		b.hasGaps = true
	}
	m.unmatched = m.unmatched[len(raw):]
	m.end += int64(from - len(m.unmatched))
	if ending == "" {
		text = bytes.TrimRight(text, "\x1a")
		m.end -= int64(len(raw) - len(text))
	}

	b.lacksEnding = ending == ""
	innerLFs := int64(bytes.Count(text, []byte("\n")))
	m.hasLF, m.hasCRLF, m.hasCR = m.hasLF || ending == "\n", m.hasCRLF || ending == "\r\n", m.hasCR || ending == "\r"
	m.hasInnerLF = m.hasInnerLF || innerLFs > 0
	m.hasInnerCR = m.hasInnerCR || bytes.IndexByte(text, '\r') >= 0
	m.hasEmptyRecord = m.hasEmptyRecord || len(text) == 0
	if b.byLF.add(passedLFs, 1+innerLFs, m.runsByLF < maxRuns) {
		m.runsByLF++
	}
	if b.filled.add(passedFilled, 1, m.runsFilled < maxRuns) {
		m.runsFilled++
	}
	return text, nil
}

// lineFilter is how a block's text becomes only its records, all with one line ending, as COPY needs.
type lineFilter struct {
	// isFlat makes an LF of each CR and drops empty lines, which is right only if no value has a line break.
	isFlat  bool
	dropsCR bool
	// keep has the lines to keep, and is nil for all.
	keep []run
	// ending is that of the lines that come out, and addsEnding is set if the last line needs one.
	ending     string
	addsEnding bool
}

// filter is for after the last record of the file.
func (m *lineMap) filter(b *blockLines) (lineFilter, error) {
	f := lineFilter{ending: "\n", addsEnding: b.lacksEnding}
	isMixed := m.hasCR || m.hasLF && m.hasCRLF
	lines, runs := b.byLF, m.runsByLF
	switch {
	case (isMixed || b.hasGaps) && !m.hasInnerCR && !m.hasInnerLF && !m.hasEmptyRecord:
		f.isFlat, lines, runs = true, b.filled, m.runsFilled
	case m.hasCR || m.hasOddGap || isMixed && m.hasInnerCR:
		return f, errors.New("it has CR or mixed line endings, and line breaks in its values too; COPY needs LF or CRLF throughout")
	case isMixed:
		f.dropsCR = true
	case m.hasCRLF:
		f.ending = "\r\n"
	}
	if runs > maxRuns {
		return f, fmt.Errorf("comments, empty rows or blank lines interrupt its records more than %d times", maxRuns)
	}
	if f.isFlat || b.hasGaps {
		f.keep = lines.runs
	}
	return f, nil
}
