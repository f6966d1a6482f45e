package postgres

import (
	"cmp"
	"math"
)

const (
	// A hash index holds a 4-byte hash of each value that is not NULL.
	hashEntry       = 16 + linePointer
	hashPageEntries = btreeRoom / hashEntry
)

func (x *indexLoad) sizeHash() estimate {
	place := x.Keys[0].Column
	entries := x.indexed.Total(func(row int) float64 {
		if place >= 0 && x.indexed.Rows[row].Values[place].Null {
			return 0
		}
		return 1
	})
	repeats := max(1, entries.Sum/max(1, x.describe(x.indexed, x.Keys, false).Distinct))
	perBucket := max(10, math.Floor(pageBytes*float64(cmp.Or(x.FillFactor, 75))/100/hashEntry))
	buckets := max(2, math.Ceil(entries.Sum/perBucket))
	var overflow float64
	if x.IgnoreKeys {
		buckets = allocatedBuckets(buckets)
		overflow = overflowPages(buckets, entries.Sum, repeats)
	} else {
		// An overflow page that a split frees stays in the file, so the most that were ever in use count.
		for then := buckets; then > max(1, buckets/2); then = math.Floor(then * 0.98) {
			overflow = max(overflow, overflowPages(then, entries.Sum*then/buckets, repeats))
		}
	}
	const bitmapPages = 1
	pages := x.indexOverhead() + bitmapPages + allocatedBuckets(buckets) + math.Round(overflow)
	x.isScattered = true
	x.wal.addHash(x, entries.Sum, pages)
	// The first buckets, and all those of a build, follow the server's guess at the rows, which a table that was
	// never analysed gets from its pages and its types.
	margin := pages * (0.05 + entries.Margin/max(1, entries.Sum))
	if repeats > 2 || x.IgnoreKeys || x.hasExpression() {
		margin += 0.3 * pages
	}
	if x.hasExpression() {
		x.note("The index %s is on an expression, whose values are taken to be distinct.", x.Name)
	}
	return exactly(pages).widen(margin, 2*margin+8)
}

// allocatedBuckets doubles, and from 512 on does so in four steps.
func allocatedBuckets(buckets float64) float64 {
	step := math.Exp2(math.Ceil(math.Log2(buckets)))
	if buckets > 512 {
		step /= 8
	}
	return math.Ceil(buckets/step) * step
}

// overflowPages allows for the buckets that have not yet been split in this round, which get twice the entries.
func overflowPages(buckets, entries, repeats float64) float64 {
	round := math.Exp2(math.Floor(math.Log2(buckets)))
	split := buckets - round
	return (round-split)*bucketOverflow(entries/round, repeats) + 2*split*bucketOverflow(entries/round/2, repeats)
}

// bucketOverflow is the mean for a bucket that gets a Poisson number of values.
func bucketOverflow(entries, repeats float64) (pages float64) {
	mean := entries / repeats
	for values := 1.0; values < mean+6*math.Sqrt(mean)+3; values++ {
		logFactorial, _ := math.Lgamma(values + 1)
		chance := math.Exp(values*math.Log(mean) - mean - logFactorial)
		pages += chance * (math.Ceil(values*repeats/hashPageEntries) - 1)
	}
	return pages
}

// sizeBRIN counts the least and the greatest value of each range of the table's pages.
func (x *indexLoad) sizeBRIN() estimate {
	const pagesPerRange, rangesPerMapPage = 128, 1360
	sizes, _ := x.entrySizes()
	entry := x.indexed.Total(func(row int) float64 { return float64(2*sizes[row] - indexTupleHeader + linePointer) })
	ranges := max(1, math.Ceil(x.heapPages/pagesPerRange))
	summaries := max(1, math.Ceil(ranges*entry.Sum/float64(max(1, x.indexed.Records))/btreeRoom))
	const freeSpaceMap = 3
	summarised := x.indexOverhead() + math.Ceil(ranges/rangesPerMapPage) + summaries + freeSpaceMap
	// A load summarises only the first range, and leaves the others to the next vacuum.
	size := estimate{low: 3, likely: x.indexOverhead() + 2 + freeSpaceMap, high: 1.5 * summarised}
	if x.IgnoreKeys {
		size.likely = summarised
	}
	return size
}
