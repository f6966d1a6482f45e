package listing_test

import (
	"archive/tar"
	"archive/zip"
	"crypto/md5"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/weighbridge/weighbridge/measure"
)

// countEverywhere counts the same files in a folder, by a glob, in a tar and in a zip, and lists each
// result as its name and its records or status.
func countEverywhere(t *testing.T, texts map[string]string, check func(where string, results []string)) {
	t.Helper()
	files, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o600}
	}
	pack := func(name string, write func(io.Writer) []error) {
		var packed strings.Builder
		for _, err := range append(write(&packed), os.WriteFile(filepath.Join(dir, name), []byte(packed.String()), 0o600)) {
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	pack("d.tar", func(out io.Writer) []error { w := tar.NewWriter(out); return []error{w.AddFS(files), w.Close()} })
	pack("d.zip", func(out io.Writer) []error { w := zip.NewWriter(out); return []error{w.AddFS(files), w.Close()} })
	if err := os.CopyFS(filepath.Join(dir, "d"), files); err != nil {
		t.Fatal(err)
	}
	for _, where := range []string{"d", "d/*", "d.tar", "d.zip"} {
		counts, err := measure.Count(t.Context(), []string{filepath.Join(dir, where)}, measure.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var results []string
		for _, file := range counts.Files {
			result := string(file.Status)
			if file.Weight != nil {
				result = fmt.Sprint(file.Records)
			}
			results = append(results, filepath.Base(file.Path)+" "+result)
		}
		slices.Sort(results)
		check(where, results)
	}
}

func TestCompanionsAreNotDataButTablesWithTheirNamesAre(t *testing.T) {
	const rows, signature = "id,kg\n1,20\n2,30\n", "-----BEGIN PGP SIGNATURE-----\n\nabc\n-----END PGP SIGNATURE-----\n"
	sum := fmt.Sprintf("%x", md5.Sum([]byte(rows)))
	want := []string{"a.csv 2", "cargo_manifest 2", "grid.asc 2", "leaf.sig 2", "manifest.csv 2", "manifest.json 2", "url_hashes.csv 2"}
	countEverywhere(t, map[string]string{
		"a.csv": rows, "cargo_manifest": rows, "grid.asc": rows, "leaf.sig": rows, "manifest.csv": rows,
		"manifest.json":  `{"entries": [{"url": "https://example.org/1"}, {"url": "https://example.org/2"}]}`,
		"url_hashes.csv": "path,hash\n/x?y," + sum + "\n/z," + sum + "\n",

		"orders_manifest":    `{"entries": [{"url": "s3://lake/a.csv"}]}`,
		"copy.manifest.json": `{"entries": [{"url": "s3://lake/a.csv", "mandatory": true}]}`,
		"_spark_metadata/0":  "v1\n{}\n", "__magic/job-1/a.csv": rows, "__magic_job-2/a.csv": rows,
		"SHA384SUMS": "x\n", "SHA384SUMS.gpg": "x\n", "a.csv.sha224": "x\n", "hashes.csv": "Hash,Path\n" + sum + ",C:\\out\\a.csv\n",
		"a.csv.asc": signature, "a.csv.sig": "x\n", "a.csv.gpg": "\x89\x01\x33\x04\x00\x01\x0a\x00", "a.csv.minisig": "x\n",
	}, func(where string, got []string) {
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", where, got)
		}
	})
}

func TestACountNamesThePartsThatDisagreeWithAManifest(t *testing.T) {
	const rows = "1,20\n2,30\n"
	want := []string{"0000_part_00 2", "0001_part_00 cut_off", "0002_part_00 missing", "b_manifest malformed"}
	countEverywhere(t, map[string]string{
		"0000_part_00": rows, "0001_part_00": rows[:5], "b_manifest": `{"entries": [{"u`,
		"manifest": `{"entries": [{"url": "s3://x/y/0000_part_00", "meta": {"content_length": 10}},
			{"url": "s3://x/y/0001_part_00", "meta": {"content_length": 10}}, {"url": "s3://x/y/0002_part_00"}]}`,
	}, func(where string, got []string) {
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", where, got)
		}
	})
}
