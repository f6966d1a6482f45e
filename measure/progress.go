package measure

import (
	"sync"
	"sync/atomic"
)

// Progress lets another goroutine watch one call of [Count]. The zero value is ready to use.
type Progress struct {
	files, filesDone, bytes, bytesDone, records atomic.Int64
	// each is nil until the files are listed.
	each atomic.Pointer[[]fileProgress]
}

// Position is how far a count has come.
type Position struct {
	Files, FilesDone int64
	// Bytes is 0 while it is unknown: before the files are listed, and for a pipe.
	Bytes, BytesDone int64
	// Records is the number found so far.
	Records int64
}

// Position is cheap, and safe to call at any time.
func (p *Progress) Position() Position {
	return Position{
		Files: p.files.Load(), FilesDone: p.filesDone.Load(),
		Bytes: p.bytes.Load(), BytesDone: p.bytesDone.Load(), Records: p.records.Load(),
	}
}

// start returns each target's share of the progress.
func (p *Progress) start(targets []target) []fileProgress {
	files := make([]fileProgress, len(targets))
	var bytes int64
	known := true
	for i, t := range targets {
		files[i].total, files[i].target = p, &targets[i]
		bytes += t.Identity.SizeBytes
		known = known && !t.stdin
	}
	p.files.Store(int64(len(targets)))
	if known {
		p.bytes.Store(bytes)
	}
	p.each.Store(&files)
	return files
}

// fileProgress is one file's share of a Progress. One goroutine at a time moves it.
type fileProgress struct {
	total  *Progress
	target *target
	// read is how many bytes the weighing took, once it is over.
	read atomic.Int64
	mu   sync.Mutex
	at   filePosition
}

type filePosition struct {
	offset, records int64
	done, failed    bool
}

// reach notes that the file has so many records before offset. A second reading moves it back.
func (f *fileProgress) reach(offset, records int64) {
	f.move(filePosition{offset: offset, records: records})
}

func (f *fileProgress) finish(size, records int64) {
	f.move(filePosition{offset: size, records: records, done: true})
	f.total.filesDone.Add(1)
}

func (f *fileProgress) fail() {
	f.move(filePosition{offset: f.target.Identity.SizeBytes, done: true, failed: true})
	f.total.filesDone.Add(1)
}

func (f *fileProgress) move(to filePosition) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.total.bytesDone.Add(to.offset - f.at.offset)
	f.total.records.Add(to.records - f.at.records)
	f.at = to
}

func (f *fileProgress) position() filePosition {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.at
}
