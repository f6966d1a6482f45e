package detect

import (
	"bytes"
	"iter"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file tells escapes from the backslashes of Windows paths, by the bytes around them.

// maxChanceRows is how many ragged rows may be a file's own faults, even though reading backslashes
// as escapes would mend them.
const maxChanceRows = 4

// escapesIn yields the text on either side of each backslash that would escape a byte.
func escapesIn(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(before, after []byte) bool) {
		for at := 0; ; at += 2 {
			found := bytes.IndexByte(text[at:], '\\')
			at += found
			if found < 0 || at+1 == len(text) || !yield(text[:at], text[at+1:]) {
				return
			}
		}
	}
}

func endsInDrive(text []byte) bool {
	n := len(text)
	return n >= 2 && text[n-1] == ':' && isLetter(text[n-2]) && (n == 2 || !isLetter(text[n-3]))
}

// hasEscapedSeparator says whether text has a backslash before a delimiter or a line break. A bare CR before \n counts
// too, since that is how MySQL writes a CRLF.
func hasEscapedSeparator(text []byte, delimiter string) bool {
	for before, after := range escapesIn(text) {
		if endsLine(after[:1]) || after[0] == 'n' && bytes.HasSuffix(before, []byte("\r")) ||
			delimiter != "" && hasPrefix(after, delimiter) {
			return true
		}
	}
	return false
}

// backslashEvidence is what the bytes around a sample's backslashes say about whether those are escapes.
type backslashEvidence uint8

const (
	noEvidence backslashEvidence = iota
	// nullsSeen means that some field is just \N, which speaks for escapes.
	nullsSeen
	// foldersSeen means that the backslashes before separators look like the ends of Windows paths: each follows a
	// drive letter, or ends a line above what starts like a new row.
	foldersSeen
)

func (d *detector) checkBackslashes(delimiter string) backslashEvidence {
	if hasNull(d.data, delimiter) {
		return nullsSeen
	}
	evidence := noEvidence
	for before, after := range escapesIn(d.data) {
		atLineEnd := endsLine(after[:1])
		switch {
		case !atLineEnd && !hasPrefix(after, delimiter):
		case endsInDrive(before) && startsField(before[:len(before)-len("C:")], delimiter),
			atLineEnd && startAlike(before, after, delimiter):
			evidence = foldersSeen
		default:
			return noEvidence
		}
	}
	return evidence
}

func startsField(before []byte, delimiter string) bool {
	return len(before) == 0 || endsLine(before) || bytes.HasSuffix(before, []byte(delimiter))
}

// startAlike says whether the last line of before and the next line in after start with values of one type.
func startAlike(before, after []byte, delimiter string) bool {
	firstType := func(text []byte) cellType {
		end := bytes.IndexAny(text, "\r\n"+delimiter)
		if end >= 0 {
			text = text[:end]
		}
		return typeOf(trimCell(text))
	}
	above := firstType(before[bytes.LastIndexAny(before, "\r\n")+1:])
	return above.isValue() && above == firstType(after[scan.NextLine(after):])
}

// mayBeChance says whether the ragged rows left by reading backslashes as text are few enough to be
// the file's own faults.
func (e backslashEvidence) mayBeChance(asText *scan.Tally) bool {
	return e != nullsSeen && asText.Ragged.Total <= maxChanceRows && asText.UnclosedLine == 0
}

// favoursText says whether the backslashes look like Windows paths, and reading them as text leaves few ragged rows.
func (e backslashEvidence) favoursText(asText *scan.Tally) bool {
	return e == foldersSeen && e.mayBeChance(asText)
}

// MayBeChance says whether reading backslashes as text stays plausible, given that reading's tally, even though
// reading them as escapes leaves no ragged row.
func (r *Reading) MayBeChance(t *scan.Tally) bool { return r.backslashes.mayBeChance(t) }

// hasNull looks for a field that is just \N.
func hasNull(text []byte, delimiter string) bool {
	for before, after := range escapesIn(text) {
		if after[0] == 'N' && startsField(before, delimiter) &&
			(len(after) == 1 || endsLine(after[:2]) || hasPrefix(after[1:], delimiter)) {
			return true
		}
	}
	return false
}
