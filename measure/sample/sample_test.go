package sample_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"testing"

	"github.com/weighbridge/weighbridge/measure/sample"
)

func generate(t *testing.T, shape sample.Shape, size int64, seed uint64) (data []byte, records int64) {
	t.Helper()
	var out bytes.Buffer
	records, err := sample.Write(&out, shape, size, seed)
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), records
}

// parse counts records with the standard library, and fails on any that is malformed.
func parse(t *testing.T, shape sample.Shape, data []byte) (records int64) {
	t.Helper()
	if shape.Name == "jsonl" || shape.Name == "pgtext" {
		for line := range bytes.Lines(data) {
			if !json.Valid(line) && (shape.Name == "jsonl" || bytes.Count(line, []byte("\t")) != 6) {
				t.Fatalf("malformed line %q", line)
			}
			records++
		}
		return records
	}
	reader := csv.NewReader(bytes.NewReader(data))
	reader.LazyQuotes = shape.Name == "stray"
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return int64(len(rows) - 1)
}

func TestWriteReportsTheRecordsThatItWrote(t *testing.T) {
	for _, shape := range sample.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			for _, size := range []int64{0, 1, 5000, 1 << 20} {
				data, records := generate(t, shape, size, 7)
				parsed := parse(t, shape, data)
				if records != parsed {
					t.Errorf("size %d: reported %d records, wrote %d", size, records, parsed)
				}
				over := int64(len(data)) - size
				if over < 0 || over > 4000 {
					t.Errorf("size %d: wrote %d bytes", size, len(data))
				}
			}
		})
	}
}

func TestTheSeedDecidesTheBytes(t *testing.T) {
	for _, shape := range sample.Shapes {
		first, _ := generate(t, shape, 20000, 1)
		again, _ := generate(t, shape, 20000, 1)
		other, _ := generate(t, shape, 20000, 2)
		if !bytes.Equal(first, again) || bytes.Equal(first, other) {
			t.Errorf("%s does not follow its seed", shape.Name)
		}
	}
}

func TestWriteReportsFailure(t *testing.T) {
	reader, writer := io.Pipe()
	reader.CloseWithError(io.ErrShortWrite)
	if _, err := sample.Write(writer, sample.Shapes[0], 1000, 1); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v, want the writer's error", err)
	}
	if _, err := sample.Write(io.Discard, sample.Shape{Name: "plain"}, 1000, 1); err == nil {
		t.Error("a shape that is not from Shapes was accepted")
	}
}

func BenchmarkWrite(b *testing.B) {
	const size = 256 << 20
	for _, shape := range sample.Shapes {
		b.Run(shape.Name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				if _, err := sample.Write(io.Discard, shape, size, 1); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
