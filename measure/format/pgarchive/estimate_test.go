package pgarchive_test

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// The rows of drift grow from 10 bytes, where the length of a chunk has a line feed in it, to 300.
const drift = `
CREATE TABLE drift AS SELECT 1000000 + i AS id, repeat('x', 1 + (i / 4000) * (i / 4000) / 9) AS note FROM generate_series(1, 200000) i;
CREATE TABLE small AS SELECT generate_series(1, 7) AS id;`

func TestEstimates(t *testing.T) {
	db := database{Server: dbtest.Postgres(t)}
	db.SQL(t, "postgres", drift)
	want := db.Count(t, "postgres", "drift") + db.Count(t, "postgres", "small")
	for _, flags := range [][]string{{"-Fc", "-Z0"}, {"-Ft"}, {"-Fd", "-Z0"}, {"-Fd", "-Z0", "--rows-per-insert=100"}} {
		location := db.dump(t, flags...)
		const seeds = 40
		var covered int
		for seed := range uint64(seeds) {
			estimates, err := measure.Estimate(t.Context(), []string{location}, measure.Options{Seed: seed + 1, Within: 0.05})
			counttest.Must(t, err)
			total := estimates.Total
			if total.Failed > 0 || total.Exact || total.Interval == nil || len(estimates.Files) != 2 || estimates.Files[0].Member != "public.drift" {
				t.Fatalf("%v gives %+v", flags, estimates)
			}
			if total.Low <= want && want <= total.High {
				covered++
			}
		}
		if covered < seeds*9/10 {
			t.Errorf("%v: %d of %d intervals hold the count", flags, covered, seeds)
		}
	}

	// A prefix has no interval. Without offsets it does not even know the later tables.
	dir := t.TempDir()
	for member, name := range map[string]string{
		"public.drift": db.dump(t, "-Fc", "-Z1"), "": counttest.SaveFile(t, dir, "piped", db.Run(t, "pg_dump", "-Fc", "-Z1")),
	} {
		job := format.NewJob(storage.NewRouter(), pool.New(2))
		file, err := job.FS.Open(t.Context(), name)
		counttest.Must(t, err)
		in := format.NewFileInput(t.Context(), job, name, file, dialect.Settings{}, nil)
		in.PrefixBytes = 1 << 20
		results, err := format.Walk(t.Context(), in, format.NewCounter())
		in.Close()
		counttest.Must(t, file.Close())
		counttest.Must(t, err)
		first := results[0]
		if first.Member != member || !first.IsExtrapolated || first.PrefixRecords == 0 || first.PrefixRecords > want/2 || first.Records < 2*first.PrefixRecords {
			t.Errorf("the prefix gives %+v, with %+v", first, first.Weight)
		}
	}
}
