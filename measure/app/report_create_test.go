package app_test

import (
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
)

func (f *fixture) createReport(request app.ReportRequest) report.Report {
	return must(f.Report(f.ctx, must(f.CreateReport(f.ctx, user, request))))
}

func TestAReportComparesWithTheLastOfItsScope(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.add(app.Source{Path: "a.csv", Group: "Shop"})
		f.addPath("b.csv")
		for _, c := range []struct {
			title   string
			request app.ReportRequest
			earlier string
		}{
			{"all", app.ReportRequest{}, ""},
			{"group", app.ReportRequest{Filter: app.Filter{Group: "Shop"}}, ""},
			{"both", app.ReportRequest{IDs: []int64{1, 2}}, ""},
			{"one", app.ReportRequest{IDs: []int64{2}}, ""},
			{"all again", app.ReportRequest{}, "all"},
			{"group again", app.ReportRequest{Filter: app.Filter{Group: "shop"}}, "group"},
			{"both again", app.ReportRequest{IDs: []int64{2, 1, 2}}, "both"},
			{"with none", app.ReportRequest{Earlier: new(int64(0))}, ""},
			{"with a chosen one", app.ReportRequest{Earlier: new(int64(4))}, "one"},
		} {
			c.request.Title = c.title
			var earlier string
			r := f.createReport(c.request)
			if r.Change != nil {
				earlier = r.Change.Title
			}
			if earlier != c.earlier {
				t.Errorf("%q compares with %q, want %q", c.title, earlier, c.earlier)
			}
		}
	})
}

func TestAReportsForecastCoversFilesThatTheSchemaLacks(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("stores.csv", table("id,name", 10))
		f.write("items.csv", table("id,name", 7000))
		f.add(app.Source{Path: "stores.csv", Group: "shop"})
		f.add(app.Source{Path: "items.csv", Group: "shop"})
		f.weighAll(app.RunRequest{Mode: app.Both})
		f.check(f.SaveRates(f.ctx, user, "", app.RateSettings{Workers: 1, Rate: "100-101 records/s"}))
		f.saveSchema("", "CREATE TABLE stores (id int);")
		f.saveSchema("shop", "CREATE TABLE a.items (id int); CREATE TABLE b.items (id int);")
		for _, group := range []string{"", "shop"} {
			load := f.createReport(app.ReportRequest{Filter: app.Filter{Group: group}}).Forecast.Load
			if load.LowSeconds < 50 {
				t.Errorf("%q: 7,010 records at 100 a second take %+v", group, load)
			}
		}
	})
}

func TestAReportsForecastCoversACopyThatItsTotalIncludes(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/a.csv", table("id,name", 1000))
		f.write("in/a.csv.gz", gzipped(table("id,name", 1000)))
		f.addPath("in")
		f.weighAll(app.RunRequest{Mode: app.Both})
		f.check(f.SaveRates(f.ctx, user, "", app.RateSettings{Workers: 1, Rate: "50-100 records/s"}))
		r := f.createReport(app.ReportRequest{})
		if r.Total.Records != 2000 || r.Forecast.Load.LowSeconds != 20 {
			t.Errorf("%d records at 100 a second take %#v", r.Total.Records, r.Forecast.Load)
		}
	})
}

func TestAGroupFollowsTheCommonRatesUntilItHasOthers(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("a.csv", table("id,name", 1000))
		f.weigh(f.add(app.Source{Path: "a.csv", Group: "Shop"}), app.Both)
		edit := func(group string, change func(*app.RateSettings)) {
			rates := must(f.LoadSettings(f.ctx, group)).Rates
			change(&rates)
			f.check(f.SaveRates(f.ctx, user, group, rates))
		}
		expect := func(seconds float64, origins ...string) {
			t.Helper()
			forecast := f.createReport(app.ReportRequest{Filter: app.Filter{Group: "Shop"}}).Forecast
			for _, origin := range origins {
				if forecast.Load.LowSeconds != seconds || !slices.Contains(forecast.Assumptions, origin) {
					t.Errorf("got %#v and %q, want %g s and %q", forecast.Load, forecast.Assumptions, seconds, origin)
				}
			}
		}
		const common = "The load rate is the one saved for all sources."
		edit("", func(r *app.RateSettings) { r.Rate = "1-100 records/s" })
		edit("Shop", func(r *app.RateSettings) { r.Workers = 2 })
		edit("", func(r *app.RateSettings) { r.Rate = "1-200 records/s" })
		expect(5, common)

		edit("Shop", func(r *app.RateSettings) { r.Rate = "1-500 records/s" })
		edit("", func(r *app.RateSettings) { r.Transfer = "1 kB/s" })
		expect(2, "The load rate is the one saved for the group Shop.", "The transfer rate is the one saved for all sources.")

		edit("Shop", func(r *app.RateSettings) { r.Rate = "" })
		expect(5, common)
	})
}
