package main

import (
	"archive/zip"
	"compress/gzip"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
)

// packedAs compresses or archives content, as the name says.
func packedAs(t *testing.T, name, content string) string {
	t.Helper()
	var packed strings.Builder
	var w io.Writer
	var closer io.Closer
	if filepath.Ext(name) == ".zip" {
		archive := zip.NewWriter(&packed)
		member, err := archive.Create("child.csv")
		mustBe(t, err)
		w, closer = member, archive
	} else {
		compressor := gzip.NewWriter(&packed)
		w, closer = compressor, compressor
	}
	_, err := io.WriteString(w, content)
	mustBe(t, err)
	mustBe(t, closer.Close())
	return packed.String()
}

func TestAPackedFileIsACopyOnlyIfItsContentIs(t *testing.T) {
	rows, array := csvOf(50_000), `[{"id": 1}, {"id": 2}]`
	for _, c := range []struct {
		name, content, packedName, packedContent string
		records                                  int
	}{
		{"child.csv", rows, "child.csv.gz", rows, 50_000},
		{"child.csv", rows, "child.zip", rows, 50_000},
		{"child.csv", rows + "1,2\n", "child.csv.gz", rows + "1,3\n", 100_002},
		{"child.csv", rows + "1,2\n", "child.zip", rows + "1,3\n", 100_002},
		{"child.json", array, "child.json.gz", array, 2},
		{"child.json", array, "child.json.gz", strings.Replace(array, "2", "3", 1), 4},
	} {
		dir, counts := t.TempDir(), filepath.Join(t.TempDir(), "counts")
		mustBe(t, writeBelow(filepath.Join(dir, c.name), c.content))
		mustBe(t, writeBelow(filepath.Join(dir, c.packedName), packedAs(t, c.packedName, c.packedContent)))
		mustBe(t, writeBelow(counts, fmt.Sprint("child,", c.records)))
		runCommand(t, "plan", dir, "--loaded", counts).expect(t, exitDone, "The counts match in 1 table")
	}
}
