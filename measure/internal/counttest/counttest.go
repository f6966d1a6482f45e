// Package counttest makes files and counts them, for the tests of the formats.
package counttest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/sample"
)

// Compressors are the programs that Compress can run.
var Compressors = []string{"gzip", "zstd", "bzip2", "xz"}

// Compress runs the real program, and skips the test if that is not installed.
func Compress(t testing.TB, program string, data []byte) []byte {
	t.Helper()
	return scantest.Pipe(t, data, program, "-1", "-c")
}

// Member is a file to put in an archive.
type Member struct {
	Name string
	Data []byte
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TarOf packs the members into a tar.
func TarOf(t testing.TB, members ...Member) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, m := range members {
		Must(t, w.WriteHeader(&tar.Header{Name: m.Name, Size: int64(len(m.Data)), Mode: 0o600}))
		_, err := w.Write(m.Data)
		Must(t, err)
	}
	Must(t, w.Close())
	return out.Bytes()
}

// ZipOf packs the members into a zip.
func ZipOf(t testing.TB, members ...Member) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		part, err := w.Create(m.Name)
		Must(t, err)
		_, err = part.Write(m.Data)
		Must(t, err)
	}
	Must(t, w.Close())
	return out.Bytes()
}

// RowsOfTable is CSV with a header and n records.
func RowsOfTable(n int) []byte {
	table := []byte("id,cargo,kg\n")
	for i := range n {
		table = fmt.Appendf(table, "%d,sand %d,%d\n", i, i*7919%1000, i*31%977)
	}
	return table
}

// CountData counts data as a file of that name.
func CountData(t *testing.T, name string, data []byte, settings dialect.Settings) measure.Counts {
	t.Helper()
	return MustCount(t, measure.Options{Format: settings}, SaveFile(t, t.TempDir(), name, data))
}

// Outline gives each result as member:records or member:status, followed by its finding codes.
func Outline(counts measure.Counts) string {
	var results []string
	for _, file := range counts.Files {
		result := string(file.Status)
		if file.Weight != nil {
			result = fmt.Sprint(file.Records)
		}
		if file.Member != "" {
			result = file.Member + ":" + result
		}
		for _, finding := range file.Findings {
			result += "+" + finding.Code
		}
		results = append(results, result)
	}
	return strings.Join(results, " ")
}

// ExpectOutline checks that a file and a pipe of the same data both give the wanted Outline.
func ExpectOutline(t *testing.T, name string, data []byte, settings dialect.Settings, want string) {
	t.Helper()
	if counts := CountData(t, name, data, settings); Outline(counts) != want {
		t.Errorf("%s: got %s (%s), want %s", name, Outline(counts), counts.Files[0].Error, want)
	}
	if counts := MustCount(t, measure.Options{Format: settings, Stdin: bytes.NewReader(data)}, "-"); Outline(counts) != want {
		t.Errorf("%s through a pipe: got %s (%s), want %s", name, Outline(counts), counts.Files[0].Error, want)
	}
}

// SaveFile writes a file, and returns its path.
func SaveFile(t *testing.T, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// SampleData is about size bytes of a shape, and the number of its records.
func SampleData(t *testing.T, shape sample.Shape, size int64) (data []byte, records int64) {
	t.Helper()
	var file bytes.Buffer
	records, err := sample.Write(&file, shape, size, 1)
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), records
}

// MustCount ends the test if the count as a whole fails.
func MustCount(t *testing.T, opts measure.Options, locations ...string) measure.Counts {
	t.Helper()
	counts, err := measure.Count(t.Context(), locations, opts)
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

// NewMember is a file of that name and content.
func NewMember(name string, data []byte) Member { return Member{name, data} }
