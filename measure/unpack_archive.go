package measure

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format/xlsx"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// maxHeldZipBytes bounds a zip that has to be held in memory, since its directory comes last.
	maxHeldZipBytes = 32 << 20
	// minPrefixBytes is the least that is read of each of many members or files.
	minPrefixBytes = 256 << 10
)

var errNoMembers = storage.Errorf(storage.StatusNoMatch,
	"holds no data files; hidden, temporary, marker and checksum files do not count")

func (u *unpacking) weighZip(ctx context.Context, w *worker, c *content) ([]weight.FileCount, error) {
	defer c.resources.Memory.Scope()()
	file, err := c.randomAccess(w != nil)
	if err != nil {
		return nil, err
	}
	members, err := archive.ZipMembers(file, file.Size(), c.resources)
	if err != nil {
		return nil, err
	}
	var tree archive.Tree
	for i, m := range members {
		members[i] = u.metered(m)
		if err := tree.Add(m); err != nil {
			return nil, err
		}
	}
	switch book, err := xlsx.Open(members, c.resources); {
	case err != nil:
		return nil, err
	case book != nil:
		return u.weighWorkbook(ctx, w, c, book)
	}

	files := tree.Files()
	if len(files) == 0 {
		return nil, errNoMembers
	}
	var statedBytes float64
	for _, file := range files {
		statedBytes += float64(uint64(file.SizeBytes))
	}
	if err := u.checkExpansion(int64(min(statedBytes, math.MaxInt64/2))); err != nil {
		return nil, err
	}
	counts, err := u.weighEach(ctx, w, c, len(files), func(w *worker, c *content, i int) (counts []weight.FileCount, err error) {
		if files[i].Err == nil {
			m := members[files[i].Index]
			m.Name = files[i].Name
			counts, err = u.weighMember(ctx, w, c, archive.Zip, m)
		}
		return c.fileResults(files[i], counts), err
	})
	if err != nil {
		return nil, err
	}
	return c.settleCompanions(files, counts)
}

// randomAccess holds c in memory unless it is a file. A pipe is not charged to the budget, since its
// members are weighed under accounts of their own, and would wait for the memory that it holds.
func (c *content) randomAccess(isCharged bool) (*io.SectionReader, error) {
	if c.file != nil {
		return c.file, nil
	}
	size := int64(maxHeldZipBytes)
	if c.isMember() {
		size = min(size, max(1, nearest(c.size())))
	}
	if isCharged {
		if err := c.resources.Memory.Reserve(size); err != nil {
			return nil, err
		}
	}
	held := bytes.NewBuffer(make([]byte, 0, size+1+bytes.MinRead))
	if n, err := held.ReadFrom(io.LimitReader(c.reader, maxHeldZipBytes+1)); err != nil {
		return nil, err
	} else if n > maxHeldZipBytes {
		return nil, storage.Errorf(storage.StatusTooLarge, "is a zip or workbook of more than %d MiB, which cannot be "+
			"read from a pipe or from inside another file; save it as a file of its own", maxHeldZipBytes>>20)
	}
	return io.NewSectionReader(bytes.NewReader(held.Bytes()), 0, int64(held.Len())), nil
}

// withoutZipParts drops the parts of a split zip whose main part is among the targets and stands for them.
func (j *job) withoutZipParts(ctx context.Context, targets []target) []target {
	listed := map[string]bool{}
	for _, t := range targets {
		if archive.MayBeZipPart(t.Path) {
			listed[t.Path] = true
		}
	}
	return slices.DeleteFunc(targets, func(t target) bool {
		if t.Err != nil || !listed[t.Path] {
			return false
		}
		main, isPart := archive.MainZipPart(ctx, j.FS, t.Path)
		return isPart && listed[main]
	})
}

// metered makes a member's content count towards the limit on expansion.
func (u *unpacking) metered(m archive.Member) archive.Member {
	open := m.Open
	m.Open = func(resources archive.Resources) (io.Reader, error) {
		r, err := open(resources)
		return &meter{reader: r, check: u.noteExpanded}, err
	}
	return m
}

// fileResults takes the results of a file of the archive c, and notes what else had its name or content.
func (c *content) fileResults(file archive.File, counts []weight.FileCount) []weight.FileCount {
	if file.Err != nil {
		return []weight.FileCount{{Outcome: failure(joinMembers(c.member, file.Name), file.Err)}}
	}
	first := slices.IndexFunc(counts, func(c weight.FileCount) bool { return c.Weight != nil })
	if first < 0 {
		return counts
	}
	findings := slices.Clip(counts[first].Findings)
	if file.Replaced > 0 {
		findings = append(findings, weight.Finding{Code: "replaced_member", Total: int64(file.Replaced), Message: fmt.Sprintf(
			"The archive has %d members named %s; only the last is weighed, since it replaces the others when extracted.", file.Replaced+1, file.Name)})
	}
	if len(file.Aliases) > 0 {
		findings = append(findings, sameFile(file.Aliases))
	}
	counts[first].Findings = findings
	return counts
}

// weighEach weighs the n parts of c: in parallel, unless it is already confined to a worker.
func (u *unpacking) weighEach(ctx context.Context, w *worker, c *content, n int,
	weigh func(w *worker, c *content, i int) ([]weight.FileCount, error),
) ([]weight.FileCount, error) {
	shared, threads := *c, 1
	if c.prefixBytes > 0 {
		shared.prefixBytes = max(c.prefixBytes/int64(max(n, 1)), minPrefixBytes)
	}
	if w == nil && u.look == nil && !u.oneAtATime {
		threads = u.Pool.threads()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	each := make([][]weight.FileCount, n)
	inParallel(ctx, n, threads, func(i int) {
		err := u.onWorker(ctx, w, shared, func(w *worker, c *content) (err error) {
			each[i], err = weigh(w, c, i)
			return err
		})
		if err != nil {
			stop(err)
		}
	})
	counts := slices.Concat(each...)
	if len(counts) > archive.MaxMembers {
		stop(archive.ErrTooManyMembers)
	}
	return counts, context.Cause(ctx)
}

// weighMember returns an error only if the other members cannot be weighed either.
func (u *unpacking) weighMember(ctx context.Context, w *worker, c *content, p archive.Packing, m archive.Member) ([]weight.FileCount, error) {
	defer c.resources.Memory.Scope()()
	var counts []weight.FileCount
	var companion *companionMember
	r, err := m.Open(c.resources)
	if err == nil {
		companion, r, err = identifyMember(m, r)
	}
	if err == nil && r == nil {
		return []weight.FileCount{{Companion: companion}}, nil
	} else if err == nil {
		counts, err = u.weigh(ctx, w, c.inner(p, m, r))
	}
	counts, err = u.memberResults(ctx, joinMembers(c.member, m.Name), m, counts, err)
	if len(counts) == 1 {
		counts[0].Companion = companion
	}
	return counts, err
}

func (u *unpacking) memberResults(ctx context.Context, name string, m archive.Member, counts []weight.FileCount, err error) ([]weight.FileCount, error) {
	switch {
	case err == nil:
		// Even an empty member takes up a header.
		return shareOut(counts, m.StoredBytes+1), nil
	case u.checkExpansion(0) != nil, errors.Is(err, errExpansion):
		return nil, errExpansion
	case ctx.Err() != nil, err == errSeen: //nolint:errorlint // it is never wrapped
		return nil, err
	default:
		return []weight.FileCount{{Outcome: failure(name, err), FailedBytes: m.StoredBytes, PassedOver: errors.Is(err, errPassedOver)}}, nil
	}
}
