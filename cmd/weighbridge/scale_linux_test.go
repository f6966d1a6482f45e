package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	manyDeliveries = flag.Int("deliveries", 20_000, "the most deliveries in BenchmarkDeliveries")
	oneByOne       = flag.Bool("one-by-one", false, "make BenchmarkDeliveries send every file by itself, which takes an hour")
	manyFeeds      = flag.Int("feeds", 5000, "the feeds in BenchmarkIdleFeeds")
	feedDays       = flag.Int("days", 30, "the files of each feed in BenchmarkIdleFeeds")
	idleFor        = flag.Duration("idle", time.Minute, "how long BenchmarkIdleFeeds measures the idle server")
)

// cpuTime is what the server has used so far, in steps of 10 ms.
func (s runningApp) cpuTime() (used time.Duration) {
	const userTime = 13
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.Process.Pid))
	mustBe(s.t, err)
	for _, field := range strings.Fields(string(stat))[userTime : userTime+2] {
		ticks, err := strconv.Atoi(field)
		mustBe(s.t, err)
		used += time.Duration(ticks) * 10 * time.Millisecond
	}
	return used
}

func queryNumber(t testing.TB, data, statement string) float64 {
	t.Helper()
	number, err := strconv.ParseFloat(query(t, data, statement)[0], 64)
	mustBe(t, err)
	return number
}

// awaitQuery polls the database and not the server, whose CPU time is being measured.
func awaitQuery(t testing.TB, data, condition string, every time.Duration) {
	t.Helper()
	for deadline := time.Now().Add(time.Hour); queryNumber(t, data, "SELECT "+condition) == 0; time.Sleep(every) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", condition)
		}
	}
}

const (
	databaseBytes = `SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size`
	noActiveRun   = `NOT EXISTS (SELECT 1 FROM runs WHERE finished_ns IS NULL)`
)

// dailyFile gives each day a different content, so that none is a duplicate.
func dailyFile(pattern string, day time.Time) (path, content string) {
	return strings.Replace(pattern, "{date}", day.Format(time.DateOnly), 1), csvOf(20) + day.Format("20060102") + ",1\n"
}

// BenchmarkDeliveries measures what one more file costs a source that has a hundredth, a tenth and all of
// -deliveries. Between those points the files come in bulk, unless -one-by-one is set.
func BenchmarkDeliveries(b *testing.B) {
	const measured = 50
	for name, path := range map[string]string{"dated": "in/orders_{date}.csv", "accumulating": "in"} {
		b.Run(name, func(b *testing.B) {
			dir, data := b.TempDir(), b.TempDir()
			s := startApp(b, data, dir)
			files := 0
			add := func() {
				mustBe(b, writeBelow(dailyFile(dir+"/in/orders_{date}.csv", time.Now().AddDate(0, 0, files-*manyDeliveries))))
				files++
			}
			add()
			id := s.addSource(fmt.Sprintf(`"path": %q, "landing": {"quiet_for": "1ms"}`, path))
			weigh := func() {
				time.Sleep(10 * time.Millisecond) // The quiet period passes.
				run := s.must(http.StatusAccepted, http.MethodPost, fmt.Sprintf("/api/v1/sources/%d/runs", id), `{"changed": true}`).ID
				awaitQuery(b, data, fmt.Sprintf(`state NOT IN ('queued', 'waiting', 'running') FROM runs WHERE id = %d`, run), 5*time.Millisecond)
			}
			for _, size := range []int{*manyDeliveries / 100, *manyDeliveries / 10, *manyDeliveries} {
				for files < size-measured {
					add()
					if *oneByOne {
						weigh()
					}
				}
				weigh()
				bytes, cpu, first := queryNumber(b, data, databaseBytes), s.cpuTime(), files
				for files < size {
					add()
					weigh()
				}
				each := float64(files - first)
				b.ReportMetric((queryNumber(b, data, databaseBytes)-bytes)/each, fmt.Sprintf("B/delivery@%d", size))
				b.ReportMetric((s.cpuTime()-cpu).Seconds()*1000/each, fmt.Sprintf("cpu-ms/delivery@%d", size))
			}
			if got := queryNumber(b, data, `SELECT sum(records) FROM deliveries`); got != float64(21*files) {
				b.Fatalf("the deliveries have %.0f records, want %d", got, 21*files)
			}
			b.ReportMetric(queryNumber(b, data, databaseBytes)/1e6, "database-MB")
			started := time.Now()
			s.get("/api/v1/runs/1/files")
			b.ReportMetric(time.Since(started).Seconds()*1000, "ms/oldest-page")
		})
	}
}

// BenchmarkIdleFeeds measures a server with many watched feeds: its CPU while nothing comes, how soon it
// sees a change, and how soon it reports them all late.
func BenchmarkIdleFeeds(b *testing.B) {
	for name, layout := range map[string]string{
		"own": "f%d/orders_{date}.csv", "shared": "all/f%d_{date}.csv", "date-first": "all/{date}_f%d.csv",
	} {
		b.Run(name, func(b *testing.B) {
			dir, data, today := b.TempDir(), b.TempDir(), time.Now().UTC()
			pattern := func(feed int) string { return filepath.Join(dir, fmt.Sprintf(layout, feed)) }
			for feed := range *manyFeeds {
				for day := range *feedDays {
					mustBe(b, writeBelow(dailyFile(pattern(feed), today.AddDate(0, 0, -1-day))))
				}
			}
			s := startApp(b, data, dir)
			importFeeds := func(settings string) {
				var list strings.Builder
				for feed := range *manyFeeds {
					fmt.Fprintf(&list, "- {name: f%d, path: '%s', watch: true%s}\n", feed, pattern(feed), settings)
				}
				s.must(http.StatusOK, http.MethodPost, "/api/v1/import", "sources:\n"+list.String())
			}
			importFeeds("")
			awaitQuery(b, data, fmt.Sprintf(`count(*) = %d AND %s FROM deliveries`, *manyFeeds**feedDays, noActiveRun), time.Second)
			b.ReportMetric(s.cpuTime().Seconds(), "cpu-s/backfill")

			time.Sleep(15 * time.Second)
			cpu, started := s.cpuTime(), time.Now()
			time.Sleep(*idleFor)
			b.ReportMetric(100*(s.cpuTime()-cpu).Seconds()/time.Since(started).Seconds(), "idle-%core")

			// Each change is to another feed.
			notice := func(what string, feed, daysAgo int) {
				runs := queryNumber(b, data, `SELECT count(*) FROM runs`)
				path, content := dailyFile(pattern(feed), today.AddDate(0, 0, -daysAgo))
				mustBe(b, writeBelow(path, content+"1,1\n"))
				started := time.Now()
				awaitQuery(b, data, fmt.Sprintf(`count(*) > %.0f FROM runs`, runs), 100*time.Millisecond)
				b.ReportMetric(time.Since(started).Seconds(), "s/"+what)
			}
			notice("new-file", 0, 0)
			notice("newest-rewritten", 1, 1)
			notice("oldest-rewritten", 2, *feedDays)

			due := time.Now().UTC().Add(90 * time.Second).Truncate(time.Minute)
			importFeeds(fmt.Sprintf(", expect: {due: '%d %d * * *', zone: UTC}", due.Minute(), due.Hour()))
			awaitQuery(b, data, fmt.Sprintf(`count(*) >= %d FROM incidents WHERE kind = 'late'`, *manyFeeds-1), 200*time.Millisecond)
			b.ReportMetric(time.Since(due).Seconds(), "s/all-late")
			wrong := fmt.Sprintf(`SELECT count(*) FROM incidents JOIN sources s ON s.id = source_id
				WHERE kind = 'late' AND (s.name = 'f0' OR opened_ns < %d)`, due.UnixNano())
			if queryNumber(b, data, wrong) > 0 {
				b.Error("a feed was called late that was not")
			}
		})
	}
}
