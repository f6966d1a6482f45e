// Package lakehouse recognizes the folder of a Delta Lake, Iceberg or Hudi table. Such a table keeps the files of
// its old versions, and only its log says which are live, so the sum of its files is a wrong count.
package lakehouse

import (
	"path"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Kind is one table format.
type Kind struct {
	// name has its article.
	name string
	// LogFolder lies directly in the table's folder.
	LogFolder string
	// IsLogFile is set if LogFolder has a name that any folder could have. One of its files must then match.
	IsLogFile func(name string) bool
	// reader is a program that counts the live rows.
	reader string
}

// Kinds are the table formats that are refused.
var Kinds = []Kind{
	{name: "a Delta Lake", LogFolder: "_delta_log", reader: "Spark or DuckDB's delta_scan"},
	{name: "an Iceberg", LogFolder: "metadata", IsLogFile: isIcebergMetadata, reader: "Spark or DuckDB's iceberg_scan"},
	{name: "a Hudi", LogFolder: ".hoodie", reader: "Spark or Trino"},
}

// isIcebergMetadata matches v3.metadata.json and 00003-UUID.metadata.json, also with gzip's suffix in either place.
func isIcebergMetadata(name string) bool {
	stem, isMetadata := strings.CutSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
	version, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSuffix(stem, ".gz"), "v"), "-")
	return isMetadata && version != "" && strings.Trim(version, "0123456789") == ""
}

// MayHold reports whether a slash-separated path could be a table's data or log. For other files nobody needs to look for a table.
func MayHold(file string) bool {
	switch path.Ext(file) {
	case ".parquet", ".avro", ".orc":
		return true
	}
	return slices.ContainsFunc(Kinds, func(k Kind) bool {
		if k.IsLogFile != nil {
			return k.IsLogFile(path.Base(file))
		}
		return strings.HasPrefix(file, k.LogFolder+"/") || strings.Contains(file, "/"+k.LogFolder+"/")
	})
}

// Refusal is the failure of what lies in a table of this kind. subject starts the message, as "is" or "lies in".
func (k Kind) Refusal(subject string) error {
	return storage.Errorf(storage.StatusUnsupported, "%s %s table, whose files also hold rows that were deleted or replaced, so their "+
		"sum is no count; count the table with %s, export it to a plain folder, or name one file alone", subject, k.name, k.reader)
}
