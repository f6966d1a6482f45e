package typed

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/format"
)

const (
	// maxCellBytes is more than a preview shows, so that it marks a cell that was cut short.
	maxCellBytes = 256
	// A decimal past these limits is shown as its bytes. Real ones have at most 76 digits.
	maxDecimalBytes = 64
	maxDecimalScale = 160
)

// Null is how a missing value is shown.
const Null = "null"

// Cell is the text of one value of a preview. It drops whatever would not be shown.
type Cell struct{ text []byte }

// Add appends text.
func (c *Cell) Add(text string) {
	c.text = append(c.text, text[:min(len(text), maxCellBytes-len(c.text))]...)
}

// IsFull reports whether further text would be dropped.
func (c *Cell) IsFull() bool { return len(c.text) == maxCellBytes }

func (c *Cell) String() string { return format.PreviewValue(c.text) }

// Text is the start of a string.
func Text(value []byte) string { return string(value[:min(len(value), maxCellBytes)]) }

// Binary shows bytes as text if they are that, as many writers leave strings unmarked, and otherwise in hex.
func Binary(value []byte) string {
	isControl := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	start := value[:min(len(value), maxCellBytes)]
	if utf8.Valid(value) && !bytes.ContainsFunc(start, isControl) {
		return string(start)
	}
	return "0x" + hex.EncodeToString(start)
}

// UUID shows 16 bytes.
func UUID(value []byte) string {
	if len(value) != 16 {
		return Binary(value)
	}
	return fmt.Sprintf("%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:])
}

// Float shows a number of 32 or 64 bits, with an exponent only if it is very large or small.
func Float(x float64, bits int) string {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(x, 'g', -1, bits)
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

// Decimal shows a big-endian two's complement integer, of which scale digits are the fraction.
func Decimal(value []byte, scale int64) string {
	if len(value) > maxDecimalBytes || scale < 0 || scale > maxDecimalScale {
		return Binary(value)
	}
	n := new(big.Int).SetBytes(value)
	if len(value) > 0 && value[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(scale), nil)).FloatString(int(scale))
}

// Date shows a number of days since 1970.
func Date(days int64) string { return time.Unix(days*24*60*60, 0).UTC().Format(time.DateOnly) }

// Timestamp shows a number of units since 1970.
func Timestamp(n int64, unit time.Duration) string {
	perSecond := int64(time.Second / unit)
	return Instant(n/perSecond, n%perSecond*int64(unit))
}

// Instant shows a number of seconds and nanoseconds since 1970.
func Instant(seconds, nanoseconds int64) string {
	return time.Unix(seconds, nanoseconds).UTC().Format("2006-01-02 15:04:05.999999999")
}

// TimeOfDay shows a number of units since midnight.
func TimeOfDay(n int64, unit time.Duration) string {
	return strings.TrimPrefix(Timestamp(n, unit), "1970-01-01 ")
}
