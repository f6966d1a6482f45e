package format

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// Past freeExpansionBytes a file may expand by at most maxExpansion. Real data seldom reaches 100.
	maxExpansion       = 10_000
	freeExpansionBytes = 4 << 30
)

var errExpansion = storage.Errorf(storage.StatusTooLarge,
	"expands to more than 4 GiB and 10,000 times its size; if that is as it should be, decompress it into a pipe")

// origin is the file or pipe that an input comes from. All the inputs inside one file share it.
type origin struct {
	ctx context.Context
	// file is nil for a pipe.
	file     storage.File
	isSlow   bool
	progress Progress
	// size is the number of bytes to read, and is 0 for a pipe. storedBytes is what the tables share
	// out, which differs only for a file of several parts.
	size, storedBytes int64
	// These count what has gone through the inputs' readers and streams.
	read, expanded, records atomic.Int64

	mu sync.Mutex
	// endRequests are for the requests to slow storage that are open.
	endRequests []func()
}

// NewFileInput is the input for a file. The caller closes the input, and then the file. progress may be nil.
func NewFileInput(ctx context.Context, job *Job, path string, file storage.File, settings dialect.Settings, progress Progress) *Input {
	size := file.Identity().SizeBytes
	in := newInput(ctx, job, path, settings, progress)
	in.PrefixBytes = job.PrefixBytes
	in.File = &File{ReaderAt: file, Size: size, Progress: in.origin.progress}
	in.origin.file, in.origin.isSlow = file, storage.TraitsOf(path).Slow
	in.readFrom(in.SharingRequests(file, size), size, size)
	return in
}

// NewPipeInput is the input for bytes that can be read only once. The caller closes it. progress may be nil.
func NewPipeInput(ctx context.Context, job *Job, name string, r io.Reader, settings dialect.Settings, progress Progress) *Input {
	storage.GrowPipeBuffer(r)
	in := newInput(ctx, job, name, settings, progress)
	in.reader = newPeeker(&Meter{Reader: r, Check: in.origin.noteRead})
	in.Size = func() float64 { return 0 }
	return in
}

func newInput(ctx context.Context, job *Job, name string, settings dialect.Settings, progress Progress) *Input {
	if progress == nil {
		progress = noProgress{}
	}
	in := &Input{Job: job, Name: name, Settings: settings, origin: &origin{ctx: ctx, progress: progress}}
	in.lease = &lease{owner: in}
	return in
}

func (in *Input) readFrom(data io.ReaderAt, size, storedBytes int64) {
	o := in.origin
	o.size, o.storedBytes = size, storedBytes
	in.setSeekable(io.NewSectionReader(readerAtFunc(func(p []byte, offset int64) (int, error) {
		n, err := data.ReadAt(p, offset)
		return n, o.noteRead(n, err)
	}), 0, size))
}

type readerAtFunc func(p []byte, offset int64) (int, error)

func (f readerAtFunc) ReadAt(p []byte, offset int64) (int, error) { return f(p, offset) }

// SharingRequests gives a view of a file in which reads that follow one another share one request to slow
// storage. The request starts with the first read, and ends when the input is closed.
func (in *Input) SharingRequests(file io.ReaderAt, size int64) io.ReaderAt {
	if _, ok := file.(storage.RangeFile); !ok {
		return file
	}
	o := in.origin
	view := sync.OnceValue(func() io.ReaderAt {
		view, end := storage.InOrder(o.ctx, file, 0, size)
		o.mu.Lock()
		defer o.mu.Unlock()
		o.endRequests = append(o.endRequests, end)
		return view
	})
	return readerAtFunc(func(p []byte, offset int64) (int, error) { return view().ReadAt(p, offset) })
}

// StoredFile is the open file if the input is all of it, and nil for any other input.
func (in *Input) StoredFile() storage.File {
	if in.File == nil || in.Member != "" {
		return nil
	}
	return in.origin.file
}

// IsPiped reports whether the input is a pipe, or comes out of one.
func (in *Input) IsPiped() bool { return in.origin.file == nil }

// IsSlow reports whether each jump in the input's file costs a network request.
func (in *Input) IsSlow() bool { return in.origin.isSlow }

// DropFile leaves the input only its readers, so that no format takes it for a whole stored file again.
func (in *Input) DropFile() { in.File, in.head = nil, nil }

// JoinParts replaces the bytes of a file with those of all the parts that it stands for,
// which take storedBytes together.
func (in *Input) JoinParts(joined io.ReaderAt, size, storedBytes int64) {
	in.DropFile()
	in.reader = nil // It may have peeked at the one part.
	in.readFrom(joined, size, storedBytes)
}

// Close releases the worker, the memory and the requests of a file or pipe.
func (in *Input) Close() {
	in.ReleaseWorker()
	o := in.origin
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, end := range o.endRequests {
		end()
	}
	o.endRequests = nil
}

// Complete takes the outcome of walking a file or pipe, and shares its size out among the tables.
// It also returns how many bytes were read.
func (in *Input) Complete(results []Result, err error) (_ []Result, bytesRead int64, _ error) {
	o := in.origin
	bytesRead = o.read.Load()
	switch {
	case o.file == nil:
		return ShareBytes(results, bytesRead), bytesRead, err
	case bytesRead == 0 && err == nil:
		bytesRead = o.size // The format read it at offsets.
	case isDamage(err) && bytesRead > 0 && EndsInNULs(o.file, 64),
		// A prefix cannot show that the copy is unfinished, but the NULs at its end do.
		AnyExtrapolated(results) && EndsInNULs(o.file, archive.MaxTarPadding):
		results, err = nil, archive.ErrPreallocated
	}
	return ShareBytes(results, o.storedBytes), min(bytesRead, o.size), err
}

func isDamage(err error) bool {
	cause, ok := errors.AsType[*storage.Error](err)
	return ok && (cause.Status == storage.StatusMalformed || cause.Status == storage.StatusCutOff)
}

// EndsInNULs reports whether the last n bytes of a file both start and end in NULs, as a preallocated copy's do.
func EndsInNULs(file storage.File, n int64) bool {
	var found [64]byte
	size := file.Identity().SizeBytes
	for _, offset := range []int64{size - n, size - int64(len(found))} {
		got, _ := file.ReadAt(found[:], max(offset, 0))
		if got < len(found) || found != [64]byte{} {
			return false
		}
	}
	return true
}

// NoteRead is for a format that reads only parts of File, which would otherwise be taken to have read it all.
func (in *Input) NoteRead(bytes int) { in.origin.read.Add(int64(bytes)) }

func (o *origin) noteRead(n int, err error) error {
	read := o.read.Add(int64(n))
	if o.size > 0 {
		read = min(read, o.size) // A second pass reads the same bytes again.
	}
	o.progress.Reach(read, o.records.Load())
	return cmp.Or(o.ctx.Err(), err)
}

func (o *origin) noteExpanded(n int, err error) error {
	o.expanded.Add(int64(n))
	return cmp.Or(o.checkExpansion(0), err)
}

func (o *origin) checkExpansion(moreBytes int64) error {
	if o.expanded.Load()+moreBytes > max(freeExpansionBytes, maxExpansion*max(o.size, o.read.Load())) {
		return errExpansion
	}
	return nil
}

// CheckExpansion fails if what the file has expanded to so far, plus moreBytes, is past the limit.
func (in *Input) CheckExpansion(moreBytes int64) error { return in.origin.checkExpansion(moreBytes) }

// LimitExpansion makes a member's content count towards the limit on expansion.
func (in *Input) LimitExpansion(m archive.Member) archive.Member {
	open := m.Open
	m.Open = func(resources archive.Resources) (io.Reader, error) {
		r, err := open(resources)
		return &Meter{Reader: r, Check: in.origin.noteExpanded}, err
	}
	return m
}

// MemberResults takes the outcome of walking a member that takes storedBytes in this input. A failure
// becomes the member's result. Only an error that dooms the other members too is returned as one.
func (in *Input) MemberResults(ctx context.Context, name string, storedBytes int64, results []Result, err error) ([]Result, error) {
	switch {
	case err == nil:
		// Even an empty member takes up a header.
		return ShareBytes(results, storedBytes+1), nil
	case in.CheckExpansion(0) != nil, errors.Is(err, errExpansion):
		return nil, errExpansion
	case ctx.Err() != nil:
		return nil, err
	default:
		return []Result{Failure(in.MemberPath(name), err, storedBytes)}, nil
	}
}
