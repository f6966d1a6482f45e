package measure

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// maxLayers is well above a zipped workbook inside a tar.gz, which has four.
	maxLayers = 8
	// Past freeExpansionBytes a file may expand by at most maxExpansion. Real data seldom reaches 100.
	maxExpansion       = 10_000
	freeExpansionBytes = 4 << 30
)

var errExpansion = storage.Errorf(storage.StatusTooLarge,
	"expands to more than 4 GiB and 10,000 times its size; if that is as it should be, decompress it into a pipe")

// unpacking is the weighing of one file or pipe that has to be read from its start.
type unpacking struct {
	*job
	progress *fileProgress
	// size is 0 for a pipe.
	size int64
	// oneAtATime keeps the members of a zip in order, where a jump costs a request.
	oneAtATime              bool
	read, expanded, records atomic.Int64
}

func (j *job) unpackTarget(ctx context.Context, t *target, progress *fileProgress) ([]weight.FileCount, error) {
	switch {
	case t.Err != nil:
		return nil, t.Err
	case t.stdin:
		return j.unpackPipe(ctx, t, progress)
	}
	file, err := j.FS.Open(ctx, t.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return j.unpackFile(ctx, t, file, progress)
}

func (j *job) unpackPipe(ctx context.Context, of *target, progress *fileProgress) ([]weight.FileCount, error) {
	u := &unpacking{job: j, progress: progress}
	storage.GrowPipeBuffer(j.Stdin)
	piped := &meter{reader: j.Stdin, check: func(n int, err error) error { return u.noteRead(ctx, n, err) }}
	counts, err := u.weigh(ctx, nil, &content{
		name: StdinPath, settings: of.source.Format, resources: u.resources(ctx, nil),
		reader: peekable(piped), size: func() float64 { return 0 },
	})
	progress.read.Add(piped.count)
	return shareOut(counts, piped.count), err
}

func (j *job) unpackFile(ctx context.Context, of *target, file storage.File, progress *fileProgress) ([]weight.FileCount, error) {
	split, err := archive.OpenSplitZip(ctx, j.FS, of.Path, file)
	if err != nil {
		return nil, err
	}
	var ends []func()
	inOrder := func(data io.ReaderAt, size int64) io.ReaderAt {
		view, end := InOrder(ctx, data, 0, size)
		ends = append(ends, end)
		return view
	}
	defer func() {
		for _, end := range ends {
			end()
		}
	}()
	if split == nil {
		size := file.Identity().SizeBytes
		return j.unpackBytes(ctx, of, file, inOrder(file, size), size, progress)
	}
	defer split.Close()
	split.ReadThrough(inOrder)
	counts, err := j.unpackBytes(ctx, of, file, split, split.Size(), progress)
	return shareOut(counts, split.StoredBytes), cmp.Or(split.Verify(), err)
}

// unpackBytes weighs data, which is either the file or the split zip that it stands for.
func (j *job) unpackBytes(ctx context.Context, of *target, file storage.File, data io.ReaderAt, size int64, progress *fileProgress) ([]weight.FileCount, error) {
	u := &unpacking{job: j, progress: progress, size: size}
	_, u.oneAtATime = file.(storage.RangeFile)
	watched := readerAtFunc(func(p []byte, offset int64) (int, error) {
		n, err := data.ReadAt(p, offset)
		return n, u.noteRead(ctx, n, err)
	})
	open := func() *io.SectionReader { return io.NewSectionReader(watched, 0, u.size) }
	counts, err := u.weigh(ctx, nil, &content{
		name: of.Path, settings: of.source.Format, prefixBytes: j.prefixBytes, resources: u.resources(ctx, nil),
		reader: peekable(open()), reopen: func() (io.Reader, error) { return open(), nil }, file: open(),
		size: func() float64 { return float64(u.size) },
	})
	progress.read.Add(min(u.read.Load(), u.size))

	// NULs explain damage, and are all that a prefix can know of it.
	cause, _ := errors.AsType[*storage.Error](err)
	damaged := cause != nil && (cause.Status == storage.StatusMalformed || cause.Status == storage.StatusCutOff)
	if damaged && endsInNULs(file, 64) || extrapolated(counts) && endsInNULs(file, archive.MaxTarPadding) {
		return nil, archive.ErrPreallocated
	}
	return shareOut(counts, u.size), err
}

type readerAtFunc func(p []byte, offset int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

// endsInNULs looks at both ends of a file's last n bytes.
func endsInNULs(file storage.File, n int64) bool {
	var found [64]byte
	size := file.Identity().SizeBytes
	for _, offset := range []int64{size - n, size - int64(len(found))} {
		if got, _ := file.ReadAt(found[:], max(offset, 0)); got < len(found) || found != [64]byte{} {
			return false
		}
	}
	return true
}

func (u *unpacking) noteRead(ctx context.Context, n int, err error) error {
	read := u.read.Add(int64(n))
	if u.size > 0 {
		read = min(read, u.size) // a second reading adds to it
	}
	u.progress.reach(read, u.records.Load())
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (u *unpacking) noteExpanded(n int, err error) error {
	u.expanded.Add(int64(n))
	return cmp.Or(u.checkExpansion(0), err)
}

// checkExpansion fails if the output so far and so many more bytes are past the limit.
func (u *unpacking) checkExpansion(more int64) error {
	if u.expanded.Load()+more > max(freeExpansionBytes, maxExpansion*max(u.size, u.read.Load())) {
		return errExpansion
	}
	return nil
}

// resources opens an account of memory. If w is not nil, it releases its CPU slot while it waits for any.
func (u *unpacking) resources(ctx context.Context, w *worker) archive.Resources {
	var pause func(wait func()) error
	if w != nil {
		pause = func(wait func()) error { return u.Pool.away(ctx, w, wait) }
	}
	return archive.Resources{Spare: u.Pool.spare, Memory: u.Pool.windows.NewAccount(ctx, pause), CheckExpansion: u.checkExpansion}
}

// onWorker runs work on w, or if that is nil on a worker of the pool, with an account of its own. What
// work opens is closed when it returns.
func (u *unpacking) onWorker(ctx context.Context, w *worker, c content, work func(*worker, *content) error) error {
	if w == nil {
		return u.Pool.do(ctx, func(w *worker) error {
			c.resources = u.resources(ctx, w)
			return u.onWorker(ctx, w, c, work)
		})
	}
	defer c.resources.Memory.Scope()()
	return work(w, &c)
}

// weigh takes off one layer after another. It uses w, or takes turns in the pool if that is nil. In
// its results, Bytes is what each takes of c as it is, and ExpandedBytes what it takes unpacked.
func (u *unpacking) weigh(ctx context.Context, w *worker, c *content) (counts []weight.FileCount, err error) {
	head, err := c.head()
	if err != nil {
		return nil, err
	}
	packing := archive.Sniff(head)
	switch {
	case packing != archive.None && len(c.packing) == maxLayers:
		return nil, storage.Errorf(storage.StatusTooLarge, "has more than %d layers of compression and archives", maxLayers)
	case packing == archive.Zip:
		return u.weighZip(ctx, w, c)
	case w == nil:
		err = u.onWorker(ctx, nil, *c, func(w *worker, c *content) (err error) {
			counts, err = u.weigh(ctx, w, c)
			return err
		})
		return counts, err
	case packing == archive.Tar:
		return u.weighTar(ctx, w, c)
	case packing == archive.None:
		count, err := u.weighPlain(ctx, w, c, head)
		if err == nil && len(c.packing) > 0 {
			count.ExpandedBytes = count.Bytes
		}
		return []weight.FileCount{count}, err
	}
	resources := c.resources
	inner, err := c.unpacked(packing).through(func(r io.Reader) (io.Reader, func() int64, error) {
		d := archive.NewDecoder(packing, r, resources)
		resources.CheckExpansion = nil // a second reading gives nothing new
		return d, d.Consumed, nil
	}, u.noteExpanded)
	if err != nil {
		return nil, err
	}
	return u.weigh(ctx, w, inner)
}

// weighPlain weighs what has no packing left.
func (u *unpacking) weighPlain(ctx context.Context, w *worker, c *content, head []byte) (weight.FileCount, error) {
	if c.settings.RecordBytes() != 0 {
		count, err := u.countFixed(ctx, w, c)
		return c.describe(count), err
	}
	encoding := findEncoding(head, c.settings)
	c.encoding = encoding.name
	if encoding.countsAsBytes(c.settings) && u.look == nil || encoding.Encoding == nil {
		count, err := u.countStream(ctx, w, c)
		return c.describe(count), err
	}

	encoded := &meter{reader: c.reader}
	encoded.check = func(_ int, err error) error {
		if errors.Is(err, io.EOF) && encoding.utf16 != nil && encoded.count%2 != 0 {
			return errHalfCharacter
		}
		return err
	}
	c.reader = peekable(encoded)
	decoded, err := c.through(counted(func(r io.Reader) (io.Reader, error) { return encoding.NewDecoder().Reader(r), nil }), nil)
	if err != nil {
		return weight.FileCount{}, err
	}
	count, err := u.countStream(ctx, w, decoded)
	if err != nil {
		return weight.FileCount{}, err
	}
	if count.Bytes = encoded.count; count.Extrapolated {
		count.Bytes = nearest(c.size())
	}
	return c.describe(count), nil
}

// shareOut scales the results' Bytes so that they add up to the size of what holds them.
func shareOut(counts []weight.FileCount, size int64) []weight.FileCount {
	var sum, before, given int64
	for _, c := range counts {
		sum += storedBytesOf(&c)
	}
	for _, c := range counts {
		before += storedBytesOf(&c)
		upTo := size
		if before < sum {
			upTo = nearest(float64(size) * float64(before) / float64(sum))
		}
		if c.Weight != nil {
			c.Bytes = upTo - given
		}
		given = upTo
	}
	return counts
}

func storedBytesOf(c *weight.FileCount) int64 {
	if c.Weight == nil {
		return c.FailedBytes
	}
	return c.Bytes
}
