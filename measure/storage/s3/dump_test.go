package s3

import (
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/landing"
)

func TestDumpsAreReadFromABucket(t *testing.T) {
	s := startStore(t)
	const testdata = "../../format/pgarchive/testdata/"
	names, _ := filepath.Glob(testdata + "zstd/*")
	for _, name := range append(names, testdata+"gzip.dump") {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		s.put(name[len(testdata):], data)
	}
	for location, want := range map[string]int64{"gzip.dump": 9, "zstd": 9, "zstd/*.zst": 9, "zstd/3359.dat.zst": 3} {
		counts, err := measure.Count(t.Context(), []string{"s3://lake/" + location}, measure.Options{})
		if err != nil || counts.Total.Failed > 0 || counts.Total.Records != want || counts.Files[0].Member != "public.a" {
			t.Errorf("%s gives %+v, %v", location, counts, err)
		}
	}

	s.put("large.csv", counttest.RowsOfTable(200_000))
	wanted := counttest.WantRows(t, measure.Options{}, 64<<10, "s3://lake/zstd", "s3://lake/large.csv")
	for i, sample := range counttest.MustSample(t, measure.Options{}, wanted...) {
		var records float64
		for _, r := range sample.Records {
			records += r.Weight
		}
		if want := float64(wanted[i].Records); math.Abs(records-want) > want/10 {
			t.Errorf("the sample of %s stands for %g records of %g", sample.Path, records, want)
		}
	}

	hasLanded := func() bool {
		watcher := landing.NewWatcher([]string{"s3://lake/zstd"}, landing.Policy{QuietFor: time.Nanosecond}, measure.Options{})
		_, _ = watcher.Check(t.Context()) // It starts the quiet period.
		status, err := watcher.Check(t.Context())
		return err == nil && status.Landed
	}
	if !hasLanded() {
		t.Error("the whole folder has not landed")
	}
	s.remove("zstd/3361.dat.zst")
	if hasLanded() {
		t.Error("the folder has landed without one of its tables")
	}
}
