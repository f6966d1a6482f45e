// Package export writes a report as HTML, XLSX, CSV, JSON or text. [report.Build] has already escaped
// control characters; this package escapes markup and spreadsheet formulas.
package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/report"
)

// Format is a file format that a report can be exported in. Its Extension starts with the dot.
type Format struct{ Name, Extension, MediaType string }

// Formats lists the formats that [Write] accepts.
var Formats = []Format{
	{"html", ".html", "text/html; charset=utf-8"},
	{"xlsx", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"},
	{"csv", ".csv", "text/csv; charset=utf-8"},
	{"json", ".json", "application/json"},
	{"text", ".txt", "text/plain; charset=utf-8"},
}

// Lookup finds a format by its name or its extension, in any letter case.
func Lookup(name string) (Format, bool) {
	name = "." + strings.ToLower(strings.TrimPrefix(name, "."))
	i := slices.IndexFunc(Formats, func(f Format) bool { return name == "."+f.Name || name == f.Extension })
	if i < 0 {
		return Format{}, false
	}
	return Formats[i], true
}

// FileName names a report's download after its title and date.
func (f Format) FileName(r report.Report) string {
	return cmp.Or(FileStem(strings.ToLower(r.Title)), "report") + r.Time.Format("-2006-01-02") + f.Extension
}

// FileStem turns a title into the start of a file name: its words joined by hyphens, cut to 50 characters.
func FileStem(title string) string {
	const maxLetters = 50
	words := strings.FieldsFunc(title, func(c rune) bool { return !unicode.In(c, unicode.L, unicode.M, unicode.Nd) })
	stem := []rune(strings.Join(words, "-"))
	return strings.TrimSuffix(string(stem[:min(len(stem), maxLetters)]), "-")
}

// Write writes a report in the format of that name.
func Write(w io.Writer, format string, r report.Report) error {
	// The buffer keeps its first error for Flush, so the writers need not check each line.
	out := bufio.NewWriterSize(w, 64<<10)
	var err error
	switch format {
	case "html":
		err = writeHTML(out, r)
	case "xlsx":
		err = writeWorkbook(out, sheetsOf(r))
	case "csv":
		err = writeCSV(out, r)
	case "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(r)
	case "text":
		writeText(out, r)
	default:
		err = fmt.Errorf("%q is not a format of report", format)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}
