// Package mysql sizes a table in InnoDB: its records, the pages that a load fills with them, and the extents
// that hold the pages. The figure is MySQL 8's, and the range also holds MariaDB's.
package mysql

import (
	"context"
	"math"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/keys"
)

// Model is the target "mysql".
var Model = target.Model{Name: "mysql", Title: "MySQL", Size: size, Assumptions: assumptions}

func assumptions(opts target.Options) []string {
	load := "Rows are loaded by LOAD DATA in the order of the files, with all indexes in place."
	if opts.IgnoreKeys {
		load = "Rows are loaded by LOAD DATA in the order of the files, with the primary key in place; other indexes are added afterwards."
	}
	return []string{
		"MySQL 8 or later with InnoDB's defaults: DYNAMIC rows, 16 KiB pages and utf8mb4. The range also holds MariaDB.",
		load,
		"The size is data_length plus index_length after ANALYZE TABLE. A table's file is up to 12 MB larger, " +
			"which the range holds for tables of over 100 MB.",
		"Types that MySQL lacks are those of columns --ddl mysql: uuid is char(36), text is longtext and jsonb is json.",
		"The write-ahead log is what the load writes to the redo log, which reuses its space. The undo log and the binary log are left out.",
	}
}

// A table's file grows 4 MiB at a time, and keeps some free extents.
const (
	fileSlackBytes = 12e6
	// From this size on the range holds the file too. Below it, that would make the range too wide to use.
	minFileBytes = 100e6
)

func size(ctx context.Context, defined *target.Table, opts target.Options) (plan.Loaded, error) {
	t := newTable(defined)
	t.doubtRows()
	// A unique key that is added afterwards rebuilds a table which has no primary key.
	rows := t.sizeTree(t.clustered, load{isClustered: true, isBuilt: opts.IgnoreKeys && t.clustered.Unique && !t.clustered.Primary})
	loaded := plan.Loaded{TableBytes: int64(rows.likely) * pageBytes}
	low, high, redo := rows.low, rows.high, rows.redoBytes
	add := func(name string, size tree) {
		bytes := int64(size.likely) * pageBytes
		loaded.Indexes = append(loaded.Indexes, plan.LoadedIndex{Name: name, Bytes: bytes, Scattered: size.order == keys.Random})
		loaded.IndexBytes += bytes
		low, high, redo = low+size.low, high+size.high, redo+size.redoBytes
	}
	for _, i := range t.secondary {
		if err := ctx.Err(); err != nil {
			return plan.Loaded{}, err
		}
		how := load{isBuilt: opts.IgnoreKeys}
		if rows.order != keys.Ascending && !i.Unique {
			how.ties = t.clustered.Keys
		}
		add(i.Name, t.sizeTree(i, how))
	}
	for _, i := range t.searches {
		add(i.Name, t.sizeSearch(i))
	}
	loaded.Bytes = loaded.TableBytes + loaded.IndexBytes
	loaded.LowBytes, loaded.HighBytes = int64(low)*pageBytes, int64(high)*pageBytes
	if loaded.Bytes >= minFileBytes {
		loaded.HighBytes += fileSlackBytes
	}
	loaded.WALBytes, loaded.Uncovered = int64(redo), t.uncovered
	return loaded, nil
}

// doubtRows widens the range for the types and the table options that the model does not cover.
func (t *table) doubtRows() {
	var unknown layout
	for place, column := range t.Columns {
		if _, isCovered := storageOf(column.Type); !isCovered {
			unknown = append(unknown, t.columns[place])
		}
	}
	if len(unknown) > 0 && len(t.Rows) > 0 {
		// Their values may take from a quarter of their text to three times as much.
		share := t.valueBytes(unknown) / (t.valueBytes(t.clustered.fields) + headerBytes*float64(t.Records))
		t.clustered.doubt.low *= 1 - 0.75*share
		t.clustered.doubt.high *= 1 + 2*share
	}
	for _, option := range t.Omitted {
		if !changesStorage(option) {
			continue
		}
		t.note("The table has %s, and is sized as an InnoDB table with DYNAMIC rows.", option)
		t.clustered.doubt = doubt{0.25, max(1.3, t.clustered.doubt.high)}
		for i := range t.secondary {
			t.secondary[i].doubt.low *= 0.25
		}
	}
}

// changesStorage reports whether a table option asks for another engine, row format or compression.
func changesStorage(option string) bool {
	words := strings.Fields(strings.ToUpper(strings.NewReplacer("=", " ", "'", " ", "`", " ").Replace(option)))
	if len(words) < 2 {
		return false
	}
	switch words[0] {
	case "ENGINE", "ROW_FORMAT", "KEY_BLOCK_SIZE", "COMPRESSION", "PAGE_COMPRESSED":
		return !strings.Contains(" INNODB DYNAMIC DEFAULT NONE OFF 0 ", " "+words[1]+" ")
	}
	return false
}

// valueBytes is what those fields take in all the table's rows.
func (t *table) valueBytes(fields layout) float64 {
	total := t.sum(t.records(fields, mySQL))
	return max(0, total.bytes+total.offBytes-headerBytes*float64(t.Records))
}

// sizeSearch is a guess for an index that is no B-tree.
func (t *table) sizeSearch(i ddl.Index) tree {
	t.note("The index %s uses %s, and is taken to be as large as the values in it.", i.Name, strings.ToUpper(i.Method))
	var fields layout
	for _, key := range i.Keys {
		if key.Column < 0 {
			// An expression could use any of them.
			fields = t.columns
			break
		}
		fields = append(fields, t.columns[key.Column])
	}
	pages := max(1, math.Ceil(t.valueBytes(fields)/pageBytes))
	// A FULLTEXT index has eleven tables of its own, and adds a key to the rows.
	const leastHighPages, bytesPerRow = 16, 60
	high := reserved(3*pages+bytesPerRow*float64(t.Records)/pageBytes, 0) + leastHighPages
	return tree{order: keys.Random, likely: pages, high: high}
}
