package detect

import (
	"path/filepath"
	"strings"
)

// fileName is what a file's name says about its content.
type fileName struct {
	// extension is in lower case. For a compressed file it is the inner one, so ".csv" for orders.csv.gz.
	extension string
	// content says in words what the file should hold, or is empty for a name that allows any text.
	content string
	// binary is set if the file should not be text at all.
	binary bool
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

func isTableExtension(extension string) bool {
	switch extension {
	case ".csv", ".tsv", ".tab", ".psv", ".ssv":
		return true
	}
	return false
}

func isJSONLinesExtension(extension string) bool {
	return extension == ".jsonl" || extension == ".ndjson"
}

func parseFileName(name string) fileName {
	file := fileName{extension: extensionOf(name)}
	if isTableExtension(file.extension) {
		file.content = "a table"
	}
	switch file.extension {
	case ".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".lz4":
		inner := extensionOf(strings.TrimSuffix(name, filepath.Ext(name)))
		return fileName{inner, "compressed data", true}
	case ".zip", ".tar", ".tgz", ".7z", ".rar":
		file.content, file.binary = "an archive", true
	case ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods":
		file.content, file.binary = "a workbook", true
	case ".parquet", ".avro", ".orc", ".arrow", ".feather", ".sqlite", ".dbf", ".sav", ".dta", ".sas7bdat":
		file.content, file.binary = "a binary table", true
	case ".json", ".geojson", ".jsonl", ".ndjson":
		file.content = "JSON"
	}
	return file
}

func (file fileName) isJSON() bool { return strings.Contains(file.extension, "json") }

func (file fileName) isJSONLines() bool { return isJSONLinesExtension(file.extension) }

func (d *detector) hasTableExtension() bool { return isTableExtension(d.extension) }
