package postgres

import (
	"math"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

const (
	// recordHeader is a log record's own header, its reference to a page and the length of its data.
	recordHeader = 24 + 20 + 2
	// checkpointBytes is the log between two checkpoints, with max_wal_size at its default of 1 GB.
	checkpointBytes = 33 << 24
)

// wal adds up what a load writes to the write-ahead log.
type wal struct {
	bytes float64
	// scattered has the relations whose old pages the load keeps changing. Each is logged whole after a checkpoint.
	scattered []scattered
}

// scattered is an index, which grows with the load, or a parent table, which does not.
type scattered struct {
	pages, changes float64
	isParent       bool
}

func (w *wal) addHeap(l *load, heap *packer) {
	// COPY writes one record for each page that a batch of rows touches.
	const batchRows, batchBytes = 1000, 64 << 10
	records := float64(l.Records)
	visits := heap.visits/max(1, heap.tuples)*records + max(records/batchRows, float64(l.TextBytes)/batchBytes)
	w.bytes += min(visits, records) * (recordHeader + 4 + maxAlign/2)
	w.bytes += l.Total(func(row int) float64 {
		const rowHeader, chunkHeader = 7, 5 + 3
		bytes := align(rowHeader+l.rows[row].length-tupleHeader, 2)
		for length := range l.rows[row].chunks {
			bytes += align(recordHeader+chunkHeader+length-tupleHeader, maxAlign)
		}
		return float64(bytes)
	}).Sum
}

func (w *wal) addInserts(entries, tupleBytes float64) {
	w.bytes += entries * (recordHeader + 2 + tupleBytes)
}

func (w *wal) addBtree(x *indexLoad, b *btree, leaves, tupleBytes float64) {
	if x.IgnoreKeys {
		w.bytes += leaves * pageBytes * b.fill
		return
	}
	w.addInserts(float64(x.indexed.Records), tupleBytes)
	if b.splits > 0 {
		// A split logs the entries that move, the high key and the entry for the parent.
		perSplit := 2*(recordHeader+tupleBytes) + 40
		w.bytes += leaves * (perSplit + (b.movedBytes+b.passes*(recordHeader+6)+4*b.postings)/b.splits)
	}
	if x.isScattered {
		w.scattered = append(w.scattered, scattered{pages: leaves, changes: float64(x.indexed.Records)})
	}
}

func (w *wal) addHash(x *indexLoad, entries, pages float64) {
	// An insert also changes the meta page, and splits move each entry about once.
	w.addInserts(entries, hashEntry+4)
	if !x.IgnoreKeys {
		w.bytes += 2 * entries * hashEntry
		w.scattered = append(w.scattered, scattered{pages: pages, changes: entries})
	}
}

func (w *wal) addGuessed(x *indexLoad, pages float64) {
	w.bytes += pages * pageBytes
	if !x.IgnoreKeys {
		w.bytes += 4 * pages * pageBytes
		w.scattered = append(w.scattered, scattered{pages: pages, changes: float64(x.indexed.Records)})
	}
}

// addLocks counts the lock that a foreign key's check takes on each parent row, once in a transaction.
func (w *wal) addLocks(l *load) {
	for _, foreign := range l.ForeignKeys {
		var parts []ddl.Key
		for _, place := range foreign.Columns {
			parts = append(parts, ddl.Key{Column: place})
		}
		key := l.describe(l.Table, parts, false)
		w.bytes += key.Distinct * float64(align(recordHeader+8, maxAlign))
		parent := l.Parents[foreign.Parent]
		if parent == nil || parent.Records == 0 || foreign.Parent == l.Name {
			continue
		}
		// The parent's pages are from before the last checkpoint. Their number is a guess from its text.
		rowBytes := min(toastThreshold, tupleHeader+linePointer+maxAlign/2+float64(parent.UnpackedBytes)/float64(parent.Records))
		pages := float64(parent.Records) * rowBytes / pageBytes
		w.bytes -= pages * math.Expm1(-key.Distinct/pages) * pageBytes
		if key.Scattered() {
			w.scattered = append(w.scattered, scattered{pages: pages, changes: key.Distinct, isParent: true})
		}
	}
}

// total follows the load from a checkpoint, in steps. Whole pages bring the next checkpoint nearer, and so make more of themselves.
func (w *wal) total() float64 {
	const steps = 64
	total := w.bytes
	first := checkpointBytes / max(1, w.bytes)
	for step := range steps {
		done := (float64(step) + 0.5) / steps
		if done < first {
			continue
		}
		// Find the share of the load that lies between two checkpoints.
		low, high := 0.0, first
		for range 40 {
			share := (low + high) / 2
			if share*w.bytes+w.pageImages(done, share) < checkpointBytes {
				low = share
			} else {
				high = share
			}
		}
		total += w.pageImages(done, high) / min(high, max(1-first, 1.0/steps)) / steps
	}
	return total * pageBytes / emptyPage
}

// pageImages is the bytes of the distinct pages that a share of the load touches, at a point in it.
func (w *wal) pageImages(done, share float64) (bytes float64) {
	for _, relation := range w.scattered {
		// An image leaves out the free space of a page.
		pages, fill := relation.pages*done, 0.7
		if relation.isParent {
			pages, fill = relation.pages, 1
		}
		bytes -= pages * math.Expm1(-relation.changes*share/pages) * fill * pageBytes
	}
	return bytes
}
