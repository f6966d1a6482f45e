package plan

import (
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

var typeKinds = sync.OnceValue(func() map[string]ddl.Kind {
	kinds := map[string]ddl.Kind{}
	for kind, names := range map[ddl.Kind]string{
		ddl.Boolean:     "boolean bool",
		ddl.TinyInt:     "tinyint int1",
		ddl.SmallInt:    "smallint int2 smallserial serial2 year",
		ddl.MediumInt:   "mediumint int3 middleint",
		ddl.Integer:     "integer int int4 serial serial4",
		ddl.BigInt:      "bigint int8 bigserial serial8",
		ddl.Decimal:     "decimal numeric dec fixed number",
		ddl.Real:        "real float4 binary_float",
		ddl.Double:      "double float float8 binary_double",
		ddl.Money:       "money smallmoney",
		ddl.Date:        "date",
		ddl.Time:        "time",
		ddl.TimeTZ:      "timetz",
		ddl.Timestamp:   "timestamp datetime datetime2 smalldatetime",
		ddl.TimestampTZ: "timestamptz datetimeoffset",
		ddl.Interval:    "interval",
		ddl.UUID:        "uuid uniqueidentifier",
		ddl.Inet:        "inet cidr inet4 inet6",
		ddl.Char:        "char character nchar bpchar",
		ddl.VarChar:     "varchar nvarchar varchar2 nvarchar2 sysname",
		ddl.Text:        "text tinytext mediumtext longtext ntext clob nclob long citext string",
		ddl.Binary:      "bytea blob tinyblob mediumblob longblob binary varbinary raw image rowversion",
		ddl.JSON:        "json",
		ddl.JSONB:       "jsonb",
		ddl.Enum:        "enum",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
})

const serials = "smallserial serial2 serial serial4 bigserial serial8"

// columnType reads a type. One that no database has built in is [ddl.Other], with its name.
func (p *phrase) columnType() ddl.Type {
	start := *p
	if p.done() || p.at(columnOptions) {
		return ddl.Type{Kind: ddl.Other} // SQLite needs no type, nor does a computed column of SQL Server.
	}
	p.accept("national")
	full := p.name()
	name := strings.ToLower(full.Table)
	t := ddl.Type{Kind: typeKinds()[name]}
	if t.Kind == "" || full.isQualified() && !oneOf(full.Schema, "pg_catalog sys") && name != "citext" {
		t.Kind, t.Name = ddl.Other, typeName(full)
	}
	switch {
	case p.accept("varying") && t.Kind == ddl.Char:
		t.Kind = ddl.VarChar
	case name == "long" && p.accept("raw varbinary"):
		t.Kind = ddl.Binary
	case name == "unsigned" && p.accept("big", "int"):
		t = ddl.Type{Kind: ddl.BigInt}
	default:
		p.accept("precision")
	}
	hasNumbers := p.atBracket()
	p.typeArguments(&t)
	p.typeSuffixes(&t)
	p.applyDialect(&t, name, hasNumbers)
	written := p.since(start)
	t.Written = written.source()
	return t
}

func (p *phrase) typeArguments(t *ddl.Type) {
	if t.Kind == ddl.Enum {
		t.Labels = p.values()
		return
	}
	numbers := p.list()
	switch {
	case len(numbers) == 0:
	case numbers[0].at("max") && t.Kind == ddl.VarChar:
		t.Kind = ddl.Text
	case t.Kind == ddl.Decimal && len(numbers) > 1:
		t.Length, t.Scale = numbers[0].number(), numbers[1].number()
	case t.Kind == ddl.Double && len(numbers) > 1: // MySQL's digits to display
	case oneOf(string(t.Kind), "tinyint smallint mediumint integer bigint real"):
	default:
		t.Length = numbers[0].number()
	}
}

func (p *phrase) typeSuffixes(t *ddl.Type) {
	for {
		switch {
		case p.accept("with", "time", "zone"), p.accept("with", "local", "time", "zone"):
			if t.Kind == ddl.Time || t.Kind == ddl.Timestamp {
				t.Kind += "tz"
			}
		case p.accept("without", "time", "zone"), p.accept("signed"):
		case p.accept("unsigned zerofill"):
			t.Unsigned = true
		case t.Kind == ddl.Interval && p.accept("year month day hour minute second to"):
			p.bracketed()
		case p.accept("array"):
			t.Array = true
		case p.peek(0).isPunct("["), p.peek(0).kind == quotedName && p.peek(0).text == "": // The second is [] after a [name].
			t.Array = true
			p.skip()
		default:
			return
		}
	}
}

// applyDialect settles the names that mean one thing in one database, and something else in another.
func (p *phrase) applyDialect(t *ddl.Type, name string, hasNumbers bool) {
	const singlePrecisionBits = 24
	switch {
	case t.Kind == ddl.Double:
		if name == "float" && !p.oracle && (t.Length == 0 && p.mysql || t.Length > 0 && t.Length <= singlePrecisionBits) {
			t.Kind = ddl.Real
		}
		t.Length = 0
	case name == "real" && p.mysql:
		t.Kind = ddl.Double
	case name == "serial" && p.mysql:
		t.Kind, t.Unsigned = ddl.BigInt, true
	case name == "bit" && (p.sqlServer || p.mysql && t.Length <= 1):
		*t = ddl.Type{Kind: ddl.Boolean}
	case name == "tinyint" && p.sqlServer:
		t.Unsigned = true
	case name == "rowversion", name == "timestamp" && p.sqlServer:
		t.Kind, t.Length = ddl.Binary, 8
	case name == "date" && p.oracle:
		t.Kind = ddl.Timestamp
	case hasNumbers:
	case name == "bpchar":
		t.Kind = ddl.Text
	case t.Kind == ddl.Char:
		t.Length = 1
	case t.Kind == ddl.Decimal && p.mysql:
		t.Length = 10
	case t.Kind == ddl.Decimal && p.sqlServer:
		t.Length = 18
	}
}
