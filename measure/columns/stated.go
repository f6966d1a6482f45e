package columns

import (
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
)

// statedType gives the SQL type that holds every value of a type of Parquet or Avro.
func statedType(written string) ddl.Type {
	t := ddl.Type{Written: written}
	name, _, _ := strings.Cut(strings.ReplaceAll(written, "<", "("), "(")
	switch name {
	case "boolean", "date", "uuid", "json", "double", "binary":
		t.Kind = ddl.Kind(name)
	case "int8", "uint8", "int16":
		t.Kind = ddl.SmallInt
	case "uint16", "int32", "int":
		t.Kind = ddl.Integer
	case "uint32", "int64", "long":
		t.Kind = ddl.BigInt
	case "uint64":
		t.Kind, t.Length = ddl.Decimal, 20
	case "decimal":
		t.Kind = ddl.Decimal
		_, _ = fmt.Sscanf(written, "decimal(%d, %d)", &t.Length, &t.Scale) // Without them it is a decimal of any size.
	case "float", "float16":
		t.Kind = ddl.Real
	case "bytes", "fixed", "bson", "geometry", "geography":
		t.Kind = ddl.Binary
	case "time", "time-millis", "time-micros":
		t.Kind, t.Length = ddl.Time, maxSecondDigits
	case "timestamp-millis", "timestamp-micros", "timestamp-nanos":
		t.Kind, t.Length = ddl.TimestampTZ, maxSecondDigits
	case "timestamp", "local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos":
		t.Kind, t.Length = ddl.Timestamp, maxSecondDigits
		if strings.HasSuffix(written, "UTC)") {
			t.Kind = ddl.TimestampTZ
		}
	case "list", "array", "map", "struct", "record":
		t.Kind = ddl.JSON
	default:
		t.Kind = ddl.Text
	}
	return t
}

// setStatedShares goes by the bytes that the files say each column takes, if they all say so.
func setStatedShares(described []Column, samples []format.RowSample) {
	bytes := make([]int64, len(described))
	var total int64
	for _, sample := range samples {
		if len(sample.Columns) != len(described) {
			return
		}
		for i, column := range sample.Columns {
			bytes[i] += column.Bytes
			total += column.Bytes
		}
	}
	if total == 0 {
		return
	}
	for i := range described {
		described[i].ByteShare = share(float64(bytes[i]), float64(total))
	}
}
