package ddl

import (
	"fmt"
	"strings"
)

// Type writes the dialect's nearest type, from the kind and its numbers alone. [Other] is written as text,
// and so is an [Enum] in PostgreSQL, where it needs a type of its own: see [Dialect.CreateTable].
func (d Dialect) Type(t Type) string {
	switch {
	case d == Postgres && t.Array:
		return postgresType(t) + "[]"
	case d == Postgres:
		return postgresType(t)
	case t.Array:
		return "json"
	case t.Unsigned:
		return mysqlType(t) + " unsigned"
	}
	return mysqlType(t)
}

// The largest numbers that the types take.
const (
	maxSecondDigits    = 6
	maxPostgresDecimal = 1000
	maxPostgresChar    = 10 << 20
	maxMySQLDecimal    = 65
	maxMySQLScale      = 30
	maxMySQLChar       = 255
	// A row of MySQL has 65,535 bytes, and a character up to four.
	maxMySQLVarChar = 16383
)

// PostgreSQL has no unsigned integers, so they take the next larger type.
var widened = map[Kind]string{SmallInt: "integer", Integer: "bigint", BigInt: "numeric(20)"}

func postgresType(t Type) string {
	if wider, ok := widened[t.Kind]; ok && t.Unsigned {
		return wider
	}
	switch t.Kind {
	case Boolean, SmallInt, Integer, BigInt, Real, Money, Date, Interval, UUID, Inet, JSON, JSONB:
		return string(t.Kind)
	case TinyInt:
		return "smallint"
	case MediumInt:
		return "integer"
	case Double:
		return "double precision"
	case Decimal:
		if t.Length <= 0 || t.Length > maxPostgresDecimal {
			return "numeric"
		}
		return fmt.Sprintf("numeric(%d,%d)", t.Length, t.Scale)
	case Time, TimeTZ, Timestamp, TimestampTZ:
		return withLength(string(t.Kind), min(t.Length, maxSecondDigits))
	case Char, VarChar:
		if t.Length <= maxPostgresChar {
			return withLength(string(t.Kind), t.Length)
		}
	case Binary:
		return "bytea"
	}
	return "text"
}

func mysqlType(t Type) string {
	switch t.Kind {
	case Boolean, TinyInt, SmallInt, MediumInt, Integer, BigInt, Double, Date:
		return string(t.Kind)
	case Real:
		return "float"
	case Decimal:
		if t.Length <= 0 {
			return fmt.Sprintf("decimal(%d,%d)", maxMySQLDecimal, maxMySQLScale)
		}
		return fmt.Sprintf("decimal(%d,%d)", min(t.Length, maxMySQLDecimal), min(max(t.Scale, 0), maxMySQLScale))
	case Money:
		return "decimal(19,4)"
	case Time, TimeTZ:
		return withLength("time", min(t.Length, maxSecondDigits))
	case Timestamp, TimestampTZ:
		// MySQL's own timestamp ends in 2038.
		return withLength("datetime", min(t.Length, maxSecondDigits))
	case UUID:
		return "char(36)"
	case Inet:
		return "varchar(49)"
	case Interval:
		return "varchar(64)"
	case JSON, JSONB:
		return "json"
	case Enum:
		if len(t.Labels) > 0 {
			return "enum(" + MySQL.literals(t.Labels) + ")"
		}
	case Binary:
		if t.Length <= 0 || t.Length > maxMySQLVarChar {
			return "longblob"
		}
		return withLength("varbinary", t.Length)
	case Char, VarChar:
		if t.Kind == Char && t.Length <= maxMySQLChar {
			return withLength("char", t.Length)
		}
		if t.Length > 0 && t.Length <= maxMySQLVarChar {
			return withLength("varchar", t.Length)
		}
	}
	// MySQL's own text ends at 64 KiB.
	return "longtext"
}

func withLength(name string, length int) string {
	if length <= 0 {
		return name
	}
	return fmt.Sprintf("%s(%d)", name, length)
}

func (d Dialect) literals(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = d.Literal(value)
	}
	return strings.Join(quoted, ", ")
}
