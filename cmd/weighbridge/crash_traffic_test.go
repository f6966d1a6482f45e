//go:build unix

package main

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	batchSize  = 40
	bigRecords = 500_000
)

// acknowledged records the changes that a server has confirmed, all of which must survive a crash.
type acknowledged struct {
	mu sync.Mutex
	// sources maps an id to the source's name, and reports to the report's JSON.
	sources, reports map[int64]string
	// runs maps a run's id to whether the run was seen in the state done.
	runs    map[int64]bool
	batches map[string]bool
	uploads map[int64]bool
}

func newAcknowledged() *acknowledged {
	return &acknowledged{
		sources: map[int64]string{}, reports: map[int64]string{}, runs: map[int64]bool{}, batches: map[string]bool{}, uploads: map[int64]bool{},
	}
}

func (l *acknowledged) record(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// traffic is several users, who each repeat one kind of change until the server stops.
type traffic struct {
	runningApp
	*acknowledged
	dir      string
	round    int
	stopping atomic.Bool
}

func (c *traffic) start(users *sync.WaitGroup) {
	for _, change := range []func(n int) bool{c.addAndWeigh, c.importList, c.addFolder, c.freeze, c.upload} {
		users.Go(func() {
			for n := c.round * 10_000; change(n); n++ {
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
}

// ask calls the API and reports whether the call succeeded. Failing is an error unless the server is being stopped.
func (c *traffic) ask(method, path string, body io.Reader) (answer, bool) {
	a, err := c.try(method, "/api/v1"+path, body)
	if err == nil && a.status < http.StatusMultipleChoices {
		return a, true
	}
	if !c.stopping.Load() || err == nil && a.status != http.StatusServiceUnavailable {
		c.t.Errorf("%s %s: %v %d %s", method, path, err, a.status, a.text)
	}
	return a, false
}

func (c *traffic) post(path, format string, args ...any) (answer, bool) {
	return c.ask(http.MethodPost, path, strings.NewReader(fmt.Sprintf(format, args...)))
}

func (c *traffic) addAndWeigh(n int) bool {
	source, ok := c.post("/sources", `{"name": "single %d", "path": "big.csv", "group": "single", %s}`, n, atOnce)
	if !ok {
		return false
	}
	c.record(func() { c.sources[source.ID] = source.Name })
	run, ok := c.post(fmt.Sprintf("/sources/%d/runs", source.ID), "{}")
	for ok {
		c.record(func() { c.runs[run.ID] = run.State == "done" })
		if run.State == "done" {
			return true
		}
		time.Sleep(5 * time.Millisecond)
		run, ok = c.ask(http.MethodGet, fmt.Sprint("/runs/", run.ID), nil)
	}
	return false
}

func (c *traffic) importList(n int) bool {
	var list strings.Builder
	for i := range batchSize {
		fmt.Fprintf(&list, "- {name: import %[1]d-%[2]d, path: import/%[1]d-%[2]d.csv, group: batch import %[1]d}\n", n, i)
	}
	_, ok := c.post("/import", "sources:\n%s", &list)
	return c.recordBatch(fmt.Sprint("batch import ", n), ok)
}

func (c *traffic) addFolder(n int) bool {
	for i := range batchSize {
		if err := writeBelow(filepath.Join(c.dir, fmt.Sprintf("bulk%[1]d/bulk %[1]d-%[2]d.csv", n, i)), csvOf(3)); err != nil {
			c.t.Error(err)
		}
	}
	_, ok := c.post("/sources/bulk?weigh=true", `{"path": "bulk%[1]d", "group": "batch bulk %[1]d", %s}`, n, atOnce)
	return c.recordBatch(fmt.Sprint("batch bulk ", n), ok)
}

func (c *traffic) recordBatch(group string, ok bool) bool {
	if ok {
		c.record(func() { c.batches[group] = true })
	}
	return ok
}

func (c *traffic) freeze(n int) bool {
	report, ok := c.post("/reports?group=single", `{"title": "report %d"}`, n)
	if ok {
		c.record(func() { c.reports[report.ID] = report.text })
	}
	return ok
}

// uploadContent is made from the file's name, so that any upload can be told from a part of one.
func uploadContent(name string) string { return strings.Repeat(name+"\n", 20_000) }

func (c *traffic) upload(n int) bool {
	name := fmt.Sprintf("upload-%d.csv", n)
	source, ok := c.ask(http.MethodPost, "/uploads?weigh=true&name="+name, strings.NewReader(uploadContent(name)))
	if ok {
		c.record(func() { c.sources[source.ID], c.uploads[source.ID] = name, true })
	}
	return ok
}
