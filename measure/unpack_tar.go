package measure

import (
	"context"
	"io"
	"slices"
	"strconv"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// A tar has no directory, so which of its members extraction would keep is known only at its end. A
// count weighs each data member as it comes and then drops those that were replaced. It reads the tar
// again only for a link that gives a data name to a member that it passed over.

var (
	errLinkReadOnce = storage.Errorf(storage.StatusUnsupported, "is a link to a member that is not data by its own name, "+
		"and a tar in a pipe or in another tar cannot be read again for it; save the tar as a file of its own")
	errReplacedReadOnce = storage.Errorf(storage.StatusUnsupported, "was read, but a later member of the tar replaces it; "+
		"name the tar as a file, so that only the later one is read")
)

// tarWeighing is the weighing of one tar.
type tarWeighing struct {
	*unpacking
	worker  *worker
	content *content
	weighed map[tarKey][]weight.FileCount
	results int
}

// tarKey is a member's content under one of its names, which has a say in how it is read.
type tarKey struct {
	index int
	name  string
}

func keyOf(file archive.File) tarKey { return tarKey{file.Index, file.Name} }

// weighTar gives no result at all unless the archive is whole.
func (u *unpacking) weighTar(ctx context.Context, w *worker, c *content) ([]weight.FileCount, error) {
	t := &tarWeighing{unpacking: u, worker: w, content: c, weighed: map[tarKey][]weight.FileCount{}}
	tree, err := t.listAhead()
	if err != nil {
		return nil, err
	}
	var coveredBytes int64
	if tree == nil {
		tree = new(archive.Tree)
		coveredBytes, err = t.pass(ctx, c.reader, func(m archive.Member) (string, bool, error) {
			return m.Name, m.Open != nil && filename.IsData(m.Name), tree.Add(m)
		})
		if err != nil {
			return nil, err
		}
	}
	files := tree.Files()
	if coveredBytes == 0 && c.reopen != nil {
		if coveredBytes, err = t.weighMissing(ctx, files); err != nil {
			return nil, err
		}
	}
	if coveredBytes > 0 {
		files = slices.DeleteFunc(files, func(file archive.File) bool { return t.weighed[keyOf(file)] == nil })
		if counts, err := c.settleCompanions(nil, t.collect(files)); err == nil && len(counts) > 0 {
			return c.extrapolateTar(counts, coveredBytes), nil
		}
	}
	if len(files) == 0 {
		return nil, errNoMembers
	}
	return c.settleCompanions(files, t.collect(files))
}

// listAhead lists the members before any is weighed, for an estimate or a preview, which stop early.
// It returns nil if that would take much reading.
func (t *tarWeighing) listAhead() (*archive.Tree, error) {
	c, limit := t.content, t.content.prefixBytes
	canSeek := c.file != nil && !t.oneAtATime
	switch {
	case t.look != nil && c.reopen != nil && !t.oneAtATime:
		limit = prefixBytes
	case limit == 0 || !canSeek:
		return nil, nil
	}
	defer c.resources.Memory.Scope()()
	r, err := c.reopen()
	if err != nil {
		return nil, err
	}
	tree := new(archive.Tree)
	for m, err := range archive.TarMembers(r) {
		if err == nil {
			err = tree.Add(m)
		}
		if err != nil || m.ReadBytes > limit || !canSeek && m.ReadBytes+m.StoredBytes > limit {
			return nil, err
		}
	}
	return tree, nil
}

// pass reads the tar from its start and weighs the members that choose picks, under the names it gives.
// If it stops at the end of a prefix, it returns how many of the tar's bytes that covers.
func (t *tarWeighing) pass(ctx context.Context, r io.Reader,
	choose func(archive.Member) (name string, isChosen bool, err error),
) (coveredBytes int64, err error) {
	c := t.content
	for m, err := range archive.TarMembers(r) {
		if err != nil {
			return 0, err
		}
		name, isChosen, err := choose(m)
		if err != nil {
			return 0, err
		} else if !isChosen {
			continue
		}
		if m.IsSparse {
			m = t.metered(m)
		}
		m.Name = name
		rest := *c
		rest.position = c.position + "/" + strconv.Itoa(m.Index)
		if c.prefixBytes > 0 {
			rest.prefixBytes = max(c.prefixBytes-m.ReadBytes, minPrefixBytes)
		}
		results, err := t.weighMember(ctx, t.worker, &rest, archive.Tar, m)
		if err != nil {
			return 0, err
		}
		t.weighed[tarKey{m.Index, name}] = results
		t.results += len(results)
		if t.results > archive.MaxMembers {
			return 0, archive.ErrTooManyMembers
		}
		covered := m.ReadBytes + m.SizeBytes
		if c.prefixBytes > 0 && (covered > c.prefixBytes || extrapolated(results)) {
			return covered, nil
		}
	}
	return 0, nil
}

// weighMissing makes a pass for the files that have not been weighed yet. If it stops at the end of a
// prefix, it returns the share of the tar's bytes that the weighed files stand for.
func (t *tarWeighing) weighMissing(ctx context.Context, files []archive.File) (coveredBytes int64, err error) {
	missing := map[int]string{}
	for _, file := range files {
		if file.Err == nil && t.weighed[keyOf(file)] == nil {
			missing[file.Index] = file.Name
		}
	}
	if len(missing) == 0 {
		return 0, nil
	}
	r, err := t.content.reopen()
	if err != nil {
		return 0, err
	}
	coveredBytes, err = t.pass(ctx, r, func(m archive.Member) (string, bool, error) {
		name, isMissing := missing[m.Index]
		return name, isMissing, nil
	})
	if coveredBytes == 0 {
		return 0, err
	}
	var allBytes, weighedBytes float64
	for _, file := range files {
		allBytes += float64(file.SizeBytes)
		if t.weighed[keyOf(file)] != nil {
			weighedBytes += float64(file.SizeBytes)
		}
	}
	return max(1, nearest(t.content.size()*weighedBytes/max(allBytes, 1))), nil
}

// collect gives the results of the files that extraction would leave.
func (t *tarWeighing) collect(files []archive.File) []weight.FileCount {
	counts := make([]weight.FileCount, 0, len(files))
	for _, file := range files {
		results := t.weighed[keyOf(file)]
		delete(t.weighed, keyOf(file))
		if results == nil && file.Err == nil {
			file.Err = errLinkReadOnce
		}
		counts = append(counts, t.content.fileResults(file, results)...)
	}
	// Rows that have been handed to a reader cannot be taken back.
	if t.look != nil {
		for key := range t.weighed {
			counts = append(counts, weight.FileCount{Outcome: failure(joinMembers(t.content.member, key.name), errReplacedReadOnce)})
		}
	}
	return counts
}
