package measure_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/input"
)

// disk holds up each read of a real file, and notes how it is used.
type disk struct {
	input.Local
	delay time.Duration

	mu                 sync.Mutex
	reading, mostReads int
	advised            bool
	fetchedBytes       int64
}

type fileOnDisk struct {
	input.File
	*disk
}

func (d *disk) Open(ctx context.Context, path string) (input.File, error) {
	file, err := d.Local.Open(ctx, path)
	return fileOnDisk{file, d}, err
}

func (d *disk) addReads(n int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.reading += n
	d.mostReads = max(d.mostReads, d.reading)
}

func (f fileOnDisk) ReadAt(p []byte, offset int64) (int, error) {
	f.addReads(1)
	defer f.addReads(-1)
	time.Sleep(f.delay)
	return f.File.ReadAt(p, offset)
}

func (f fileOnDisk) Advise(from, to int64, fetch bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.advised = true; fetch {
		f.fetchedBytes += to - from
	}
}

func TestReadsSuitTheDisk(t *testing.T) {
	const row, rows = "1001,\"front\ntyre\",12.50\n", 1_500_000
	path := filepath.Join(t.TempDir(), "orders.csv")
	if err := os.WriteFile(path, []byte("id,part,price\n"+strings.Repeat(row, rows)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name             string
		delay            time.Duration
		threads, reads   int
		advised, fetched bool
	}{
		{"memory", 20 * time.Microsecond, 2, 2, false, false},
		{"fast disk", 500 * time.Microsecond, 2, 8, true, false},
		{"slow disk", 30 * time.Millisecond, 2, 8, true, true},
		{"one thread", 30 * time.Millisecond, 1, 1, true, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := &disk{delay: c.delay}
				counts, err := measure.Count(t.Context(), []string{path}, measure.Options{FS: d, Pool: measure.NewPool(c.threads)})
				if err != nil || counts.Total.Failed != 0 || counts.Total.Records != rows {
					t.Fatalf("%+v, %v", counts.Files, err)
				}
				if fetched := d.fetchedBytes > rows*int64(len(row))*9/10; d.mostReads != c.reads || d.advised != c.advised || fetched != c.fetched {
					t.Errorf("%d reads at once, advised %v, %d bytes fetched", d.mostReads, d.advised, d.fetchedBytes)
				}
			})
		})
	}
}
