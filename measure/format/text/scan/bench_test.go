package scan_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/sample"
)

// benchmarkBytes is how much a count reads at a time, so that the data is in the CPU cache as it is in a count.
const benchmarkBytes = 256 << 10

func forShapes(b *testing.B, run func(b *testing.B, syntax scan.Syntax, data []byte)) {
	b.Helper()
	for _, shape := range sample.Shapes {
		var file bytes.Buffer
		if _, err := sample.Write(&file, shape, benchmarkBytes, 1); err != nil {
			b.Fatal(err)
		}
		data := file.Bytes()[:benchmarkBytes]
		syntax := scan.Syntax{Delimiter: ",", Quote: '"'}
		firstLine := data[:scan.NextLine(data)]
		switch {
		case firstLine[0] == '{':
			syntax = scan.Syntax{}
		case bytes.ContainsRune(firstLine, '\t'):
			syntax = scan.Syntax{Delimiter: "\t", CopyText: true}
		}
		for row := range scan.New(syntax).Rows(data) {
			syntax.Columns = row.Fields
			if syntax.Quote != 0 {
				syntax.HeaderRows[0], syntax.ByteOrderMark = string(data[:row.TextEnd]), "\ufeff"
				data = data[row.End:]
			}
			break
		}
		b.Run(shape.Name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			run(b, syntax, data)
		})
	}
}

func BenchmarkScan(b *testing.B) {
	for _, k := range scan.Kernels() {
		b.Run(k, func(b *testing.B) {
			forShapes(b, func(b *testing.B, syntax scan.Syntax, data []byte) {
				s := scan.NewOn(k, syntax)
				for b.Loop() {
					s.Reset(syntax)
					s.Feed(data)
				}
			})
		})
	}
}

// BenchmarkEncodingCSV measures encoding/csv at its fastest settings, for the portable kernel to be compared with.
func BenchmarkEncodingCSV(b *testing.B) {
	forShapes(b, func(b *testing.B, syntax scan.Syntax, data []byte) {
		if syntax.Quote == 0 {
			b.Skip("not CSV")
		}
		for b.Loop() {
			r := csv.NewReader(bytes.NewReader(data))
			r.ReuseRecord, r.LazyQuotes, r.FieldsPerRecord = true, true, -1
			var err error
			for err == nil {
				_, err = r.Read()
			}
			if !errors.Is(err, io.EOF) {
				b.Fatal(err)
			}
		}
	})
}
