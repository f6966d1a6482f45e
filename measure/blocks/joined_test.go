package blocks_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

func TestCopiesOfTheHeaderAreNotPassedOn(t *testing.T) {
	const parts, each = 5, 7000
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	for name, c := range map[string]struct {
		mark, header, row string
		isUTF16           bool
	}{
		"plain":         {header: "id,note\n", row: "%d,\"a\nid,note\nb\"\n"},
		"marks":         {mark: "\ufeff", header: "\"id\",\"note\"\r\n", row: "%d,x\r\n"},
		"units":         {header: "id,note\n[pcs],\n", row: "%d,x\n"},
		"a row end":     {header: "id+|note&|\r\n", row: "%d+|a\r\nb&|\r\n"},
		"UTF-16":        {mark: "\ufeff", header: "id,note\r\n", row: "%d,x\r\n", isUTF16: true},
		"UTF-16, kanji": {mark: "\ufeff", header: "番号,名前\r\n", row: "%d,山田\r\n", isUTF16: true},
	} {
		encode := func(text string) string {
			if c.isUTF16 {
				text, _ = utf16.NewEncoder().String(text)
			}
			return text
		}
		var joined, rows strings.Builder
		for i := range parts * each {
			if i%each == 0 {
				joined.WriteString(c.mark + c.header)
			}
			fmt.Fprintf(&joined, c.row, i)
			fmt.Fprintf(&rows, c.row, i)
		}
		// The last part is empty.
		text, head, want := encode(joined.String()+c.mark+c.header), encode(c.mark+c.header), encode(rows.String())
		table := open(t, "t.csv", text, dialect.Settings{})

		var listed strings.Builder
		var records int64
		for block, err := range blocks.Ranges(table, blocks.ByRecords(3000)) {
			must(t, err)
			listed.WriteString(text[block.Offset:][:block.Bytes])
			records += block.Records
		}
		if listed.String() != want || records != parts*each {
			t.Errorf("%s: the ranges hold %d records in %d bytes, want %d in %d", name, records, listed.Len(), parts*each, len(want))
		}

		written, err := blocks.WriteParts(t.Context(), table, blocks.IntoParts(3), t.TempDir(), false, measure.NewPool(2))
		must(t, err)
		var bodies []byte
		for _, part := range written {
			data, err := os.ReadFile(part.Path)
			must(t, err)
			bodies = append(bodies, bytes.TrimPrefix(data, []byte(head))...)
		}
		if len(written) != 3 || string(bodies) != want {
			t.Errorf("%s: %d parts hold %d bytes, want 3 with %d", name, len(written), len(bodies), len(want))
		}

		batches, err := batch(t.Context(), table.Path, measure.Options{}, blocks.Batcher{Columns: []string{"2"}})
		must(t, err)
		var batched [][]byte
		for _, b := range batches {
			batched = append(batched, b.Records...)
		}
		if string(slices.Concat(batched...)) != rows.String() {
			t.Errorf("%s: the batches hold %d records, want %d", name, len(batched), parts*each)
		}
	}
}

func TestRaggedRowsAreNotCutInsideQuotes(t *testing.T) {
	text := "id,name,city,note\n" + strings.Repeat("1,Ann\n2\n3,Bob,Oslo,\"call\nlater\"\n4,Cy\n", 250)
	for _, block := range cut(t, open(t, "t.csv", text, dialect.Settings{}), blocks.ByRecords(7)) {
		if part := text[block.Offset:][:block.Bytes]; strings.Count(part, `"`)%2 != 0 {
			t.Fatalf("a block is %q", part)
		}
	}
}
