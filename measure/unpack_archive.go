package measure

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/weighbridge/weighbridge/measure/input"
	"github.com/weighbridge/weighbridge/measure/input/unpack"
	"github.com/weighbridge/weighbridge/measure/input/xlsx"
)

const (
	// maxHeldZipBytes bounds a zip that has to be held in memory, since its directory comes last.
	maxHeldZipBytes = 32 << 20
	// minPrefixBytes is the least that is read of each of many members or files.
	minPrefixBytes = 256 << 10
)

var errNoMembers = input.Errorf(input.StatusNoMatch,
	"holds no data files; hidden, temporary, marker and checksum files do not count")

// weighTar gives no result at all unless the archive is whole.
func (u *unpacking) weighTar(ctx context.Context, w *worker, c *content) (counts []FileCount, err error) {
	archive := &meter{reader: c.reader}
	for m, err := range unpack.TarMembers(archive) {
		if err != nil {
			return nil, err
		}
		start := archive.count
		rest := *c
		if c.prefixBytes > 0 {
			rest.prefixBytes = max(c.prefixBytes-start, minPrefixBytes)
		}
		results, err := u.weighMember(ctx, w, &rest, unpack.Tar, m)
		if counts = append(counts, results...); err != nil {
			return nil, err
		}
		if len(counts) > unpack.MaxMembers {
			return nil, unpack.ErrTooManyMembers
		}
		if covered := start + m.SizeBytes; c.prefixBytes > 0 && (covered > c.prefixBytes || extrapolated(results)) {
			return c.extrapolateTar(counts, covered), nil
		}
	}
	if len(counts) == 0 {
		return nil, errNoMembers
	}
	return counts, nil
}

func (u *unpacking) weighZip(ctx context.Context, w *worker, c *content) ([]FileCount, error) {
	file := c.file
	if file == nil {
		// Memory that is never written to is never taken from the system.
		held := bytes.NewBuffer(make([]byte, 0, maxHeldZipBytes+1+bytes.MinRead))
		if n, err := held.ReadFrom(io.LimitReader(c.reader, maxHeldZipBytes+1)); err != nil {
			return nil, err
		} else if n > maxHeldZipBytes {
			return nil, input.Errorf(input.StatusTooLarge, "is a zip or workbook of more than %d MiB, which cannot be "+
				"read from a pipe or from inside another file; save it as a file of its own", maxHeldZipBytes>>20)
		}
		file = io.NewSectionReader(bytes.NewReader(held.Bytes()), 0, int64(held.Len()))
	}
	members, err := unpack.ZipMembers(file, file.Size(), u.Pool.spare)
	if err != nil {
		return nil, err
	}
	for i, m := range members {
		members[i].Open = func() (io.Reader, error) {
			r, err := m.Open()
			return &meter{reader: r, check: u.noteExpanded}, err
		}
	}
	switch book, err := xlsx.Open(members); {
	case err != nil:
		return nil, err
	case book != nil:
		return u.weighWorkbook(ctx, w, c, book)
	}

	members = slices.DeleteFunc(members, func(m unpack.Member) bool { return !input.IsData(m.Name) })
	if len(members) == 0 {
		return nil, errNoMembers
	}
	return u.weighEach(ctx, w, c, len(members), func(w *worker, c *content, i int) ([]FileCount, error) {
		return u.weighMember(ctx, w, c, unpack.Zip, members[i])
	})
}

// weighEach weighs the n parts of c: in parallel, unless it is already confined to a worker.
func (u *unpacking) weighEach(ctx context.Context, w *worker, c *content, n int,
	weigh func(w *worker, c *content, i int) ([]FileCount, error),
) ([]FileCount, error) {
	shared, threads := *c, 1
	if c.prefixBytes > 0 {
		shared.prefixBytes = max(c.prefixBytes/int64(max(n, 1)), minPrefixBytes)
	}
	if w == nil && u.look == nil && !u.oneAtATime {
		threads = u.Pool.threads()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	each := make([][]FileCount, n)
	inParallel(ctx, n, threads, func(i int) {
		work := func(w *worker) (err error) {
			each[i], err = weigh(w, &shared, i)
			return err
		}
		var err error
		if w == nil {
			err = u.Pool.do(ctx, work)
		} else {
			err = work(w)
		}
		if err != nil {
			stop(err)
		}
	})
	counts := slices.Concat(each...)
	if len(counts) > unpack.MaxMembers {
		stop(unpack.ErrTooManyMembers)
	}
	return counts, context.Cause(ctx)
}

// weighMember returns an error only if the other members cannot be weighed either.
func (u *unpacking) weighMember(ctx context.Context, w *worker, c *content, p unpack.Packing, m unpack.Member) ([]FileCount, error) {
	var counts []FileCount
	r, err := m.Open()
	if err == nil {
		counts, err = u.weigh(ctx, w, c.inner(p, m, r))
	}
	return u.memberResults(ctx, joinMembers(c.member, m.Name), m, counts, err)
}

func (u *unpacking) memberResults(ctx context.Context, name string, m unpack.Member, counts []FileCount, err error) ([]FileCount, error) {
	switch {
	case err == nil:
		// Even an empty member takes up a header.
		return shareOut(counts, m.StoredBytes+1), nil
	case u.overExpanded():
		return nil, errExpansion
	case ctx.Err() != nil, err == errSeen: //nolint:errorlint // it is never wrapped
		return nil, err
	default:
		return []FileCount{{Outcome: failure(name, err), failedBytes: m.StoredBytes}}, nil
	}
}
