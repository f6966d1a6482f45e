package plan

import (
	"cmp"
	"math"
)

// These allow for what a small sample cannot show. They come from real loads into PostgreSQL with its default
// settings; docs/trial.md has the results.
const (
	// orderedGrowth and scatteredGrowth are what each doubling of an index adds to the time to use it. One that is
	// used out of order also falls out of the CPU's cache.
	orderedGrowth   = 0.03
	scatteredGrowth = 0.11
	// realParentCost is a check against a committed table with all its columns, over one against the trial's bare keys.
	realParentCost = 1.12
	// evictSeconds is the time to swap a changed page of shared_buffers for one in the system's cache.
	evictSeconds = 6e-6
	// diskReadSeconds is the time to read a page from a network disk.
	diskReadSeconds = 500e-6
	// usualWALSpeed is in bytes a second, for a trial that did not measure it.
	usualWALSpeed = 300e6
	// writeShare is the time to write a byte of a table out, over that to log one. A sample stays in the buffers.
	writeShare = 0.4
)

// These are PostgreSQL's own.
const (
	pageBytes = 8192
	// pageFill is how full random keys leave a page. Its image in the log has only that part.
	pageFill = 0.7
	// keyIndexBytes is the space for each record in the index that a foreign key looks up.
	keyIndexBytes = 25
	// entryWALBytes is the log of an index's entry, or of the lock on a parent row.
	entryWALBytes = 65
	// A checkpoint starts after checkpointShare of max_wal_size, or after checkpointSeconds.
	checkpointShare   = 1 / 1.9
	checkpointSeconds = 300
)

// workingSet is the pages that a load changes out of order.
type workingSet struct {
	// touches is how many of them each record changes.
	touches float64
	// parentBytes are there from the start, and indexBytes grow with the load.
	parentBytes, indexBytes float64
}

// mean is that of a figure over the load, given the size of the set at each moment.
func (w workingSet) mean(figure func(bytes float64) float64) (mean float64) {
	const steps = 32
	if w.touches == 0 {
		return 0
	}
	for step := range steps {
		mean += figure(max(pageBytes, w.parentBytes+w.indexBytes*(float64(step)+0.5)/steps)) / steps
	}
	return mean
}

// misses is how many pages for each record are not in a cache.
func (w workingSet) misses(cacheBytes int64) float64 {
	return w.touches * w.mean(func(bytes float64) float64 { return max(0, 1-float64(cacheBytes)/bytes) })
}

// imageBytes is what whole pages add to the log, for each record. A page is logged whole at its first change after a
// checkpoint, and those pages bring the next checkpoint nearer.
func (w workingSet) imageBytes(maxWALBytes int64, recordWALBytes, recordSeconds float64) float64 {
	cycleBytes := float64(maxWALBytes) * checkpointShare
	if cycleBytes <= 0 {
		return 0
	}
	return w.mean(func(bytes float64) float64 {
		images := func(records float64) float64 {
			return -pageFill * bytes * math.Expm1(-records*w.touches*pageBytes/bytes)
		}
		// The search is for the records from one checkpoint to the next.
		low, high := 0.0, min(cycleBytes/recordWALBytes, checkpointSeconds/recordSeconds)
		for range 30 {
			middle := (low + high) / 2
			if middle*recordWALBytes+images(middle) < cycleBytes {
				low = middle
			} else {
				high = middle
			}
		}
		return images(high) / high
	})
}

func (t *Trial) memoryBytes() int64 { return max(t.CacheBytes, t.SharedBuffersBytes) }

// scale turns the times of a table's sample into those of the whole.
func (c *trialCosts) scale(cost *tableCost, size Size, isUnlogged bool) {
	t := cost.tried
	records := float64(size.Records)
	samples := records / float64(t.Records)
	doublings := max(0, math.Log2(samples))
	walSpeed := cmp.Or(c.WALBytesPerSecond, usualWALSpeed)
	tableBytes := records * t.RecordBytes
	cost.copy = t.CopySeconds*copyWork(size.Records, size.UnpackedBytes)/copyWork(t.Records, t.Bytes) + tableBytes*writeShare/walSpeed

	var hot workingSet
	cost.load = cost.copy + samples*(t.IndexSeconds*(1+doublings*cost.addIndexes(&hot, records))+t.KeySeconds*c.addParents(cost, &hot))
	entryBytes := entryWALBytes * float64(len(t.Indexes)+len(t.ForeignKeys))
	if c.SkippedWAL && !isUnlogged {
		cost.copy += tableBytes / walSpeed
		cost.load += (tableBytes + records*entryBytes) / walSpeed
	}
	cost.hotBytes = hot.parentBytes + hot.indexBytes
	cost.paging = records * hot.misses(c.SharedBuffersBytes) * evictSeconds
	if !isUnlogged {
		cost.paging += records * hot.imageBytes(c.MaxWALBytes, t.RecordBytes+entryBytes, cost.load/records) / walSpeed
	}
	cost.load += cost.paging
	cost.diskSeconds = records * hot.misses(c.memoryBytes()) * diskReadSeconds

	// The time to sort a record grows with the logarithm of their number.
	sorting := math.Log2(max(2, records)) / math.Log2(max(2, float64(t.Records)))
	cost.add = samples * (t.AddIndexSeconds*sorting + t.AddKeySeconds*(1+doublings*scatteredGrowth))
}

// addIndexes adds the scattered indexes to hot, and returns the mean growth of all.
func (cost *tableCost) addIndexes(hot *workingSet, records float64) (growth float64) {
	indexes := float64(len(cost.tried.Indexes))
	for _, index := range cost.tried.Indexes {
		if !index.Scattered {
			growth += orderedGrowth / indexes
			continue
		}
		growth += scatteredGrowth / indexes
		hot.touches++
		hot.indexBytes += index.RecordBytes * records
		cost.scattered = append(cost.scattered, index.Name)
	}
	return growth
}

// addParents adds the large parents that are read out of order to hot, and returns how many times as long a check
// takes as in the trial.
func (c *trialCosts) addParents(cost *tableCost, hot *workingSet) (factor float64) {
	t := cost.tried
	for _, key := range t.ForeignKeys {
		parents := float64(c.sizes[key.Parent].Records)
		growth := orderedGrowth + key.Jumps*(scatteredGrowth-orderedGrowth)
		doublings := math.Log2(max(1, parents/float64(t.Records)))
		factor += realParentCost * (1 + doublings*growth) / float64(len(t.ForeignKeys))
		// A small parent stays in memory, whatever else is read.
		bytes := parents * (c.recordBytes[key.Parent] + keyIndexBytes)
		if key.Jumps > 0.1 && bytes > float64(c.SharedBuffersBytes)/8 {
			// The check locks the parent's row, which changes its page. Its index is only read, which costs less.
			hot.touches += 1.25 * key.Jumps
			hot.parentBytes += bytes
			cost.scattered = append(cost.scattered, "the parent "+key.Parent)
		}
	}
	return factor
}
