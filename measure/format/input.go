package format

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	// HeadBytes is the usual size of the first read of a large file.
	HeadBytes = 64 << 10
	// MinPrefixBytes is the least that an estimate reads of each of many members or files.
	MinPrefixBytes = 256 << 10
)

// Input is bytes for a format to read: a file, a pipe, a member of an archive, or the output of a decoder.
type Input struct {
	*Job
	// Name is the path of a file, or what the bytes would be called if they were unpacked to disk.
	Name string
	// Member is the path from the file down to these bytes, and is empty outside an archive.
	Member string
	// Position tells apart the members of a tar that have the same name.
	Position string
	// Packing lists the layers around the bytes, outermost first.
	Packing  []archive.Packing
	Settings dialect.Settings
	// Piece is set if the bytes are one file of a [FolderFormat].
	Piece Piece
	// Known, if set, has the format in which a database wrote this text, so that nothing is detected.
	Known *weight.Outcome
	// PrefixBytes, unless 0, is how much a count reads in order before it extrapolates.
	PrefixBytes int64
	// WantedRows is set while rows are sampled, for a format that reads all its tables before it visits any. It
	// returns nil for a member of which no sample is wanted.
	WantedRows func(member string) *RowRequest

	// File is set if the bytes can be read at any offset, from any number of goroutines.
	File *File
	// Reopen reads the bytes again from their start, and is nil if they can be read only once.
	Reopen func() (io.Reader, error)
	// Size is the number of bytes: known, judged by what has been decoded so far, or 0 for a pipe.
	Size func() float64

	origin *origin
	lease  *lease
	// reader is made from Reopen when it is first needed.
	reader *bufio.Reader
	// seekable is File as ReaderAt gives it.
	seekable *io.SectionReader
	// head is the start of File, in the worker's buffer.
	head []byte
}

// File is bytes that are stored as they are, with no packing around them.
type File struct {
	io.ReaderAt
	Size int64
	// Progress is for a format that reads the file at offsets to report to. Reads through the
	// methods of [Input] report by themselves.
	Progress Progress
}

// Peek returns the first [archive.SniffBytes] bytes of Reader, without consuming them.
func (in *Input) Peek() ([]byte, error) {
	head, err := in.Reader().Peek(archive.SniffBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// Head returns at least what Peek does. A File's head is read once, into the worker's buffer, and is all of
// the file if that fits. Once that buffer has been used for anything else, call only Peek.
func (in *Input) Head(ctx context.Context) ([]byte, error) {
	if in.File == nil || in.InOrder {
		return in.Peek()
	}
	if in.head != nil {
		return in.head, nil
	}
	w, err := in.Worker(ctx)
	if err != nil {
		return nil, err
	}
	size := int64(HeadBytes)
	if in.HeadBytes != 0 {
		size = in.HeadBytes
	} else if in.File.Size <= pool.BufferBytes {
		size = in.File.Size
	}
	in.head, err = ReadRange(in.File, in.File.Size, w.Buffer, 0, min(size, in.File.Size))
	return in.head, err
}

// ReadRange reads from offset to end, or as much as fits the buffer, of a file that had size bytes when it was opened.
func ReadRange(file io.ReaderAt, size int64, buffer []byte, offset, end int64) ([]byte, error) {
	p := buffer[:min(int64(len(buffer)), end-offset)]
	n, err := file.ReadAt(p, offset)
	switch {
	case n == len(p):
		return p, nil
	case errors.Is(err, io.EOF):
		return nil, storage.Errorf(storage.StatusChanged,
			"the file shrank from %s while it was being read; weigh it again when nothing is writing to it", wording.Plural(size, "byte"))
	default:
		return nil, err
	}
}

// Reader reads the bytes in order. Each call returns the same reader.
func (in *Input) Reader() *bufio.Reader {
	if in.reader == nil {
		in.reader = newPeeker(in.ReaderAt())
	}
	return in.reader
}

func newPeeker(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, archive.SniffBytes) }

// ReaderAt is for reads that mostly follow one another, as in a zip. Unlike reads of File, they count
// as progress and share one request to slow storage. It is nil for bytes that can be read only in order.
func (in *Input) ReaderAt() *io.SectionReader {
	if in.seekable == nil {
		return nil
	}
	return io.NewSectionReader(in.seekable, 0, in.seekable.Size())
}

// Describe fills in where in its file the input lies.
func (in *Input) Describe(o *weight.Outcome) {
	layers := make([]string, len(in.Packing))
	for i, p := range in.Packing {
		layers[i] = string(p)
	}
	o.Member = in.Member
	in.Piece.Describe(&o.Format)
	o.Format.Packing = strings.Join(layers, ", ")
}

// MemberPath is the [Input.Member] of a table or a file that is inside this input.
func (in *Input) MemberPath(name string) string {
	if in.Member == "" {
		return name
	}
	return in.Member + "/" + name
}

// inner copies the input, for bytes that come out of it.
func (in *Input) inner() *Input {
	inner := *in
	inner.Packing = slices.Clip(in.Packing)
	inner.File, inner.Reopen, inner.reader, inner.seekable, inner.head = nil, nil, nil, nil, nil
	return &inner
}

// OpenMember is the input for a named part of this one, which r reads and which has size bytes.
func (in *Input) OpenMember(name string, r io.Reader, size int64) *Input {
	member := in.inner()
	member.Name, member.Member, member.Piece = name, in.MemberPath(name), Piece{}
	member.reader = newPeeker(r)
	member.Size = func() float64 { return float64(size) }
	return member
}

// OpenSection is the input for a named part between two offsets, of an input whose File is set. It has a
// File of its own, so its format can scan it in parallel.
func (in *Input) OpenSection(name string, from, to int64) *Input {
	section := in.inner()
	section.Name, section.Member, section.Piece = name, in.MemberPath(name), Piece{}
	section.File = &File{ReaderAt: io.NewSectionReader(in.File, from, to-from), Size: to - from, Progress: noProgress{}}
	section.setSeekable(io.NewSectionReader(in.seekable, from, to-from))
	return section
}

func (in *Input) setSeekable(bytes *io.SectionReader) {
	in.seekable = bytes
	in.Size = func() float64 { return float64(bytes.Size()) }
	in.Reopen = func() (io.Reader, error) { return io.NewSectionReader(bytes, 0, bytes.Size()), nil }
}

// Decoder turns bytes into other bytes. consumed says how much of r the output so far has used up.
type Decoder func(r io.Reader) (output io.Reader, consumed func() int64, err error)

// NewDecoder adapts a function that reads only a little ahead of its output.
func NewDecoder(decode func(io.Reader) (io.Reader, error)) Decoder {
	return func(r io.Reader) (io.Reader, func() int64, error) {
		in := &Meter{Reader: r}
		out, err := decode(in)
		return out, func() int64 { return in.Count }, err
	}
}

// Decode is the input for what a decoder makes of this one.
func (in *Input) Decode(decode Decoder) (*Input, error) { return in.decode(decode, nil) }

// Expand is Decode for output that can be far larger than the input, and so counts towards the limit on expansion.
func (in *Input) Expand(decode Decoder) (*Input, error) {
	return in.decode(decode, in.origin.noteExpanded)
}

func (in *Input) decode(decode Decoder, check func(n int, err error) error) (*Input, error) {
	output, consumed, err := decode(in.Reader())
	if err != nil {
		return nil, err
	}
	produced := &Meter{Reader: output, Check: check}
	decoded := in.inner()
	decoded.reader = newPeeker(produced)
	decoded.Size = func() float64 { return in.Size() * float64(produced.Count) / float64(max(consumed(), 1)) }
	if in.Reopen != nil {
		decoded.Reopen = func() (io.Reader, error) {
			r, err := in.Reopen()
			if err == nil {
				r, _, err = decode(r)
			}
			return r, err
		}
	}
	return decoded, nil
}

// Meter counts the bytes that are read through it.
type Meter struct {
	Reader io.Reader
	Count  int64
	// Check, if set, sees the result of each read and returns the error to give for it.
	Check func(n int, err error) error
}

func (m *Meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.Count += int64(n)
	if m.Check != nil {
		err = m.Check(n, err)
	}
	return n, err
}
