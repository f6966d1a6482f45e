package plan

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Trial is what a trial load measured. It is plain data, to be stored and given to later plans as [Rates.Trial].
// It does not name the database, but the reasons of its Rejections may quote values from the files.
type Trial struct {
	ServerVersion string    `json:"server_version"`
	StartedAt     time.Time `json:"started_at"`
	Seconds       float64   `json:"seconds"`
	// SharedBuffersBytes, CacheBytes and MaxWALBytes are the server's shared_buffers, effective_cache_size and max_wal_size.
	SharedBuffersBytes int64 `json:"shared_buffers_bytes"`
	CacheBytes         int64 `json:"effective_cache_bytes"`
	MaxWALBytes        int64 `json:"max_wal_bytes"`
	// SkippedWAL is set if the trial's tables wrote no write-ahead log, although a real load would.
	SkippedWAL bool `json:"skipped_wal,omitempty"`
	// WALBytesPerSecond is how fast one connection wrote the write-ahead log, or 0 if that was not measured.
	WALBytesPerSecond float64 `json:"wal_bytes_per_second,omitempty"`
	// ConnectSeconds is the time to connect, and RoundTripSeconds that of a statement with nothing to do.
	ConnectSeconds   float64 `json:"connect_seconds"`
	RoundTripSeconds float64 `json:"round_trip_seconds"`
	// Scaling has rising numbers of connections, from 2.
	Scaling    []Speedup    `json:"scaling"`
	Tables     []TrialTable `json:"tables"`
	Rejections []Rejection  `json:"rejections"`
	// Notes are sentences on how the trial differed from a real load.
	Notes []string `json:"notes"`
}

// CheckedRecords is how many sampled records the server accepted or rejected.
func (t *Trial) CheckedRecords() (records int64) {
	for _, table := range t.Tables {
		records += table.CheckedRecords
	}
	return records
}

// RejectedTables is how many tables had rows rejected.
func (t *Trial) RejectedTables() int {
	tables := map[string]bool{}
	for _, r := range t.Rejections {
		tables[r.Table] = true
	}
	return len(tables)
}

// Untried lists the tables of whose rows the server said nothing.
func (t *Trial) Untried() (untried []Unchecked) {
	for _, table := range t.Tables {
		isRejected := func(r Rejection) bool { return r.Table == table.Name }
		if table.Untimed != "" && table.CheckedRecords == 0 && !slices.ContainsFunc(t.Rejections, isRejected) {
			untried = append(untried, Unchecked{Table: table.Name, Reason: table.Untimed})
		}
	}
	return untried
}

// Speedup is how many times as much some connections load together as one does alone.
type Speedup struct {
	Connections int     `json:"connections"`
	Factor      float64 `json:"factor"`
}

// TrialTable is the cost of a table's sample.
type TrialTable struct {
	Name string `json:"name"`
	// Fingerprint is that of the definition that was tried.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Untimed says why the table has no times.
	Untimed string `json:"untimed,omitempty"`
	// CheckedRecords is how many records of the sample the server accepted or rejected.
	CheckedRecords int64 `json:"checked_records"`
	// Records and Bytes are the weight, in the files, of the rows that were timed. That was done Runs times.
	Records int64 `json:"records"`
	Bytes   int64 `json:"bytes"`
	Runs    int   `json:"runs"`
	TrialTimes
	// Noisy is set if the runs never agreed, or had time for only a small part of the sample.
	Noisy bool `json:"noisy,omitempty"`
	// RecordBytes is the space that a record takes in the table.
	RecordBytes float64      `json:"record_bytes"`
	Indexes     []TrialIndex `json:"indexes,omitempty"`
	ForeignKeys []TrialKey   `json:"foreign_keys,omitempty"`
	// Lacks names what the real table has and the trial's did not. LacksIndex is set if an index is among them.
	Lacks      []string `json:"lacks,omitempty"`
	LacksIndex bool     `json:"lacks_index,omitempty"`
}

// TrialTimes are the parts of the time to load a sample.
type TrialTimes struct {
	// CopySeconds is the load into a table with no index.
	CopySeconds float64 `json:"copy_seconds"`
	// IndexSeconds and KeySeconds are what indexes and foreign keys add if they are in place.
	IndexSeconds float64 `json:"index_seconds"`
	KeySeconds   float64 `json:"key_seconds"`
	// AddIndexSeconds and AddKeySeconds are the times to add them afterwards.
	AddIndexSeconds float64 `json:"add_index_seconds"`
	AddKeySeconds   float64 `json:"add_key_seconds"`
}

// TrialIndex is what a forecast needs to know of an index.
type TrialIndex struct {
	Name        string  `json:"name"`
	RecordBytes float64 `json:"record_bytes"`
	// Scattered is as in [LoadedIndex].
	Scattered bool `json:"scattered,omitempty"`
}

// TrialKey is what a forecast needs to know of a foreign key.
type TrialKey struct {
	Parent string `json:"parent"`
	// Jumps is the share of records whose parent row is not beside that of the record before.
	Jumps float64 `json:"jumps"`
}

// Rejection is the rows of a table's sample that the server refused for one cause.
type Rejection struct {
	Table string `json:"table"`
	// Column is "" if the cause is the whole row, and lists the columns of a key that repeats.
	Column string `json:"column,omitempty"`
	// Code is the server's SQLSTATE.
	Code string `json:"code"`
	// Rows is how many rows the server refused before the trial stopped asking. Share is about what part of all
	// the table's records are like them.
	Rows     int           `json:"rows"`
	Share    float64       `json:"share"`
	Examples []RejectedRow `json:"examples"`
}

// RejectedRow is a record that the server refused.
type RejectedRow struct {
	Path string `json:"path"`
	// Line counts from 1, and is 0 if it is not known.
	Line int64 `json:"line,omitempty"`
	// Reason is in the server's words.
	Reason string `json:"reason"`
}

// Place is the file, with the line if it is known.
func (r RejectedRow) Place() string {
	if r.Line == 0 {
		return r.Path
	}
	return fmt.Sprintf("%s:%d", r.Path, r.Line)
}

// Extent says in words how many records are rejected.
func (r Rejection) Extent() string {
	switch {
	case r.Share >= 0.995:
		return "all or nearly all rows"
	case r.Share >= 0.0001:
		return fmt.Sprintf("roughly %.2g%% of the rows", 100*r.Share)
	}
	return wording.Plural(r.Rows, "row") + " of the sample"
}

// Fingerprint changes when a definition does. It is "" for nil, which stands for sampled types.
func Fingerprint(definition *ddl.Table) string {
	if definition == nil {
		return ""
	}
	text, _ := json.Marshal(definition) // It holds only strings, numbers and lists.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
