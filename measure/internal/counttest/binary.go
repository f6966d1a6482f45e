package counttest

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Testdata reads a file of the package's testdata folder.
func Testdata(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	Must(t, err)
	return data
}

// PreviewOf previews data in a pipe.
func PreviewOf(t testing.TB, data []byte) measure.FilePreview {
	t.Helper()
	preview, err := measure.Preview(t.Context(), "-", measure.Options{Stdin: bytes.NewReader(data)})
	Must(t, err)
	return preview
}

// PreviewText has a line for each row, with " | " between its fields, and then one for each finding and for any error.
func PreviewText(p measure.FilePreview) string {
	var text strings.Builder
	for _, row := range p.Rows {
		text.WriteString(strings.Join(row.Fields, " | ") + "\n")
	}
	for _, finding := range p.Findings {
		text.WriteString(finding.Message + "\n")
	}
	return text.String() + p.Error
}

// ColumnTypes joins the types of some columns with " | ".
func ColumnTypes(columns []weight.Column) string {
	var types []string
	for _, column := range columns {
		types = append(types, column.Type)
	}
	return strings.Join(types, " | ")
}

// MustEstimate ends the test if the estimate as a whole fails.
func MustEstimate(t testing.TB, opts measure.Options, locations ...string) measure.Estimates {
	t.Helper()
	estimates, err := measure.Estimate(t.Context(), locations, opts)
	Must(t, err)
	return estimates
}

// AllocatedBy is how many bytes the whole process allocates during work.
func AllocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
