// Package dump is the format of database dumps that are one SQL text: those of pg_dump, pg_dumpall, mysqldump and
// sqlite3, SQL Server's scripts, and scripts that people write. Each table is a member.
//
// A parser follows the statements token by token (package lex), and hands the long runs of rows to package rowscan,
// on other threads too if the dump is a file (ahead.go). docs/dumps.md has the rules.
package dump

import (
	"context"
	"errors"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Format leaves a dump to package text if the settings say that it is another kind, or has lines to skip.
var Format = format.Format{
	Name:      "dump",
	Recognize: recognize,
	Open: func(in *format.Input) format.Tables {
		if in.File != nil {
			return dumpFile{dumpText{in}}
		}
		return dumpText{in}
	},
}

func recognize(in *format.Input, head []byte) bool {
	decode := func(n int) []byte { return text.DecodeHead(head[:min(len(head), n)], in.Settings) }
	start := decode(archive.SniffBytes)
	if !detect.MayBeSQL(start) && !startsToolMessage(start) {
		return false
	}
	if settings, _ := in.Settings.Parse(); settings.Kind.Value != "" || settings.Skip.Value > 0 {
		return false
	}
	isAll := len(head) < archive.SniffBytes || in.File != nil && int64(len(head)) == in.File.Size
	// A pipe whose rows are wanted as they come must not be waited for.
	isLive := in.IsPiped() && in.InOrder
	if len(head) < detect.HeadBytes && !isAll && !isLive {
		head = in.LongHead(detect.HeadBytes)
	}
	return detect.IsSQL(afterToolMessages(decode(detect.HeadBytes)), in.Name)
}

// dumpText is a dump that is read from its start.
type dumpText struct{ in *format.Input }

// dumpFile is one that can be read at offsets too.
type dumpFile struct{ dumpText }

func (d dumpText) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	r, err := openReading(ctx, d.in, d.in.PrefixBytes)
	if err != nil {
		return nil, err
	}
	defer r.ahead.stop()
	if d.in.InOrder {
		return r.walkInOrder(ctx, v)
	}
	if d.in.WantedRows != nil {
		r.sampleWanted()
	}
	err = r.parseWhole()
	if errors.Is(err, errPrefixRead) {
		return v.Visit(ctx, d.in, countedTable{result: r.extrapolate()})
	}
	if err == nil {
		err = r.checkHasData()
	}
	if err != nil {
		return nil, err
	}
	results, members := r.results(r.storedOffset(), d.in.Density), r.members()
	for i, result := range results {
		in := r.member(result.Member)
		results[i].Member = in.Member
		if result.Weight == nil {
			continue
		}
		result.Format.Encoding = r.encoding
		visited, err := v.Visit(ctx, in, countedTable{result, members[i], r.sampler})
		if err != nil {
			return nil, err
		}
		results[i] = visited[0]
	}
	return results, nil
}

// member is the input of a table, which only says where that lies.
func (r *reading) member(name string) *format.Input {
	in := *r.in
	in.Name, in.Member = name, r.in.MemberPath(name)
	return &in
}

// extrapolate gives one result for the whole dump, since its later tables have not been seen.
func (r *reading) extrapolate() format.Result {
	outcome := weight.Outcome{Format: r.describe(nil), Findings: r.sampleFindings()}
	result := format.NewResult(outcome, &weight.Weight{Bytes: r.storedOffset(), Records: r.records})
	result.Extrapolate(r.in.Size() / float64(result.Bytes))
	return result
}

// countedTable is a table of a dump that has been read to its end. Only a visitor that is in order reads rows.
type countedTable struct {
	result  format.Result
	table   *table
	sampler *rowSampler
}

var errOutOfOrder = &storage.Error{Status: storage.StatusUnsupported, Message: "the rows of a dump can be read only in order"}

func (t countedTable) Count(context.Context) (format.Result, error) { return t.result, nil }

func (countedTable) Preview(context.Context) (format.Preview, error) {
	return format.Preview{}, errOutOfOrder
}

func (countedTable) Rows(context.Context, *format.Result) (*format.Rows, error) {
	return nil, errOutOfOrder
}

// walkInOrder visits each table as its rows start, and those with none at the end.
func (r *reading) walkInOrder(ctx context.Context, v *format.Visitor) (results []format.Result, err error) {
	w := r.watch()
	defer w.stop()
	visited := map[*table]*liveTable{}
	visit := func(t *table) error {
		live := &liveTable{reading: r, table: t}
		visited[t] = live
		more, err := v.Visit(ctx, r.member(r.memberName(t)), live)
		results = append(results, more...)
		return err
	}
	for t := w.nextTable(); t != nil; t = w.nextTable() {
		switch {
		case visited[t] == nil:
			err = visit(t)
		case visited[t].wasRead:
			err = errScattered(t)
		}
		if err != nil || v.Stopped() {
			return results, err
		}
	}
	if w.err != nil {
		return nil, w.err
	}
	for _, t := range r.members() {
		switch {
		case t.failure != nil:
			results = append(results, format.Failure(r.in.MemberPath(r.memberName(t)), t.failure, t.bytes))
		case visited[t] == nil && r.hasData && !v.Stopped():
			if err := visit(t); err != nil {
				return nil, err
			}
		}
		if t.isUnusual && visited[t] != nil && visited[t].wasRead {
			return nil, storage.Errorf(storage.StatusUnsupported, "the rows of %s are written in a way that can only be counted", t.name)
		}
	}
	return results, r.checkHasData()
}

// liveTable is a table whose rows the parser is about to read.
type liveTable struct {
	*reading
	table   *table
	wasRead bool
}

func (t *liveTable) outcome() weight.Outcome {
	outcome := weight.Outcome{Format: t.describe(t.table)}
	outcome.Format.Names = t.table.columns
	return outcome
}

// Count cannot know of rows that come after those of other tables.
func (t *liveTable) Count(context.Context) (format.Result, error) {
	return format.Result{}, errScattered(t.table)
}

func (t *liveTable) Preview(context.Context) (format.Preview, error) {
	rows, err := t.watcher.preview(t.table)
	return format.Preview{Outcome: t.outcome(), Rows: rows}, err
}

// Rows gives the rows as they are written, one after another, with no fields: a value may be any SQL expression.
func (t *liveTable) Rows(_ context.Context, counted *format.Result) (*format.Rows, error) {
	t.wasRead = true
	t.watcher.wanted, t.watcher.wantsValues = t.table, false
	rows := &format.Rows{Outcome: t.outcome(), Names: t.table.columns, Records: -1, Text: &rowsReader{watcher: t.watcher}}
	if t.table.kind == "" {
		rows.Text = strings.NewReader("")
	}
	if counted != nil && counted.Weight != nil {
		rows.Records, rows.Findings = counted.Records, counted.Findings
	}
	return rows, nil
}
