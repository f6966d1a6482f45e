package packed

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// A tar has no directory, so only at its end is it known which members extraction would keep. A count reads
// each data member as it comes, and then drops those that were replaced. It reads the tar again only for
// a link that gives a data file's name to a member that was skipped.

// maxListAheadBytes is how much of a tar is read to list its members before their rows are read.
const maxListAheadBytes = 8 << 20

var (
	errLinkReadOnce = storage.Errorf(storage.StatusUnsupported, "is a link to a member that is not data by its own name, "+
		"and a tar in a pipe or in another tar cannot be read again for it; save the tar as a file of its own")
	errReplacedReadOnce = storage.Errorf(storage.StatusUnsupported, "was read, but a later member of the tar replaces it; "+
		"name the tar as a file, so that only the later one is read")
)

// tarWalk is the walk over the members of one tar.
type tarWalk struct {
	in      *format.Input
	visitor *format.Visitor
	walked  map[tarKey]walkedMember
	results int
	folders *tarFolders
}

// tarKey is a member's content under one of its names. The name matters, since it guides detection.
type tarKey struct {
	index int
	name  string
}

func keyOf(file archive.File) tarKey { return tarKey{file.Index, file.Name} }

func (t *tarWalk) hasWalked(file archive.File) bool {
	_, ok := t.walked[keyOf(file)]
	return ok
}

// walkTar gives no result at all unless the archive is whole.
func walkTar(ctx context.Context, in *format.Input, v *format.Visitor) ([]format.Result, error) {
	t := &tarWalk{in: in, visitor: v, walked: map[tarKey]walkedMember{}, folders: newTarFolders()}
	tree, err := t.listAhead(ctx)
	if err != nil {
		return nil, err
	}
	var coveredBytes int64
	if tree == nil {
		tree = new(archive.Tree)
		coveredBytes, err = t.pass(ctx, in.Reader(), func(m archive.Member) (string, bool, error) {
			return m.Name, m.Open != nil && filename.IsData(m.Name), tree.Add(m)
		})
		if err != nil || v.Stopped() {
			return nil, err
		}
	}
	files := tree.Files()
	if coveredBytes == 0 {
		t.placeFiles(ctx, files)
	}
	if coveredBytes == 0 && in.Reopen != nil {
		coveredBytes, err = t.walkMissing(ctx, files)
		if err != nil || v.Stopped() {
			return nil, err
		}
	}
	if coveredBytes > 0 {
		files = slices.DeleteFunc(files, func(file archive.File) bool { return !t.hasWalked(file) })
		if results, err := resolveCompanions(in, nil, t.collect(files)); err == nil && len(results) > 0 {
			return t.extrapolate(results, coveredBytes), nil
		}
	}
	if len(files) == 0 {
		return nil, listing.ErrNoData
	}
	return resolveCompanions(in, files, t.folders.complete(in, files, t.collect(files)))
}

// listAhead lists the members before any is read, for an estimate or a preview, which stop early.
// It returns nil if that would take much reading.
func (t *tarWalk) listAhead(ctx context.Context) (*archive.Tree, error) {
	in, limit := t.in, t.in.PrefixBytes
	canSeek := in.ReaderAt() != nil && !in.IsSlow()
	switch {
	case in.InOrder && in.Reopen != nil && !in.IsSlow():
		limit = maxListAheadBytes
	case limit == 0 || !canSeek:
		return nil, nil
	}
	defer in.Resources(ctx).Memory.Scope()()
	r, err := in.Reopen()
	if err != nil {
		return nil, err
	}
	tree := new(archive.Tree)
	for m, err := range archive.TarMembers(r) {
		if err == nil {
			err = tree.Add(m)
		}
		if err != nil || m.ReadBytes > limit+t.folders.keptBytes || !canSeek && m.ReadBytes+m.StoredBytes > limit {
			t.folders = newTarFolders()
			return nil, err
		}
		if _, err := t.folders.keep(ctx, in, m); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

// pass reads the tar from its start, and walks the members that choose picks, under the names that it gives.
// If it stops at the end of a prefix, it returns how many of the tar's bytes that covers.
func (t *tarWalk) pass(ctx context.Context, r io.Reader,
	choose func(archive.Member) (name string, isChosen bool, err error),
) (coveredBytes int64, err error) {
	prefixBytes := t.in.PrefixBytes
	// rest is the tar from the present member on.
	rest := *t.in
	for m, err := range archive.TarMembers(r) {
		if err == nil {
			m, err = t.folders.keep(ctx, t.in, m)
		}
		if err != nil {
			return 0, err
		}
		name, isChosen, err := choose(m)
		if err != nil {
			return 0, err
		} else if !isChosen || t.folders.isPutOff(t.in, name) {
			continue
		}
		if m.IsSparse {
			m = t.in.LimitExpansion(m)
		}
		m.Name = name
		rest.Position = t.in.Position + "/" + strconv.Itoa(m.Index)
		if prefixBytes > 0 {
			rest.PrefixBytes = max(prefixBytes-m.ReadBytes, format.MinPrefixBytes)
		}
		walked, err := walkMember(ctx, &rest, t.visitor, archive.Tar, m, t.folders.place(name))
		if err != nil || t.visitor.Stopped() {
			return 0, err
		}
		t.walked[tarKey{m.Index, name}] = walked
		t.results += max(len(walked.results), 1)
		if t.results > archive.MaxMembers {
			return 0, archive.ErrTooManyMembers
		}
		covered := m.ReadBytes + m.SizeBytes
		if prefixBytes > 0 && (covered > prefixBytes || format.AnyExtrapolated(walked.results)) {
			return covered, nil
		}
	}
	return 0, nil
}

// walkMissing makes a pass for the files that have not been walked yet. If it stops at the end of a
// prefix, it returns the share of the tar's bytes that the walked files stand for.
func (t *tarWalk) walkMissing(ctx context.Context, files []archive.File) (coveredBytes int64, err error) {
	missing := map[int]string{}
	for _, file := range files {
		if file.Err == nil && !t.hasWalked(file) {
			missing[file.Index] = file.Name
		}
	}
	if len(missing) == 0 {
		return 0, nil
	}
	r, err := t.in.Reopen()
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
	var allBytes, walkedBytes float64
	for _, file := range files {
		allBytes += float64(file.SizeBytes)
		if t.hasWalked(file) {
			walkedBytes += float64(file.SizeBytes)
		}
	}
	return max(1, format.Round(t.in.Size()*walkedBytes/max(allBytes, 1))), nil
}

// collect takes the members that extraction would leave out of those that were walked.
func (t *tarWalk) collect(files []archive.File) []walkedMember {
	members := make([]walkedMember, 0, len(files))
	for _, file := range files {
		if !t.hasWalked(file) && file.Err == nil {
			file.Err = errLinkReadOnce
		}
		members = append(members, t.walked[keyOf(file)].asExtracted(t.in, file))
		delete(t.walked, keyOf(file))
	}
	// A count can drop a replaced member, but rows that have been handed to a reader cannot be taken back.
	if t.in.InOrder {
		for key := range t.walked {
			members = append(members, walkedMember{}.asExtracted(t.in, archive.File{Name: key.name, Err: errReplacedReadOnce}))
		}
	}
	return members
}

// extrapolate makes one result of the first members, since the names of the others are unknown.
func (t *tarWalk) extrapolate(results []format.Result, coveredBytes int64) []format.Result {
	first := slices.IndexFunc(results, hasWeight)
	if first < 0 {
		return results
	}
	whole := format.NewResult(weight.Outcome{Member: t.in.Member, Format: results[first].Format}, weight.SumCounts(format.Counts(results)).Weight)
	whole.Format.Schema, whole.Format.Table = "", ""
	// The member's own finding has figures that mean nothing for the whole.
	doubted := slices.IndexFunc(results, func(r format.Result) bool { return r.InDoubt() })
	if doubted >= 0 {
		whole.Findings = []weight.Finding{{Code: weight.Ambiguous, Total: 1, Message: fmt.Sprintf(
			"The member %s can be read in two ways. Count the archive to get both figures.", results[doubted].Member)}}
	}
	whole.Extrapolate(t.in.Size() / float64(coveredBytes))
	whole.PrefixRecords = format.SeenRecords(results)
	return append(slices.DeleteFunc(results, hasWeight), whole)
}
