package measure

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// fileEndings are what editors and transfers add after the last record.
var fileEndings = []string{"", "\n", "\r\n", "\x1a", "\r\n\x1a"}

// countFixed counts records of one length. Of a file it needs only the size and the end.
func (u *unpacking) countFixed(ctx context.Context, w *worker, c *content) (weight.FileCount, error) {
	length := c.settings.RecordBytes()
	reading := detect.Reading{Format: dialect.Format{Kind: dialect.FixedLength, RecordLength: length, Header: c.settings.HasHeader()}}
	s := u.newStream(w, c)
	if u.look != nil {
		if err := s.fill(bufferBytes); err != nil {
			return weight.FileCount{}, err
		}
		return weight.FileCount{}, u.look(c, s.window, &reading)
	}
	if c.file != nil {
		s.offset = max(0, c.file.Size()-detect.TailBytes)
		s.reader = io.NewSectionReader(c.file, s.offset, detect.TailBytes)
	}
	err := s.feed(ctx, detect.TailBytes, func(data []byte) (int64, error) { return (s.offset + int64(len(data))) / length, nil })
	count := weight.FileCount{Outcome: weight.Outcome{Format: reading.Format}, Weight: &weight.Weight{Records: s.offset / length}}
	if errors.Is(err, errPrefixRead) {
		return s.extrapolated(count), nil
	} else if err != nil {
		return weight.FileCount{}, err
	}

	tail := s.window
	count.Bytes = s.offset + int64(len(tail))
	count.Records = count.Bytes / length
	over := count.Bytes % length
	// A binary record may end in NULs, or be all NULs if it is short, but not for this long.
	if nuls := len(tail) - len(bytes.TrimRight(tail, "\x00")); int64(nuls) >= min(max(length, 64), detect.TailBytes) {
		return weight.FileCount{}, archive.ErrPreallocated
	}
	if over > int64(len(tail)) || !slices.Contains(fileEndings, string(tail[int64(len(tail))-over:])) {
		return weight.FileCount{}, storage.Errorf(storage.StatusCutOff,
			"has %d bytes left over after %d records of %d; check record-length, and whether the transfer finished", over, count.Records, length)
	}
	if reading.Format.Header {
		count.Records = max(count.Records-1, 0)
	}
	return count, nil
}
