package main

import (
	"bytes"
	"context"
	"crypto/md5"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/sample"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// mirrorVariable names the folder behind mirror://. Only processes that are started with it set have that storage.
const mirrorVariable = "WEIGHBRIDGE_TEST_MIRROR"

func init() { //nolint:gochecknoinits // a storage is registered before main runs
	root := os.Getenv(mirrorVariable)
	if root == "" {
		return
	}
	storage.Register("mirror", storage.Driver{
		Name:     "A mirror",
		HostName: "mirror host",
		Traits:   storage.Traits{Slow: true},
		New:      func(allow func(string) error) storage.Backend { return mirror{root + "/", allow} },
	})
}

// mirror is a storage that no other code knows of. It shows the folder root/HOST as mirror://HOST.
type mirror struct {
	root  string
	allow func(url string) error
}

func (m mirror) pathOf(url string) string { return strings.Replace(url, "mirror://", m.root, 1) }
func (m mirror) urlOf(path string) string { return strings.Replace(path, m.root, "mirror://", 1) }

func (mirror) Normalize(location string) (string, error) { return location, nil }

func (m mirror) List(ctx context.Context, location string) []storage.Entry {
	return m.withURLs(storage.Local{}.List(ctx, m.pathOf(location)))
}

func (m mirror) ListAll(ctx context.Context, location string) []storage.Entry {
	return m.withURLs(storage.Local{}.ListAll(ctx, m.pathOf(location)))
}

func (m mirror) HasFolder(ctx context.Context, folder, name string) (bool, error) {
	return storage.Local{}.HasFolder(ctx, m.pathOf(folder), name)
}

func (m mirror) withURLs(entries []storage.Entry) []storage.Entry {
	for i := range entries {
		entries[i].Path = m.urlOf(entries[i].Path)
	}
	return entries
}

func (m mirror) Open(ctx context.Context, url string) (storage.File, error) {
	if target, err := os.Readlink(m.pathOf(url)); err == nil {
		if err := m.allow(m.urlOf(target)); err != nil {
			return nil, err
		}
	}
	return storage.Local{}.Open(ctx, m.pathOf(url))
}

func (m mirror) Browse(ctx context.Context, folder string) (children []storage.Child, err error) {
	for _, e := range m.List(ctx, strings.TrimSuffix(folder, "/")+"/*.csv") {
		children = append(children, storage.Child{Name: filepath.Base(e.Path), Path: e.Path, SizeBytes: e.Identity.SizeBytes})
	}
	return children, nil
}

// runProcess is runCommand in a process of its own.
func runProcess(t *testing.T, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "weighbridge", args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code := exitCodeOf(cmd.Run())
	return result{code, stdout.String(), stderr.String()}
}

func TestANewStorageWorksEverywhere(t *testing.T) {
	root := t.TempDir()
	t.Setenv(mirrorVariable, root)
	put := func(name string, data []byte) {
		t.Helper()
		mustBe(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		mustBe(t, os.WriteFile(filepath.Join(root, name), data, 0o600))
	}
	var notes bytes.Buffer
	records, err := sample.Write(&notes, sample.Shapes[2], 34_000_000, 1)
	mustBe(t, err)
	const large, drop = "mirror://vendor/large/notes.csv", "mirror://vendor/drop"
	put("vendor/large/notes.csv", notes.Bytes())
	put("vendor/drop/a.csv", []byte(threeRows))
	put("private/b.csv", []byte(threeRows))
	mustBe(t, os.Symlink(filepath.Join(root, "private/b.csv"), filepath.Join(root, "vendor/link.csv")))

	t.Run("commands", func(t *testing.T) {
		count := runProcess(t, "count", "-q", large)
		count.expect(t, 0, fmt.Sprintln(records))
		count.expect(t, 0, "downloads 34.0 MB")
		e := runProcess(t, "estimate", "--json", "--seed", "1", large).estimates(t).Total
		if e.Exact || e.Low > records || e.High < records {
			t.Errorf("the estimate is %+v %+v, want %d", e.Approximation, e.Interval, records)
		}
		runProcess(t, "count", "-q", "mirror://vendor/link.csv").expect(t, 0, "3\n")
		runProcess(t, "count", "MIRROR:/vendor/gone.csv").expect(t, 1, "MIRROR:/vendor/gone.csv: error: does not exist")
		runProcess(t, "batch", "--by", "id", drop+"/a.csv").expect(t, 0, `"40"`)
		runProcess(t, "split", "--parts", "2", large, "--out", drop).expect(t, 1, "A mirror is only read")
		runProcess(t, "plan", "--json", drop).expect(t, 0, `"records":3`)
		put("sources.yml", []byte("sources:\n  - name: private\n    path: mirror://private\n"))
		redacted := runProcess(t, "report", "--redact", "--sources", filepath.Join(root, "sources.yml"))
		redacted.expect(t, 0, "mirror host")
		if strings.Contains(redacted.stdout, "private") {
			t.Errorf("a redacted report names the host: %s", redacted.stdout)
		}
	})

	t.Run("landing", func(t *testing.T) {
		wait := func(args ...string) result {
			return runProcess(t, append([]string{"wait", "--timeout", "0"}, args...)...)
		}
		wait(drop+"/a.csv").expect(t, 3, "must stay unchanged") // Its writes are not atomic.
		wait("--marker", "READY", drop).expect(t, 3, "the marker mirror://vendor/drop/READY has not come")
		put("vendor/drop/a.csv.md5", fmt.Appendf(nil, "%x", md5.Sum([]byte(threeRows))))
		put("vendor/drop/_SUCCESS", nil)
		wait("--marker", "_SUCCESS", drop).expect(t, 0, "the marker _SUCCESS; MD5 checksums of 1 of 1 file; 1 file read to the end")
		put("vendor/drop/notes.tmp", nil)
		runProcess(t, "wait", "--quiet-for", "1ms", drop).expect(t, 0, "the temporary file mirror://vendor/drop/notes.tmp is still")
		mustBe(t, os.Remove(filepath.Join(root, "vendor/drop/notes.tmp")))
	})

	t.Run("server", func(t *testing.T) {
		s := startApp(t, t.TempDir(), "mirror://vendor")
		for _, path := range []string{"mirror://private/b.csv", "mirror://vendor/../private/b.csv", "s3://vendor/a.csv"} {
			if got := s.call("/sources", fmt.Sprintf(`{"path": %q}`, path)); !strings.Contains(got, "not below a served prefix") {
				t.Errorf("%s: got %s", path, got)
			}
		}
		if got := s.call("/browse?path="+drop, ""); !strings.Contains(got, `"path":"`+drop+`/a.csv"`) {
			t.Errorf("browsing gives %s", got)
		}
		s.call("/sources", `{"path": "`+drop+`", "watch": true, "landing": {"marker": "_SUCCESS"}}`)
		if run := s.awaitRun(1); !strings.Contains(run, `"state":"done"`) || !strings.Contains(run, `"records":3,`) {
			t.Errorf("the run that the watch started is %s", run)
		}
		s.call("/sources", `{"path": "mirror://vendor/link.csv"}`)
		s.call("/sources/2/runs", `{"mode": "exact", "skip_landing": true}`)
		if run := s.awaitRun(2); !strings.Contains(run, "not below a served prefix") {
			t.Errorf("a link out of the prefix gives %s", run)
		}
	})

	t.Run("worker", func(t *testing.T) {
		temporal := startTemporal(t)
		temporal.startWorker(t, "mirror://vendor")
		eventuallyTrue(t, "the worker has joined", func() bool {
			return runProcess(t, "count", "-q", drop, "--temporal", temporal.address).stdout == "3\n"
		})
		runProcess(t, "count", "-q", large, "--temporal", temporal.address).expect(t, 0, fmt.Sprintln(records))
		runProcess(t, "count", "--json", "mirror://private", "--temporal", temporal.address).expect(t, 1, `"status":"not_served"`)
	})
}

func TestTheLibraryLinksNoStorageButLocalFiles(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../measure", "../../measure/landing").Output()
	mustBe(t, err)
	for _, unwanted := range []string{"github.com/aws/", "go.temporal.io/"} {
		if bytes.Contains(packages, []byte(unwanted)) {
			t.Errorf("measure depends on %s", unwanted)
		}
	}
}
