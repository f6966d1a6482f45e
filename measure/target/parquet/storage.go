package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// storage is a column's physical type.
type storage struct {
	// width is the bytes of a value, or 0 if each has its length before it.
	width int
	// appendPlain writes a value in the PLAIN encoding. It reports whether the text is of the type.
	appendPlain func(dst []byte, text string) ([]byte, bool)
	isBoolean   bool
	// isStandIn is set if the type has a form of its own in Parquet, or may have, and is written as a string here.
	isStandIn bool
}

const (
	lengthBytes  = 4
	secondsInDay = 24 * 60 * 60
	// Arrow's usual decimal has this many digits.
	defaultPrecision = 38
)

// storageOf takes the column's distinct values, from which a decimal with no precision gets its scale.
func storageOf(t ddl.Type, values []string) storage {
	if t.Array {
		return storage{appendPlain: appendString, isStandIn: true}
	}
	switch t.Kind {
	case ddl.Boolean:
		s := littleEndian(1, parseBoolean)
		s.isBoolean = true
		return s
	case ddl.TinyInt, ddl.SmallInt, ddl.MediumInt, ddl.Integer:
		return littleEndian(4, parseInteger)
	case ddl.BigInt:
		return littleEndian(8, parseInteger)
	case ddl.Real:
		return littleEndian(4, parseReal)
	case ddl.Double:
		return littleEndian(8, parseDouble)
	case ddl.Date:
		return littleEndian(4, parseDate)
	case ddl.Time, ddl.TimeTZ:
		return littleEndian(8, parseTime)
	case ddl.Timestamp, ddl.TimestampTZ:
		return littleEndian(8, parseTimestamp)
	case ddl.Money:
		return decimal(19, 4)
	case ddl.Decimal:
		if t.Length <= 0 {
			return decimal(defaultPrecision, largestScale(values))
		}
		return decimal(t.Length, max(0, t.Scale))
	case ddl.UUID:
		return storage{width: 16, appendPlain: appendUUID}
	case ddl.Binary:
		return storage{appendPlain: appendBinary}
	}
	return storage{appendPlain: appendString, isStandIn: t.Kind == ddl.Other || t.Kind == ddl.Interval}
}

func littleEndian(width int, parse func(string) (int64, error)) storage {
	return storage{width: width, appendPlain: func(dst []byte, text string) ([]byte, bool) {
		n, err := parse(text)
		return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+width], err == nil
	}}
}

func parseBoolean(text string) (int64, error) {
	isTrue, err := strconv.ParseBool(text)
	if isTrue {
		return 1, nil
	}
	return 0, err
}

func parseInteger(text string) (int64, error) {
	if strings.HasPrefix(text, "-") {
		return strconv.ParseInt(text, 10, 64)
	}
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 64)
	return int64(n), err
}

func parseReal(text string) (int64, error) {
	f, err := strconv.ParseFloat(text, 32)
	return int64(math.Float32bits(float32(f))), err
}

func parseDouble(text string) (int64, error) {
	f, err := strconv.ParseFloat(text, 64)
	return int64(math.Float64bits(f)), err
}

func parseDate(text string) (int64, error) {
	at, err := time.Parse(time.DateOnly, text)
	return at.Unix() / secondsInDay, err
}

func parseTime(text string) (int64, error) { return parseTimestamp("1970-01-01 " + text) }

// parseTimestamp gives microseconds. It leaves out the zone, which shifts values and does not change how they compress.
func parseTimestamp(text string) (int64, error) {
	layout := time.DateOnly
	if len(text) > len(time.DateOnly) {
		layout = time.DateTime
		if zone := strings.IndexAny(text[len(time.DateOnly):], "+-Z"); zone >= 0 {
			text = text[:len(time.DateOnly)+zone]
		}
	}
	at, err := time.Parse(layout, text)
	return at.UnixMicro(), err
}

func largestScale(values []string) (scale int) {
	for _, text := range values {
		_, fraction, _ := strings.Cut(text, ".")
		scale = max(scale, len(fraction))
	}
	return min(scale, defaultPrecision)
}

// decimal is a big-endian two's complement in the fewest bytes that hold the precision.
func decimal(precision, scale int) storage {
	width := int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
	zeros := strings.Repeat("0", scale)
	mask := new(big.Int).Lsh(big.NewInt(1), uint(8*width))
	mask.Sub(mask, big.NewInt(1))
	var n big.Int
	return storage{width: width, appendPlain: func(dst []byte, text string) ([]byte, bool) {
		if strings.ContainsAny(text, "eE") {
			if f, err := strconv.ParseFloat(text, 64); err == nil {
				text = strconv.FormatFloat(f, 'f', scale, 64)
			}
		}
		whole, fraction, _ := strings.Cut(text, ".")
		if _, ok := n.SetString(whole+(fraction + zeros)[:scale], 10); !ok {
			return dst, false
		}
		dst = append(dst, make([]byte, width)...)
		n.And(&n, mask).FillBytes(dst[len(dst)-width:])
		return dst, true
	}}
}

func appendUUID(dst []byte, text string) ([]byte, bool) {
	extended, err := hex.AppendDecode(dst, []byte(strings.ReplaceAll(strings.Trim(text, "{}"), "-", "")))
	return extended, err == nil && len(extended) == len(dst)+16
}

// appendBinary takes PostgreSQL's and MySQL's spellings in hexadecimal, and anything else as the bytes themselves.
func appendBinary(dst []byte, text string) ([]byte, bool) {
	if strings.HasPrefix(text, `\x`) || strings.HasPrefix(text, "0x") {
		if raw, err := hex.DecodeString(text[2:]); err == nil {
			text = string(raw)
		}
	}
	return appendString(dst, text)
}

func appendString(dst []byte, text string) ([]byte, bool) {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...), true
}
