package main

import (
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/sample"
)

const threeRows = "id,kg\n1,20\n2,30\n3,40\n"

const big = "s3://lake/big/notes.csv"

// lake is a bucket that holds big.
type lake struct {
	*bucket
	data    []byte
	records int64
}

func TestS3(t *testing.T) {
	b := lake{bucket: startBucket(t)}
	b.data, b.records = b.putSample("big/notes.csv", 40_000_000)
	t.Run("an object weighs and cuts as its file does", b.testLikeAFile)
	t.Run("an estimate makes few requests", b.testEstimate)
	t.Run("a small object is counted, in fewer still", b.testSmallObject)
	t.Run("a listing has every page", b.testListing)
	t.Run("causes are named", b.testCauses)
	t.Run("Parquet is counted, and a lakehouse table refused", b.testParquet)
	t.Run("a dump is counted and planned", b.testDumps)
	t.Run("a delivery lands", b.testLanding)
	t.Run("a manifest is not data, and its parts must be there", b.testManifest)
	t.Run("the server reads only its prefixes", b.testServedPrefixes)
	t.Run("each date is a delivery", func(t *testing.T) { b.testDatedSource(t) })
}

func (b lake) testLikeAFile(t *testing.T) {
	local := filepath.Join(t.TempDir(), "notes.csv")
	mustBe(t, os.WriteFile(local, b.data, 0o600))
	got := runCommand(t, "count", "-q", big)
	got.expect(t, 0, fmt.Sprintln(b.records))
	got.expect(t, 0, "downloads 40.0 MB from 1 object")
	runCommand(t, "split", "--parts", "5", "--json", big).expect(t, 0, runCommand(t, "split", "--parts", "5", "--json", local).stdout)

	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = w.Write(b.data)
	mustBe(t, w.Close())
	b.put("packed/notes.gz", bytes.NewReader(packed.Bytes()))
	before := b.requests.Load()
	runCommand(t, "count", "-q", "s3://lake/packed").expect(t, 0, fmt.Sprintln(b.records))
	if b.requests.Load()-before > 10 {
		t.Errorf("a compressed object took %d requests", b.requests.Load()-before)
	}
}

func (b lake) testSmallObject(t *testing.T) {
	_, records := b.putSample("small/notes.csv", 20_000_000)
	before := b.requests.Load()
	e := runCommand(t, "estimate", "--json", "s3://lake/small/notes.csv").estimates(t).Total
	requests := b.requests.Load() - before
	if !e.Exact || e.Records != records || requests > 20 {
		t.Errorf("got %+v in %d requests, want exactly %d", e.Approximation, requests, records)
	}
}

func (b lake) testEstimate(t *testing.T) {
	before := b.requests.Load()
	e := runCommand(t, "estimate", "--json", "--seed", "1", big).estimates(t).Total
	requests := b.requests.Load() - before
	if e.Exact || e.Interval == nil || e.Low > b.records || e.High < b.records || requests >= 200 {
		t.Errorf("got %+v %+v in %d requests, want %d", e.Approximation, e.Interval, requests, b.records)
	}
}

func (b lake) testListing(t *testing.T) {
	var puts sync.WaitGroup
	for part := range 10 {
		puts.Go(func() {
			for i := range 101 {
				b.put(fmt.Sprintf("many/day=%d/%d + é.csv", part, i), strings.NewReader(threeRows))
			}
		})
	}
	puts.Wait()
	runCommand(t, "count", "-q", "s3://lake/many").expect(t, 0, "3030\n")
}

func (b lake) testCauses(t *testing.T) {
	runCommand(t, "count", "--json", "s3://lake/gone.csv").expect(t, 1, `"status":"missing"`)
	runCommand(t, "split", big, "--parts", "2", "--out", "s3://lake/out").expect(t, 1, "S3 is only read")
	runCommand(t, "report", big, "-o", "s3://lake/r.html").expect(t, 2, "S3 is only read")
	runCommand(t, "count", "--json", "s3://nowhere/a").expect(t, 1, `"status":"missing"`)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	got := runCommand(t, "count", "--json", big)
	got.expect(t, 1, `"status":"denied"`)
	if strings.Contains(got.stdout+got.stderr, accessKey) {
		t.Errorf("the key is shown: %v", got)
	}
}

func (b lake) testLanding(t *testing.T) {
	b.put("drop/a.csv", strings.NewReader(threeRows))
	runCommand(t, "wait", "--marker", "_SUCCESS", "--timeout", "0", "s3://lake/drop").expect(t, 3, "s3://lake/drop/_SUCCESS has not come")
	for _, newest := range []string{"--newest=false", "--newest"} {
		runCommand(t, "wait", newest, "--timeout", "0", "s3://lake/drop/a.csv").expect(t, 0, "an object appears whole")
		for _, location := range []string{"s3://lake/drop", "s3://lake/drop/*.csv"} {
			runCommand(t, "wait", newest, "--timeout", "0", location).expect(t, 3, "must stay unchanged")
		}
	}
	runCommand(t, "wait", "--quiet-for", "1h", "--timeout", "0", "s3://lake/drop/a.csv").expect(t, 3, "must stay unchanged")
	b.put("drop/a.csv.md5", strings.NewReader(fmt.Sprintf("%x", md5.Sum([]byte(threeRows)))))
	b.put("drop/_SUCCESS", strings.NewReader(""))
	for _, location := range []string{"s3://lake/drop", "s3://lake/drop/*.csv", "s3://lake/drop/a.csv"} {
		runCommand(t, "wait", "--marker", "_SUCCESS", "--timeout", "0", location).expect(t, 0, "the marker _SUCCESS; MD5 checksums of 1 of 1")
	}
}

func (b lake) testManifest(t *testing.T) {
	b.put("unload/v_0000_part_00", strings.NewReader(threeRows))
	b.put("unload/v_manifest", strings.NewReader(`{"entries": [{"url": "s3://lake/unload/v_0000_part_00"}, {"url": "s3://lake/unload/v_0001_part_00"}]}`))
	b.put("unload/_spark_metadata/0", strings.NewReader(threeRows))
	for _, location := range []string{"s3://lake/unload", "s3://lake/unload/v_*"} {
		runCommand(t, "count", location).expect(t, 1, "s3://lake/unload/v_0001_part_00: error: is listed in")
	}
	runCommand(t, "wait", "--marker", "v_manifest", "--timeout", "0", "s3://lake/unload").expect(t, 3, "s3://lake/unload/v_0001_part_00: is listed in")
	b.put("unload/v_0001_part_00", strings.NewReader(threeRows))
	runCommand(t, "wait", "--quiet-for", "10ms", "s3://lake/unload").expect(t, 0, "a manifest lists 2 of 2 files; 2 files read to the end")
	b.put("unload/__magic_job-7/tasks/1/__base/v_0002.pending", strings.NewReader(threeRows))
	runCommand(t, "count", "-q", "s3://lake/unload").expect(t, 0, "6\n")
	runCommand(t, "wait", "--timeout", "0", "s3://lake/unload").expect(t, 3, "a job is still writing")
}

func (b lake) testServedPrefixes(t *testing.T) {
	s := startApp(t, t.TempDir(), "s3://lake/big")
	for _, path := range []string{"s3://lake/drop", "main.go"} {
		if got := s.call("/sources", fmt.Sprintf(`{"path": %q}`, path)); !strings.Contains(got, "served") {
			t.Errorf("%s: got %s", path, got)
		}
	}
	if got := s.call("/browse?path=s3://lake/big", ""); !strings.Contains(got, big) {
		t.Errorf("browsing gives %s", got)
	}
	if got := s.call("/sources", `{"path": "s3://lake/big/*.csv", "landing": {"quiet_for": "10ms"}}`); strings.Contains(got, "error") {
		t.Fatal(got)
	}
	s.call("/sources/1/runs", `{}`)
	if run := s.awaitRun(1); !strings.Contains(run, `"state":"done"`) || !strings.Contains(run, fmt.Sprintf(`"records":%d,`, b.records)) || !strings.Contains(run, "comparison") {
		t.Errorf("got %s", run)
	}
}

// BenchmarkS3 weighs a 5 GB object through a link of 30 ms a request and 50 MB/s a connection. SeaweedFS
// reads megabytes to serve any range, and needs cores of its own; a plain file server shows the link alone.
func BenchmarkS3(t *testing.B) {
	const size, rate = 5_000_000_000, 50e6
	b, path := startBucket(t), filepath.Join(t.TempDir(), "notes.csv")
	file, err := os.Create(path)
	mustBe(t, err)
	defer func() { _ = file.Close() }()
	records, err := sample.Write(file, sample.Shapes[2], size, 1)
	mustBe(t, err)
	link := slowly(30*time.Millisecond, rate)

	weigh := func(t *testing.B) {
		t.Run("estimate", func(t *testing.B) {
			before := b.requests.Load()
			for t.Loop() {
				e := runCommand(t, "estimate", "--json", "s3://lake/notes.csv").estimates(t).Total
				t.ReportMetric(50*float64(e.High-e.Low)/float64(records), "%-half-width")
			}
			t.ReportMetric(float64(b.requests.Load()-before)/float64(t.N), "requests")
		})
		t.Run("count", func(t *testing.B) {
			for t.Loop() {
				runCommand(t, "count", "-q", "s3://lake/notes.csv").expect(t, 0, fmt.Sprintln(records))
			}
			t.ReportMetric(size/rate*float64(t.N)/t.Elapsed().Seconds(), "x-one-download")
		})
	}
	t.Run("file server", func(t *testing.B) {
		b.with(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			w.Header().Set("ETag", `"1"`)
			link(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) }))
		})
		weigh(t)
	})
	t.Run("SeaweedFS", func(t *testing.B) {
		_, err := file.Seek(0, io.SeekStart)
		mustBe(t, err)
		b.put("notes.csv", file)
		b.with(t, link)
		weigh(t)
	})
}
