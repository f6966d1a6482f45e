package packed

import (
	"bytes"
	"context"
	"io"
	"math"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// maxHeldZipBytes bounds a zip that has to be held in memory, since its directory comes last.
const maxHeldZipBytes = 32 << 20

func walkZip(ctx context.Context, in *format.Input, v *format.Visitor) ([]format.Result, error) {
	in.ReleaseWorker()
	resources := in.Resources(ctx)
	defer resources.Memory.Scope()()
	data, err := seekable(in, resources)
	if err != nil {
		return nil, err
	}
	members, err := archive.ZipMembers(data, data.Size(), resources)
	if err != nil {
		return nil, err
	}
	var tree archive.Tree
	for i, m := range members {
		members[i] = in.LimitExpansion(m)
		if err := tree.Add(m); err != nil {
			return nil, err
		}
	}
	tables, err := format.OpenZip(ctx, in, members)
	if err != nil {
		return nil, err
	}
	if tables != nil {
		return tables.Walk(ctx, v)
	}
	return walkZipFiles(ctx, in, v, members, tree.Files())
}

func walkZipFiles(ctx context.Context, in *format.Input, v *format.Visitor, members []archive.Member, files []archive.File,
) ([]format.Result, error) {
	if len(files) == 0 {
		return nil, listing.ErrNoData
	}
	var statedBytes float64
	for _, file := range files {
		statedBytes += float64(uint64(file.SizeBytes))
	}
	if err := in.CheckExpansion(int64(min(statedBytes, math.MaxInt64/2))); err != nil {
		return nil, err
	}
	folders := describeMembers(ctx, in, members, files, func(m archive.Member, r archive.Resources) (io.Reader, error) { return m.Open(r) })
	walked := make([]walkedMember, len(files))
	err := in.Each(ctx, v, len(files), func(in *format.Input, i int) (err error) {
		if files[i].Err == nil {
			m := members[files[i].Index]
			m.Name = files[i].Name
			walked[i], err = walkMember(ctx, in, v, archive.Zip, m, folders.place(m.Name))
		}
		walked[i] = walked[i].asExtracted(in, files[i])
		return err
	})
	if err != nil || v.Stopped() {
		return nil, err
	}
	var results int
	for _, m := range walked {
		results += len(m.results)
	}
	if results > archive.MaxMembers {
		return nil, archive.ErrTooManyMembers
	}
	return resolveCompanions(in, files, folders.complete(in, files, walked))
}

// seekable holds the zip in memory unless it is a file. A pipe's memory is not charged to the budget, since its
// members are read under accounts of their own, and would wait for the memory that the pipe holds.
func seekable(in *format.Input, resources archive.Resources) (*io.SectionReader, error) {
	file := in.ReaderAt()
	if file != nil {
		return file, nil
	}
	size := int64(maxHeldZipBytes)
	if hasStatedSize(in) {
		size = min(size, max(1, format.Round(in.Size())))
	}
	if in.HasWorker() {
		if err := resources.Memory.Reserve(size); err != nil {
			return nil, err
		}
	}
	held := bytes.NewBuffer(make([]byte, 0, size+1+bytes.MinRead))
	n, err := held.ReadFrom(io.LimitReader(in.Reader(), maxHeldZipBytes+1))
	if err != nil {
		return nil, err
	}
	if n > maxHeldZipBytes {
		return nil, storage.Errorf(storage.StatusTooLarge, "is a zip or workbook of more than %d MiB, which cannot be "+
			"read from a pipe or from inside another file; save it as a file of its own", maxHeldZipBytes>>20)
	}
	return io.NewSectionReader(bytes.NewReader(held.Bytes()), 0, n), nil
}

// hasStatedSize reports whether the input comes straight out of an archive, which gives the size of each member.
func hasStatedSize(in *format.Input) bool {
	last := len(in.Packing) - 1
	return last >= 0 && (in.Packing[last] == archive.Tar || in.Packing[last] == archive.Zip)
}
