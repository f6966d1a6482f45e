package pgarchive

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// openRows opens the decompressed rows of one table.
func openRows(in *format.Input, kind dialect.Kind) format.Tables {
	if kind == dialect.Inserts {
		return dump.OpenFragment(in, dumpName)
	}
	return text.OpenKnown(in, dialect.Format{Kind: dialect.CopyText, Delimiter: "\t", Dump: dumpName})
}

// decompress decodes a block of a custom archive. unread says how much it has read ahead of its output.
func decompress(p archive.Packing, r io.Reader, sizeHint int64, resources archive.Resources,
) (output io.Reader, unread func() int64, err error) {
	unread = func() int64 { return 0 }
	switch p {
	case archive.Gzip: // What pg_dump calls gzip has zlib's framing here.
		if sizeHint == 0 {
			sizeHint = readBytes
		}
		buffered := bufio.NewReaderSize(r, int(min(sizeHint, readBytes)))
		inflater, err := zlib.NewReader(buffered)
		return explained(p, inflater), func() int64 { return int64(buffered.Buffered()) }, explain(p, err)
	case archive.Zstd, archive.Lz4:
		read := &format.Meter{Reader: r}
		decoder := archive.NewDecoder(p, read, resources)
		return decoder, func() int64 { return read.Count - decoder.Consumed() }, nil
	default:
		return r, unread, nil
	}
}

func explained(p archive.Packing, decoder io.Reader) io.Reader {
	return &format.Meter{Reader: decoder, Check: func(_ int, err error) error { return explain(p, err) }}
}

// explain names the cause of a decoder's error.
func explain(p archive.Packing, err error) error {
	_, isNamed := errors.AsType[*storage.Error](err)
	switch {
	case err == nil, isNamed, err == io.EOF: //nolint:errorlint // Only the bare value is a clean end.
		return err
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return storage.Errorf(storage.StatusCutOff, "the %s data is cut off; check whether the transfer finished", p)
	default:
		return storage.Errorf(storage.StatusMalformed, "the %s data is damaged (%v); fetch the file again", p, err)
	}
}
