package avro

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// A block's data is jumped over if more than this is left of it. Reading through a shorter one keeps the
	// disk reading ahead, or keeps to one request.
	minJumpBytes     = 128 << 10
	minSlowJumpBytes = 4 << 20

	// An estimate that counts a file stops when it has spent this. A jump costs as much as reading some bytes.
	maxEstimateBytes = 64 << 20
	jumpCost         = 4 << 10
	slowJumpCost     = 2 << 20
)

func (t table) Count(ctx context.Context) (format.Result, error) {
	if t.in.StoredFile() == nil {
		return t.countStream(ctx)
	}
	return t.countFile(ctx)
}

func (t table) result(h *header, records, bytes int64) format.Result {
	return format.NewResult(h.describe(t.in), &weight.Weight{Bytes: bytes, Records: records})
}

func (t table) openStream(ctx context.Context) (*format.Stream, *header, error) {
	s, err := t.in.NewStream(ctx)
	if err != nil {
		return nil, nil, err
	}
	h, err := readHeader(func(n int) ([]byte, error) {
		err := s.Fill(n)
		return s.Buffered, err
	})
	return s, h, err
}

func (t table) countStream(ctx context.Context) (format.Result, error) {
	s, h, err := t.openStream(ctx)
	if err != nil {
		return format.Result{}, err
	}
	c := newCounter(h)
	err = s.Feed(ctx, jointBytes, func([]byte) (int64, error) {
		err := c.scan(s.Buffered, s.Offset, s.Ended)
		return c.records, err
	})
	if err != nil {
		return format.Result{}, err
	}
	if !s.Ended {
		return t.extrapolate(h, c), nil
	}
	return t.result(h, c.records, c.next+syncBytes), nil
}

// extrapolate scales the blocks that have been passed up to the whole input.
func (t table) extrapolate(h *header, c counter) format.Result {
	result := t.result(h, c.records, c.next)
	result.Extrapolate(t.in.Size() / float64(c.next))
	return result
}

// fileHeader also returns all that it read of the file's start.
func (t table) fileHeader(ctx context.Context) (h *header, head []byte, err error) {
	file := t.in.File
	head, err = t.in.Head(ctx)
	if err != nil {
		return nil, nil, err
	}
	h, err = readHeader(func(n int) (_ []byte, err error) {
		if len(head) < n && int64(len(head)) < file.Size {
			head, err = format.ReadRange(file, file.Size, make([]byte, n), 0, file.Size)
		}
		return head, err
	})
	t.in.NoteRead(len(head))
	return h, head, err
}

func (t table) countFile(ctx context.Context) (format.Result, error) {
	in, size := t.in, t.in.File.Size
	h, data, err := t.fileHeader(ctx)
	if err != nil {
		return format.Result{}, err
	}
	w, err := in.Worker(ctx)
	if err != nil {
		return format.Result{}, err
	}
	minJump, costOfJump := int64(minJumpBytes), int64(jumpCost)
	if in.IsSlow() {
		minJump, costOfJump = minSlowJumpBytes, slowJumpCost
	}
	end := int64(len(data))
	file, done := storage.InOrder(ctx, in.StoredFile(), end, size)
	defer done()
	c := newCounter(h)
	for spent := int64(0); ; {
		if err := c.scan(data, end-int64(len(data)), end == size); err != nil {
			return format.Result{}, err
		}
		switch {
		case c.isWhole:
			return t.result(h, c.records, size), nil
		case c.next+syncBytes > size:
			return format.Result{}, errCutOff
		case in.PrefixBytes > 0 && spent > maxEstimateBytes:
			return t.extrapolate(h, c), t.checkLastMarker(h)
		}
		in.File.Progress.Reach(c.next, c.records)
		if err := w.Yield(ctx); err != nil {
			return format.Result{}, err
		}
		// The start of a joint that the last read ended in is kept, so that each read follows on from the one before.
		kept := copy(w.Buffer, data[int64(len(data))-max(end-c.next, 0):])
		from, to := end, size
		if c.next-end >= minJump {
			from, to = c.next, min(c.next+jointBytes, size)
			spent += costOfJump
		}
		read, err := format.ReadRange(file, size, w.Buffer[kept:], from, to)
		if err != nil {
			return format.Result{}, err
		}
		in.NoteRead(len(read))
		spent += int64(len(read))
		data, end = w.Buffer[:kept+len(read)], from+int64(len(read))
	}
}

// checkLastMarker fails unless the file ends in its sync marker.
func (t table) checkLastMarker(h *header) error {
	file := t.in.File
	last, err := format.ReadRange(file, file.Size, make([]byte, syncBytes), file.Size-syncBytes, file.Size)
	if err == nil && [syncBytes]byte(last) != h.sync {
		return storage.Errorf(storage.StatusCutOff,
			"does not end in its Avro sync marker, so it is cut off or has another file joined to it; check whether the transfer finished")
	}
	return err
}
