package measure

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// Marks are as close as the scanner's batches, unless that would make more than maxMarks.
	minMarkBytes = 16 << 10
	maxMarks     = 1 << 18
)

// Mark says that so many records end at or before an offset, where a row ends.
type Mark struct {
	Offset, Records int64
}

// IndexedFile is a counted file, open so that it can be cut between records. Its offsets are those of the
// file as stored. It is for one goroutine at a time, but for File.
type IndexedFile struct {
	weight.FileCount
	// File must be closed, and its Verify says whether the count still holds.
	File storage.File
	// The records lie from Start to End, with any blank and comment lines and copies of the header among them.
	Start, End int64
	// Header is what makes a file of any run of records: the byte order mark and the header's lines.
	Header []byte

	body   *bodyLayout
	text   *text
	cursor recordCursor
	// FindEnds works in the pool and under the context that the count had, and fills foundEnds.
	ctx       context.Context
	pool      *Pool
	foundEnds map[int64]int64
}

var errCannotBeCut = storage.Errorf(storage.StatusUnsupported, "cannot be cut at byte offsets; that takes delimited text, lines or "+
	"fixed-length records that are not compressed, archived or in an encoding other than UTF-8, UTF-16 or one of 8 bits")

// OpenIndexed counts the one file that a location names. A file that cannot be weighed or cut gives
// an *storage.Error.
func OpenIndexed(ctx context.Context, location string, opts Options) (*IndexedFile, error) {
	j, err := newJob(opts)
	if err != nil {
		return nil, err
	}
	j.marking, j.Stdin, j.Executor = true, nil, nil
	var failed error
	t, err := untilCancelled(ctx, func() (t *IndexedFile) {
		if t, failed = j.openTable(ctx, location); failed == nil && ctx.Err() != nil {
			t.File.Close()
		}
		return t
	})
	if err != nil {
		return nil, err
	}
	return t, failed
}

func (j *job) openTable(ctx context.Context, location string) (*IndexedFile, error) {
	targets := j.list(ctx, []string{location})
	of := &targets[0]
	if len(targets) > 1 {
		return nil, storage.Errorf(storage.StatusUnsupported, "names %d files; name one", len(targets))
	} else if of.Err != nil {
		return nil, of.Err
	}
	file, err := j.FS.Open(ctx, of.Path)
	if err != nil {
		return nil, err
	}
	t := &IndexedFile{File: file, ctx: ctx, pool: j.Pool, text: &text{name: of.Path, file: file, size: file.Identity().SizeBytes, seeksBlurredHeader: true}}
	progress := &j.Progress.start(targets)[0]
	if of.source.Format.RecordBytes() != 0 {
		err = t.countFixed(ctx, j, of, progress)
	} else {
		err = t.countLines(ctx, j, of, progress)
	}
	if changed := file.Verify(); changed != nil {
		err = changed
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	t.Identity, t.Bytes, t.Exact = file.Identity(), file.Identity().SizeBytes, true
	t.Outcome = of.outcome(t.Outcome, nil)
	return t, nil
}

func (t *IndexedFile) countFixed(ctx context.Context, j *job, of *target, progress *fileProgress) (err error) {
	counts, err := j.unpackFile(ctx, of, t.File, progress)
	if err != nil {
		return err
	}
	if t.FileCount = counts[0]; t.Weight == nil || t.Format.Packing != "" || t.Format.Kind != dialect.FixedLength {
		return errCannotBeCut
	}
	if t.Format.Header {
		t.Start = min(t.Format.RecordLength, t.text.size)
	}
	t.End = t.Start + t.Records*t.Format.RecordLength
	t.Header, err = t.storedBytes(0, t.Start)
	return err
}

func (t *IndexedFile) countLines(ctx context.Context, j *job, of *target, progress *fileProgress) (err error) {
	t.FileCount, err = j.countText(ctx, t.text, of.source.Format, progress)
	t.body = bodyOf(&t.FileCount)
	if err == nil && t.text.mayMistakeHeader(&t.FileCount) {
		err = t.confirmHeadings(ctx, j, of, progress)
	}
	if errors.Is(err, errSequential) || err == nil && (t.body == nil || t.body.headerInBody) {
		return errCannotBeCut
	} else if err != nil {
		return err
	}
	t.cursor = recordCursor{IndexedFile: t, scanner: scan.New(t.body.syntax), buffer: make([]byte, minMarkBytes+1)}
	t.Start, t.End = t.text.stored(t.body.start), t.text.stored(t.body.end)
	if t.body.stopsEarly {
		if t.End, err = t.RecordEnd(t.Records); err != nil {
			return err
		}
	}

	above, err := t.text.read(make([]byte, t.body.start), 0, t.body.start)
	if err != nil {
		return err
	}
	headerStart, _ := headerOf(t.cursor.scanner, above, t.body.syntax, t.body.headerRows)
	t.cursor.ready = false
	markEnd := t.text.stored(0)
	if len(above) >= len(byteOrderMark) && string(above[:len(byteOrderMark)]) == byteOrderMark {
		markEnd = int64(len(byteOrderMark))
	}
	mark, err := t.storedBytes(0, markEnd)
	if err != nil {
		return err
	}
	header, err := t.storedBytes(max(t.text.stored(int64(headerStart)), markEnd), t.Start)
	t.Header = append(mark, header...) //nolint:gocritic // mark is not used again
	return err
}

// confirmHeadings decodes the file to see whether all that looked like copies of its header are, or none.
func (t *IndexedFile) confirmHeadings(ctx context.Context, j *job, of *target, progress *fileProgress) error {
	decoded, err := j.unpackFile(ctx, of, t.File, progress)
	if err != nil || bodyOf(&decoded[0]).headings == t.body.headings {
		return err
	}
	if bodyOf(&decoded[0]).headings > 0 {
		return storage.Errorf(storage.StatusUnsupported, "is UTF-16 in which the header comes again among rows much like it; convert it to UTF-8")
	}
	t.text = &text{name: of.Path, file: t.File, size: t.File.Identity().SizeBytes}
	t.FileCount, err = j.countText(ctx, t.text, of.source.Format, progress)
	t.body = bodyOf(&t.FileCount)
	return err
}

func (t *IndexedFile) storedBytes(from, to int64) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(t.File, from, to-from))
}

// Marks lists row ends along the body, a few pages apart, from its start to its end.
func (t *IndexedFile) Marks() []Mark {
	marks := []Mark{{Offset: t.Start}}
	if t.body != nil {
		for _, m := range t.body.marks {
			if m.Offset = t.text.stored(m.Offset); m.Offset < t.End {
				marks = append(marks, m)
			}
		}
	}
	return append(marks, Mark{t.End, t.Records})
}

// Line encodes a line of text as the file's own are. It has no ending if they have none.
func (t *IndexedFile) Line(line string) ([]byte, error) {
	if t.body == nil {
		return []byte(line), nil
	}
	ending := cmp.Or(t.body.syntax.RowEnd, "\n")
	if t.Records > 0 && t.body.syntax.RowEnd == "" {
		end, err := t.cursor.endOf(1)
		if err != nil {
			return nil, err
		}
		switch last, err := t.text.read(make([]byte, 2), max(end-2, 0), end); {
		case err != nil:
			return nil, err
		case string(last) == "\r\n":
			ending = "\r\n"
		case last[len(last)-1] == '\r':
			ending = "\r"
		}
	}
	if t.text.units != nil {
		return t.text.units.utf16.NewEncoder().Bytes([]byte(line + ending))
	}
	return []byte(line + ending), nil
}
