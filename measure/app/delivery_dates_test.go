package app_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
)

const datedOrders = "in/orders_{date}.csv"

func ordersOn(day int) string { return fmt.Sprintf("in/orders_1999-12-%02d.csv", day) }

// addDated writes 100 records for each day, and then adds a watched source of them.
func (f *fixture) addDated(days ...int) int64 {
	for _, day := range days {
		f.write(ordersOn(day), export(day, 100))
	}
	id := f.add(app.Source{Path: datedOrders, Watch: true, Expect: feed.Expect{Tolerance: "20%"}})
	aWhile()
	return id
}

func TestThirtyExistingFilesAreThirtyDeliveriesWithNoAlarm(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		var want []string
		var sum int64
		for day := 1; day <= 31; day++ {
			n := 100 + day
			if day == 20 {
				n = 3
			}
			if day != 15 {
				f.write(ordersOn(day), export(day, n))
				want = append(want, fmt.Sprintf("%02d=%d*", day, n))
				sum += int64(n)
			}
		}
		id := f.add(app.Source{Path: datedOrders, Expect: feed.Expect{MinRecords: new(int64(50))}})
		run := f.weigh(id, app.Both)
		f.wantHistory(id, strings.Join(want, " "))
		f.wantWeight(id, 131)
		overview := must(f.DeliveryOverview(f.ctx, f.status(id).Source))
		if run.State != app.Done || overview.Sum.Records != sum || !slices.Equal(overview.Missing, []feed.Date{"1999-12-15"}) {
			t.Errorf("the run is %s, the sum %+v and the missing dates %v", run.State, overview.Sum, overview.Missing)
		}
		if incidents := must(f.Incidents(f.ctx, app.IncidentFilter{}, app.Page{Limit: 9})); incidents.Total > 0 {
			t.Errorf("history opened %+v", incidents.Items)
		}
		if again := f.weighAll(app.RunRequest{Mode: app.Both, Changed: true}); len(again) > 0 {
			t.Errorf("with nothing changed, it was weighed again: %+v", again)
		}
	})
}

func TestTheLatestDateGivesTheWeightBeforeTheHistoryIsRead(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		large := f.writeLarge(ordersOn(1), 1)
		f.write(ordersOn(2), export(2, 100))
		id := f.addPath(datedOrders)
		f.fs.stall()
		run := f.queue(id, app.Both)
		elapse(25 * time.Second)
		if records(f.status(id).Weights) != 100 || !f.run(run).Active() {
			t.Fatalf("while the old date is read, the source is %+v", f.status(id))
		}
		f.wantHistory(id, "02=100*")

		f.restart()
		f.weigh(id, app.Both)
		f.wantHistory(id, fmt.Sprintf("01=%d* 02=100*", large))
	})
}

func TestABackfillOnAClusterGoesOnAfterARestart(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.config.Cluster = &app.Cluster{NewExecutor: func(string) measure.Executor { return nil }, Detach: context.Canceled}
		f.restart()
		large := f.writeLarge(ordersOn(1), 1)
		f.write(ordersOn(2), export(2, 100))
		id := f.addPath(datedOrders)
		f.fs.stall()
		run := f.queue(id, app.Both)
		elapse(25 * time.Second)
		f.wantHistory(id, "02=100*")
		f.restart()
		if ended := f.await(run); ended.State != app.Done {
			t.Errorf("got %+v", ended)
		}
		f.wantHistory(id, fmt.Sprintf("01=%d* 02=100*", large))
		f.wantWeight(id, 100)
	})
}

func TestAnEstimateOrAnEmptiedFolderLeavesTheDatesAsTheyAre(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addDated(1, 2)
		if run := f.weigh(id, app.EstimateOnly); run.State != app.Done || run.Approximation().Records != 100 {
			t.Errorf("got %+v", run)
		}
		f.check(os.RemoveAll(f.path("in")))
		if run := f.weigh(id, app.Both); run.State != app.Failed || run.Weight() != nil {
			t.Errorf("got %+v", run)
		}
		f.wantHistory(id, "01=100* 02=100*")
		f.write(ordersOn(3), export(3, 101))
		aWhile()
		f.wantHistory(id, "01=100* 02=100* 03=101")
	})
}

func TestALatestDateThatCannotBeListedHidesNoOther(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addDated(1)
		f.check(os.Symlink("nowhere", f.path(ordersOn(3))))
		aWhile()
		f.write(ordersOn(2), export(2, 101))
		aWhile()
		if d := must(f.DeliveryOn(f.ctx, id, "1999-12-02")); d.Records != 101 {
			t.Errorf("got %+v", d)
		}
	})
}

func TestADateIsAllOfItsParts(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		send := func(day, parts int) {
			for part := range parts {
				f.write(fmt.Sprintf("t/dt=1999-12-%02d/part-%d.csv", day, part), export(day*10+part, 25))
			}
			aWhile()
		}
		id := f.add(app.Source{Path: "t/dt={date}/part-*.csv", Watch: true, Expect: feed.Expect{MinRecords: new(int64(80))}})
		aWhile()
		send(1, 2)
		send(2, 4)
		f.wantHistory(id, "01=50:smaller 02=100")
		f.wantWeight(id, 100)
		send(1, 4)
		f.wantHistory(id, "01=100 02=100")

		f.check(os.Remove(f.path("t/dt=1999-12-01/part-0.csv")))
		aWhile()
		f.wantHistory(id, "01=100 02=100")
		f.check(os.RemoveAll(f.path("t/dt=1999-12-01")))
		aWhile()
		f.wantHistory(id, "01=100 02=100")
		f.wantWeight(id, 100)
	})
}

func TestDatesEnterInOrderHoweverTheyCome(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addDated(1, 2, 3)
		f.write(ordersOn(5), export(5, 101))
		f.write(ordersOn(6), export(6, 102))
		aWhile()
		f.wantHistory(id, "01=100* 02=100* 03=100* 05=101 06=102")
		f.write(ordersOn(4), export(4, 10))
		aWhile()
		f.wantHistory(id, "01=100* 02=100* 03=100* 04=10:smaller 05=101 06=102")
		f.wantWeight(id, 102)
		if warnings := f.status(id).Warnings; warnings != nil {
			t.Errorf("the source has the warnings of an old date: %v", warnings)
		}
	})
}

func TestARunReadsOnlyTheDatesThatChanged(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addDated(1, 2, 3, 4)
		before := f.allDeliveries(id)
		f.write(ordersOn(2), export("again", 99))
		aWhile()
		for i, d := range f.allDeliveries(id) {
			wasCounted := d.RunID != before[i].RunID
			isOld := d.Date == "1999-12-01" || d.Date == "1999-12-03"
			if d.ID != before[i].ID || wasCounted == isOld {
				t.Errorf("%+v became %+v", before[i], d)
			}
		}
	})
}

func TestTouchingADateChangesNothing(t *testing.T) {
	for name, policy := range map[string]landing.Policy{"quiet": {}, "marker": {Marker: "{name}.done"}} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				for day := 1; day <= 3; day++ {
					f.write(ordersOn(day), export(day, 100+day))
					f.write(ordersOn(day)+".done", "")
				}
				id := f.add(app.Source{Path: datedOrders, Watch: true, Landing: policy})
				aWhile()
				before := f.allDeliveries(id)
				for _, day := range []int{1, 3} {
					f.touch(ordersOn(day))
					aWhile()
					f.wantHistory(id, "01=101* 02=102* 03=103*")
					f.wantWeight(id, 103)
				}
				for i, d := range f.allDeliveries(id) {
					if !d.ModifiedAt.Equal(before[i].ModifiedAt) || !d.CountedAt.Equal(before[i].CountedAt) {
						t.Errorf("%+v became %+v", before[i], d)
					}
				}
			})
		})
	}
}

func TestADateSentAgainIsJudgedAgain(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addDated(6, 7, 8)
		for _, step := range []struct{ content, want string }{
			{export(4, 60), "09=60:smaller"},
			{export(8, 100), "09=100:duplicate"},
			{strings.ReplaceAll(export(4, 100), ",", ";"), "09=100:format_changed"},
			{table("id,name,city", 100), "09=100:columns_changed"},
			{export(4, 100), "09=100"},
		} {
			f.write(ordersOn(9), step.content)
			aWhile()
			f.wantHistory(id, "06=100* 07=100* 08=100* "+step.want)
		}
	})
}

func TestADateThatFailsHidesNoOther(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addDated(1, 2)
		cutOff := export("cut", 50) + "51,\"Gra"
		f.write(ordersOn(3), cutOff)
		f.write(ordersOn(4), export(4, 100))
		aWhile()
		f.wantHistory(id, "01=100* 02=100* 03=failed 04=100")
		f.wantWeight(id, 100)

		f.write(ordersOn(5), export(5, 100))
		f.write(ordersOn(6), cutOff)
		aWhile()
		f.wantHistory(id, "01=100* 02=100* 03=failed 04=100 05=100 06=failed")
		f.wantWeight(id, -1)
		sum := must(f.DeliveryOverview(f.ctx, f.status(id).Source)).Sum
		if sum.Records != 400 || sum.Counted != 4 || sum.Failed != 2 {
			t.Errorf("the sum is %+v", sum)
		}

		f.write(ordersOn(3), export(3, 100))
		f.write(ordersOn(6), export(6, 100))
		aWhile()
		f.wantHistory(id, "01=100* 02=100* 03=100 04=100 05=100 06=100")
		f.wantWeight(id, 100)
	})
}

func TestADateThatLacksItsMarkerBlocksNoOther(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		send := func(day int) { f.write(fmt.Sprintf("t/1999-12-%02d/a.csv", day), export(day, 100+day)) }
		mark := func(day int) { f.write(fmt.Sprintf("t/1999-12-%02d/_SUCCESS", day), "") }
		send(1)
		mark(1)
		send(3)
		id := f.add(app.Source{Path: "t/{date}", Watch: true, Landing: landing.Policy{Marker: "_SUCCESS"}})
		aWhile()
		f.wantHistory(id, "01=101*")
		send(2)
		mark(2)
		aWhile()
		f.wantHistory(id, "01=101* 02=102")

		send(4)
		mark(4)
		aWhile()
		f.wantHistory(id, "01=101* 02=102 03=failed* 04=104")
		f.wantWeight(id, 104)
		f.restart()
		mark(3)
		aWhile()
		f.wantHistory(id, "01=101* 02=102 03=103* 04=104")
		f.wantWeight(id, 104)
	})
}

func TestOldDatesAreNotHeldToTheMaxAge(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write(ordersOn(1), export(1, 100))
		elapse(48 * time.Hour)
		f.write(ordersOn(3), export(3, 100))
		id := f.add(app.Source{Path: datedOrders, Landing: landing.Policy{MaxAge: time.Hour}})
		f.weigh(id, app.Both)
		f.wantHistory(id, "01=100* 03=100*")
	})
}

func TestEditingADatedSourceMakesNoDelivery(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addDated(1, 2)
		f.write(ordersOn(3), export(3, 100))
		aWhile()
		for day := 1; day <= 3; day++ {
			f.write(strings.Replace(ordersOn(day), "in/", "copy/", 1), export(day, 100))
			f.write(strings.Replace(ordersOn(day), "in/", "other/", 1), export(day, 7))
		}
		f.edit(id, func(s *app.Source) { s.Path = "copy/orders_{date}.csv" })
		aWhile()
		f.wantHistory(id, "01=100* 02=100* 03=100")
		f.edit(id, func(s *app.Source) { s.Format.Header = "no" })
		aWhile()
		f.wantHistory(id, "01=101* 02=101* 03=101")
		f.edit(id, func(s *app.Source) { s.Path, s.Format.Header = "other/orders_{date}.csv", "" })
		aWhile()
		f.wantHistory(id, "(01=101*) (02=101*) (03=101) 01=7* 02=7* 03=7*")
	})
}

func TestGivingAFolderADatePatternStartsItsHistoryAfresh(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write(ordersOn(1), export(1, 100))
		f.write(ordersOn(2), export(2, 100))
		id := f.add(app.Source{Path: "in", Watch: true})
		aWhile()
		f.edit(id, func(s *app.Source) { s.Path = datedOrders })
		aWhile()
		f.wantHistory(id, "(200*) 01=100* 02=100*")
		if sum := must(f.DeliveryOverview(f.ctx, f.status(id).Source)).Sum; sum.Records != 200 {
			t.Errorf("the sum is %+v", sum)
		}
	})
}

func TestANameThatIsNoDateIsReportedOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/orders_1999-02-30.csv", export(0, 100))
		elapse(time.Hour)
		id := f.addDated(1, 2)
		f.write(ordersOn(1), export("again", 100))
		aWhile()
		findings := must(f.FilesOf(f.ctx, f.status(id).Weights, app.Page{Limit: 1})).Counted[0].Findings
		if len(findings) != 1 || findings[0].Code != "not_a_date" {
			t.Errorf("got %+v", findings)
		}
	})
}

func TestAMistypedDateInTheFutureIsNeverTheLatest(t *testing.T) {
	for _, slip := range []string{"2072-01-01", "2000-12-31", "2000-02-01"} {
		t.Run(slip, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				id := f.addDated(27, 28, 29)
				f.write("in/orders_"+slip+".csv", export(slip, 99))
				aWhile()
				incidents := must(f.Incidents(f.ctx, app.IncidentFilter{}, app.Page{Limit: 9})).Items
				if len(incidents) != 1 || incidents[0].Kind != feed.Failed || !strings.Contains(incidents[0].Detail, slip) {
					t.Errorf("got %+v", incidents)
				}
				f.write(ordersOn(31), export(31, 101))
				aWhile()
				f.wantHistory(id, "27=100* 28=100* 29=100* 31=101")
				f.wantWeight(id, 101)
			})
		})
	}
}

func TestAFeedMayBeDatedAhead(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		for day := 1; day <= 3; day++ {
			f.write(fmt.Sprintf("in/orders_2000-03-%02d.csv", day), export(day, 100))
		}
		id := f.addDated()
		f.wantHistory(id, "01=100* 02=100* 03=100*")
	})
}

func TestTheOrderOfDayAndMonthNeverChangesInSilence(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/orders_13-01-1999.csv", export(1, 100))
		f.write("in/orders_01-03-1999.csv", export(2, 101))
		id := f.addDated()
		f.check(os.Remove(f.path("in/orders_13-01-1999.csv")))
		f.write("in/orders_03-14-1999.csv", export(3, 102))
		aWhile()
		f.wantHistory(id, "13=100* 01=101*")
		if run := f.status(id).LastRun; run.State != app.Failed || !strings.Contains(run.Error, "1999-03-01") {
			t.Errorf("got %+v", run)
		}
		if incidents := must(f.Incidents(f.ctx, app.IncidentFilter{Kind: feed.Failed}, app.Page{Limit: 9})); incidents.Total != 1 {
			t.Errorf("got %+v", incidents)
		}
	})
}

func TestAMistypedDateIsFoundInAFolderThatIsEmptied(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addDated(27, 28, 29)
		f.check(os.RemoveAll(f.path("in")))
		f.write("in/orders_2000-03-01.csv", export("slip", 99))
		aWhile()
		f.wantHistory(id, "27=100* 28=100* 29=100*")
		if run := f.status(id).LastRun; run.State != app.Failed || !strings.Contains(run.Error, "future") {
			t.Errorf("got %+v", run)
		}
		f.check(os.Rename(f.path("in/orders_2000-03-01.csv"), f.path(ordersOn(30))))
		aWhile()
		f.wantHistory(id, "27=100* 28=100* 29=100* 30=99")
	})
}
