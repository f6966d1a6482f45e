package plan

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// Target is the database or format for which a plan's tables were sized.
type Target struct {
	// Name is as --target takes it, and Title as people write it.
	Name  string `json:"name"`
	Title string `json:"title"`
	// Assumptions are sentences, to be shown with the sizes.
	Assumptions []string `json:"assumptions"`
}

// Loaded is the space that a table, or all the tables, will take in a target.
type Loaded struct {
	// Bytes is TableBytes plus IndexBytes, and lies from LowBytes to HighBytes.
	Bytes      int64 `json:"bytes"`
	TableBytes int64 `json:"table_bytes"`
	IndexBytes int64 `json:"index_bytes"`
	LowBytes   int64 `json:"low_bytes"`
	HighBytes  int64 `json:"high_bytes"`
	// WALBytes is what the load writes to the write-ahead log. It is no part of Bytes.
	WALBytes int64         `json:"wal_bytes,omitempty"`
	Indexes  []LoadedIndex `json:"indexes,omitempty"`
	// SampledTypes is set if no schema gave the columns, so that the size has no indexes.
	SampledTypes bool `json:"sampled_types,omitempty"`
	// Rough is set if the records are an estimate with no interval, so that the range bounds nothing.
	Rough bool `json:"rough,omitempty"`
	// Incomplete is set for a total that leaves out some tables or files.
	Incomplete bool `json:"incomplete,omitempty"`
	// Uncovered names each index or type that the model does not cover, and says what was done instead.
	Uncovered []string `json:"uncovered,omitempty"`
}

// Add adds another table. It adds the ends of the ranges too, since a model errs alike for all tables.
func (l *Loaded) Add(other *Loaded) {
	l.Bytes += other.Bytes
	l.TableBytes += other.TableBytes
	l.IndexBytes += other.IndexBytes
	l.LowBytes += other.LowBytes
	l.HighBytes += other.HighBytes
	l.WALBytes += other.WALBytes
	l.Rough = l.Rough || other.Rough
}

// Range is the two ends in words.
func (l *Loaded) Range() string {
	if l.Rough {
		return "roughly " + strings.TrimPrefix(wording.SizeRange(l.LowBytes, l.HighBytes), "about ")
	}
	return wording.SizeRange(l.LowBytes, l.HighBytes)
}

// UnsizedTables counts the tables that were weighed, and that a target could not size.
func (p *Plan) UnsizedTables() (n int) {
	for _, t := range p.Tables {
		if t.Unsized != "" {
			n++
		}
	}
	return n
}

// LoadedIndex is the space that one index will take.
type LoadedIndex struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	// Scattered is set if keys arrive out of order, so that the load is fast only while the index fits in memory.
	Scattered bool `json:"scattered,omitempty"`
}
