package detect

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file tells the scanner which header rows may be repeated: in files that were concatenated,
// or above each page of a report.

// maxRepeatedHeaderBytes bounds the bytes that the scanner holds back to match a header. It is
// enough for 100,000 names.
const maxRepeatedHeaderBytes = MaxHeadBytes

// dropLaterParts ends the sample where a concatenated file starts with a byte order mark and a quote. That quote
// would otherwise count as misplaced.
func (d *detector) dropLaterParts() {
	at := bytes.Index(d.data, []byte(byteOrderMark+`"`))
	if at > 0 && endsLine(d.data[:at]) && len(filledLines(d.data[:at], 2)) == 2 {
		d.data, d.isWhole, d.isFinal = d.data[:at], true, true
	}
}

// watchForCopies has the scanner leave later copies of a header row out of the count.
func (d *detector) watchForCopies(row []byte) {
	x := &d.reading.Syntax
	free := slices.Index(x.HeaderRows[:], "")
	if free < 0 || d.settings.CountsRepeatedHeaders.Value || len(row) > maxRepeatedHeaderBytes ||
		bytes.HasSuffix(row, []byte(`\`)) ||
		slices.Contains(x.HeaderRows[:], string(row)) {
		return
	}
	x.HeaderRows[free] = string(row)
	x.ByteOrderMark = byteOrderMark
}

// watchForRepeatedHeader has the scanner look for copies of each row of the header, which lies between two offsets.
func (d *detector) watchForRepeatedHeader(start, end int) {
	if d.reading.Syntax.CopyText || start == end {
		return
	}
	header := d.data[start:end]
	x := d.reading.Syntax.WithoutHeaderRows()
	x.Comment, x.EveryRow = "", false
	d.scanner.Reset(x)
	for row := range d.scanner.Rows(header) {
		text := header[row.Start:row.TextEnd]
		// A border above the header is drawn again below the last record, where it is a footer and
		// not a repeated header.
		isFrame := start > 0 && isBorder(text, "") && isBorder(filledLines(d.data, 1)[0], "")
		if row.Class == scan.Record && !isFrame && !d.isCommonValue(text, end) {
			d.watchForCopies(text)
		}
	}
	if d.separatorLine != nil {
		d.watchForCopies(d.separatorLine)
	}
}

// isCommonValue says whether an assumed header is just a value that occurs often, as in a list of answers. Its copies
// are then records.
func (d *detector) isCommonValue(header []byte, bodyStart int) bool {
	if !d.reading.HeaderIsAssumed || contains(header, scan.NotASCII) || !bytes.Contains(d.data[bodyStart:], header) {
		return false
	}
	seen := map[string]bool{}
	copies, headers := 0, 0
	for _, row := range d.rows {
		text := d.text(row)
		if seen[string(text)] {
			copies++
		}
		seen[string(text)] = true
		if bytes.Equal(text, header) {
			headers++
		}
	}
	return 2*headers > len(d.rows)+1 || d.reading.Syntax.Columns == 1 && 4*copies > len(d.rows)
}

// HasASCIIHeader says whether the header is all ASCII, so that its copies can be found without decoding the file.
func (r *Reading) HasASCIIHeader() bool {
	return !slices.ContainsFunc(r.Syntax.UsedHeaderRows(), func(row string) bool {
		return strings.ContainsFunc(row, func(r rune) bool { return r >= utf8.RuneSelf })
	})
}
