package emit

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// isTyped reports whether a column can hold none of the ways to write NULL as a value.
func isTyped(t ddl.Type) bool {
	switch t.Kind {
	case ddl.Text, ddl.VarChar, ddl.Char, ddl.Binary, ddl.Other:
		return t.Array
	case ddl.Enum:
		return t.Array || !slices.ContainsFunc(t.Labels, func(label string) bool { return label == "" || label == `\N` || label == "NULL" })
	default:
		return true
	}
}

var (
	// localDate is a date that does not start with a year of four digits.
	localDate    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d\d?)([-./])(\d\d?)[-./](\d\d(?:\d\d)?)\b`) })
	decimalComma = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`,\d\d?\D*$`) })
)

// spellings is what a file shows of how it writes the values that the server reads by its own settings.
type spellings struct {
	// Each is a date of its kind from the file, or "".
	dayFirst, monthFirst, dotted, ambiguous string
}

// add takes a value of a column. The error completes "record 7 …".
func (s *spellings) add(c *ddl.Column, value []byte) error {
	if c.Type.Array {
		return nil
	}
	hasComma := false
	switch c.Type.Kind {
	case ddl.Date, ddl.Timestamp, ddl.TimestampTZ:
		return s.addDate(bytes.TrimSpace(value))
	case ddl.TinyInt, ddl.SmallInt, ddl.MediumInt, ddl.Integer, ddl.BigInt, ddl.Decimal, ddl.Real, ddl.Double:
		hasComma = bytes.IndexByte(value, ',') >= 0
	case ddl.Money: // The server takes a comma for a thousands separator wherever it stands, so 1,50 would be 150.
		hasComma = decimalComma().Match(value)
	default:
	}
	if hasComma {
		return fmt.Errorf("has %.40q in the column %s; export numbers with a decimal point and no thousands separator", value, c.Name.Text)
	}
	return nil
}

func (s *spellings) addDate(value []byte) error {
	if len(value) < len("1/1/20") || !bytes.ContainsAny(value[1:3], "-./") {
		return nil
	}
	parts := localDate().FindSubmatch(value)
	if parts == nil {
		return nil
	}
	isDay := func(digits []byte) bool { return len(digits) == 2 && string(digits) > "12" }
	kind := &s.ambiguous
	switch {
	case len(parts[4]) == 2: // The year may be the first number.
	case isDay(parts[1]):
		kind = &s.dayFirst
	case isDay(parts[3]):
		kind = &s.monthFirst
	case parts[2][0] == '.':
		kind = &s.dotted
	}
	if *kind == "" {
		*kind = string(parts[0])
	}
	if s.dayFirst != "" && s.monthFirst != "" {
		return fmt.Errorf("has the date %s, and the file has both %s and %s; export dates as year-month-day", parts[0], s.dayFirst, s.monthFirst)
	}
	return nil
}

// dateOrder is the DateStyle that the file's dates show, or "".
func (s *spellings) dateOrder() string {
	switch {
	case s.monthFirst != "":
		return "MDY"
	case s.dayFirst != "", s.dotted != "":
		return "DMY"
	}
	return ""
}
