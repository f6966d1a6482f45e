package ddl

// Kind is a family of types whose values are stored alike.
type Kind string

// The kinds, as they appear in JSON.
const (
	Boolean     Kind = "boolean"
	TinyInt     Kind = "tinyint"
	SmallInt    Kind = "smallint"
	MediumInt   Kind = "mediumint"
	Integer     Kind = "integer"
	BigInt      Kind = "bigint"
	Decimal     Kind = "decimal"
	Real        Kind = "real"
	Double      Kind = "double"
	Money       Kind = "money"
	Date        Kind = "date"
	Time        Kind = "time"
	TimeTZ      Kind = "timetz"
	Timestamp   Kind = "timestamp"
	TimestampTZ Kind = "timestamptz"
	Interval    Kind = "interval"
	UUID        Kind = "uuid"
	Inet        Kind = "inet"
	Char        Kind = "char"
	VarChar     Kind = "varchar"
	Text        Kind = "text"
	Binary      Kind = "binary"
	JSON        Kind = "json"
	JSONB       Kind = "jsonb"
	Enum        Kind = "enum"
	// Other is a type that is known only by its name.
	Other Kind = "other"
)

// Type is the type of a column. A domain has that of its base.
type Type struct {
	Kind Kind `json:"kind"`
	// Written is the type as the schema spells it, to show and never to run. It is "" for a sampled type.
	Written string `json:"written,omitempty"`
	// Name is set for [Other], in lower case and with any schema but the default one.
	Name string `json:"name,omitempty"`
	// Length is the characters of a string, the bytes of a binary, the precision of a decimal, or the
	// digits of a second. It is 0 if none was given.
	Length   int  `json:"length,omitempty"`
	Scale    int  `json:"scale,omitempty"`
	Unsigned bool `json:"unsigned,omitempty"`
	Array    bool `json:"array,omitempty"`
	// Labels are the values of an enum.
	Labels []string `json:"labels,omitempty"`
}
