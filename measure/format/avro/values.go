package avro

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
)

const (
	// maxSteps bounds the values that a preview decodes. The data does not, since a null takes no bytes.
	maxSteps = 1 << 24
	// maxValueDepth bounds the recursion over a record that contains itself.
	maxValueDepth = 10 * typed.MaxDepth
)

// decoder writes values as text.
type decoder struct {
	input
	cell      typed.Cell
	stepsLeft int
}

func (d *decoder) value(t *dataType, depth int) {
	d.stepsLeft--
	if d.stepsLeft < 0 || depth > maxValueDepth {
		d.fail(typed.ErrTooLong)
	}
	if d.err != nil {
		return
	}
	switch t.kind {
	case "record":
		d.record(t, depth)
	case "array":
		d.list("[", "]", func() { d.value(t.members[0], depth+1) })
	case "map":
		d.list("{", "}", func() {
			d.cell.Add(typed.Text(d.bytes()))
			d.cell.Add(": ")
			d.value(t.members[0], depth+1)
		})
	case "union":
		if i, ok := d.index(len(t.members)); ok {
			d.value(t.members[i], depth+1)
		}
	case "enum":
		if i, ok := d.index(len(t.symbols)); ok {
			symbol, _ := t.symbols[i].(string)
			d.cell.Add(symbol)
		}
	case "int", "long":
		n := d.long()
		if !d.cell.IsFull() {
			d.cell.Add(t.showInteger(n))
		}
	default:
		value := d.take(d.sizeOf(t))
		if d.err == nil && !d.cell.IsFull() {
			d.cell.Add(t.show(value))
		}
	}
}

func (d *decoder) index(choices int) (i int64, ok bool) {
	i = d.long()
	if i < 0 || i >= int64(choices) {
		d.fail(errInvalid)
	}
	return i, d.err == nil
}

func (d *decoder) record(t *dataType, depth int) {
	d.cell.Add("{")
	for i := 0; i < len(t.fields) && d.err == nil; i++ {
		if i > 0 {
			d.cell.Add(", ")
		}
		d.cell.Add(t.fields[i].name)
		d.cell.Add(": ")
		d.value(t.fields[i].dataType, depth+1)
	}
	d.cell.Add("}")
}

func (d *decoder) list(opening, closing string, item func()) {
	d.cell.Add(opening)
	separator := ""
	d.each(func() {
		d.cell.Add(separator)
		separator = ", "
		item()
	})
	d.cell.Add(closing)
}

// sizeOf reads the size of a value if the type does not fix it.
func (d *decoder) sizeOf(t *dataType) int64 {
	switch t.kind {
	case "null":
		return 0
	case "boolean":
		return 1
	case "float":
		return 4
	case "double":
		return 8
	case "fixed":
		return t.size
	default:
		return d.long()
	}
}

func (t *dataType) show(value []byte) string {
	switch {
	case t.kind == "null":
		return typed.Null
	case t.kind == "boolean":
		return strconv.FormatBool(value[0] != 0)
	case t.kind == "float":
		return typed.Float(float64(math.Float32frombits(binary.LittleEndian.Uint32(value))), 32)
	case t.kind == "double":
		return typed.Float(math.Float64frombits(binary.LittleEndian.Uint64(value)), 64)
	case t.kind == "string":
		return typed.Text(value)
	case t.logical == "decimal":
		return typed.Decimal(value, t.scale)
	case t.logical == "uuid":
		return typed.UUID(value)
	default:
		return typed.Binary(value)
	}
}

func (t *dataType) showInteger(n int64) string {
	kind, unitName, _ := strings.Cut(strings.TrimPrefix(t.logical, "local-"), "-")
	unit := map[string]time.Duration{"millis": time.Millisecond, "micros": time.Microsecond, "nanos": time.Nanosecond}[unitName]
	switch {
	case kind == "date":
		return typed.Date(n)
	case kind == "time" && unit > 0:
		return typed.TimeOfDay(n, unit)
	case kind == "timestamp" && unit > 0:
		return typed.Timestamp(n, unit)
	default:
		return strconv.FormatInt(n, 10)
	}
}
