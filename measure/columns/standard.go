package columns

import (
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
)

// Standard respells one of the column's values as a database reads it into a column of that kind: a decimal point and no
// thousands marks, dates and times as 2006-01-02 15:04:05.999999-07:00, true or false, a UUID in lower case, and NULL for a
// word for it. Dates and times get exactly the parts that the kind keeps, and a missing zone is taken to be UTC.
// A value that it does not understand stays as it is, as does every value of a kind that holds text or bytes.
func (c *Column) Standard(v format.Value, kind ddl.Kind) format.Value {
	if v.Null {
		return v
	}
	var respell func(c *Column, text string, kind ddl.Kind) string
	switch kind {
	case ddl.TinyInt, ddl.SmallInt, ddl.MediumInt, ddl.Integer, ddl.BigInt:
		respell = (*Column).standardInteger
	case ddl.Decimal, ddl.Real, ddl.Double, ddl.Money:
		respell = (*Column).standardNumber
	case ddl.Date, ddl.Time, ddl.TimeTZ, ddl.Timestamp, ddl.TimestampTZ:
		respell = (*Column).standardDateTime
	case ddl.Boolean:
		respell = standardBoolean
	case ddl.UUID:
		respell = standardUUID
	case ddl.JSON, ddl.JSONB, ddl.Interval, ddl.Inet:
		respell = func(*Column, string, ddl.Kind) string { return "" }
	default:
		return v
	}
	text := trim(v.Text)
	if text == "" {
		return format.Value{Null: true}
	}
	standard := respell(c, text, kind)
	switch {
	case standard != "":
		v.Text = standard
	case isNullWord(text):
		return format.Value{Null: true}
	}
	return v
}

// Each of the functions below returns "" for a value that it does not understand.

func (c *Column) standardInteger(text string, _ ddl.Kind) string {
	if _, rest := cutDigits(text); rest == "" {
		return text
	}
	var n number
	ok := n.read(text, c.decimalMark)
	// The kind settles what the column left open: the mark in 1,234 is one of thousands.
	if ok && n.fraction != "" && c.eitherMark {
		ok = n.read(text, '.'+','-c.decimalMark)
	}
	switch {
	case !ok || n.digits == 0 || n.exponent != "" || strings.Trim(n.fraction, "0") != "":
		return ""
	case n.plain && n.fraction == "":
		return text
	}
	n.fraction = ""
	return n.String()
}

func (c *Column) standardNumber(text string, kind ddl.Kind) string {
	if kind == ddl.Money {
		text = withoutCurrency(text)
	}
	var n number
	switch {
	case text == "" || !n.read(text, c.decimalMark):
		return nonFinite(text)
	case n.plain:
		return text
	}
	return n.String()
}

func withoutCurrency(text string) string {
	amount, negative := strings.CutPrefix(text, "-")
	amount = strings.Trim(amount, "$€£¥ ")
	if negative {
		return "-" + amount
	}
	return amount
}

func (c *Column) standardDateTime(text string, kind ddl.Kind) string {
	var d dateTime
	if !d.read(text) && !d.readCompact(text) || d.needsOrder() && !d.settle(c.dateOrder) {
		return ""
	}
	isTime := kind == ddl.Time || kind == ddl.TimeTZ
	if isTime && !d.hasTime || !isTime && !d.hasDate {
		return ""
	}
	var buffer [len("2006-01-02 15:04:05.999999-07:00")]byte
	standard := d.appendAs(buffer[:0], kind)
	if string(standard) == text {
		return text
	}
	return string(standard)
}

func standardBoolean(_ *Column, text string, _ ddl.Kind) string {
	place := findBoolean(text)
	if place < 0 {
		return ""
	}
	return strconv.FormatBool(place%2 == 1)
}

func standardUUID(_ *Column, text string, _ ddl.Kind) string {
	if len(text) == 32 {
		text = text[:8] + "-" + text[8:12] + "-" + text[12:16] + "-" + text[16:20] + "-" + text[20:]
	}
	uuid, ok := cutUUID(text)
	if !ok {
		return ""
	}
	return strings.ToLower(uuid)
}
