package measure

import (
	"sync"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/listing"
	"github.com/weighbridge/weighbridge/measure/internal/sampling"
)

// Progress lets another goroutine watch one call of [Count]. The zero value is ready to use.
type Progress struct {
	files, filesDone, bytes, bytesDone, records atomic.Int64
	// byFile is nil until the files are listed.
	byFile atomic.Pointer[[]fileProgress]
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

// start returns each file's share of the progress.
func (p *Progress) start(files []listing.File) []fileProgress {
	byFile := make([]fileProgress, len(files))
	var bytes int64
	isSizeKnown := true
	for i := range files {
		byFile[i].total, byFile[i].file = p, &files[i]
		bytes += files[i].Identity.SizeBytes
		isSizeKnown = isSizeKnown && !files[i].IsPipe
	}
	p.files.Store(int64(len(files)))
	if isSizeKnown {
		p.bytes.Store(bytes)
	}
	p.byFile.Store(&byFile)
	return byFile
}

// fileProgress is one file's share of a Progress.
type fileProgress struct {
	total *Progress
	file  *listing.File
	mu    sync.Mutex
	at    sampling.FilePosition
}

func (f *fileProgress) Reach(offset, records int64) {
	f.move(sampling.FilePosition{Offset: offset, Records: records})
}

// finish takes the file's labelled results.
func (f *fileProgress) finish(results []format.Result) {
	end := sampling.FilePosition{IsDone: true, HasFailed: results[0].Member == "" && results[0].Weight == nil}
	for i := range results {
		if results[i].Weight != nil {
			end.Offset += results[i].Bytes
			end.Records += results[i].Records
		}
	}
	end.Offset = max(end.Offset, f.file.Identity.SizeBytes)
	f.move(end)
	f.total.filesDone.Add(1)
}

func (f *fileProgress) move(to sampling.FilePosition) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.total.bytesDone.Add(to.Offset - f.at.Offset)
	f.total.records.Add(to.Records - f.at.Records)
	f.at = to
}

func (f *fileProgress) position() sampling.FilePosition {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.at
}
