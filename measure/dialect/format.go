// Package dialect describes how a file is written: the [Settings] that a user gives, and the [Format] that was found.
package dialect

// Kind is a family of file formats that share one definition of a record.
type Kind string

// The kinds, as they appear in JSON.
const (
	Delimited Kind = "delimited"
	CopyText  Kind = "pgtext"
	JSONLines Kind = "jsonl"
	Text      Kind = "text"
	// FixedWidth is lines whose columns are aligned with spaces.
	FixedWidth Kind = "fixed"

	// These kinds are not made of lines.
	FixedLength Kind = "fixed_length"
	JSON        Kind = "json"
	Workbook    Kind = "xlsx"
	Parquet     Kind = "parquet"
	Avro        Kind = "avro"
	// Inserts is a table of a dump whose rows are INSERT statements.
	Inserts Kind = "inserts"
)

// Format describes how a file was read, for results to report.
type Format struct {
	Kind      Kind   `json:"kind"`
	Delimiter string `json:"delimiter,omitempty"`
	Quote     string `json:"quote,omitempty"`
	Escape    string `json:"escape,omitempty"`
	Comment   string `json:"comment,omitempty"`
	Padded    bool   `json:"padded,omitempty"`
	Header    bool   `json:"header"`
	Columns   int    `json:"columns,omitempty"`
	// RowEnd is empty if any line ending ends a row.
	RowEnd string `json:"row_end,omitempty"`
	// Names are the column names in the header. They are filled only if the caller asked for them.
	Names []string `json:"names,omitempty"`
	// Encoding is empty for text that was counted as bytes, such as UTF-8.
	Encoding string `json:"encoding,omitempty"`
	// Dump names the kind of database dump that the table is in, such as "pg_dump" or "mysqldump".
	Dump string `json:"dump,omitempty"`
	// Packing lists the compression and archives around the data, outermost first, as in "gzip, tar".
	Packing      string `json:"packing,omitempty"`
	RecordLength int64  `json:"record_length,omitempty"`
	JSONKey      string `json:"json_key,omitempty"`
	// Database, Schema and Table are the parts of the name of a dump's table. What MySQL calls a database is a Schema.
	Database string `json:"database,omitempty"`
	Schema   string `json:"schema,omitempty"`
	Table    string `json:"table,omitempty"`
}
