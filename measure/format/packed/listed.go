package packed

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// A zip, and a tar with no compression, can be read at any member. An estimate lists them and weighs them as a folder.

// A tar's headers have to be read one after another. One with more is sampled in blocks.
const (
	maxListingReads     = 2 * archive.MaxMembers
	maxSlowListingReads = 32

	listingReadBytes     = 2 << 10
	slowListingReadBytes = 256 << 10
)

var (
	errLongListing   = errors.New("listing the members takes too many reads")
	errMemberPastEnd = storage.Errorf(storage.StatusCutOff, "lies past the end of its archive; check whether the transfer finished")
)

func (l layer) Packing(ctx context.Context) (archive.Packing, error) {
	head, err := l.in.Head(ctx)
	return archive.Sniff(head), err
}

// archiveListing is the listing of one zip or tar.
type archiveListing struct {
	in      *format.Input
	packing archive.Packing
}

func (l layer) Members(ctx context.Context) ([]format.Member, error) {
	in := l.in
	packing, err := l.Packing(ctx)
	if err != nil || in.File == nil || packing != archive.Tar && packing != archive.Zip {
		return nil, err
	}
	a := archiveListing{in, packing}
	r := &listingReader{ctx: ctx, file: in.File, readBytes: listingReadBytes, readsLeft: maxListingReads}
	if in.IsSlow() {
		r.readBytes, r.readsLeft = slowListingReadBytes, maxSlowListingReads
	}
	members, err := a.list(ctx, r)
	if members == nil || err != nil {
		return nil, r.unlessTooLong(err)
	}
	var tree archive.Tree
	for _, m := range members {
		if err := tree.Add(m); err != nil {
			return nil, err
		}
	}
	listed, err := a.locate(ctx, r, members, tree.Files())
	r.stop()
	if err != nil || r.isTooLong {
		return nil, r.unlessTooLong(err)
	}
	return listed, nil
}

// list returns nil for a zip that is a format of its own, such as a workbook.
func (l archiveListing) list(ctx context.Context, r io.ReaderAt) (members []archive.Member, err error) {
	in := l.in
	if l.packing == archive.Tar {
		for m, err := range archive.TarMembers(io.NewSectionReader(r, 0, in.File.Size)) {
			if err != nil {
				return nil, err
			}
			members = append(members, m)
		}
		return members, nil
	}
	members, err = archive.ZipMembers(r, in.File.Size, in.Resources(ctx))
	if err != nil {
		return nil, err
	}
	if tables, err := format.OpenZip(ctx, in, members); tables != nil || err != nil {
		return nil, err
	}
	return members, nil
}

// locate returns nil if any of the files cannot be reached, which leaves it to a count to say why.
func (l archiveListing) locate(ctx context.Context, r io.ReaderAt, members []archive.Member, files []archive.File) ([]format.Member, error) {
	in := l.in
	if len(files) == 0 || len(files) > archive.MaxMembers {
		return nil, nil
	}
	folders := describeMembers(ctx, in, members, files, func(m archive.Member, resources archive.Resources) (io.Reader, error) {
		if m.Location == nil {
			return m.Open(resources)
		}
		return openLocated(r, m, resources)
	})
	walked := make([]walkedMember, len(files))
	for i, file := range files {
		if file.Err == nil {
			m := members[file.Index]
			m.Name = file.Name
			if m.Location == nil || m.StoredBytes < 0 || m.StoredBytes > in.File.Size || m.SizeBytes < 0 {
				return nil, nil
			}
			walked[i] = l.standIn(ctx, r, m, folders.place(m.Name))
		}
		walked[i] = walked[i].asExtracted(in, file)
	}
	results, err := resolveCompanions(in, files, folders.withFaults(in, files, walked))
	listed := make([]format.Member, len(results))
	for i, result := range format.ShareBytes(results, in.File.Size) {
		listed[i], _ = result.Layout.(format.Member)
		result.Layout = nil
		listed[i].Result = result
	}
	return listed, err
}

// standIn gives a result with no records, whose Layout is the [format.Member] that can be weighed later.
func (l archiveListing) standIn(ctx context.Context, archived io.ReaderAt, m archive.Member, place placement) walkedMember {
	in := l.in
	var walked walkedMember
	if place.isLeftOut {
		return walked
	}
	if place.piece.Dump == "" && listing.MayBeCompanion(path.Base(m.Name), m.SizeBytes) {
		resources := in.Resources(ctx)
		defer resources.Memory.Scope()()
		r, err := openLocated(archived, m, resources)
		if err == nil {
			walked.companion, r, err = identifyMember(m, r)
		}
		// An error is met again when the member is weighed.
		if err == nil && r == nil {
			return walked
		}
	}
	result := format.NewResult(weight.Outcome{Member: in.MemberPath(cmp.Or(place.member, m.Name))}, &weight.Weight{Bytes: m.StoredBytes + 1, ExpandedBytes: m.SizeBytes})
	result.Format.Packing = string(l.packing)
	packing := l.packing
	result.Layout = format.Member{
		Compression: m.Location.Compression, StoredBytes: m.StoredBytes,
		Open: func(ctx context.Context, in *format.Input) (*format.Input, error) {
			inner, err := openMember(ctx, in, m)
			if err == nil {
				inner.Packing = append(inner.Packing, packing)
				place.apply(in, inner)
			}
			return inner, err
		},
	}
	walked.results = []format.Result{result}
	return walked
}

// openMember gives a member that is stored as it is a File, so that its format can read it at any offset.
func openMember(ctx context.Context, in *format.Input, m archive.Member) (*format.Input, error) {
	if m.Location.Compression == archive.None {
		offset, err := m.Location.Offset()
		if err == nil && offset+m.StoredBytes > in.File.Size {
			err = errMemberPastEnd
		}
		return in.OpenSection(m.Name, offset, offset+m.StoredBytes), err
	}
	if _, err := in.Worker(ctx); err != nil {
		return nil, err
	}
	m.Open = func(resources archive.Resources) (io.Reader, error) { return openLocated(in.ReaderAt(), m, resources) }
	r, err := in.LimitExpansion(m).Open(in.Resources(ctx))
	inner := in.OpenMember(m.Name, r, m.SizeBytes)
	inner.Reopen = func() (io.Reader, error) { return m.Open(in.Resources(ctx)) }
	return inner, err
}

func openLocated(archived io.ReaderAt, m archive.Member, resources archive.Resources) (io.Reader, error) {
	offset, err := m.Location.Offset()
	stored := io.NewSectionReader(archived, offset, m.StoredBytes)
	if err != nil || m.Location.Compression == archive.None {
		return stored, err
	}
	return m.Location.Unpack(stored, resources)
}

// listingReader joins the small reads of a listing into a limited number of larger ones.
type listingReader struct {
	ctx       context.Context
	file      *format.File
	readBytes int64
	readsLeft int
	isTooLong bool
	// held is the bytes from offset on.
	held   []byte
	offset int64
	// isStopped is set once the listing is done. Later reads are for the header of one member each, from any goroutine.
	isStopped bool
}

// unlessTooLong drops an error that comes of the limit. A library may have reworded it as damage.
func (r *listingReader) unlessTooLong(err error) error {
	if r.isTooLong {
		return nil
	}
	return err
}

func (r *listingReader) stop() { r.isStopped, r.held = true, nil }

func (r *listingReader) ReadAt(p []byte, offset int64) (int, error) {
	end := offset + int64(len(p))
	if r.isStopped || offset < 0 || end > r.file.Size {
		return r.file.ReadAt(p, offset)
	}
	if offset < r.offset || end > r.offset+int64(len(r.held)) {
		if r.readsLeft == 0 || r.ctx.Err() != nil {
			r.isTooLong = true
			return 0, errLongListing
		}
		r.readsLeft--
		size := min(max(r.readBytes, int64(len(p))), r.file.Size-offset)
		held, err := format.ReadRange(r.file, r.file.Size, slices.Grow(r.held[:0], int(size))[:size], offset, offset+size)
		r.held, r.offset = held, offset
		if err != nil {
			return 0, err
		}
	}
	return copy(p, r.held[offset-r.offset:]), nil
}

func (z splitZip) Packing(context.Context) (archive.Packing, error) { return archive.Zip, nil }

// Members lists only a zip that is not split after all.
func (z splitZip) Members(ctx context.Context) ([]format.Member, error) {
	in := z.in
	joined, err := archive.OpenSplitZip(ctx, in.FS, in.Name, in.StoredFile())
	if joined != nil {
		joined.Close()
	}
	if joined != nil || err != nil {
		return nil, err
	}
	return layer{in}.Members(ctx)
}

func (z splitZip) NewBlockSample(context.Context, format.SampleLimits) (format.BlockSample, error) {
	return nil, nil
}
