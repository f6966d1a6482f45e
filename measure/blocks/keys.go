package blocks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
)

const (
	// maxKeys bounds memory. With no more distinct values than this, every figure is exact.
	maxKeys       = 50_000
	maxShownBytes = 120
)

// KeyWeight is the weight of the records that have one value.
type KeyWeight struct {
	// Value is cut short if it is long. Text that is not UTF-8 is taken to be Windows-1252.
	// A member of JSON Lines has its JSON text.
	Value   string `json:"value"`
	Records int64  `json:"records"`
	Bytes   int64  `json:"bytes"`
	// Missed is how many more bytes it may have had. If it is 0 the figures are exact.
	Missed int64 `json:"missed_bytes,omitempty"`
}

// KeyWeights is how a table's weight is spread over the values of a column.
type KeyWeights struct {
	Column string `json:"column"`
	// Name is the [ColumnLabel] of the column in the first table that has records.
	Name string `json:"name,omitempty"`
	// Heaviest is in order of bytes.
	Heaviest []KeyWeight `json:"heaviest"`
	Records  int64       `json:"records"`
	Bytes    int64       `json:"bytes"`
	// Distinct is the number of values, or 0 if there were too many to keep.
	Distinct int `json:"distinct,omitempty"`
}

// WeighKeys finds the n heaviest values of a column, over all the tables of a location.
func WeighKeys(ctx context.Context, location, column string, n int, opts measure.Options) (KeyWeights, error) {
	weights := KeyWeights{Column: column}
	tally := keyTally{seed: maphash.MakeSeed(), keys: map[uint64]*KeyWeight{}}
	err := measure.Read(ctx, location, opts, func(rows *format.Rows) error {
		if rows.Records == 0 {
			return nil
		}
		keys, err := newKeyReader(rows, []string{column}, nil)
		if err != nil {
			return err
		}
		var records int64
		for err == nil {
			err = cmp.Or(ctx.Err(), rows.Next(func(raw []byte, fields [][]byte) error {
				records++
				values, err := keys.read(records, raw, fields)
				if err != nil {
					return err
				} else if len(values) > 1 {
					return ColumnError{fmt.Errorf("%q names several columns; give one", column)}
				}
				tally.add(values[0], int64(len(raw)))
				weights.Records++
				weights.Bytes += int64(len(raw))
				return nil
			}))
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
		if weights.Name == "" && records > 0 {
			weights.Name = keys.labels()[0]
		}
		return keys.finish()
	})
	if err != nil {
		return KeyWeights{}, err
	}
	if tally.dropped == 0 {
		weights.Distinct = len(tally.keys)
	}
	heaviest := slices.SortedFunc(maps.Values(tally.keys), func(a, b *KeyWeight) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Value, b.Value))
	})
	for _, key := range heaviest[:min(n, len(heaviest))] {
		weights.Heaviest = append(weights.Heaviest, *key)
	}
	return weights, nil
}

// keyTally weighs keys in bounded memory, by forgetting the lighter half whenever it is full. A key that
// comes back may have lost as many bytes as the heaviest key that was forgotten.
type keyTally struct {
	seed    maphash.Seed
	keys    map[uint64]*KeyWeight
	dropped int64
}

func (t *keyTally) add(value []byte, bytes int64) {
	value = format.AsUTF8(value)
	hash := maphash.Bytes(t.seed, value)
	key := t.keys[hash]
	if key == nil {
		if len(t.keys) == maxKeys {
			t.forget()
		}
		key = &KeyWeight{Value: shortened(value), Missed: t.dropped}
		t.keys[hash] = key
	}
	key.Records, key.Bytes = key.Records+1, key.Bytes+bytes
}

func shortened(value []byte) string {
	if len(value) <= maxShownBytes {
		return string(value)
	}
	return strings.ToValidUTF8(string(value[:maxShownBytes]), "") + "…"
}

func (t *keyTally) forget() {
	most := make([]int64, 0, len(t.keys))
	for _, key := range t.keys {
		most = append(most, key.Bytes+key.Missed)
	}
	slices.Sort(most)
	t.dropped = most[len(most)/2]
	maps.DeleteFunc(t.keys, func(_ uint64, key *KeyWeight) bool { return key.Bytes+key.Missed <= t.dropped })
}
