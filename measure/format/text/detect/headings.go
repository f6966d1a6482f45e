package detect

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file is about a header that comes again: in parts that were joined, or above each page.

// maxHeadingBytes is more than 100,000 names take, and bounds what the scanner holds back.
const maxHeadingBytes = MaxHeadBytes

// dropLaterParts ends the sample at a byte order mark before a quote, which would put that quote out of place.
func (d *detector) dropLaterParts() {
	at := bytes.Index(d.data, []byte(byteOrderMark+`"`))
	if at > 0 && endsLine(d.data[:at]) && len(filledLines(d.data[:at], 2)) == 2 {
		d.data, d.whole, d.final = d.data[:at], true, true
	}
}

// addHeading has the scanner look for copies of a row of the head.
func (d *detector) addHeading(row []byte) {
	x := &d.reading.Syntax
	free := slices.Index(x.Headings[:], "")
	if free < 0 || d.want.CountsRepeatedHeaders.Value || len(row) > maxHeadingBytes || bytes.HasSuffix(row, []byte(`\`)) ||
		slices.Contains(x.Headings[:], string(row)) {
		return
	}
	x.Headings[free], x.ByteOrderMark = string(row), byteOrderMark
}

// findHeadings notes the rows of the header, which lies between two offsets.
func (d *detector) findHeadings(start, end int) {
	if d.reading.Syntax.CopyText || start == end {
		return
	}
	header := d.data[start:end]
	x := d.reading.Syntax.WithoutHeadings()
	x.Comment, x.EveryRow = "", false
	d.scanner.Reset(x)
	for row := range d.scanner.Rows(header) {
		text := header[row.Start:row.TextEnd]
		// A table with a border above its names has one below its last row too.
		isBorder := start > 0 && isRule(text, "") && isRule(filledLines(d.data, 1)[0], "")
		if row.Class == scan.Record && !isBorder && !d.isCommonValue(text, end) {
			d.addHeading(text)
		}
	}
	if d.separatorLine != nil {
		d.addHeading(d.separatorLine)
	}
}

// isCommonValue says whether an assumed header is no more than one of the rows that come again and again,
// as in a list of answers.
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
		if seen[string(text)] = true; bytes.Equal(text, header) {
			headers++
		}
	}
	return 2*headers > len(d.rows)+1 || d.reading.Syntax.Columns == 1 && 4*copies > len(d.rows)
}

// HasOnlyASCIIHeadings says whether copies of the header can be told without decoding.
func (r *Reading) HasOnlyASCIIHeadings() bool {
	return !slices.ContainsFunc(r.Syntax.UsedHeadings(), func(heading string) bool {
		return strings.ContainsFunc(heading, func(r rune) bool { return r >= utf8.RuneSelf })
	})
}
