package app_test

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/growth"
)

func TestEachKindOfSourceGrowsByWhatItsDeliveriesAdd(t *testing.T) {
	batch := func(day int) int { return 90 + day%2*20 }
	fullExport := func(day int) int { return 5000 + 100*day }
	for name, c := range map[string]struct {
		source  app.Source
		file    func(day int) string
		records func(day int) int
		// isCopied writes all the files at one time, before the source is weighed.
		isCopied bool
		mode     growth.Mode
	}{
		"dated batches": {app.Source{Path: datedOrders}, ordersOn, batch, true, growth.Appends},
		"dated exports": {app.Source{Path: datedOrders}, ordersOn, fullExport, true, growth.Replaces},
		"a folder":      {app.Source{Path: "in"}, ordersOn, batch, false, growth.Accumulates},
		"newest":        {app.Source{Path: "in", Newest: true}, ordersOn, batch, false, growth.Appends},
		"one file":      {app.Source{Path: "a.csv"}, func(int) string { return "a.csv" }, fullExport, false, growth.Replaces},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				id := f.add(c.source)
				for day := 1; day <= 7; day++ {
					content := export(day, c.records(day))
					if c.isCopied {
						f.write(c.file(day), content)
					} else {
						f.sendAndWeigh(id, c.file(day), content)
					}
				}
				f.weigh(id, app.Both)
				g := f.createReport(app.ReportRequest{}).Growth
				const hundredADay = 3044 // Less a little, since weighing takes some seconds of each day.
				if g == nil || g.Sources[c.mode] != 1 || g.RecordsPerMonth < hundredADay-1 || g.RecordsPerMonth > hundredADay {
					t.Errorf("got %+v", g)
				}
			})
		})
	}
}
