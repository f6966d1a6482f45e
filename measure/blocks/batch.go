package blocks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Batch is records of one key, in the order that they came.
type Batch struct {
	// Key has the value of each key column, without its quotes. For JSON Lines it has each member's JSON text.
	Key     []string
	Reason  Reason
	Records [][]byte
}

// Batcher groups a table's records by key.
type Batcher struct {
	// Columns are names, or numbers from 1. For JSON Lines they name members, with dots for nested ones.
	Columns []string
	Limits  BatchLimits
	// AsJSON makes each record a JSON array of its values, or the object on its line. Otherwise it is its own
	// bytes, line ending and all.
	AsJSON bool
	// Release takes each batch, one at a time. Idle, if set, is called whenever no more batches are due for now.
	Release func(Batch) error
	Idle    func() error
	// PairedBackslashes, if set, gets the number of the first record with backslashes if those all come in
	// pairs and are read as text. Nothing in such a file tells whether its writer doubled them.
	PairedBackslashes func(record int64)
	// MissingMember, if set, gets the first record of JSON Lines that lacks a member, whose value is then null.
	MissingMember func(record int64, name string)
}

// Run reads a table to its end, and hands each batch to Release when it is due, even while no rows arrive.
// However it ends, every whole record that was read has been handed over, unless Release failed or
// no record of a file had the key.
func (b *Batcher) Run(ctx context.Context, rows *format.Rows) error {
	keys, err := newKeyReader(rows, b.Columns, b.MissingMember)
	if err != nil {
		return err
	}
	t := timedBuffer{idle: b.Idle, Buffer: NewBuffer(b.Limits, func(key string, records [][]byte, reason Reason) error {
		return b.Release(Batch{splitKey(key), reason, records})
	})}
	t.timer = time.AfterFunc(time.Hour, t.expire)
	defer t.timer.Stop()

	var records int64
	var key, record []byte
	isJSON := rows.Format.Kind == dialect.JSONLines
	watchesBackslashes := b.PairedBackslashes != nil && !isJSON && rows.Format.Escape != `\` && rows.Format.Kind != dialect.CopyText
	for err == nil {
		// The lock is taken at the first record, so as not to hold it while the input is silent.
		var now time.Time
		err = rows.Next(func(raw []byte, fields [][]byte) error {
			records++
			if now.IsZero() {
				now = t.lock()
			}
			if watchesBackslashes && bytes.IndexByte(raw, '\\') >= 0 {
				watchesBackslashes = false
				if bytes.Count(raw, []byte(`\`)) == 2*bytes.Count(raw, []byte(`\\`)) {
					b.PairedBackslashes(records)
				}
			}
			values, err := keys.read(records, raw, fields)
			switch {
			case b.AsJSON && !utf8.Valid(raw):
				return storage.Errorf(storage.StatusMalformed,
					"record %d is not valid UTF-8, which JSON needs; name its encoding with --encoding, or write files with --out", records)
			case err != nil:
				return err
			case b.AsJSON && isJSON:
				raw = bytes.TrimSpace(raw)
			case b.AsJSON:
				record = appendJSONArray(record[:0], rows, fields)
				raw = record
			}
			key = key[:0]
			for _, value := range values {
				key = append(binary.AppendUvarint(key, uint64(len(value))), value...)
			}
			t.try(func() error { return t.Add(now, string(key), bytes.Clone(raw), len(raw)+len(key)) })
			return t.err
		})
		if !now.IsZero() {
			t.unlock()
		}
		// What a pipe has given up exists nowhere else, so it is read until it stops by itself.
		if rows.Records >= 0 {
			err = cmp.Or(err, ctx.Err())
		}
	}

	if errors.Is(err, io.EOF) {
		err = keys.finish()
	}
	t.lock()
	// A file can be read again with the right name, so its records are not handed over under a wrong one.
	if rows.Records < 0 || !errors.As(err, new(ColumnError)) {
		t.try(t.Flush)
	}
	t.try(t.idle)
	defer t.mu.Unlock()
	t.idle = nil
	return cmp.Or(t.err, err)
}

// timedBuffer is a Buffer whose groups a timer releases when they are due.
type timedBuffer struct {
	*Buffer[string, []byte]
	idle  func() error
	mu    sync.Mutex
	timer *time.Timer
	// err is the first failure to release, after which nothing more is.
	err error
}

// try calls step, unless it is nil or an earlier step has failed.
func (t *timedBuffer) try(step func() error) {
	if t.err == nil && step != nil {
		t.err = step()
	}
}

func (t *timedBuffer) lock() (now time.Time) {
	t.mu.Lock()
	now = time.Now()
	t.try(func() error { return t.Expire(now) })
	return now
}

func (t *timedBuffer) unlock() {
	defer t.mu.Unlock()
	t.try(t.idle)
	if t.err == nil && !t.Deadline().IsZero() {
		t.timer.Reset(time.Until(t.Deadline()))
	}
}

func (t *timedBuffer) expire() {
	t.lock()
	t.unlock()
}

func splitKey(key string) (values []string) {
	for rest := []byte(key); len(rest) > 0; {
		length, n := binary.Uvarint(rest)
		values, rest = append(values, string(rest[n:n+int(length)])), rest[n+int(length):]
	}
	return values
}

// appendJSONArray spares each field the string and the reflection that encoding/json would need.
func appendJSONArray(out []byte, rows *format.Rows, fields [][]byte) []byte {
	out = append(out, '[')
	for _, field := range fields {
		out = append(appendJSONString(out, rows.Value(field)), ',')
	}
	out[len(out)-1] = ']'
	return out
}

func appendJSONString(out, value []byte) []byte {
	const digits = "0123456789abcdef"
	out = append(out, '"')
	plain := 0
	for i, b := range value {
		if b >= ' ' && b != '"' && b != '\\' {
			continue
		}
		out = append(out, value[plain:i]...)
		plain = i + 1
		if b < ' ' {
			out = append(out, '\\', 'u', '0', '0', digits[b>>4], digits[b&15])
		} else {
			out = append(out, '\\', b)
		}
	}
	return append(append(out, value[plain:]...), '"')
}
