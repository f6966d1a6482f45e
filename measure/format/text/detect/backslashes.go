package detect

import (
	"bytes"
	"iter"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file tells escapes from the backslashes of Windows paths, by the bytes around them.

// chanceRows is how many short rows may complete a line that ends in a backslash by chance.
const chanceRows = 4

// escapesIn yields the text on either side of each backslash that would escape a byte.
func escapesIn(text []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(before, after []byte) bool) {
		for at := 0; ; at += 2 {
			found := bytes.IndexByte(text[at:], '\\')
			if at += found; found < 0 || at+1 == len(text) || !yield(text[:at], text[at+1:]) {
				return
			}
		}
	}
}

func endsInDrive(text []byte) bool {
	n := len(text)
	return n >= 2 && text[n-1] == ':' && isLetter(text[n-2]) && (n == 2 || !isLetter(text[n-3]))
}

// hasEscapedSeparator also takes a bare CR before an escape, which is how MySQL writes a CRLF.
func hasEscapedSeparator(text []byte, delimiter string) bool {
	for before, after := range escapesIn(text) {
		if endsLine(after[:1]) || after[0] == 'n' && bytes.HasSuffix(before, []byte("\r")) || delimiter != "" && hasPrefix(after, delimiter) {
			return true
		}
	}
	return false
}

// backslashEvidence is what the sample's backslashes show, the table's shape apart.
type backslashEvidence uint8

const (
	noEvidence backslashEvidence = iota
	// nullsSeen is a field that is just \N.
	nullsSeen
	// foldersSeen is that each backslash before a separator ends a drive, or stands above what starts like a row.
	foldersSeen
)

func (d *detector) weighBackslashes(delimiter string) backslashEvidence {
	if hasNull(d.data, delimiter) {
		return nullsSeen
	}
	evidence := noEvidence
	for before, after := range escapesIn(d.data) {
		switch atLineEnd := endsLine(after[:1]); {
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
		if end := bytes.IndexAny(text, "\r\n"+delimiter); end >= 0 {
			text = text[:end]
		}
		return typeOf(bare(text))
	}
	above := firstType(before[bytes.LastIndexAny(before, "\r\n")+1:])
	return above.isValue() && above == firstType(after[scan.NextLine(after):])
}

// mayBeChance says whether the faults of reading backslashes as text are few enough to be the file's own.
func (e backslashEvidence) mayBeChance(asText *scan.Tally) bool {
	return e != nullsSeen && asText.Ragged.Total <= chanceRows && asText.UnclosedLine == 0
}

// favoursText is mayBeChance with evidence.
func (e backslashEvidence) favoursText(asText *scan.Tally) bool {
	return e == foldersSeen && e.mayBeChance(asText)
}

// MayBeChance says whether a reading that takes backslashes for text stays plausible beside one that
// takes them for escapes, though only that gives every row the table's shape.
func (r *Reading) MayBeChance(t *scan.Tally) bool { return r.backslashes.mayBeChance(t) }

// hasNull looks for a field that is just \N.
func hasNull(text []byte, delimiter string) bool {
	for before, after := range escapesIn(text) {
		if after[0] == 'N' && startsField(before, delimiter) && (len(after) == 1 || endsLine(after[:2]) || hasPrefix(after[1:], delimiter)) {
			return true
		}
	}
	return false
}
