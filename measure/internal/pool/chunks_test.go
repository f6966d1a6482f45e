package pool_test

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
	"github.com/weighbridge/weighbridge/measure/storage"
)

// disk holds up each read of a real file, and notes how it is used.
type disk struct {
	storage.Local
	delay time.Duration

	mu                 sync.Mutex
	reading, mostReads int
	advised            bool
}

type fileOnDisk struct {
	storage.File
	*disk
}

func (d *disk) Open(ctx context.Context, path string) (storage.File, error) {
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

func (f fileOnDisk) AdviseSequential() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.advised = true
}

const orderRow, orderRows = "1001,\"front\ntyre\",12.50\n", 1_500_000

// saveOrders makes a file large enough for each chunk to take two reads.
func saveOrders(t *testing.T) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "orders.csv")
	if err := os.WriteFile(path, []byte("id,part,price\n"+strings.Repeat(orderRow, orderRows)), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func countOrders(t *testing.T, path string, opts measure.Options) {
	t.Helper()
	if counts, err := measure.Count(t.Context(), []string{path}, opts); err != nil || counts.Total.Failed != 0 || counts.Total.Records != orderRows {
		t.Errorf("%+v, %v", counts.Files, err)
	}
}

func TestReadsSuitTheDisk(t *testing.T) {
	path := saveOrders(t)
	for _, c := range []struct {
		name           string
		delay          time.Duration
		threads, reads int
		advised        bool
	}{
		{"memory", 20 * time.Microsecond, 2, 2, false},
		{"disk", 500 * time.Microsecond, 2, 8, true},
		{"one thread", 30 * time.Millisecond, 1, 1, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d := &disk{delay: c.delay}
				countOrders(t, path, measure.Options{FS: d, Pool: measure.NewPool(c.threads)})
				if d.mostReads != c.reads || d.advised != c.advised {
					t.Errorf("%d reads at once, advised %v", d.mostReads, d.advised)
				}
			})
		})
	}
}

func TestCountsThatShareOneThreadReadOneAtATime(t *testing.T) {
	path := saveOrders(t)
	synctest.Test(t, func(t *testing.T) {
		d := &disk{delay: 30 * time.Millisecond}
		opts := measure.Options{FS: d, Pool: measure.NewPool(1)}
		var counts sync.WaitGroup
		for range 3 {
			counts.Go(func() { countOrders(t, path, opts) })
		}
		counts.Wait()
		if d.mostReads != 1 {
			t.Errorf("%d reads at once", d.mostReads)
		}
	})
}

// hangsMidway gives no answer for the middle of a file until it is woken.
type hangsMidway struct {
	storage.Local
	woken chan struct{}
}

type fileThatHangs struct {
	storage.File
	woken chan struct{}
}

func (h hangsMidway) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := h.Local.Open(ctx, path)
	return fileThatHangs{file, h.woken}, err
}

func (f fileThatHangs) ReadAt(p []byte, offset int64) (int, error) {
	if size := f.Identity().SizeBytes; offset > size/4 && offset < size*3/4 {
		<-f.woken
	}
	return f.File.ReadAt(p, offset)
}

func TestACountThatHangsTakesEachTurnOnlyOnce(t *testing.T) {
	path := saveOrders(t)
	synctest.Test(t, func(t *testing.T) {
		pool, mount := measure.NewPool(2), hangsMidway{woken: make(chan struct{})}
		var hung sync.WaitGroup
		hung.Go(func() { countOrders(t, path, measure.Options{FS: mount, Pool: pool}) })
		synctest.Wait()
		start := time.Now()
		countOrders(t, path, measure.Options{Pool: pool})
		if took := time.Since(start); took > 1500*time.Millisecond {
			t.Errorf("another count was held up for %v", took)
		}
		close(mount.woken)
		hung.Wait()
	})
}
