// Package packed has compression and archives as formats. Each opens what it holds as further inputs, so
// that any format can lie inside any number of them. Package archive reads their bytes.
package packed

import (
	"cmp"
	"context"
	"io"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Format is gzip, zstd, bzip2, xz, lz4, tar and zip, which are all known by their first bytes.
var Format = format.Format{
	Name:      "packed",
	Recognize: func(_ *format.Input, head []byte) bool { return archive.Sniff(head) != archive.None },
	Open:      func(in *format.Input) format.Tables { return layer{in} },
}

// SplitZipFormat is a zip in several files. A part is known only by its name.
var SplitZipFormat = format.Format{
	Name:      "split zip",
	Recognize: func(in *format.Input, _ []byte) bool { return in.StoredFile() != nil && archive.MayBeZipPart(in.Name) },
	Open:      func(in *format.Input) format.Tables { return splitZip{in} },
}

// layer is the outermost packing of an input.
type layer struct{ in *format.Input }

func (l layer) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	in := l.in
	head, err := in.Head(ctx)
	if err != nil {
		return nil, err
	}
	if len(in.Packing) == archive.MaxLayers {
		return nil, storage.Errorf(storage.StatusTooLarge, "has more than %d layers of compression and archives", archive.MaxLayers)
	}
	packing := archive.Sniff(head)
	if packing == archive.Zip {
		return walkZip(ctx, in, v)
	}
	if _, err := in.Worker(ctx); err != nil {
		return nil, err
	}
	if packing == archive.Tar {
		return walkTar(ctx, in, v)
	}

	resources := in.Resources(ctx)
	inner, err := expand(in, packing, func(r io.Reader) (io.Reader, func() int64, error) {
		d := archive.NewDecoder(packing, r, resources)
		resources.CheckExpansion = nil // Any later call is for a second pass, which gives nothing new.
		return d, d.Consumed, nil
	})
	if err != nil {
		return nil, err
	}
	if file := in.File; file != nil && in.PrefixBytes > 0 {
		guess := inner.Size
		inner.Size = func() float64 { return archive.ExpandedSize(packing, file, file.Size, guess()) }
	}
	return format.Walk(ctx, inner, v)
}

// expand is the input for what a compressed one holds.
func expand(in *format.Input, packing archive.Packing, decode format.Decoder) (*format.Input, error) {
	inner, err := in.Expand(decode)
	if err != nil {
		return nil, err
	}
	inner.Name = format.PlainName(in.Name)
	inner.Packing = append(inner.Packing, packing)
	return inner, nil
}

// splitZip is a file that may stand for all the parts of a zip.
type splitZip struct{ in *format.Input }

func (z splitZip) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	in := z.in
	in.ReleaseWorker()
	joined, err := archive.OpenSplitZip(ctx, in.FS, in.Name, in.StoredFile())
	if err != nil {
		return nil, err
	}
	if joined == nil {
		in.DropFile()
		return format.Walk(ctx, in, v)
	}
	defer joined.Close()
	joined.ReadThrough(in.SharingRequests)
	in.JoinParts(joined, joined.Size(), joined.StoredBytes)
	results, err := format.Walk(ctx, in, v)
	return format.ShareBytes(results, joined.Size()), cmp.Or(joined.Verify(), err)
}
