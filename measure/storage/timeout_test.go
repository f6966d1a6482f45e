package storage_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// slowFS takes a number of steps over each listing, and hangs in each read until released.
type slowFS struct {
	storage.Local
	steps    int
	stepTime time.Duration
	release  chan struct{}
}

func (fs slowFS) List(ctx context.Context, location string) []storage.Entry {
	for range fs.steps {
		time.Sleep(fs.stepTime)
		_ = storage.Heartbeat(ctx)
	}
	return fs.Local.List(ctx, location)
}

func (fs slowFS) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := fs.Local.Open(ctx, path)
	return hangingFile{file, fs.release}, err
}

type hangingFile struct {
	storage.File
	release chan struct{}
}

func (f hangingFile) ReadAt(p []byte, offset int64) (int, error) {
	<-f.release
	return f.File.ReadAt(p, offset)
}

func TestAListingTimesOutOnlyWhenItStopsMakingProgress(t *testing.T) {
	top := makeTree(t, "a.csv")
	synctest.Test(t, func(t *testing.T) {
		long := storage.TimeoutFS{FS: slowFS{steps: 100, stepTime: 29 * time.Second}, Limit: 30 * time.Second}
		if got := listed(t, long, top, "a.csv"); got != "a.csv" {
			t.Errorf("a long listing gives %s", got)
		}
		stalled := storage.TimeoutFS{FS: slowFS{steps: 1, stepTime: time.Hour}, Limit: 30 * time.Second}
		start := time.Now()
		if got := listed(t, stalled, top, "a.csv"); got != "a.csv:timed_out" || time.Since(start) != stalled.Limit {
			t.Errorf("a stalled listing gives %s after %v", got, time.Since(start))
		}
		time.Sleep(time.Hour)
	})
}

func TestAnAbandonedReadBlocksItsFileUntilItEnds(t *testing.T) {
	makeTree(t, "a.csv")
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		fs := storage.TimeoutFS{FS: slowFS{release: release}, Limit: time.Minute}
		file, err := fs.Open(t.Context(), "a.csv")
		must(t, err)
		defer file.Close()

		buffer := []byte("-----")
		start := time.Now()
		for range 3 {
			if _, err := file.ReadAt(buffer, 0); statusOf(err) != storage.StatusTimedOut {
				t.Errorf("a read gives %v", err)
			}
		}
		if time.Since(start) != time.Minute {
			t.Errorf("three reads took %v, but only the first should wait", time.Since(start))
		}

		close(release)
		synctest.Wait()
		if string(buffer) != "-----" {
			t.Errorf("the abandoned read wrote %q to its caller's buffer", buffer)
		}
		if _, err := file.ReadAt(buffer, 0); err != nil || string(buffer) != "a.csv" {
			t.Errorf("a later read gives %q, %v", buffer, err)
		}
	})
}
