package sourcepage

import "github.com/weighbridge/weighbridge/measure/dialect"

// maxShownColumns keeps the page of a very wide file usable.
const maxShownColumns = 500

// columnBytes is the room that all of the file's columns take. It is 0 for a format that stores whole rows.
func (f File) columnBytes() (sum, largest int64) {
	for _, column := range f.Columns {
		sum += column.Bytes
		largest = max(largest, column.Bytes)
	}
	return sum, largest
}

// hasSchema is true of the formats that state their columns, and that are counted from their metadata.
func (f File) hasSchema() bool {
	return f.Format.Kind == dialect.Parquet || f.Format.Kind == dialect.Avro
}

// lacksColumns reports whether the file was counted with columns that were not stored.
func (f File) lacksColumns() bool {
	return f.Counted && f.hasSchema() && f.Format.Columns > 0 && len(f.Columns) == 0
}
