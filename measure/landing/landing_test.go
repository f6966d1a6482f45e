package landing

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const table = "id,cargo,kg\n1,sand,20\n2,salt,30\n"

// put writes names and their contents, in order, below the working folder.
func put(t *testing.T, namesAndTexts ...string) {
	t.Helper()
	for i := 0; i < len(namesAndTexts); i += 2 {
		if err := os.MkdirAll(filepath.Dir(namesAndTexts[i]), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(namesAndTexts[i], []byte(namesAndTexts[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func check(t *testing.T, w *Watcher) Status {
	t.Helper()
	status, err := w.Check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return status
}

// describe starts with landed, waiting or stuck.
func describe(s Status) string {
	switch {
	case s.Landed:
		return "landed: " + strings.Join(s.Evidence, "; ")
	case s.Stuck:
		return "stuck: " + s.Reason
	default:
		return "waiting: " + s.Reason
	}
}

func expect(t *testing.T, got Status, state, part string) {
	t.Helper()
	if text := filepath.ToSlash(describe(got)); !strings.HasPrefix(text, state) || !strings.Contains(text, part) {
		t.Errorf("got %q, want %s and %q", text, state, part)
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func TestEvidence(t *testing.T) {
	const brief = time.Nanosecond
	md5Sum, sha1Sum := fmt.Sprintf("%x", md5.Sum([]byte(table))), fmt.Sprintf("%X", sha1.Sum([]byte(table)))
	sum, short := fmt.Sprintf("%x", sha256.Sum256([]byte(table))), table+"3,gra"
	quiet := Policy{QuietFor: brief}
	for name, c := range map[string]struct {
		files       []string
		location    string
		policy      Policy
		state, part string
	}{
		"quiet":                 {[]string{"d/a.csv", table}, "d", quiet, "landed", "unchanged for"},
		"not quiet yet":         {[]string{"d/a.csv", table}, "d", Policy{}, "waiting", "unchanged for another"},
		"nothing":               {[]string{"d/_SUCCESS", ""}, "d", quiet, "waiting", "no data files"},
		"preallocated":          {[]string{"d/a.csv", table + strings.Repeat("\x00", 99)}, "d", quiet, "stuck", "NUL"},
		"preallocated binary":   {[]string{"d/a", "PAR1\x15" + strings.Repeat("\x00", 9000)}, "d", quiet, "stuck", "NUL"},
		"binary":                {[]string{"d/a", "PAR1\x15\x00\x00PAR1"}, "d", quiet, "stuck", "Parquet"},
		"a short last row":      {[]string{"d/sub/a.csv", short}, "d", quiet, "stuck", "d/sub/a.csv: its last row is short"},
		"short in a large file": {[]string{"d/a.csv", table + strings.Repeat("1,\"a\nb\",2\n", 40_000) + "3"}, "d", quiet, "stuck", "short"},
		"inside quotes":         {[]string{"d/a.csv", table + "3,4,\"a\n"}, "d", quiet, "stuck", "short"},
		"whole, unterminated":   {[]string{"d/a.csv", table + "3,lime,5"}, "d", quiet, "landed", ""},
		"half a gzip":           {[]string{"d/a.gz", gzipped(table)[:40]}, "d", quiet, "stuck", "cut off"},
		"a whole gzip":          {[]string{"d/a.gz", gzipped(table)}, "d", quiet, "landed", "read to the end"},

		"a marker":                  {[]string{"d/x/a.csv", short, "d/_SUCCESS", ""}, "d", Policy{Marker: "_SUCCESS"}, "landed", "marker _SUCCESS"},
		"a marker of any name":      {[]string{"d/a.csv", table, "d/OK.txt", ""}, "d/*", Policy{Marker: "OK.txt", ExpectFiles: 1}, "landed", "marker"},
		"no marker":                 {[]string{"d/a.csv", table}, "d", Policy{Marker: "_SUCCESS", QuietFor: brief}, "waiting", "has not come"},
		"a marker and quiet":        {[]string{"d/a.csv", table, "d/_SUCCESS", ""}, "d", Policy{Marker: "_SUCCESS", QuietFor: time.Hour}, "waiting", "unchanged"},
		"a marker for the file":     {[]string{"d/a.csv", table, "d/a.csv.done", ""}, "d/a.csv", Policy{Marker: "{name}.done"}, "landed", "marker"},
		"more files may follow":     {[]string{"d/a.csv", table, "d/a.csv.done", ""}, "d", Policy{Marker: "{name}.done"}, "waiting", "unchanged"},
		"one of two markers":        {[]string{"d/a.csv", table, "d/b.csv", table, "d/a.done", ""}, "d", Policy{Marker: "{stem}.done"}, "waiting", "d/b.done"},
		"a marker not asked for":    {[]string{"d/a.csv", table, "d/_SUCCESS", ""}, "d", quiet, "landed", "marker _SUCCESS"},
		"a list, text and binary":   {[]string{"d/a.csv", table, "d/x/b c.csv", table, "d/SHA256SUMS", sum + "  a.csv\r\n" + sum + " *./x/b c.csv\n"}, "d", Policy{Checksums: "SHA256SUMS"}, "landed", "SHA-256 checksums of 2 of 2"},
		"a list by its path":        {[]string{"d/a.csv", table, "d/sums.txt", "MD5 (a.csv) = " + md5Sum}, "d", Policy{Checksums: "d/sums.txt"}, "landed", "MD5 checksums of 1 of 1"},
		"a list kept elsewhere":     {[]string{"d/a.csv", table, "sums", md5Sum + "  a.csv"}, "d", Policy{Checksums: "sums"}, "landed", "MD5"},
		"no list":                   {[]string{"d/a.csv", table}, "d", Policy{Checksums: "MD5SUMS"}, "waiting", "have not come"},
		"a file not listed":         {[]string{"d/a.csv", table, "d/b.csv", table, "d/MD5SUMS", md5Sum + "  a.csv"}, "d", Policy{Checksums: "MD5SUMS"}, "waiting", "no checksum has come for d/b.csv"},
		"a listed file missing":     {[]string{"d/a.csv", table, "d/MD5SUMS", md5Sum + "  a.csv\n" + md5Sum + "  b.csv"}, "d/*.csv", quiet, "stuck", "lists d/b.csv"},
		"listed, but not wanted":    {[]string{"d/a.csv", table, "d/MD5SUMS", md5Sum + "  a.csv\n" + md5Sum + "  b.csv"}, "d/a.csv", quiet, "landed", "MD5"},
		"a bare sidecar":            {[]string{"d/a.csv", table, "d/a.csv.sha1", sha1Sum}, "d/a.csv", Policy{Checksums: AnyChecksums}, "landed", "SHA-1"},
		"the sender's path":         {[]string{"d/a.csv", table, "d/a.csv.md5", md5Sum + "  /out/tmp1.csv"}, "d", quiet, "landed", "MD5"},
		"a sidecar that differs":    {[]string{"d/a.csv", table[:22], "d/a.csv.sha256", sum}, "d", quiet, "stuck", "checksum is not the one"},
		"checksums ignored":         {[]string{"d/a.csv", table[:22], "d/a.csv.sha256", sum}, "d", Policy{QuietFor: brief, Checksums: NoChecksums}, "landed", ""},
		"an empty sidecar":          {[]string{"d/a.csv", table, "d/a.csv.md5", ""}, "d", quiet, "stuck", "holds no"},
		"half a list":               {[]string{"d/a.csv", table, "d/MD5SUMS", md5Sum + "  a.csv\n" + md5Sum[:9]}, "d", Policy{Checksums: "MD5SUMS"}, "waiting", "cut off"},
		"one of two is wrong":       {[]string{"d/a.csv", table, "d/a.csv.sha256", sum, "d/a.csv.md5", sum[:32]}, "d", quiet, "stuck", "MD5"},
		"the sender's folders":      {[]string{"d/a/0.csv", table, "d/b/0.csv", table, "d/MD5SUMS", md5Sum + "  /out/a/0.csv\n" + md5Sum + "  /out/b/0.csv\n"}, "d", quiet, "landed", "2 of 2"},
		"a marker, and more coming": {[]string{"d/a.csv", table, "d/_SUCCESS", "", "d/.b.csv.G6JsZt", ""}, "d", Policy{Marker: "_SUCCESS"}, "waiting", "unchanged"},
		"a job still writing":       {[]string{"d/a.csv", table, "d/_temporary/0/b.csv", ""}, "d", quiet, "waiting", "still writing"},
		"a stalled transfer":        {[]string{"d/a.csv", table, "d/b.csv.part", ""}, "d", quiet, "waiting", "d/b.csv.part shows that a transfer has stalled"},
		"stalled under rsync":       {[]string{"d/a.csv", table, "d/x/.b.csv.G6JsZt", ""}, "d/**/*.csv", quiet, "waiting", "stalled"},
		"stalled under rclone":      {[]string{"d/a.csv", table, "d/b.csv.1f2e3d4c.partial", ""}, "d/*.csv", quiet, "waiting", "stalled"},
		"stalled, but not ours":     {[]string{"d/a.csv", table, "d/b.json.part", ""}, "d/*.csv", quiet, "landed", "b.json.part"},
		"stalled beside a file":     {[]string{"d/a.csv", table, "d/b.csv.tmp", ""}, "d/a.csv", quiet, "landed", ""},
		"stalled, then sent again":  {[]string{"d/a.csv.part", "", "d/a.csv", table}, "d", quiet, "landed", "a.csv.part"},
		"stalled, but all are here": {[]string{"d/a.csv", table, "d/b.csv.part", ""}, "d", Policy{QuietFor: brief, ExpectFiles: 1}, "landed", "b.csv.part"},
		"litter":                    {[]string{"d/a.csv", table, "d/Thumbs.db", "", "d/.a.csv.swp", "", "d/x1.tmp", "", "d/.env.sample", ""}, "d", quiet, "landed", ""},
		"short, then gzipped":       {[]string{"d/a.gz", gzipped(short)}, "d", quiet, "stuck", "short"},
		"a hole":                    {[]string{"d/a.csv", table + strings.Repeat(table[12:], 9000) + strings.Repeat("\x00", 9000) + strings.Repeat(table[12:], 9000)}, "d", quiet, "stuck", "NUL"},

		"too few files":   {[]string{"d/a.csv", table}, "d", Policy{QuietFor: brief, ExpectFiles: 2}, "waiting", "found 1 file, and expected 2"},
		"the records":     {[]string{"d/a.csv", table}, "d", Policy{QuietFor: brief, ExpectRecords: new(int64(2))}, "landed", "2 records"},
		"too few records": {[]string{"d/a.csv", table}, "d", Policy{QuietFor: brief, ExpectRecords: new(int64(3))}, "stuck", "found 2 records"},
		"yesterday's":     {[]string{"d/a.csv", table}, "d", Policy{QuietFor: brief, NewerThan: time.Now().Add(time.Hour)}, "waiting", "not after"},
		"today's":         {[]string{"d/a.csv", table}, "d", Policy{QuietFor: brief, MaxAge: time.Hour}, "landed", "modified after"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			put(t, c.files...)
			served, err := storage.NewServed(nil, storage.DataFolder{})
			if err != nil {
				t.Fatal(err)
			}
			for _, fs := range []storage.FS{storage.Local{}, served} {
				w := NewWatcher([]string{c.location}, c.policy, measure.Options{FS: fs})
				w.CountFiles = true
				check(t, w) // where change times are unknown, quiet starts here
				got := check(t, w)
				got.Reason = strings.ReplaceAll(got.Reason, served.Dirs()[0]+string(filepath.Separator), "")
				expect(t, got, c.state, c.part)
			}
		})
	}
}

func TestOneBadFileAmongManyStopsTheDelivery(t *testing.T) {
	t.Chdir(t.TempDir())
	for i := range manyFiles {
		put(t, fmt.Sprint("d/", i, ".csv"), table)
	}
	for text, want := range map[string][2]string{
		table: {"landed", "101 files read to the end"}, table + "3,gra": {"stuck", "d/last: its last row is short"},
		gzipped(table)[:40]: {"stuck", "cut off"}, "PAR1\x15" + strings.Repeat("\x00", 9000): {"stuck", "NUL"},
	} {
		put(t, "d/last", text)
		w := NewWatcher([]string{"d"}, Policy{QuietFor: 1}, measure.Options{})
		w.CountFiles = true
		check(t, w)
		expect(t, check(t, w), want[0], want[1])
	}
}

func backdate(t *testing.T, path string) {
	t.Helper()
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-48*time.Hour)); err != nil {
		t.Fatal(err)
	}
}

// awaitFileClockTick returns once a new file gets a later time than every existing one. The kernel
// stamps files from a coarse clock, which synctest cannot move.
func awaitFileClockTick(t *testing.T) {
	t.Helper()
	probe := filepath.Join(t.TempDir(), "probe")
	stamp := func() time.Time {
		put(t, probe, "x")
		info, err := os.Stat(probe)
		if err != nil {
			t.Fatal(err)
		}
		return info.ModTime()
	}
	first := stamp()
	for !stamp().After(first) {
		runtime.Gosched()
	}
}

func TestAnOldModificationTimeProvesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "d/_SUCCESS", "")
	awaitFileClockTick(t)
	put(t, "d/a.csv", table)
	backdate(t, "d/a.csv")
	expect(t, check(t, NewWatcher([]string{"d"}, Policy{}, measure.Options{})), "waiting", "unchanged")
	hasMarker := NewWatcher([]string{"d"}, Policy{Marker: "_SUCCESS"}, measure.Options{})
	expect(t, check(t, hasMarker), "waiting", "older than d/a.csv")

	put(t, "d/a.csv", table)
	backdate(t, "d/_SUCCESS")
	expect(t, check(t, hasMarker), "waiting", "older than d/a.csv")
}

func TestAMarkerThatWasCopiedFirstNeedsQuietToo(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "d/_SUCCESS", "")
	if err := os.Chtimes("d/_SUCCESS", time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	awaitFileClockTick(t)
	put(t, "d/a.csv", table)
	backdate(t, "d/a.csv")
	expect(t, check(t, NewWatcher([]string{"d"}, Policy{Marker: "_SUCCESS"}, measure.Options{})), "waiting", "unchanged")
	expect(t, check(t, NewWatcher([]string{"d"}, Policy{Marker: "_SUCCESS", QuietFor: 1}, measure.Options{})), "landed", "marker")
}

func TestFilesThatChangedLongAgoNeedNoWait(t *testing.T) {
	t.Chdir(t.TempDir())
	if !storage.MountOf(".").KeepsChangeTimes() {
		t.Skip("this filesystem's change times are not believed")
	}
	put(t, "d/b.csv~", "left over", "d/a.csv", table)
	written := time.Unix(0, storage.Local{}.List(t.Context(), "d/a.csv")[0].ChangedNS)
	synctest.Test(t, func(t *testing.T) {
		firstCheck := func() Status {
			return check(t, NewWatcher([]string{"d"}, Policy{QuietFor: time.Hour}, measure.Options{}))
		}
		time.Sleep(time.Until(written.Add(20 * time.Minute)))
		expect(t, firstCheck(), "waiting", "another 40m0s")
		time.Sleep(40 * time.Minute)
		expect(t, firstCheck(), "landed", "unchanged for 1h0m0s")
	})
}

func TestAnyChangeStartsTheQuietPeriodAgain(t *testing.T) {
	for _, path := range []string{"d/a.csv", "d/new/b.csv", "d/b.csv.part", "d/new/.b.csv.Xy12Zq", "d/b.tmp"} {
		t.Chdir(t.TempDir())
		put(t, "d/a.csv", table)
		w := NewWatcher([]string{"d"}, Policy{QuietFor: time.Nanosecond}, measure.Options{})
		before, err := w.Wait(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		put(t, path, table+table[12:])
		during := check(t, w)
		expect(t, during, "waiting", "still changing")
		after := check(t, w)
		isData := strings.HasSuffix(path, ".csv")
		stalls := strings.Contains(path, ".csv.")
		if during.BytesPerSecond <= 0 || after.Landed == stalls || (after.Delivery != before.Delivery) != isData {
			t.Errorf("%s: got %+v and then %+v", path, during, after)
		}
	}
}

func TestYesterdaysFileDoesNotStandInForOneThatStalled(t *testing.T) {
	t.Chdir(t.TempDir())
	checkWhenQuiet := func(location string, newest bool) Status {
		w := NewWatcher([]string{location}, Policy{QuietFor: 1}, measure.Options{Newest: newest})
		check(t, w)
		return check(t, w)
	}
	put(t, "d/1.csv", table)
	awaitFileClockTick(t)
	put(t, "d/1.csv.part", "", "d/2.csv.part", "")
	expect(t, checkWhenQuiet("d/1.csv", false), "waiting", "1.csv.part")
	expect(t, checkWhenQuiet("d", true), "waiting", "stalled")
	put(t, "d/3.csv", table)
	expect(t, checkWhenQuiet("d", true), "landed", "")
}

func TestWaitSeesADeliveryArrive(t *testing.T) {
	t.Chdir(t.TempDir())
	w := NewWatcher([]string{"a.csv"}, Policy{Marker: "{name}.done"}, measure.Options{})
	if got := check(t, w); got.Cause != storage.StatusMissing {
		t.Errorf("with nothing there: %+v", got)
	}
	put(t, "a.csv.part", table)
	if got := check(t, w); got.Cause != "" || !strings.Contains(got.Reason, "still arriving") {
		t.Errorf("with a temporary file: %+v", got)
	}
	if err := os.Rename("a.csv.part", "a.csv"); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	last, err := w.Wait(ctx, func(Status) { cancel() })
	expect(t, last, "waiting", "marker")
	if err == nil {
		t.Error("a cancelled wait gave no error")
	}
	put(t, "a.csv.done", "")
	if got, err := w.Wait(t.Context(), nil); err != nil || !got.Landed || got.Bytes != int64(len(table)) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPeriodsAndTimesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "1h30m": 90 * time.Minute, "2 Days": 48 * time.Hour, "1d12h": 36 * time.Hour, "5 min": 5 * time.Minute, "250ms": time.Second / 4,
	} {
		if got, err := ParsePeriod(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"2026-03-01", "2026/3/1", "20260301", "2026-03-01 00:00", "2026-03-01t00:00:00"} {
		if got, err := ParseTime(text); !got.Equal(time.Date(2026, 3, 1, 0, 0, 0, 0, time.Local)) || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "-5s", "soon", "01/02/2026"} {
		_, periodErr := ParsePeriod(text)
		if _, timeErr := ParseTime(text); periodErr == nil || timeErr == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

// noChangeTimes is a filesystem that keeps no change times, like S3 or Windows.
type noChangeTimes struct{ storage.Local }

func (fs noChangeTimes) ListAll(ctx context.Context, location string) []storage.Entry {
	entries := fs.Local.ListAll(ctx, location)
	for i := range entries {
		entries[i].ChangedNS = 0
	}
	return entries
}

func TestFilesThatWereSeenBeforeNeedNoSecondWait(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "drop/a.csv", table)
	synctest.Test(t, func(t *testing.T) {
		after := func(earlier Observation) *Watcher {
			w := NewWatcher([]string{"drop"}, Policy{}, measure.Options{FS: noChangeTimes{}})
			w.Earlier = earlier
			return w
		}
		first := after(Observation{})
		expect(t, check(t, first), "waiting", "another 10s")
		time.Sleep(4 * time.Second)
		expect(t, check(t, after(first.Observation())), "waiting", "another 6s")
		time.Sleep(6 * time.Second)
		expect(t, check(t, after(first.Observation())), "landed", "unchanged for 10s")
		put(t, "drop/b.csv", table)
		expect(t, check(t, after(first.Observation())), "waiting", "another 10s")
	})
}
