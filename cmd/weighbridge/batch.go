package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Unless --max-buffered is given, either of these fills the buffer.
const (
	defaultBuffered      = 100_000
	defaultBufferedBytes = 16 << 20
)

type batchFlags struct {
	sourceFlags
	by                []string
	records, buffered wholeNumber
	age, idle         period
	out               string
}

func newBatchCommand(global *globalFlags) *cobra.Command {
	f := batchFlags{sourceFlags: sourceFlags{global: global}}
	cmd := &cobra.Command{
		Use:   "batch FILE --by COLUMN",
		Short: "Group records by key, from a file or a live pipe",
		Long: "Group records by key, and print each batch as a line of JSON when it reaches any of its limits.\n" +
			"What is left is released at the end of the input, and on Ctrl-C. FILE may be - for standard input.",
		Example: `  weighbridge batch orders.csv --by customer --records 1000
  tail -n +1 -f scans.csv | weighbridge batch - --by truck --records 10 --age 10s`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.by, "by", nil, "group by this `COLUMN`, a name or a number from 1, or a member of JSON Lines such as customer.id; "+
		"repeat it, or list several with commas")
	flags.Var(&f.records, "records", "release a group when it has `N` records")
	flags.Var(&f.age, "age", "release a group this `PERIOD` after its first record")
	flags.Var(&f.idle, "idle", "release a group this `PERIOD` after its last record")
	flags.Var(&f.buffered, "max-buffered", "release the oldest group when all hold `N` records (default 100,000 or 16 MiB, or else --records if that is more)")
	flags.StringVar(&f.out, "out", "", "write each batch, after the header, to a file in this `DIR`, and print its path in place of its records")
	f.addFormatTo(cmd)
	return cmd
}

func (f *batchFlags) limits() blocks.BatchLimits {
	limits := blocks.BatchLimits{Records: int(f.records), Age: time.Duration(f.age), Idle: time.Duration(f.idle), Buffered: int(f.buffered)}
	if f.buffered == 0 {
		limits.Buffered = max(defaultBuffered, limits.Records)
		limits.BufferedBytes = max(defaultBufferedBytes, limits.Records<<10)
	}
	return limits
}

func (f *batchFlags) run(cmd *cobra.Command, paths []string) (err error) {
	set := cmd.Flags().Changed
	switch {
	case len(paths) != 1:
		return usageErrorf("name one file, or - for standard input")
	case len(f.by) == 0:
		return usageErrorf("name the column to group by with --by")
	case paths[0] == measure.StdinPath && set("skip-footer"):
		return usageErrorf("--skip-footer needs a file: a pipe's rows are released before anyone knows which are the last")
	case set("records") && f.records == 0, set("max-buffered") && f.buffered == 0, set("age") && f.age == 0, set("idle") && f.idle == 0:
		return usageErrorf("a limit must be more than 0")
	}
	opts, err := f.options(cmd, paths)
	if err != nil {
		return err
	}
	out := batchWriter{Writer: bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)}
	if f.out != "" {
		out.folder, err = blocks.NewFolder(f.out)
		if err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, out.folder.Close()) }()
	}
	batcher := blocks.Batcher{Columns: f.by, Limits: f.limits(), AsJSON: f.out == "", Release: out.release, Idle: out.Flush}
	if batcher.AsJSON && f.format.Escape == "" {
		batcher.PairedBackslashes = func(record int64) {
			fmt.Fprintln(cmd.ErrOrStderr(), printable(fmt.Sprintf("%s: note: Record %d has backslashes only in pairs, which are kept as they are. "+
				"If the writer doubled them, as Python's escapechar does, set escape to backslash.", out.rows.Path, record)))
		}
	}
	batcher.MissingMember = func(record int64, name string) {
		fmt.Fprintln(cmd.ErrOrStderr(), printable(fmt.Sprintf(
			"%s: note: Record %d has no member %q. Such records have the key null.", out.rows.Path, record, name)))
	}

	ctx := cmd.Context()
	err = measure.Read(ctx, paths[0], opts, func(rows *format.Rows) error {
		outcome := weight.Outcome{Path: rows.Path, Status: storage.StatusOK, Findings: rows.Findings}
		writeNotes(cmd.ErrOrStderr(), []weight.Outcome{outcome})
		if err := f.strict.check(outcome); err != nil {
			return err
		}
		hasKeys := rows.Format.Columns > 0 || rows.Format.Kind == dialect.JSONLines
		if rows.Records == 0 || !hasKeys && rows.Records < 0 && isDrained(rows.Text) {
			return nil
		}
		if rows.Records < 0 {
			rows.Text = interruptible{rows.Text, ctx}
		}
		out.rows = rows
		if err := batcher.Run(ctx, rows); err != nil {
			return err
		}
		outcome.Findings = rows.FindingsAtEnd()
		writeNotes(cmd.ErrOrStderr(), []weight.Outcome{outcome})
		return f.strict.check(outcome)
	})
	// After a failure too, each batch that was released has its whole line.
	if err = cmp.Or(err, out.Flush()); errors.As(err, new(blocks.ColumnError)) {
		return usageError{err}
	}
	if f.out == "" && isClosedPipe(err) { // With --out, it means that files are missing.
		return ctx.Err()
	}
	return cmp.Or(ctx.Err(), err)
}

func isDrained(r io.Reader) bool {
	n, _ := io.ReadFull(r, make([]byte, 1))
	return n == 0
}

// interruptible keeps the end of a pipe whose writer got Ctrl-C from passing as the end of a record.
type interruptible struct {
	io.Reader
	ctx context.Context
}

func (r interruptible) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if errors.Is(err, io.EOF) {
		select {
		case <-r.ctx.Done():
			err = r.ctx.Err()
		case <-time.After(maxInterruptLag):
		}
	}
	return n, err
}

// batchWriter prints a line for each batch. Its errors come back from Flush at the latest.
type batchWriter struct {
	*bufio.Writer
	folder  *blocks.Folder
	rows    *format.Rows
	written int
}

func (w *batchWriter) release(batch blocks.Batch) error {
	line := struct {
		Key    any           `json:"key"`
		Reason blocks.Reason `json:"reason"`
		Count  int           `json:"count"`
		Path   string        `json:"path,omitempty"`
	}{Key: w.key(batch), Reason: batch.Reason, Count: len(batch.Records)}
	if w.folder != nil {
		name, err := w.writeFile(batch)
		line.Path = w.folder.Path(name)
		if err != nil {
			return err
		}
	}
	text, err := jsonLine(line)
	if err != nil || w.folder != nil {
		_, _ = w.WriteString(text)
		return err
	}
	_, _ = w.WriteString(text[:len(text)-len("}\n")] + `,"records":`)
	before := byte('[')
	for _, record := range batch.Records {
		_ = w.WriteByte(before)
		_, _ = w.Write(record)
		before = ','
	}
	_, err = w.WriteString("]}\n")
	return err
}

// key keeps the types that the values have in JSON Lines.
func (w *batchWriter) key(batch blocks.Batch) any {
	if w.rows.Format.Kind != dialect.JSONLines {
		return batch.Key
	}
	return json.RawMessage("[" + strings.ToValidUTF8(strings.Join(batch.Key, ","), "\uFFFD") + "]")
}

// writeFile numbers the files, since a key may hold anything. It passes over names that are taken.
func (w *batchWriter) writeFile(batch blocks.Batch) (name string, err error) {
	for name == "" || w.folder.Taken(name) {
		w.written++
		name = fmt.Sprintf("batch-%08d%s", w.written, w.rows.Format.Extension())
	}
	if err := w.folder.Stage(name, func(file io.Writer) error {
		out := bufio.NewWriter(file)
		_, _ = out.Write(w.rows.Header)
		for _, record := range batch.Records {
			_, _ = out.Write(record)
		}
		return out.Flush()
	}); err != nil {
		return name, err
	}
	return name, w.folder.Publish(name)
}
