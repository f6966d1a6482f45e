// Package mysql sizes a table in InnoDB: its records, the pages that a load fills with them, and the extents
// that hold the pages. The figure is MySQL 8's, and the range also holds MariaDB's.
package mysql

import (
	"context"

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
		"The size is data_length plus index_length after ANALYZE TABLE. A table's file is up to about 10 MB and 1% larger, " +
			"which the range holds for tables of over 100 MB.",
		"Types that MySQL lacks are those of columns --ddl mysql: uuid is char(36), text is longtext and jsonb is json.",
		"The write-ahead log is what the load writes to the redo log, which reuses its space. The undo log and the binary log are left out.",
	}
}

// A table's file grows 4 MiB at a time, and keeps some free extents.
const (
	fileSlackBytes, fileSlackPercent = 10e6, 1
	// From this size on the range holds the file too. Below it, that would make the range too wide to use.
	minFileBytes = 100e6
)

func size(ctx context.Context, defined *target.Table, opts target.Options) (plan.Loaded, error) {
	t := newTable(defined)
	t.doubtTypes()
	t.doubtOptions()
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
		loaded.HighBytes += fileSlackBytes + loaded.Bytes*fileSlackPercent/100
	}
	loaded.WALBytes, loaded.Uncovered = int64(redo), t.uncovered
	return loaded, nil
}
