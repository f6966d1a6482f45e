package store

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// filesPerRow is small enough that a page of files reads little besides its own.
	filesPerRow = 100
	// A text shorter than leastPackedBytes would save no page of the database.
	leastPackedBytes = 4 << 10
)

// These fail only for options that have no meaning.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(2), zstd.WithWindowSize(1<<17))
		return encoder
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil)
		return decoder
	})
)

// batch is the results in one row of set_files: a JSON array, as text or packed.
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
		switch text, err := json.Marshal(results); {
		case err != nil:
			return nil, err
		case len(text) < leastPackedBytes:
			batches = append(batches, batch{text: string(text)})
		default:
			batches = append(batches, batch{packed: slices.Clone(packer().EncodeAll(text, nil))}) // It leaves room for the worst case.
		}
	}
	return batches, nil
}

func (b batch) decode(results any) error {
	if b.text != "" {
		return json.Unmarshal([]byte(b.text), results)
	}
	text, err := unpacker().DecodeAll(b.packed, nil)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, results)
}
