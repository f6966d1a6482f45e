package blocks

import (
	"slices"
	"sort"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
)

// Budget is the memory that a load may take.
type Budget struct {
	MemoryBytes int64 `json:"memory_bytes"`
	// Workers each hold one block at a time.
	Workers int64 `json:"workers"`
	// Overhead is how many bytes of memory the loader takes for each byte of the file.
	Overhead float64 `json:"overhead"`
}

// Choice is one size of block and what it costs.
type Choice struct {
	Records int64 `json:"records"`
	Blocks  int64 `json:"blocks"`
	// MemoryBytes is the memory if every worker holds the largest block that this number of records can make.
	MemoryBytes int64 `json:"memory_bytes"`
	Fits        bool  `json:"fits"`
}

// Advice is a recommended block size, with some smaller and larger sizes to compare it with.
type Advice struct {
	Budget Budget `json:"budget"`
	// Recommended is the largest that fits and leaves no worker without a block. It is nil if none fits.
	Recommended *Choice  `json:"recommended,omitempty"`
	Choices     []Choice `json:"choices"`
}

// Advise recommends a block size for a budget. It goes by where the records are largest, not by their mean size.
func Advise(t *measure.IndexedFile, b Budget) Advice {
	b.Workers, b.Overhead = max(b.Workers, 1), max(b.Overhead, 1)
	advice := Advice{Budget: b, Choices: []Choice{}}
	points := t.Checkpoints()
	choose := func(records int64) Choice {
		c := Choice{Records: records, Blocks: (t.Records + records - 1) / records}
		largest := records * t.Format.RecordLength
		if largest == 0 {
			largest = maxBlockBytes(points, records)
		}
		c.MemoryBytes = int64(float64(min(largest*min(b.Workers, c.Blocks), t.End-t.Start)) * b.Overhead)
		c.Fits = c.MemoryBytes <= b.MemoryBytes
		return c
	}

	share := (t.Records + b.Workers - 1) / b.Workers
	best := int64(sort.Search(int(share), func(n int) bool { return !choose(int64(n) + 1).Fits }))
	if best < share {
		best = twoDigits(best)
	}
	if best > 0 {
		advice.Recommended = new(choose(best))
	}
	for _, times := range []float64{0.01, 0.1, 0.5, 1, 2, 10} {
		records := min(max(int64(float64(max(best, 1))*times), 1), t.Records)
		if records > 0 && !slices.ContainsFunc(advice.Choices, func(c Choice) bool { return c.Records == records }) {
			advice.Choices = append(advice.Choices, choose(records))
		}
	}
	return advice
}

// maxBlockBytes is an upper bound on the size of any n consecutive records. It is too high by at most
// two gaps between checkpoints.
func maxBlockBytes(points []format.Checkpoint, n int64) (bytes int64) {
	end := 0
	for i := range len(points) - 1 {
		for end = max(end, i+1); end < len(points)-1 && points[end].Records < points[i+1].Records+n; {
			end++
		}
		// A checkpoint stands before its line ending, which takes up to four bytes.
		bytes = max(bytes, points[end].Offset+4-points[i].Offset)
	}
	return bytes
}

// twoDigits rounds down to a number that people can type.
func twoDigits(n int64) int64 {
	if n < 100 {
		return n
	}
	return 10 * twoDigits(n/10)
}
