package measure

import (
	"bufio"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// content is something that is read from its start: a file, a pipe, a member of an archive, or what
// a decoder makes of one of those.
type content struct {
	// name is what the content would be called if it were unpacked.
	name     string
	member   string
	packing  []archive.Packing
	encoding string
	settings dialect.Settings
	// position tells apart the members of a tar that have one name.
	position  string
	resources archive.Resources

	reader *bufio.Reader
	// reopen starts it afresh, and is nil if it can be read only once.
	reopen func() (io.Reader, error)
	// file is set if it can also be read at any offset.
	file *io.SectionReader
	// size is how many bytes it has: known, or judged by what has been decoded so far.
	size func() float64
	// sheet is set if the content is a sheet that has been written out as CSV.
	sheet bool
	// prefixBytes, unless 0, is how much of it to read before extrapolating.
	prefixBytes int64
}

// decoder turns one content into another, and says how much of the first it has used up.
type decoder func(io.Reader) (output io.Reader, consumed func() int64, err error)

// counted adapts a decoder that reads only a little ahead.
func counted(decode func(io.Reader) (io.Reader, error)) decoder {
	return func(r io.Reader) (io.Reader, func() int64, error) {
		in := &meter{reader: r}
		out, err := decode(in)
		return out, func() int64 { return in.count }, err
	}
}

// meter counts the bytes read through it. If check is set, it is told of each read and may fail it.
type meter struct {
	reader io.Reader
	count  int64
	check  func(n int, err error) error
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.reader.Read(p)
	if m.count += int64(n); m.check != nil {
		err = m.check(n, err)
	}
	return n, err
}

func peekable(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, archive.SniffBytes) }

func (c *content) head() ([]byte, error) {
	head, err := c.reader.Peek(archive.SniffBytes)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// through returns what a decoder makes of c; check sees each read of that.
func (c content) through(decode decoder, check func(n int, err error) error) (*content, error) {
	output, consumed, err := decode(c.reader)
	if err != nil {
		return nil, err
	}
	produced, outerSize, outerReopen := &meter{reader: output, check: check}, c.size, c.reopen
	c.reader, c.file = peekable(produced), nil
	c.size = func() float64 { return outerSize() * float64(produced.count) / float64(max(consumed(), 1)) }
	if outerReopen != nil {
		c.reopen = func() (io.Reader, error) {
			r, err := outerReopen()
			if err == nil {
				r, _, err = decode(r)
			}
			return r, err
		}
	}
	return &c, nil
}

// unpacked notes one more layer of packing, and drops the suffix that it put on the name.
func (c content) unpacked(p archive.Packing) content {
	c.packing = append(slices.Clip(c.packing), p)
	switch suffix := path.Ext(c.name); strings.ToLower(suffix) {
	case ".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz":
		c.name = strings.TrimSuffix(c.name, suffix)
	}
	return c
}

// inner describes a member of c that has been opened.
func (c content) inner(p archive.Packing, m archive.Member, r io.Reader) *content {
	c = c.unpacked(p)
	c.name, c.member = m.Name, joinMembers(c.member, m.Name)
	c.reader, c.reopen, c.file = peekable(r), nil, nil
	c.size = func() float64 { return float64(m.SizeBytes) }
	if p == archive.Zip {
		c.reopen = func() (io.Reader, error) { return m.Open(c.resources) }
	}
	return &c
}

// isMember reports whether c comes straight out of an archive, which states its size.
func (c *content) isMember() bool {
	last := len(c.packing) - 1
	return last >= 0 && (c.packing[last] == archive.Tar || c.packing[last] == archive.Zip)
}

func joinMembers(outer, inner string) string {
	if outer == "" {
		return inner
	}
	return outer + "/" + inner
}

// describe completes the count of c itself, whose Bytes are those of its text.
func (c *content) describe(count weight.FileCount) weight.FileCount {
	count.Member, count.Position, count.Format.Encoding = c.member, c.position, c.encoding
	if c.sheet {
		count.Format = dialect.Format{Kind: dialect.Workbook, Header: count.Format.Header, Columns: count.Format.Columns, Names: count.Format.Names}
	}
	names := make([]string, len(c.packing))
	for i, p := range c.packing {
		names[i] = string(p)
	}
	count.Format.Packing = strings.Join(names, ", ")
	return count
}
