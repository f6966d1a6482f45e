package dump

import (
	"context"
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var errPrefixRead = errors.New("the prefix has been read")

// reading is one pass of a parser over an input. It is the parser's reader.
type reading struct {
	*parser
	ctx    context.Context
	in     *format.Input
	worker *pool.Worker
	// text reads the input as UTF-8. stored counts the bytes before decoding, and is nil if there is none.
	text     io.Reader
	stored   *format.Meter
	encoding string
	// The reading stops after prefixBytes once it has a record, and after maxBytes in any case. Either may be 0.
	prefixBytes, maxBytes int64
	// read is the bytes of text so far, and reported the records that progress has been told of.
	read, reported int64
}

func openReading(ctx context.Context, in *format.Input, prefixBytes int64) (*reading, error) {
	worker, err := in.Worker(ctx)
	if err != nil {
		return nil, err
	}
	head, err := in.Peek()
	if err != nil {
		return nil, err
	}
	r := &reading{ctx: ctx, in: in, worker: worker, prefixBytes: prefixBytes}
	var decoded *format.Input
	decoded, r.encoding, r.stored, err = text.Decode(in, head[:min(len(head), archive.SniffBytes)])
	if err != nil {
		return nil, err
	}
	r.text = decoded.Reader()
	r.parser = newParser(r, worker.Buffer)
	if in.Known != nil {
		r.startFragment(fragmentDialect(in))
	}
	if in.DDL {
		r.ddl.limit = maxDDLBytes
	}
	if decoded.File != nil && !in.InOrder && in.WantedRows == nil && prefixBytes == 0 && in.Pool.Threads() > 1 {
		r.ahead = &readAhead{reading: r}
	}
	return r, nil
}

func (r *reading) Read(p []byte) (int, error) {
	r.reportProgress(0)
	if err := r.worker.Yield(r.ctx); err != nil {
		return 0, err
	}
	if r.in.ChunkBytes > 0 {
		p = p[:min(int64(len(p)), r.in.ChunkBytes)]
	}
	if r.prefixBytes > 0 {
		p = p[:min(len(p), format.HeadBytes)]
	}
	hasPrefix := r.prefixBytes > 0 && r.read >= r.prefixBytes && r.records > 0 || r.maxBytes > 0 && r.read >= r.maxBytes
	if hasPrefix {
		p = p[:1] // The text may end just here.
	}
	n, err := r.text.Read(p)
	if hasPrefix && n > 0 {
		return 0, errPrefixRead
	}
	r.read += int64(n)
	return n, err
}

// reportProgress takes the bytes that other threads have read.
func (r *reading) reportProgress(bytes int64) {
	r.in.AddProgress(bytes, r.records-r.reported)
	r.reported = r.records
}

// storedOffset is how far the parser has come in the input's own bytes.
func (r *reading) storedOffset() int64 {
	if r.stored != nil {
		return r.stored.Count
	}
	return r.Offset()
}

func (r *reading) describe(t *table) dialect.Format {
	f := r.format(t)
	f.Encoding = r.encoding
	return f
}

// sampleFindings go with an estimate, of which the parser has read only the start.
func (r *reading) sampleFindings() findings {
	all := r.dumpFindings()
	for _, t := range r.tables {
		if t.failure != nil || t.removed > 0 || len(t.findings) > 0 {
			all.add(weight.Ambiguous, "Some statements change the rows of a table in ways that an estimate leaves out. Count it to see which.", 0)
		}
	}
	all.add("whole_dump", "The estimate is for all of the dump's tables together. Count it to see each.", 0)
	return all
}
