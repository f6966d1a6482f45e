package xlsx

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// dateKind is what a cell's style makes of its number.
type dateKind uint8

const (
	hasDate dateKind = 1 << iota
	hasTime
)

// dateStyles tells dates from other numbers, which a workbook stores alike.
type dateStyles struct {
	// kinds is by the index of a style.
	kinds []dateKind
	// from1904 is set if day 0 is in that year, as in workbooks from old Macs.
	from1904 bool
}

func (d *dateStyles) read(p parts, name string) error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := p.decode(name, &styles); err != nil {
		return err
	}
	// These formats are built in.
	kinds := map[int]dateKind{
		14: hasDate, 15: hasDate, 16: hasDate, 17: hasDate, 22: hasDate | hasTime,
		18: hasTime, 19: hasTime, 20: hasTime, 21: hasTime, 45: hasTime, 47: hasTime,
	}
	for _, f := range styles.Formats {
		kinds[f.ID] = kindOfCode(f.Code)
	}
	for _, cell := range styles.Cells {
		d.kinds = append(d.kinds, kinds[cell.Format])
	}
	return nil
}

// kindOfCode goes by the letters of a format that are not quoted, escaped or in brackets. A duration stays a number.
func kindOfCode(code string) (kind dateKind) {
	code = strings.ToLower(code)
	if code == "general" || strings.Contains(code, "[h") || strings.Contains(code, "[m]") || strings.Contains(code, "[s") {
		return 0
	}
	for i := 0; i < len(code); i++ {
		switch code[i] {
		case '"':
			i += 1 + strings.IndexByte(code[i+1:], '"')
		case '[':
			i += 1 + strings.IndexByte(code[i+1:], ']')
		case '\\', '_', '*':
			i++
		case 'y', 'd':
			kind |= hasDate
		case 'h', 's':
			kind |= hasTime
		}
	}
	return kind
}

// spell gives a number as a date or a time if its style shows it as one.
func (d *dateStyles) spell(number []byte, style int) []byte {
	if style >= len(d.kinds) || d.kinds[style] == 0 {
		return number
	}
	const daysTo9999, dayMillis = 2958466, 24 * 60 * 60 * 1000
	days, err := strconv.ParseFloat(string(number), 64)
	if err != nil || !(days >= 0 && days < daysTo9999) {
		return number
	}
	// Excel takes 1900 for a leap year.
	dayZero := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if d.from1904 {
		dayZero = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		dayZero = dayZero.AddDate(0, 0, 1)
	}
	millis := int64(math.Round(days * dayMillis))
	layout := time.DateTime + ".999"
	switch {
	case d.kinds[style] == hasTime && days < 1:
		layout = time.TimeOnly + ".999"
	case d.kinds[style] == hasDate && millis%dayMillis == 0:
		layout = time.DateOnly
	}
	return time.UnixMilli(dayZero.UnixMilli()+millis).UTC().AppendFormat(nil, layout)
}
