package keys

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/target"
)

// column is one part of a key.
type column struct {
	// codes has a number for each row that compares as the row's value does.
	codes []int64
	// isLinear is set if the distance between two codes is that between the values.
	isLinear bool
	// step is the least distance that two values can have, or 0 if that is not known.
	step float64
	// domain is how many values fit in the sampled range, or infinity.
	domain float64
}

func newColumn(t *target.Table, part ddl.Key, opts Options) column {
	c := column{codes: make([]int64, len(t.Rows)), domain: math.Inf(1)}
	if part.Column < 0 {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range c.codes {
			c.codes[i] = random.Int64()
		}
		return c
	}
	c.isLinear = c.parse(t, part.Column)
	if !c.isLinear {
		c.rank(t, part, opts)
	}
	null := int64(math.MaxInt64)
	if opts.NullsFirst {
		null = math.MinInt64
	}
	for i := range c.codes {
		if t.Rows[i].Values[part.Column].Null {
			c.codes[i] = null
		}
		if part.Descending {
			c.codes[i] = ^c.codes[i]
		}
	}
	return c
}

func isNull(code int64) bool { return code == math.MaxInt64 || code == math.MinInt64 }

// parse reads the values as points on a scale, and fails if the type has none or a value is not on it.
func (c *column) parse(t *target.Table, place int) bool {
	parse := parser(t.Columns[place].Type)
	if parse == nil {
		return false
	}
	var step uint64
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for i := range t.Rows {
		value := t.Rows[i].Values[place]
		if value.Null {
			continue
		}
		code, ok := parse(strings.TrimSpace(value.Text))
		if !ok {
			return false
		}
		c.codes[i] = code
		if low <= high && step != 1 {
			step = gcd(step, uint64(max(code, low)-min(code, low)))
		}
		low, high = min(low, code), max(high, code)
	}
	if step > 0 {
		c.step = float64(step)
		// NULL is one more value.
		c.domain = (float64(high)-float64(low))/c.step + 2
	}
	return true
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func parser(t ddl.Type) func(string) (int64, bool) {
	if t.Array {
		return nil
	}
	switch t.Kind {
	case ddl.TinyInt, ddl.SmallInt, ddl.MediumInt, ddl.Integer, ddl.BigInt:
		return func(text string) (int64, bool) {
			n, err := strconv.ParseInt(text, 10, 64)
			return n, err == nil
		}
	case ddl.Decimal, ddl.Money, ddl.Real, ddl.Double:
		return parseNumber
	case ddl.Date, ddl.Timestamp, ddl.TimestampTZ:
		return parseTime
	case ddl.Enum:
		return func(text string) (int64, bool) {
			place := slices.Index(t.Labels, text)
			return int64(place), place >= 0
		}
	}
	return nil
}

// parseNumber counts in billionths, and fails for a number that is too large or too fine for that.
func parseNumber(text string) (int64, bool) {
	f, err := strconv.ParseFloat(text, 64)
	size := math.Abs(f)
	return int64(math.Round(f * 1e9)), err == nil && size < 9e9 && (size == 0 || size >= 1e-9)
}

func parseTime(text string) (int64, bool) {
	layout := time.DateTime
	if len(text) <= len(time.DateOnly) {
		layout = time.DateOnly
	} else if zone := strings.LastIndexAny(text, "+-Z"); zone > len(time.DateOnly) {
		layout += "Z07:00"
	}
	at, err := time.Parse(layout, text)
	return at.UnixMicro(), err == nil
}

// rank gives each row the place of its value among the sample's distinct values.
func (c *column) rank(t *target.Table, part ddl.Key, opts Options) {
	type ranked struct {
		number float64
		text   string
		row    int
	}
	kind := t.Columns[part.Column].Type.Kind
	isNumber := slices.Contains([]ddl.Kind{ddl.BigInt, ddl.Decimal, ddl.Money, ddl.Real, ddl.Double}, kind)
	values := make([]ranked, len(t.Rows))
	for i := range values {
		v := ranked{text: prefix(t.Rows[i].Values[part.Column].Text, part.Prefix), row: i}
		if opts.FoldCase || part.Function != "" || kind == ddl.UUID {
			v.text = strings.ToLower(v.text)
		}
		if isNumber {
			v.number, _ = strconv.ParseFloat(v.text, 64) // What is no number sorts with 0, by its text.
		}
		values[i] = v
	}
	slices.SortFunc(values, func(a, b ranked) int {
		switch {
		case a.number < b.number:
			return -1
		case a.number > b.number:
			return 1
		}
		return strings.Compare(a.text, b.text)
	})
	var code int64
	for i, v := range values {
		if i > 0 && v.text != values[i-1].text {
			code = int64(i)
		}
		c.codes[v.row] = code
	}
}

func prefix(text string, characters int) string {
	if characters == 0 {
		return text
	}
	for at := range text {
		if characters == 0 {
			return text[:at]
		}
		characters--
	}
	return text
}
