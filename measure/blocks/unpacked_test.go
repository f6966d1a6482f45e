package blocks_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
)

// splitToFolder gives the content of each file that a split into three parts leaves, and its manifest apart.
func splitToFolder(t *testing.T, name string, data []byte) (files map[string]string, manifest blocks.Manifest, err error) {
	t.Helper()
	dir, location := t.TempDir(), name
	if name != "-" {
		location = save(t, name, string(data))
	}
	table, err := measure.OpenUnpacked(t.Context(), location, dir, measure.Options{Stdin: bytes.NewReader(data)})
	if err == nil {
		_, err = blocks.WriteParts(t.Context(), table, blocks.IntoParts(3), dir, false, measure.NewPool(2))
		must(t, table.File.Close())
	}
	entries, _ := os.ReadDir(dir)
	files = map[string]string{}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		if strings.HasSuffix(entry.Name(), ".manifest.json") {
			must(t, json.Unmarshal(text, &manifest))
			text = nil
		}
		files[entry.Name()] = string(text)
	}
	return files, manifest, err
}

func TestPackedInputGivesThePartsOfItsTable(t *testing.T) {
	rows := string(counttest.RowsOfTable(20_000))
	for name, text := range map[string]string{
		"stdin.csv":   "Export of 1 May\n\n" + rows + rows + "\n(40000 rows affected)\n",
		"stdin.json":  `{"data":[` + strings.Repeat(`{"a":"]"},`, 40_000) + `{"a":1}],"next":null}`,
		"stdin.jsonl": strings.Repeat(`{"a":1}`+"\n", 40_000),
	} {
		data := []byte(text)
		want, plain, err := splitToFolder(t, name, data)
		must(t, err)
		members := []counttest.Member{
			{Name: "out/_SUCCESS"}, {Name: "out/" + name, Data: data},
			{Name: "out/SHA256SUMS", Data: fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(data), name)},
		}
		packed := map[string][]byte{
			"-":     counttest.Compress(t, "gzip", data),
			"a.zip": counttest.ZipOf(t, members...),
			"a.tar": counttest.TarOf(t, members...),
			"a.tgz": counttest.Compress(t, "gzip", counttest.TarOf(t, members...)),
		}
		for program, suffix := range map[string]string{"gzip": ".gz", "zstd": ".zst", "bzip2": ".bz2", "xz": ".xz"} {
			packed[name+suffix] = counttest.Compress(t, program, data)
		}
		for source, data := range packed {
			got, manifest, err := splitToFolder(t, source, data)
			if err != nil || len(got) != 4 || !reflect.DeepEqual(got, want) {
				t.Errorf("%s in %s: %d files unlike those of the plain table; %v", name, source, len(got), err)
			}
			if manifest.Source != source || manifest.Format.Packing == "" || !reflect.DeepEqual(manifest.Blocks, plain.Blocks) ||
				strings.HasPrefix(source, "a.") != (manifest.Member == "out/"+name) {
				t.Errorf("%s in %s: the manifest is %+v", name, source, manifest)
			}
		}
	}
}

func TestPackedInputThatCannotBeCutLeavesNothing(t *testing.T) {
	rows := counttest.RowsOfTable(20_000)
	gzipped := counttest.Compress(t, "gzip", rows)
	one, other := counttest.NewMember("a.csv", rows), counttest.NewMember("b.csv", rows)
	for _, c := range []struct {
		name string
		data []byte
		want string
	}{
		{"t.csv.gz", gzipped[:len(gzipped)-4], "finished"},
		{"-", gzipped[:len(gzipped)/2], "finished"},
		{"t.csv.gz", counttest.Compress(t, "gzip", append(rows, `1,"open`...)), "never closed"},
		{"t.zip", counttest.ZipOf(t, one, other), "holds 2 tables, such as a.csv and b.csv"},
		{"-", counttest.TarOf(t, one), "from a pipe"},
	} {
		if files, _, err := splitToFolder(t, c.name, c.data); len(files) > 0 || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %d files and %v, want %q", c.name, len(files), err, c.want)
		}
	}
	_, err := measure.OpenIndexed(t.Context(), save(t, "t.csv.gz", string(gzipped)), measure.Options{})
	if err == nil || !strings.Contains(err.Error(), "byte offsets, since it is packed with gzip") {
		t.Errorf("offsets into gzip: got %v", err)
	}
}
