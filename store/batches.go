package store

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/weighbridge/weighbridge/measure/weight"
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
	// results is their number. Only encodeBatches sets it.
	results int
}

func encodeBatches(rows []fileRow) (batches []batch, err error) {
	results := make([]any, 0, filesPerRow)
	// Equal shares leave no batch tiny when one that was full gains a result.
	for left := (len(rows) + filesPerRow - 1) / filesPerRow; left > 0; left-- {
		some := rows[:(len(rows)+left-1)/left]
		rows = rows[len(some):]
		results = results[:0]
		for _, row := range some {
			results = append(results, row.result)
		}
		text, err := json.Marshal(results)
		switch {
		case err != nil:
			return nil, err
		case len(text) < minCompressedBytes:
			batches = append(batches, batch{text: string(text), results: len(some)})
		default:
			// EncodeAll allocates for the worst case, so a copy takes less memory.
			batches = append(batches, batch{packed: slices.Clone(compressor().EncodeAll(text, nil)), results: len(some)})
		}
	}
	return batches, nil
}

func (b batch) unpack() ([]byte, error) {
	if b.text != "" {
		return []byte(b.text), nil
	}
	return decompressor().DecodeAll(b.packed, nil)
}

func (b batch) decode(results any) error {
	text, err := b.unpack()
	if err != nil {
		return err
	}
	return json.Unmarshal(text, results)
}

// maxCachedBytes is of JSON, and holds the results of about 80,000 small files.
const maxCachedBytes = 48 << 20

// countCache has decoded batches, so that a folder's earlier results are not decoded again at each new file.
// A batch's own bytes are its key, so an entry is never out of date.
type countCache struct {
	mu      sync.Mutex
	batches map[string]cachedCounts
	bytes   int
}

type cachedCounts struct {
	results []weight.FileCount
	bytes   int
}

// decode returns results that must not be changed.
func (c *countCache) decode(b batch) (results []weight.FileCount, err error) {
	c.mu.Lock()
	cached, found := c.batches[string(b.packed)]
	c.mu.Unlock()
	if found {
		return cached.results, nil
	}
	text, err := b.unpack()
	if err == nil {
		err = json.Unmarshal(text, &results)
	}
	if err == nil && len(b.packed) > 0 {
		c.add(string(b.packed), cachedCounts{results, len(text)})
	}
	return results, err
}

// add makes room at random. Dropping the oldest would give no hit at all to a folder that is larger than the cache.
func (c *countCache) add(key string, counts cachedCounts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.batches == nil {
		c.batches = map[string]cachedCounts{}
	}
	c.bytes += counts.bytes - c.batches[key].bytes
	c.batches[key] = counts
	for other, dropped := range c.batches {
		if c.bytes <= maxCachedBytes {
			break
		}
		delete(c.batches, other)
		c.bytes -= dropped.bytes
	}
}

// forget drops a batch that the database no longer has.
func (c *countCache) forget(b batch) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes -= c.batches[string(b.packed)].bytes
	delete(c.batches, string(b.packed))
}
