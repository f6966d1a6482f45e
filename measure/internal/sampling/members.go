package sampling

import (
	"cmp"
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// An archive that can be read at any member is replaced by its members, which are then weighed as the files of
// a folder are. They share its handle, which stays open to the end of the estimate.

// listMembers leaves the file without members if it is no such archive, or if listing it takes too long.
func (e *estimator) listMembers(ctx context.Context, f *file, packed format.Packed) error {
	listing := ctx
	if !e.deadline.IsZero() {
		var cancel context.CancelFunc
		listing, cancel = context.WithDeadline(ctx, e.deadline.Add(-MaxTime/2))
		defer cancel()
	}
	members, err := packed.Members(listing)
	// A listing is no reason to cut the sample.
	f.totalRead.Add(-f.bytesRead.Load())
	if err != nil && listing.Err() == nil {
		return err
	}
	for i := range members {
		m := &file{File: f.File, totalRead: f.totalRead, archive: f, member: &members[i], packing: members[i].Compression}
		if m.member.Open == nil {
			m.setResults(m.labelled(m.member.Result)...)
		}
		f.members = append(f.members, m)
	}
	return nil
}

// expandArchives puts the members of the archives that have been listed in their places, and counts the smallest.
func (e *estimator) expandArchives(ctx context.Context) {
	var files, members []*file
	for _, f := range e.files {
		if f.members == nil {
			files = append(files, f)
			continue
		}
		e.archives = append(e.archives, f)
		files, members = append(files, f.members...), append(members, f.members...)
	}
	e.files = files
	e.countFiles(ctx, e.smallest(members))
}

// closeArchives fails the members of an archive that has changed.
func (e *estimator) closeArchives() {
	for _, f := range e.archives {
		err := f.handle.Verify()
		f.handle.Close()
		for _, m := range f.members {
			m.fail(err)
		}
	}
}

// countMember reads through the archive's handle.
func (e *estimator) countMember(ctx context.Context, f *file, count Counter) (results []format.Result, bytesRead int64) {
	in := format.NewFileInput(ctx, e.Job, f.Path, f.archive.handle, f.Source.Format, nil)
	defer in.Close()
	inner, err := f.member.Open(ctx, in)
	if err == nil {
		results, err = count(ctx, inner)
	}
	_, bytesRead, _ = in.Complete(nil, nil)
	if err != nil {
		return f.labelled(format.Failure(f.member.Member, err, 0)), min(bytesRead, f.size())
	}
	return f.labelled(f.asMember(results)...), min(bytesRead, f.size())
}

// asMember gives the results of a member its findings and its share of the archive. It leaves those of a file as they are.
func (f *file) asMember(results []format.Result) []format.Result {
	if f.member == nil {
		return results
	}
	first := slices.IndexFunc(results, func(r format.Result) bool { return r.Weight != nil })
	if first >= 0 {
		results[first].Findings = slices.Concat(results[first].Findings, f.member.Findings)
	}
	return format.ShareBytes(results, f.member.Bytes)
}

// describeMember adds what its archive says of a member that was sampled.
func (f *file) describeMember(o *weight.Outcome, a *weight.Approximation) {
	m := f.member
	o.Member, o.Findings = m.Member, slices.Concat(o.Findings, m.Findings)
	if m.Format.Dump != "" {
		o.Format.Dump, o.Format.Schema, o.Format.Table = m.Format.Dump, m.Format.Schema, m.Format.Table
	}
	if o.Format.Packing == "" {
		o.Format.Packing = m.Format.Packing
	}
	a.Bytes = m.Bytes
	if f.packing == m.Compression { // It is not packed once more.
		a.ExpandedBytes = m.ExpandedBytes
	}
}

// sortMembers puts the members of each archive in the order of their names, since neighbours by name tend to be alike.
func sortMembers(files []*file) {
	for i := 0; i < len(files); {
		end := i + 1
		for end < len(files) && files[end].File == files[i].File {
			end++
		}
		slices.SortStableFunc(files[i:end], func(a, b *file) int { return cmp.Compare(a.name(), b.name()) })
		i = end
	}
}
