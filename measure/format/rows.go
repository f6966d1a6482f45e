package format

import (
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// PreviewRows is how many records a preview shows, and the most rows that it shows from above them.
	PreviewRows     = 8
	maxPreviewBytes = 200

	// MaxRecordBytes bounds a record that has to be held in memory whole.
	MaxRecordBytes = 64 << 20
)

// Preview is the start of a table, as a count would read it.
type Preview struct {
	// Outcome has the format, and the findings that the start shows.
	weight.Outcome
	Rows []PreviewRow `json:"rows,omitempty"`
}

// PreviewRow is a row that is not blank. Long fields and long rows are cut short.
type PreviewRow struct {
	// Line is 0 in a format that has no lines.
	Line int64 `json:"line,omitempty"`
	// Class is record, header, preamble, comment or empty, or text for the lines of a JSON document.
	Class  string   `json:"class"`
	Fields []string `json:"fields"`
}

// PreviewValue makes a value fit to show: valid UTF-8, and not too long.
func PreviewValue(value []byte) string {
	if len(value) > maxPreviewBytes {
		return strings.ToValidUTF8(string(value[:maxPreviewBytes]), "") + "…"
	}
	return strings.ToValidUTF8(string(value), "\uFFFD")
}

// AsUTF8 decodes a value that is not UTF-8 as Windows-1252, the usual encoding of such files.
func AsUTF8(value []byte) []byte {
	if utf8.Valid(value) {
		return value
	}
	decoded := make([]byte, 0, 2*len(value))
	for _, b := range value {
		r := charmap.Windows1252.DecodeByte(b)
		if r == utf8.RuneError { // Five bytes have no character, and must still give five keys.
			r = rune(b)
		}
		decoded = utf8.AppendRune(decoded, r)
	}
	return decoded
}

// Rows is a table that is open for reading from its first record to its last.
type Rows struct {
	// Outcome has the findings of the count, or without a count those of the first rows.
	weight.Outcome
	// Header has the header's lines as they are written, and Names its fields.
	Header []byte
	Names  []string
	// Records is how many records there are, or -1 if that is not known.
	Records int64
	// IsOnlyTable is set if a count has shown that the location has no other table.
	IsOnlyTable bool
	// Text is all that follows the header, unpacked, and decoded if its encoding is known. It is never nil.
	Text io.Reader
	// RecordReader divides Text into records, and is nil for a format that cannot give their fields.
	RecordReader
}

// RecordReader reads the records of a table in order.
type RecordReader interface {
	// Next reads once, and gives each record that is now complete to visit, as it is written and as
	// fields. Those last only for the call. After the last record it returns io.EOF.
	Next(visit func(raw []byte, fields [][]byte) error) error
	// Value is a field without its quotes and escapes.
	Value(field []byte) []byte
	// FindingsAtEnd says, after the last record of a table that was not counted first, whether a count
	// might have given other records: some were ragged, or the last look like a footer.
	FindingsAtEnd() []weight.Finding
}
