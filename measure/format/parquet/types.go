package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
)

// The physical types, which say how a value is stored.
const (
	noType = iota - 1
	booleanType
	int32Type
	int64Type
	int96Type
	floatType
	doubleType
	byteArrayType
	fixedType
)

// fieldType is how a field's values are stored, and what they mean.
type fieldType struct {
	physical int64
	// length is the size of a value of fixedType.
	length int64
	// logical is empty if the physical type says it all.
	logical          string
	precision, scale int64
	// unit and isUTC are for times and timestamps.
	unit  time.Duration
	isUTC bool
}

// setConvertedType takes the annotation of old writers. Newer ones add a logical type after it.
func (f *fieldType) setConvertedType(converted int64) {
	names := [...]string{
		"string", "map", "map", "list", "enum", "decimal", "date", "time", "time", "timestamp", "timestamp",
		"uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64", "json", "bson", "interval",
	}
	if converted < 0 || converted >= int64(len(names)) {
		return
	}
	f.logical, f.unit, f.isUTC = names[converted], time.Microsecond, true
	const timeMillis, timestampMillis = 7, 9
	if converted == timeMillis || converted == timestampMillis {
		f.unit = time.Millisecond
	}
}

// readLogicalType reads a union, whose one field is the type.
func (f *fieldType) readLogicalType(t *thrift) {
	names := [...]string{
		1: "string", "map", "list", "enum", "decimal", "date", "time", "timestamp",
		11: "null", "json", "bson", "uuid", "float16", "variant", "geometry", "geography",
	}
	const integer = 10
	for id := range t.fields() {
		if id == integer {
			f.readIntegerType(t)
		}
		if id < 0 || id >= len(names) || names[id] == "" {
			continue
		}
		f.logical = names[id]
		switch f.logical {
		case "decimal":
			f.readDecimalType(t)
		case "time", "timestamp":
			f.readTimeType(t)
		}
	}
}

func (f *fieldType) readIntegerType(t *thrift) {
	var bits int64
	name := "int"
	for id := range t.fields() {
		if id == 1 {
			bits = t.int()
		} else if id == 2 && !t.bool() {
			name = "uint"
		}
	}
	f.logical = name + strconv.FormatInt(bits, 10)
}

func (f *fieldType) readDecimalType(t *thrift) {
	for id := range t.fields() {
		switch id {
		case 1:
			f.scale = t.int()
		case 2:
			f.precision = t.int()
		}
	}
}

func (f *fieldType) readTimeType(t *thrift) {
	f.unit = time.Microsecond
	for id := range t.fields() {
		switch id {
		case 1:
			f.isUTC = t.bool()
		case 2:
			for unit := range t.fields() {
				switch unit {
				case 1:
					f.unit = time.Millisecond
				case 3:
					f.unit = time.Nanosecond
				}
			}
		}
	}
}

func (f *fieldType) leafTypeName() string {
	physical := [...]string{"boolean", "int32", "int64", "timestamp(int96)", "float", "double", "binary"}
	unit := map[time.Duration]string{time.Millisecond: "ms", time.Microsecond: "us", time.Nanosecond: "ns"}[f.unit]
	switch {
	case f.logical == "decimal":
		return fmt.Sprintf("decimal(%d, %d)", f.precision, f.scale)
	case f.logical == "timestamp" && f.isUTC:
		return "timestamp(" + unit + ", UTC)"
	case f.logical == "timestamp", f.logical == "time":
		return f.logical + "(" + unit + ")"
	case f.logical != "":
		return f.logical
	case f.physical == fixedType:
		return fmt.Sprintf("fixed(%d)", f.length)
	case f.physical >= 0 && f.physical < int64(len(physical)):
		return physical[f.physical]
	default:
		return "unknown"
	}
}

// width is the size of a plain value, or 0 if values differ in size or take less than a byte.
func (f *fieldType) width() int {
	switch f.physical {
	case int32Type, floatType:
		return 4
	case int64Type, doubleType:
		return 8
	case int96Type:
		return 12
	case fixedType:
		return int(min(max(f.length, 0), math.MaxInt32))
	default:
		return 0
	}
}

// show takes a value in its plain encoding, in which a boolean is a byte and a byte array has no length.
func (f *fieldType) show(value []byte) string {
	switch f.physical {
	case booleanType:
		return strconv.FormatBool(value[0] != 0)
	case int32Type:
		return f.showInteger(int64(int32(binary.LittleEndian.Uint32(value))))
	case int64Type:
		return f.showInteger(int64(binary.LittleEndian.Uint64(value)))
	case int96Type:
		const julianDayOf1970 = 2440588
		days := int64(int32(binary.LittleEndian.Uint32(value[8:]))) - julianDayOf1970
		return typed.Instant(days*24*60*60, int64(binary.LittleEndian.Uint64(value)))
	case floatType:
		return typed.Float(float64(math.Float32frombits(binary.LittleEndian.Uint32(value))), 32)
	case doubleType:
		return typed.Float(math.Float64frombits(binary.LittleEndian.Uint64(value)), 64)
	}
	switch {
	case f.logical == "string", f.logical == "enum", f.logical == "json":
		return typed.Text(value)
	case f.logical == "decimal":
		return typed.Decimal(value, f.scale)
	case f.logical == "uuid":
		return typed.UUID(value)
	case f.logical == "float16" && len(value) == 2:
		return typed.Float(float16(binary.LittleEndian.Uint16(value)), 32)
	default:
		return typed.Binary(value)
	}
}

func (f *fieldType) showInteger(n int64) string {
	switch f.logical {
	case "decimal":
		return typed.Decimal(binary.BigEndian.AppendUint64(nil, uint64(n)), f.scale)
	case "date":
		return typed.Date(n)
	case "time":
		return typed.TimeOfDay(n, f.unit)
	case "timestamp":
		return typed.Timestamp(n, f.unit)
	case "uint32":
		return strconv.FormatUint(uint64(uint32(n)), 10)
	case "uint64":
		return strconv.FormatUint(uint64(n), 10)
	default:
		return strconv.FormatInt(n, 10)
	}
}

// float16 converts IEEE 754 half precision.
func float16(bits uint16) float64 {
	exponent, fraction := int(bits>>10&0x1f), float64(bits&0x3ff)
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		x = math.Inf(1)
	case exponent == 0x1f:
		x = math.NaN()
	}
	if bits>>15 == 1 {
		return -x
	}
	return x
}
