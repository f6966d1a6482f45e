package app_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

var atLeast100 = feed.Expect{MinRecords: new(int64(100))}

// deliverNextDay writes a file a day after the last, and weighs its source.
func (f *fixture) deliverNextDay(id int64, name, content string) {
	elapse(24 * time.Hour)
	f.write(name, content)
	f.weigh(id, app.Both)
}

func cutOff(content string) string { return gzipped(content)[:len(gzipped(content))-20] }

func TestARunThatFailsTenTimesHasOneIncident(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id, oneOff := f.add(app.Source{Name: "Orders", Path: "a.csv.gz", Expect: bySix}), f.addPath("./a.csv.gz")
		until("01-01 05:50:00")
		f.write("a.csv.gz", cutOff(table("id,name", 500)))
		for range 10 {
			f.weigh(id, app.Both)
		}
		f.weigh(oneOff, app.Both)
		until("01-01 06:05:00")
		failed := f.expectIncidents("failed open")
		if !strings.Contains(failed.Message, "cut off") || !strings.Contains(failed.Detail, "a.csv.gz") {
			t.Errorf("got %+v", failed)
		}
		f.check(f.AcknowledgeIncident(f.ctx, user, failed.ID, " Asked them\nto resend "))
		f.weigh(id, app.Both)
		f.expectIncidents("failed acknowledged")

		f.write("a.csv.gz", gzipped(table("id,name", 500)))
		elapse(3 * time.Minute) // The clock looks again at a source that nothing watches.
		if got := f.expectIncidents("failed resolved").Note; got != "Asked them to resend" {
			t.Errorf("got %q", got)
		}
	})
}

func TestALateFeedThatComesBrokenIsNoLongerBothLateAndFailed(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.add(app.Source{Name: "Orders", Path: "a.csv.gz", Expect: bySix})
		until("01-01 06:05:00")
		f.write("a.csv.gz", cutOff(table("id,name", 500)))
		elapse(3 * time.Minute)
		failed := f.expectIncidents("late resolved", "failed open")

		second := failed
		second.Kind = feed.Late
		err := f.store.Update(f.ctx, func(tx app.Tx) ([]app.Event, error) {
			_, err := tx.AddIncident(second)
			return []app.Event{{Actor: user}}, err
		})
		if err == nil || !strings.Contains(err.Error(), "UNIQUE") {
			t.Errorf("the schema took a late incident beside a failed one: %v", err)
		}
	})
}

func TestAStoppedRunIsNoFailureAndNoRecovery(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("a.csv", smallCSV)
		id := f.add(app.Source{Path: "a.csv", Expect: atLeast100})
		f.check(f.CancelRun(f.ctx, user, f.queue(id, app.Both)))
		f.queue(id, app.Both)
		f.restart()
		f.expectIncidents()

		f.write("a.csv", "id,name\n1,\"Ada\"\n2,\"Bo\"\n3,\"cut of")
		f.weigh(id, app.Both)
		f.check(f.CancelRun(f.ctx, user, f.queue(id, app.Both)))
		f.weigh(id, app.EstimateOnly)
		f.expectIncidents("failed open")
	})
}

func TestAShortDateStaysUntilItIsReplaced(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.add(app.Source{Name: "Orders", Path: "orders_{date}.csv", Expect: atLeast100})
		f.deliverNextDay(id, "orders_2000-01-02.csv", table("id,name", 120))
		f.deliverNextDay(id, "orders_2000-01-03.csv", table("id,name", 40))
		f.weigh(id, app.Both)
		f.deliverNextDay(id, "orders_2000-01-04.csv", table("id,name", 121))
		short := f.expectIncidents("smaller open")
		if short.Date != "2000-01-03" || f.summary().Attention.Incidents != 1 {
			t.Errorf("got %+v and %+v", short, f.summary().Attention)
		}

		f.check(f.AcknowledgeIncident(f.ctx, user, short.ID, "A holiday"))
		f.weigh(id, app.Both)
		f.expectIncidents("smaller acknowledged")
		f.deliverNextDay(id, "orders_2000-01-03.csv", table("id,name", 4))
		f.expectIncidents("smaller resolved", "smaller open")
		f.deliverNextDay(id, "orders_2000-01-03.csv", table("id,name", 119))
		f.expectIncidents("smaller resolved", "smaller resolved")
		if err := f.AcknowledgeIncident(f.ctx, user, short.ID, "Another note"); !errors.Is(err, app.ErrNotOpen) {
			t.Errorf("got %v", err)
		}
	})
}

func TestABrokenDateHasOneIncident(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.watchSlowly()
		id := f.add(app.Source{Name: "Orders", Path: "orders_{date}.csv.gz", Watch: true, Expect: feed.Expect{Due: "0 6 * * 1-5"}})
		deliver := func(day int, pack func(string) string) {
			f.write(fmt.Sprintf("orders_2000-01-%02d.csv.gz", day), pack(table("id,name", 500+day)))
			elapse(time.Hour)
		}
		deliver(3, gzipped)
		deliver(4, cutOff)
		f.weigh(id, app.Both)
		f.expectIncidents("failed open")
		deliver(5, gzipped)
		f.expectIncidents("failed resolved")

		deliver(3, cutOff)
		f.weigh(id, app.Both)
		deliver(7, gzipped)
		if got := f.expectIncidents("failed resolved", "failed open").Date; got != "2000-01-03" {
			t.Errorf("got %q", got)
		}
		deliver(3, gzipped)
		f.expectIncidents("failed resolved", "failed resolved")

		var strip []string
		for _, mark := range must(f.FeedOverviews(f.ctx, []app.SourceStatus{f.status(id)}))[id].Strip {
			strip = append(strip, fmt.Sprint(mark.Date[8:], mark.Faults))
		}
		if want := []string{"03[]", "04[failed]", "05[]", "06[late]", "07[]"}; !slices.Equal(strip, want) {
			t.Errorf("got %q, want %q", strip, want)
		}
	})
}

func TestABrokenDateIsNotHiddenByAGoodOneThatCameWithIt(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.add(app.Source{Name: "Orders", Path: "orders_{date}.csv.gz", Expect: bySix})
		until("01-02 07:00:00")
		f.expectIncidents("late open")
		f.write("orders_2000-01-01.csv.gz", cutOff(table("id,name", 500)))
		f.write("orders_2000-01-02.csv.gz", gzipped(table("id,name", 501)))
		elapse(5 * time.Minute)
		if got := f.expectIncidents("late resolved", "failed open").Date; got != "2000-01-01" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAnOverwrittenFileIsClearedByACorrectionAndNotByTheNextDay(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.add(app.Source{Name: "Orders", Path: "a.csv", Expect: atLeast100})
		correct := func(content string) {
			elapse(time.Hour)
			f.write("a.csv", content)
			f.weigh(id, app.Both)
		}
		f.deliverNextDay(id, "a.csv", table("id,name", 120))
		f.deliverNextDay(id, "a.csv", table("id,name", 40))
		f.deliverNextDay(id, "a.csv", table("id,name", 121))
		f.expectIncidents("smaller open")
		f.deliverNextDay(id, "a.csv", table("id,name", 41))
		correct(table("id,name", 122))
		f.expectIncidents("smaller open", "smaller resolved")

		f.deliverNextDay(id, "a.csv", table("id,name,city", 123))
		correct(table("id,name,city", 124))
		f.deliverNextDay(id, "a.csv", table("id,name,city", 125))
		f.expectIncidents("smaller open", "smaller resolved", "columns_changed open")
	})
}

func TestAnAcknowledgedWarningNeedsNoAttention(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.add(app.Source{Name: "Orders", Path: "a.csv", Expect: atLeast100})
		f.deliverNextDay(id, "a.csv", table("id,name", 40))
		if got := f.summary().Attention; got != (app.Attention{Sources: 1, Warned: 1, Incidents: 1}) {
			t.Errorf("got %+v", got)
		}
		ended := must(f.Events(f.ctx, app.EventQuery{Action: app.RunEnded, Limit: 1}))[0]
		if !strings.Contains(string(ended.After), `"warnings":["smaller"]`) {
			t.Errorf("the run's event is %s", ended.After)
		}
		ids := []int64{f.expectIncidents("smaller open").ID, 99}
		for _, want := range []int{1, 0} {
			if got := must(f.AcknowledgeIncidents(f.ctx, user, ids, "")); got != want {
				t.Errorf("acknowledged %d, want %d", got, want)
			}
		}
		if got := f.summary().Attention; got != (app.Attention{}) || len(f.status(id).Warnings) != 1 {
			t.Errorf("got %+v and %+v", got, f.status(id).Warnings)
		}
	})
}
