package avro_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
)

func TestEveryCodecGivesTheSameRows(t *testing.T) {
	const want = "id | cargo | kg\n-5 | sand 0 | 0\n-4 | sand 1 | 0.25\n-1 | null | 0.5\n4 | sand 0 | 0.75\n" +
		"11 | sand 1 | 1\n20 | sand 2 | 1.25\n31 | null | 1.5\n44 | sand 1 | 1.75\n"
	for _, codec := range []string{"null", "deflate", "snappy", "zstandard", "bzip2", "xz"} {
		preview, err := measure.Preview(t.Context(), "testdata/cargo-"+codec+".avro", measure.Options{})
		counttest.Must(t, err)
		if got := counttest.PreviewText(preview); got != want {
			t.Errorf("%s: got\n%s", codec, got)
		}
	}
}

func TestTypes(t *testing.T) {
	preview := counttest.PreviewOf(t, counttest.Testdata(t, "types.avro"))
	const rows = "price | day | at | state | code | tags | stock | link\n" +
		"-12.05 | 2026-03-01 | 2026-03-01 12:30:45.25 | wet | 0x00ff | [null, dry, 7] | {sand: 0.5} | {next: {next: null}}\n"
	const types = "decimal(9, 2) | date | timestamp-millis | enum | fixed(2) | array<union<enum, int>> | map<float> | record<next: Link>"
	if counttest.PreviewText(preview) != rows || counttest.ColumnTypes(preview.Columns) != types {
		t.Errorf("got\n%s%s", counttest.PreviewText(preview), counttest.ColumnTypes(preview.Columns))
	}
}

func TestLengthsInABlockDoNotDecideTheMemory(t *testing.T) {
	huge := binary.AppendVarint(nil, 1<<40)
	oneRecord := func(schema, codec string, data []byte) []byte { return appendBlock(header(schema, codec), 1, data) }
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"a block of 1 TiB":    {append(append(header(`"long"`, "null"), 2), huge...), "more than the 64 MiB"},
		"a string of 1 TiB":   {oneRecord(`"string"`, "null", huge), "damaged"},
		"a trillion nulls":    {oneRecord(`{"type": "array", "items": "null"}`, "null", huge), "more values than"},
		"an endless record":   {oneRecord(`{"type": "record", "name": "R", "fields": [{"name": "r", "type": "R"}]}`, "null", nil), "more values than"},
		"Snappy's own length": {oneRecord(`"long"`, "snappy", append(binary.AppendUvarint(nil, 1<<30), 0, 0, 0, 0)), "more than the 64 MiB"},
		"an unknown codec":    {oneRecord(`"long"`, "lzo", nil), `"lzo"`},
		"a deep schema":       {oneRecord(strings.Repeat("[", 5000)+strings.Repeat("]", 5000), "null", nil), "100 levels"},
	} {
		var got string
		allocated := counttest.AllocatedBy(func() { got = counttest.PreviewText(counttest.PreviewOf(t, c.data)) })
		if !strings.Contains(got, c.want) || allocated > 8<<20 {
			t.Errorf("%s: got %q with %d bytes allocated", name, got, allocated)
		}
	}
}

// FuzzAvro requires that a file and a pipe count alike, and that what counts has a preview.
func FuzzAvro(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.avro")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		counttest.Must(f, err)
		f.Add(data)
	}
	pool, dir := measure.NewPool(1), f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		piped := counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(data), Pool: pool}, "-")
		stored := counttest.MustCount(t, measure.Options{Pool: pool}, counttest.SaveFile(t, dir, "fuzzed", data))
		preview, err := measure.Preview(t.Context(), "-", measure.Options{Stdin: bytes.NewReader(data), Pool: pool})
		counttest.Must(t, err)
		if piped.Files[0].Format.Kind != "avro" && stored.Files[0].Format.Kind != "avro" {
			return
		}
		if counttest.Outline(piped) != counttest.Outline(stored) || preview.Error != "" {
			t.Fatalf("a pipe gives %s, a file %s, and the preview %q", counttest.Outline(piped), counttest.Outline(stored), preview.Error)
		}
	})
}
