package dump

import (
	"bytes"
	"context"
	"errors"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// tailBytes is how much of the end is searched for the end mark.
	tailBytes = 32 << 10
	// smallBytes is the size up to which reading all of a dump is as quick as reading its ends.
	smallBytes = 1 << 20
)

// CheckEnd looks near the end for the marks that the start promises.
func (d dumpFile) CheckEnd(ctx context.Context) (format.Ending, error) {
	limit := int64(format.HeadBytes)
	if d.in.File.Size <= smallBytes {
		limit = 2 * smallBytes // Decoding may lengthen the text.
	}
	r, isWhole, err := d.readStart(ctx, limit, limit)
	if err != nil || isWhole {
		return format.Ending{}, err
	}
	return format.Ending{}, r.checkTail()
}

// readStart parses the first prefixBytes, and on to the first row if that comes within maxBytes.
func (d dumpFile) readStart(ctx context.Context, prefixBytes, maxBytes int64) (r *reading, isWhole bool, err error) {
	r, err = openReading(ctx, d.in, prefixBytes)
	if err != nil {
		return nil, false, err
	}
	r.maxBytes = maxBytes
	err = r.parseWhole()
	if errors.Is(err, errPrefixRead) {
		return r, false, nil
	}
	if err == nil {
		err = r.checkHasData()
	}
	return r, true, err
}

// units reads a file with one byte for each code unit, so that UTF-16 can be entered anywhere.
type units struct {
	file        *format.File
	bytes       int64
	isBigEndian bool
}

func (r *reading) units() units {
	u := units{file: r.in.File, bytes: 1, isBigEndian: r.encoding == "utf-16be"}
	if u.isBigEndian || r.encoding == "utf-16le" {
		u.bytes = 2
	}
	return u
}

func (u units) size() int64 { return u.file.Size / u.bytes }

func (u units) read(from, to int64) ([]byte, error) {
	if to <= from {
		return nil, nil
	}
	stored, err := format.ReadRange(u.file, u.file.Size, make([]byte, (to-from)*u.bytes), from*u.bytes, to*u.bytes)
	if err != nil || u.bytes == 1 {
		return stored, err
	}
	narrow := make([]byte, to-from)
	scan.Narrow(narrow, stored, u.isBigEndian)
	return narrow, nil
}

// checkTail takes a reading that has stopped after the start of its file.
func (r *reading) checkTail() error {
	u := r.units()
	tail, err := u.read(max(u.size()-tailBytes, 0), u.size())
	if err != nil {
		return err
	}
	if bytes.HasSuffix(tail, make([]byte, 64)) {
		return archive.ErrPreallocated
	}
	upper := bytes.ToUpper(tail)
	for _, o := range r.marks.open {
		if !o.isClosedIn(upper, r.marks.tool) {
			return o.missing()
		}
	}
	if u.file.Size%u.bytes != 0 || !r.mayEndScript(bytes.TrimRight(upper, " \t\x1a")) {
		return storage.Errorf(storage.StatusCutOff, "ends in the middle of a statement; %s", checkFinished)
	}
	return nil
}

// isClosedIn takes the end of a dump, in upper case.
func (o openMark) isClosedIn(tail []byte, tool string) bool {
	closing := bytes.ToUpper([]byte(o.mark))
	switch o.mark {
	case pgDumpMark, pgDumpAllMark, mysqlMark, restrictMark:
		closing = append([]byte("\n"), closing...)
	case transactionMark:
		if tool == toolSQLite {
			return bytes.HasSuffix(bytes.TrimSpace(tail), []byte("\nCOMMIT;"))
		}
		return true // Other scripts may commit anywhere.
	case lockMark, identityMark:
		return true
	}
	at := bytes.LastIndex(tail, closing)
	if at < 0 {
		return false
	}
	// Another dump may have been joined on.
	for _, header := range []string{"\n-- POSTGRESQL DATABASE DUMP\n", "\n-- POSTGRESQL DATABASE DUMP\r", "\n-- MYSQL DUMP ", "\n-- MARIADB DUMP "} {
		if bytes.Contains(tail[at:], []byte(header)) {
			return false
		}
	}
	return true
}

// mayEndScript reports whether the last line that is no comment can end a statement. tail is in upper case.
func (r *reading) mayEndScript(tail []byte) bool {
	isLineWhole := bytes.HasSuffix(tail, []byte("\n"))
	for {
		tail = bytes.TrimRight(tail, " \t\r\n")
		start := bytes.LastIndexByte(tail, '\n') + 1
		line := bytes.TrimSpace(tail[start:])
		has := func(prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }
		switch {
		case start > 0 && (has("--") || has("#")):
			tail, isLineWhole = tail[:start], true
		case bytes.HasSuffix(line, []byte(";")), bytes.HasSuffix(line, []byte("*/")), has(`\`), string(line) == "GO":
			return true
		case r.hasCopy || bytes.HasSuffix(line, []byte(",")):
			return false
		case r.Dialect == lex.SQLServer && has("INSERT"):
			return bytes.HasSuffix(line, []byte(")")) && bytes.Count(line, []byte("'"))%2 == 0 &&
				(isLineWhole || bytes.Contains(line, []byte("VALUES")))
		default:
			return isLineWhole || r.Dialect == lex.SQLServer && bytes.HasSuffix(line, []byte(" OFF"))
		}
	}
}
