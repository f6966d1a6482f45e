package unpack

import (
	"archive/zip"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/weighbridge/weighbridge/measure/input"
)

const zipEncrypted = 1

// ZipMembers lists the files of a zip, data or not. They may be read at the same time.
func ZipMembers(r io.ReaderAt, size int64, spare Spare) ([]Member, error) {
	archive, err := zip.NewReader(r, size)
	if errors.Is(err, zip.ErrFormat) {
		return nil, input.Errorf(input.StatusCutOff,
			"the zip archive lacks its closing directory; check whether the transfer finished")
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, named(Zip, err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for method, packing := range map[uint16]Packing{12: Bzip2, 93: Zstd, 95: Xz} {
		archive.RegisterDecompressor(method, func(r io.Reader) io.ReadCloser { return io.NopCloser(NewDecoder(packing, r, spare)) })
	}

	var members []Member
	for _, file := range archive.File {
		// Some Windows tools write their own separator.
		name := strings.ReplaceAll(file.Name, `\`, "/")
		if strings.HasSuffix(name, "/") || !file.Mode().IsRegular() {
			continue
		}
		if len(members) == MaxMembers {
			return nil, ErrTooManyMembers
		}
		members = append(members, Member{
			Name: path.Clean(name), SizeBytes: int64(file.UncompressedSize64), StoredBytes: int64(file.CompressedSize64),
			Open: func() (io.Reader, error) { return openZipped(file) },
		})
	}
	return members, nil
}

func openZipped(file *zip.File) (io.Reader, error) {
	const advice = "pipe it in through unzip -p"
	if file.Flags&zipEncrypted != 0 {
		return nil, input.Errorf(input.StatusUnsupported, "is encrypted; %s", advice)
	}
	r, err := file.Open()
	switch {
	case errors.Is(err, zip.ErrAlgorithm):
		return nil, input.Errorf(input.StatusUnsupported, "is compressed by zip method %d, such as Deflate64 (9) or LZMA (14); %s", file.Method, advice)
	case err != nil:
		return nil, named(Zip, err)
	}
	return explaining{r, func(err error) error { return named(Zip, err) }}, nil
}
