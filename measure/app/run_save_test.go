package app_test

import (
	"os"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

func TestOnlyWeightsOfTheSameFilesAreKeptTogether(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.writeLarge("large.csv", 1)
		id := f.addPath("large.csv")
		expect := func(after string, hasEstimate, hasCount bool, tested int) {
			t.Helper()
			source := f.status(id)
			gotTested := must(f.Comparisons(f.ctx)).Tested
			compared := source.Comparison() != nil
			if (source.Estimate != nil) != hasEstimate || (source.Count != nil) != hasCount ||
				compared != (hasEstimate && hasCount) || gotTested != tested {
				t.Errorf("after %s, %d intervals are tested and the source has %+v", after, gotTested, source.Weights)
			}
		}
		f.weigh(id, app.EstimateOnly)
		f.weigh(id, app.ExactOnly)
		expect("an estimate and a count", true, true, 1)
		f.weigh(id, app.EstimateOnly)
		expect("a count and an estimate", true, true, 2)

		f.writeLarge("large.csv", 2)
		f.weigh(id, app.EstimateOnly)
		expect("an estimate of a new file", true, false, 2)
		f.edit(id, func(s *app.Source) { s.Format.Header = "no" })
		expect("a new setting", false, false, 2)
		f.weigh(id, app.ExactOnly)
		expect("a count with that setting", false, true, 2)
		f.weigh(id, app.EstimateOnly)
		f.write("large.csv", smallCSV)
		f.weigh(id, app.ExactOnly)
		expect("a count of a new file", false, true, 3)
	})
}

func TestATotalTakesEachFileOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/a.csv", table("id,name", 10))
		f.write("in/keys.json", `{"x": [{"a": 1}, {"a": 2}], "y": [{"a": 1}, {"a": 2}, {"a": 3}]}`)
		f.writeZip("in/dump.zip", "one.csv", table("id,name", 100), "two.csv", table("id,name", 1000))
		f.check(os.Link(f.path("in/a.csv"), f.path("link.csv")))
		var bytes int64
		for _, name := range []string{"in/a.csv", "in/keys.json", "in/dump.zip"} {
			bytes += must(os.Stat(f.path(name))).Size()
		}
		f.addPath("in/*.{csv,zip}")
		archive := f.add(app.Source{Path: "in/dump.zip", Group: "Zip"})
		f.addPath("link.csv")
		f.add(app.Source{Name: "x", Path: "in/keys.json", Format: dialect.Settings{JSONKey: "x"}})
		f.add(app.Source{Name: "y", Path: "in/keys.json", Format: dialect.Settings{JSONKey: "y"}})
		expect := func(group string, records int64, shared int) {
			t.Helper()
			got := must(f.Summary(f.ctx, app.Filter{Group: group}))
			if got.Total.Records != records || !got.Total.Exact || got.SharedFiles != shared {
				t.Errorf("got %+v with %+v, want %d records and %d shared files", got, got.Total, records, shared)
			}
		}
		for _, mode := range []app.Mode{app.EstimateOnly, app.ExactOnly} {
			f.weighAll(app.RunRequest{Mode: mode})
			expect("", 1115, 2)
			if f.summary().Total.Bytes != bytes {
				t.Errorf("%s: %d bytes, want %d", mode, f.summary().Total.Bytes, bytes)
			}
		}
		expect("Zip", 1100, 0)

		// Of two versions at one path, the one that was weighed later is in the total.
		f.writeZip("new.zip", "one.csv", table("id,name", 200), "two.csv", table("id,name", 2000))
		f.check(os.Rename(f.path("new.zip"), f.path("in/dump.zip")))
		f.weigh(archive, app.ExactOnly)
		expect("", 2215, 2)
		f.check(f.DeleteSource(f.ctx, user, archive))
		expect("", 1115, 1)
	})
}

func TestASampledEstimateGivesWayToACountOfItsFile(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		want := f.writeLarge("a.csv", 1)
		f.weigh(f.addPath("a.csv"), app.ExactOnly)
		glob := f.addPath("*.csv")
		f.weigh(glob, app.EstimateOnly)
		total := f.summary().Total
		if !total.Exact || total.Records != want {
			t.Errorf("got %+v, want exactly %d", total, want)
		}
		want += f.writeLarge("b.csv", 2)
		f.weigh(glob, app.EstimateOnly)
		total = f.summary().Total
		if total.Exact || total.Records < want*9/10 || total.Records > want*11/10 ||
			total.Bounds.Low >= total.Records || total.Bounds.High <= total.Records {
			t.Errorf("got %+v %+v, want about %d", total, total.Bounds, want)
		}
	})
}
