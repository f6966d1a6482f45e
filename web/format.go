package web

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// DescribeFormat summarises a file's format in a line, such as `Delimited by "," · 3 columns · header · UTF-8`.
func DescribeFormat(f dialect.Format) string {
	var parts []string
	switch f.Kind {
	case dialect.Delimited:
		parts = append(parts, "Delimited")
		if f.Delimiter != "" {
			parts[0] += " by " + strconv.Quote(f.Delimiter)
		}
	case dialect.CopyText:
		if f.Dump == "mysqldump" || f.Dump == "mydumper" {
			parts = append(parts, "Delimited by "+strconv.Quote(f.Delimiter))
		} else {
			parts = append(parts, "PostgreSQL COPY text")
		}
	case dialect.Inserts:
		parts = append(parts, "INSERT statements")
	case dialect.JSONLines:
		parts = append(parts, "JSON Lines")
	case dialect.JSON:
		parts = append(parts, "JSON")
		if f.JSONKey != "" {
			parts[0] += ", the array under " + strconv.Quote(f.JSONKey)
		}
	case dialect.Workbook:
		parts = append(parts, "XLSX")
	case dialect.FixedWidth:
		parts = append(parts, "Fixed-width lines")
	case dialect.FixedLength:
		parts = append(parts, "Records of "+wording.Plural(f.RecordLength, "byte"))
	default:
		parts = append(parts, wording.Sentence(string(f.Kind)))
	}
	if f.RowEnd != "" {
		parts = append(parts, "rows end in "+strconv.Quote(f.RowEnd))
	}
	if f.Columns > 0 {
		parts = append(parts, wording.Plural(f.Columns, "column"))
	}
	if f.Header {
		parts = append(parts, "header")
	}
	parts = append(parts, f.Dump, strings.ToUpper(f.Encoding), f.Packing)
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// Timestamp writes a time for the page's script. In a data-time or data-day attribute, it has the script
// convert the time in UTC that starts the element's text or tooltip to the browser's zone.
func Timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// UploadLimit writes the largest upload's size in binary units, as --max-upload gives it.
func UploadLimit(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
