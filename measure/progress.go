package measure

import "sync/atomic"

// Progress lets another goroutine watch one call of [Count]. The zero value is ready to use.
type Progress struct {
	files, filesDone, bytes, bytesDone, records atomic.Int64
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
