package format_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// The tests add a format of their own, to show that one file and one call of Register are all that a format needs.
// A bundle is bundleMagic and then some tables, each an entry followed by its bytes.
const bundleMagic = "\x00bundle\x00"

type entry struct {
	Name [8]byte
	Size int64
}

func TestMain(m *testing.M) {
	format.Register(format.Format{
		Name:      "bundle",
		Recognize: func(_ *format.Input, head []byte) bool { return bytes.HasPrefix(head, []byte(bundleMagic)) },
		Open:      func(in *format.Input) format.Tables { return bundle{in} },
	})
	os.Exit(m.Run())
}

type bundle struct{ in *format.Input }

func (b bundle) Walk(ctx context.Context, v *format.Visitor) (all []format.Result, err error) {
	in, r := b.in, b.in.Reader()
	offset := int64(len(bundleMagic))
	if _, err := r.Discard(len(bundleMagic)); err != nil {
		return nil, err
	}
	for !v.Stopped() {
		var e entry
		if err := binary.Read(r, binary.BigEndian, &e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, storage.Errorf(storage.StatusCutOff, "the bundle is cut off")
		}
		offset += int64(binary.Size(e))
		name, content := strings.TrimRight(string(e.Name[:]), "\x00"), io.LimitReader(r, e.Size)
		table := in.OpenMember(name, content, e.Size)
		if in.File != nil {
			table = in.OpenSection(name, offset, offset+e.Size)
		}
		results, err := format.Walk(ctx, table, v)
		results, err = in.MemberResults(ctx, name, e.Size, results, err)
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
		offset += e.Size
		if _, err := io.Copy(io.Discard, content); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func bundleOf(t *testing.T, tables ...counttest.Member) []byte {
	t.Helper()
	out := bytes.NewBufferString(bundleMagic)
	for _, table := range tables {
		e := entry{Size: int64(len(table.Data))}
		copy(e.Name[:], table.Name)
		counttest.Must(t, binary.Write(out, binary.BigEndian, e))
		out.Write(table.Data)
	}
	return out.Bytes()
}

func threeTables(t *testing.T) []byte {
	t.Helper()
	return bundleOf(t,
		counttest.NewMember("orders", counttest.RowsOfTable(40_000)),
		counttest.NewMember("broken", []byte("id,note\n1,a\n2,\"unfini")),
		counttest.NewMember("ports", counttest.RowsOfTable(3)))
}

func TestANewFormatIsCountedWhereverItLies(t *testing.T) {
	data := threeTables(t)
	const want = "orders:40000 broken:cut_off ports:3"
	counttest.ExpectOutline(t, "a.bundle", data, dialect.Settings{}, want)
	counttest.ExpectOutline(t, "a.bundle.gz", counttest.Compress(t, "gzip", data), dialect.Settings{}, want)
	counttest.ExpectOutline(t, "a.zip", counttest.ZipOf(t, counttest.NewMember("a", data)), dialect.Settings{},
		"a/orders:40000 a/broken:cut_off a/ports:3")
}

// localExecutor does each task on this machine.
type localExecutor struct{ tasks atomic.Int64 }

func (e *localExecutor) Run(ctx context.Context, tasks []measure.Task, _ func(int)) (results []measure.TaskResult, err error) {
	for _, task := range tasks {
		e.tasks.Add(1)
		result, err := measure.Perform(ctx, task, measure.Options{})
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

func TestANewFormatWorksInEveryCall(t *testing.T) {
	data := bundleOf(t, counttest.NewMember("orders", counttest.RowsOfTable(400_000)), counttest.NewMember("ports", counttest.RowsOfTable(3)))
	path := counttest.SaveFile(t, t.TempDir(), "a.bundle", data)
	ctx, paths, none := t.Context(), []string{path}, measure.Options{}

	if e, err := measure.Estimate(ctx, paths, none); err != nil || e.Total.Files != 2 || e.Total.Records != 400_003 || e.Total.Bytes != int64(len(data)) {
		t.Errorf("Estimate: %+v, %v", e.Total, err)
	}
	if p, err := measure.Preview(ctx, path, none); err != nil || p.Member != "orders" || fmt.Sprint(p.Rows[1].Fields) != "[0 sand 0 0]" {
		t.Errorf("Preview: %+v, %v", p, err)
	}
	var read []string
	err := measure.Read(ctx, path, none, func(rows *format.Rows) error {
		read = append(read, fmt.Sprint(rows.Member, rows.Names, rows.Records))
		return nil
	})
	if got := strings.Join(read, "; "); err != nil || got != "orders[id cargo kg] 400000; ports[id cargo kg] 3" {
		t.Errorf("Read: %s, %v", got, err)
	}
	ports := measure.RowsWanted{Table: counttest.MustCount(t, none, path).Files[1].Outcome, Records: 3, UnpackedBytes: 100, SampleBytes: 1000}
	if samples, err := measure.SampleRows(ctx, []measure.RowsWanted{ports}, none); err != nil || len(samples[0].Records) != 3 {
		t.Errorf("SampleRows: %+v, %v", samples, err)
	}
	if endings, err := measure.Endings(ctx, paths, none); err != nil || endings[0] != (format.Ending{Sealed: true}) {
		t.Errorf("Endings: %+v, %v", endings, err)
	}
	if _, err := measure.OpenIndexed(ctx, path, none); !errors.Is(err, format.ErrCannotSplit) {
		t.Errorf("OpenIndexed: %v", err)
	}
	executor := new(localExecutor)
	counts := counttest.MustCount(t, measure.Options{Executor: executor}, path)
	if counttest.Outline(counts) != "orders:400000 ports:3" || executor.tasks.Load() != 1 {
		t.Errorf("with an executor: %s in %d tasks", counttest.Outline(counts), executor.tasks.Load())
	}
}

// slowDisk takes a while over each read, and notes the most reads that were in flight at once.
type slowDisk struct {
	storage.Local
	reading, mostReads atomic.Int64
}

type slowFile struct {
	storage.File
	disk *slowDisk
}

func (d *slowDisk) Open(ctx context.Context, path string) (storage.File, error) {
	file, err := d.Local.Open(ctx, path)
	return slowFile{file, d}, err
}

func (f slowFile) ReadAt(p []byte, offset int64) (int, error) {
	reading := f.disk.reading.Add(1)
	defer f.disk.reading.Add(-1)
	for most := f.disk.mostReads.Load(); reading > most && !f.disk.mostReads.CompareAndSwap(most, reading); {
		most = f.disk.mostReads.Load()
	}
	time.Sleep(time.Millisecond)
	return f.File.ReadAt(p, offset)
}

func TestATableInsideAFileIsScannedOnAllThreads(t *testing.T) {
	data := bundleOf(t, counttest.NewMember("orders", counttest.RowsOfTable(200_000)))
	path := counttest.SaveFile(t, t.TempDir(), "a.bundle", data)
	for _, threads := range []int{1, 4} {
		synctest.Test(t, func(t *testing.T) {
			disk := new(slowDisk)
			counts := counttest.MustCount(t, measure.Options{FS: disk, Pool: measure.NewPool(threads)}, path)
			if counttest.Outline(counts) != "orders:200000" || disk.mostReads.Load() != int64(threads) {
				t.Errorf("%d threads: %s with %d reads at once", threads, counttest.Outline(counts), disk.mostReads.Load())
			}
		})
	}
}
