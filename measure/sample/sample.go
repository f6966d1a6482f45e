// Package sample writes seeded data files whose record counts are known, for tests, benchmarks and
// a first look at Weighbridge.
package sample

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
)

// Shape is a kind of file. Take one from [Shapes].
type Shape struct {
	Name        string
	FileName    string
	Description string

	header func() string
	// row appends one record. Shapes whose rows vary along the file make them longer with level.
	row func(b []byte, r *rand.Rand, level int) []byte
	// level, if set, chooses the level of the next rows from the fraction of the file written.
	level func(r *rand.Rand, done float64, previous int) int
}

// Write writes the shape's header and then whole records until size bytes are reached, so it
// overshoots by less than one record. The same arguments always give the same bytes.
func Write(w io.Writer, shape Shape, size int64, seed uint64) (records int64, err error) {
	if shape.row == nil {
		return 0, fmt.Errorf("sample: %q is not one of Shapes", shape.Name)
	}
	out := bufio.NewWriterSize(w, int(min(max(size, 1), 256<<10)))
	var written int64
	if shape.header != nil {
		n, _ := out.WriteString(shape.header()) // a later write or Flush repeats the error
		written = int64(n)
	}
	rows := newPool(shape, size, seed)
	for level := 0; written < size; {
		if shape.level != nil {
			level = shape.level(rows.random, float64(written)/float64(size), level)
		}
		next := rows.draw(level)
		if int64(len(next.text)) > size-written {
			next = rows.generate(level, 1)
		}
		if _, err := out.Write(next.text); err != nil {
			return 0, err
		}
		written += int64(len(next.text))
		records += next.records
	}
	if err := out.Flush(); err != nil {
		return 0, err
	}
	return records, nil
}

const (
	levels = 12
	// pieceBytes is enough for copying a piece to cost more than choosing it.
	pieceBytes = 256
)

// piece is a few consecutive records.
type piece struct {
	text    []byte
	records int64
}

// pool reuses pieces in random order, since copying is much quicker than formatting. A piece is
// made when it is first drawn, so small files stay cheap.
type pool struct {
	shape   Shape
	random  *rand.Rand
	slots   int
	pieces  [levels][]piece
	scratch []byte
}

func newPool(shape Shape, size int64, seed uint64) *pool {
	return &pool{shape: shape, random: rand.New(rand.NewPCG(seed, 0)), slots: int(min(max(size>>16, 512), 4096))}
}

func (p *pool) draw(level int) piece {
	if p.pieces[level] == nil {
		p.pieces[level] = make([]piece, p.slots)
	}
	slot := &p.pieces[level][p.random.IntN(p.slots)]
	if slot.text == nil {
		*slot = p.generate(level, pieceBytes)
	}
	return *slot
}

func (p *pool) generate(level, leastBytes int) piece {
	var records int64
	for p.scratch = p.scratch[:0]; len(p.scratch) < leastBytes; records++ {
		p.scratch = p.shape.row(p.scratch, p.random, level)
	}
	return piece{text: slices.Clone(p.scratch), records: records}
}
