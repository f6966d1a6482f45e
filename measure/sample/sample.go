// Package sample writes seeded data files whose record counts are known, for tests, benchmarks and
// the web app's sample data.
package sample

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
)

// Shape is a kind of sample file, such as quoted CSV or JSON Lines. Take one from [Shapes].
type Shape struct {
	Name        string
	FileName    string
	Description string

	header func() string
	// row appends one record. In a shape whose rows vary in length, a higher level makes a longer record.
	row func(b []byte, r *rand.Rand, level int) []byte
	// level, if set, chooses how long the next rows are, from the fraction of the file written.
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
	rows := newGroupCache(shape, size, seed)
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
	// groupBytes is the least size of a recordGroup, chosen so that copying one costs more than drawing it.
	groupBytes = 256
)

// recordGroup is the text of a few generated records.
type recordGroup struct {
	text    []byte
	records int64
}

// groupCache hands out generated records again in random order, since copying is much quicker than formatting.
// A group is generated when it is first drawn, so small files stay cheap.
type groupCache struct {
	shape   Shape
	random  *rand.Rand
	slots   int
	groups  [levels][]recordGroup
	scratch []byte
}

func newGroupCache(shape Shape, size int64, seed uint64) *groupCache {
	return &groupCache{shape: shape, random: rand.New(rand.NewPCG(seed, 0)), slots: int(min(max(size>>16, 512), 4096))}
}

func (p *groupCache) draw(level int) recordGroup {
	if p.groups[level] == nil {
		p.groups[level] = make([]recordGroup, p.slots)
	}
	slot := &p.groups[level][p.random.IntN(p.slots)]
	if slot.text == nil {
		*slot = p.generate(level, groupBytes)
	}
	return *slot
}

func (p *groupCache) generate(level, leastBytes int) recordGroup {
	var records int64
	for p.scratch = p.scratch[:0]; len(p.scratch) < leastBytes; records++ {
		p.scratch = p.shape.row(p.scratch, p.random, level)
	}
	return recordGroup{text: slices.Clone(p.scratch), records: records}
}
