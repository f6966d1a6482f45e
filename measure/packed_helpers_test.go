package measure_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

var compressors = []string{"gzip", "zstd", "bzip2", "xz"}

func compress(t testing.TB, program string, data []byte) []byte {
	t.Helper()
	return scantest.Pipe(t, data, program, "-1", "-c")
}

type member struct {
	name string
	data []byte
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tarOf(t testing.TB, members ...member) []byte {
	t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, m := range members {
		must(t, w.WriteHeader(&tar.Header{Name: m.name, Size: int64(len(m.data)), Mode: 0o600}))
		_, err := w.Write(m.data)
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func zipOf(t testing.TB, members ...member) []byte {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, m := range members {
		part, err := w.Create(m.name)
		must(t, err)
		_, err = part.Write(m.data)
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func rowsOfTable(n int) []byte {
	table := []byte("id,cargo,kg\n")
	for i := range n {
		table = fmt.Appendf(table, "%d,sand %d,%d\n", i, i*7919%1000, i*31%977)
	}
	return table
}

// weighData counts data as a file of that name.
func weighData(t *testing.T, name string, data []byte, settings dialect.Settings) measure.Counts {
	t.Helper()
	return mustCount(t, measure.Options{Format: settings}, saveFile(t, t.TempDir(), name, data))
}

// outline gives each result as member:records or member:status, followed by its finding codes.
func outline(counts measure.Counts) string {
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

// expectOutline holds a file and a pipe of the same data to one outline.
func expectOutline(t *testing.T, name string, data []byte, settings dialect.Settings, want string) {
	t.Helper()
	if counts := weighData(t, name, data, settings); outline(counts) != want {
		t.Errorf("%s: got %s (%s), want %s", name, outline(counts), counts.Files[0].Error, want)
	}
	if counts := mustCount(t, measure.Options{Format: settings, Stdin: bytes.NewReader(data)}, "-"); outline(counts) != want {
		t.Errorf("%s through a pipe: got %s (%s), want %s", name, outline(counts), counts.Files[0].Error, want)
	}
}
