package target

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
)

// fillAbsent gives values to the columns that a file lacks and the database fills.
func (t *Table) fillAbsent() {
	random := rand.New(rand.NewPCG(1, 1))
	for place, column := range t.Columns {
		if column.Fill == "" || column.Fill == ddl.FillVirtual {
			continue
		}
		var isGuessed bool
		for _, row := range t.Rows {
			if slices.Contains(row.File.Columns, place) {
				continue
			}
			text, isLike := filledValue(column, row.Number+1, random)
			row.Values[place] = format.Value{Text: text}
			isGuessed = isGuessed || !isLike
		}
		if isGuessed {
			t.guessed = append(t.guessed, column.Name.Text)
		}
	}
}

// filledValue is what the database puts in a column of the row of that number. isLike is false if
// the real value could be of another size.
func filledValue(c ddl.Column, number int64, random *rand.Rand) (text string, isLike bool) {
	switch c.Fill {
	case ddl.FillLiteral:
		return c.Default, true
	case ddl.FillSequence:
		return strconv.FormatInt(number, 10), true
	}
	if c.Type.Array {
		return "{}", false
	}
	switch c.Type.Kind {
	case ddl.Boolean:
		return "true", true
	case ddl.Date:
		return "2000-01-01", true
	case ddl.Time, ddl.TimeTZ, ddl.Interval:
		return "12:00:00", true
	case ddl.Timestamp, ddl.TimestampTZ:
		return "2000-01-01 12:00:00", true
	case ddl.UUID:
		return fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()), true
	case ddl.TinyInt, ddl.SmallInt, ddl.MediumInt, ddl.Integer, ddl.BigInt, ddl.Real, ddl.Double, ddl.Money, ddl.Decimal:
		return "0", true
	case ddl.JSON, ddl.JSONB:
		return "{}", false
	}
	return "", false
}
