package format

import (
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// Job has what all the files of one count, estimate or read share.
type Job struct {
	FS   storage.FS
	Pool *pool.Pool
	// Chunks limits how many chunks of the job's large files are read at once.
	Chunks *pool.Chunks
	// Density asks a count for the names of the columns, and for how the records lie along each file.
	Density bool
	// DDL asks the count of a dump for the statements that define its tables.
	DDL bool
	// InOrder has the tables of a file visited one at a time and in order, for a visitor that reads rows.
	InOrder bool
	// HeadBytes, unless 0, replaces the usual size of the first read of a file.
	HeadBytes int64
	// ChunkBytes, unless 0, replaces the usual size of a chunk, so that tests can cut small files.
	ChunkBytes int64
}

// NewJob makes a job with the usual settings.
func NewJob(fs storage.FS, workers *pool.Pool) *Job {
	return &Job{FS: fs, Pool: workers, Chunks: workers.NewChunks()}
}

// Progress is told how far the count of one file has come. One goroutine at a time calls it.
type Progress interface {
	// Reach notes the number of records before an offset. A second pass over the file moves it back.
	Reach(offset, records int64)
}

type noProgress struct{}

func (noProgress) Reach(_, _ int64) {}
