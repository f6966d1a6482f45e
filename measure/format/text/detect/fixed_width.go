package detect

import (
	"bytes"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// This file recognises fixed-width text, whose columns are aligned with spaces as SQL clients print them.

// isAligned says whether spaces line up the columns: the lines are equally long, or have a header.
func (d *detector) isAligned() bool {
	rows := d.rows[:min(len(d.rows), manyRows)]
	length := len(d.text(rows[len(rows)/2]))
	padded, equal := 0, 0
	for _, row := range rows {
		line := d.text(row)
		if hasPadding(line) {
			padded++
		}
		if len(line) == length {
			equal++
		}
	}
	_, named := d.alignedHeader()
	if named {
		return true
	}
	return len(rows) > 1 && 2*padded > len(rows) && 10*equal >= 8*len(rows)
}

func hasPadding(line []byte) bool { return contains(bytes.TrimSpace(line), "  ") }

// alignedHeader returns the index of the first row of fixed-width text, and whether that row is a header: it is
// underlined column by column, or is the only row with no digits.
func (d *detector) alignedHeader() (first int, named bool) {
	rows := d.rows[:min(len(d.rows), manyRows)]
	for i := 1; i < min(len(rows), 10) && (i == 1 || !d.settings.Skip.IsSet); i++ {
		line := bytes.TrimSpace(d.text(rows[i]))
		if isBorder(line, "") && contains(line, "- -") && !d.gapBefore(i) {
			return i - 1, true
		}
	}
	if first, found := d.underlinedName(rows); found {
		return first, true
	}
	top := d.text(rows[0])
	if len(rows) < 2 || hasDigit(top) || !contains(top, "  ") {
		return 0, false
	}
	for i, row := range rows[1:] {
		line := d.text(row)
		if (!hasDigit(line) || !contains(line, "  ")) && (i > 0 || !isBorder(line, "")) {
			return 0, false
		}
	}
	return 0, true
}

// underlinedName finds the underlined header of a single column. Unlike a heading in prose, the name is much shorter
// than its dashes or padded to them, and the values below have no blank lines between them.
func (d *detector) underlinedName(rows []scan.Row) (first int, found bool) {
	for i := 1; i < min(len(rows), 4) && (i == 1 || !d.settings.Skip.IsSet) && !d.hasTableExtension(); i++ {
		name, rule := d.text(rows[i-1]), d.text(rows[i])
		if len(rule) < 2 || len(bytes.Trim(rule, "-")) > 0 || d.gapBefore(i) || !isName(bytes.TrimSpace(name)) {
			continue
		}
		if len(name) > len(rule) || len(bytes.TrimSpace(name))+1 >= len(rule) {
			return 0, false
		}
		for j := i + 1; j < len(rows); j++ {
			if d.gapBefore(j) && !isClosingLine(d.text(rows[j])) && !bytes.Equal(d.text(rows[j]), name) {
				return 0, false
			}
		}
		return i - 1, true
	}
	return 0, false
}
