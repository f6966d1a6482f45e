package trial

import (
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

const (
	// The probe fills three segments of the log, so it waits for the disk as a long load does.
	probeRows = 25_000
	// probeRowBytes is just too short to be compressed.
	probeRowBytes = 1900
	// A load of less than probeWorthBytes is over before the disk matters.
	probeWorthBytes = 100 << 20
)

// measureWAL times rows that the server makes by itself, so that neither the link nor the parsing counts.
func (t *trial) measureWAL(deadline time.Time) error {
	var bytes int64
	for _, table := range t.tables {
		bytes += table.sample.TextBytes
	}
	if t.result.SkippedWAL || bytes < probeWorthBytes {
		return nil
	}
	t.progress("timing the write-ahead log")
	name := ddl.Postgres.Quote(ddl.Name{Text: t.server.schema, Quoted: true}, ddl.Name{Text: uniqueName(scratchPrefix)})
	return t.session.transaction(deadline, func() error {
		w := &stopwatch{session: t.session}
		w.run(w.define, []string{"CREATE TABLE " + name + " (filler text)"})
		seconds := w.run(w.exec, []string{fmt.Sprintf("INSERT INTO %s SELECT repeat('x', %d) FROM generate_series(1, %d)", name, probeRowBytes, probeRows)})
		if w.err == nil {
			t.result.WALBytesPerSecond = probeRows * probeRowBytes / seconds
		}
		return w.err
	})
}
