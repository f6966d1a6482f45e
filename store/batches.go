package store

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// filesPerRow is small enough that a page of files decodes few results that it does not show.
	filesPerRow = 100
	// Compressing a text shorter than minCompressedBytes would save no page of the database.
	minCompressedBytes = 4 << 10
)

// The zstd constructors fail only for invalid options.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil,
			zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<17))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// batch is the results in one row of set_files: a JSON array, as text or compressed with zstd.
type batch struct {
	text   string
	packed []byte
}

func encodeBatches(rows []fileRow) (batches []batch, err error) {
	results := make([]any, 0, filesPerRow)
	for some := range slices.Chunk(rows, filesPerRow) {
		results = results[:0]
		for _, row := range some {
			results = append(results, row.result)
		}
		text, err := json.Marshal(results)
		switch {
		case err != nil:
			return nil, err
		case len(text) < minCompressedBytes:
			batches = append(batches, batch{text: string(text)})
		default:
			// EncodeAll allocates for the worst case, so a copy takes less memory.
			batches = append(batches, batch{packed: slices.Clone(compressor().EncodeAll(text, nil))})
		}
	}
	return batches, nil
}

func (b batch) decode(results any) error {
	if b.text != "" {
		return json.Unmarshal([]byte(b.text), results)
	}
	text, err := decompressor().DecodeAll(b.packed, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, results)
}
