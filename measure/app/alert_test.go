package app_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// inbox is a receiver in memory, since a socket would stop synctest's clock.
type inbox struct {
	id int64

	mu           sync.Mutex
	answer       func(context.Context, channel.Message) *channel.Failure
	tried, taken []channel.Message
}

func (b *inbox) Receiver() string { return "inbox" }

func (b *inbox) Send(ctx context.Context, m channel.Message) (failure *channel.Failure) {
	b.mu.Lock()
	b.tried = append(b.tried, m)
	answer := b.answer
	b.mu.Unlock()
	if answer != nil {
		failure = answer(ctx, m)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if failure == nil {
		b.taken = append(b.taken, m)
	}
	return failure
}

func (b *inbox) answerWith(answer func(context.Context, channel.Message) *channel.Failure) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.answer = answer
}

func (b *inbox) failWith(failure *channel.Failure) {
	b.answerWith(func(context.Context, channel.Message) *channel.Failure { return failure })
}

func (b *inbox) messages() (tried, taken []channel.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.tried), slices.Clone(b.taken)
}

func (b *inbox) expect(t *testing.T, titles ...string) {
	t.Helper()
	_, taken := b.messages()
	var got []string
	for _, m := range taken {
		got = append(got, m.Title)
	}
	if !slices.Equal(got, titles) {
		t.Fatalf("the receiver has %q, want %q", got, titles)
	}
}

func hang(ctx context.Context, _ channel.Message) *channel.Failure {
	<-ctx.Done()
	return &channel.Failure{Reason: "no answer"}
}

// alertFixture has two kinds of channel, "single" and "batch", whose URL is the name of an inbox.
type alertFixture struct {
	*fixture
	inboxes sync.Map
}

func withAlerts(t *testing.T, test func(*testing.T, *alertFixture)) {
	inBubble(t, func(t *testing.T, plain *fixture) {
		f := &alertFixture{fixture: plain}
		open := func(url, _ string) (channel.Sender, error) { return f.inbox(url), nil }
		f.stop()
		f.config.ChannelKinds = []channel.Kind{{Name: "single", Open: open}, {Name: "batch", Batches: true, Open: open}}
		f.config.PublicURL = "https://scales.example"
		f.start()
		test(t, f)
	})
}

func (f *alertFixture) inbox(url string) *inbox {
	b, _ := f.inboxes.LoadOrStore(url, new(inbox))
	return b.(*inbox)
}

func (f *alertFixture) addChannel(settings app.ChannelSettings) *inbox {
	settings.Name = fmt.Sprint("channel ", len(must(f.Channels(f.ctx))))
	settings.URL = settings.Name
	added, _, err := f.AddChannel(f.ctx, user, settings)
	f.check(err)
	b := f.inbox(settings.URL)
	b.id = added.ID
	return b
}

func (f *alertFixture) channelOf(b *inbox) app.Channel { return must(f.Channel(f.ctx, b.id)) }

func incidentEvent(action app.Action, source, group string, kind feed.Kind) app.Event {
	values := app.IncidentValues{Group: group, Incident: app.IncidentSummary{ID: 7, Kind: kind, Message: "Due by 06:00."}}
	return app.Event{At: time.Now(), Actor: user, Action: action, Subject: app.Subject{Name: source}, After: must(json.Marshal(values))}
}

// appendEvents also makes a change through the Service, which wakes the readers of the log.
func (f *alertFixture) appendEvents(events ...app.Event) {
	f.check(f.store.Update(f.ctx, func(app.Tx) ([]app.Event, error) { return events, nil }))
	f.addPath(fmt.Sprint("unwatched", must(f.LastEventID(f.ctx))))
}

func (f *alertFixture) late(sources ...string) {
	var events []app.Event
	for _, source := range sources {
		events = append(events, incidentEvent(app.IncidentOpened, source, "", feed.Late))
	}
	f.appendEvents(events...)
}

var singly, inBatches = app.ChannelSettings{Kind: "single"}, app.ChannelSettings{Kind: "batch"}

func TestAlertsGoOnlyToTheChannelsThatWantThem(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		f.late("before any channel")
		all := f.addChannel(singly)
		f.late("a")
		newer := f.addChannel(singly)
		vendors := f.addChannel(app.ChannelSettings{Kind: "single", Groups: []string{" VENDORS "}, Kinds: []feed.Kind{"Late", "duplicate"}})
		f.appendEvents(
			incidentEvent(app.IncidentOpened, "b", "vendors", feed.Failed),
			incidentEvent(app.IncidentAcknowledged, "b", "vendors", feed.Late),
			incidentEvent(app.IncidentResolved, "c", "Vendors", feed.Late),
			incidentEvent(app.IncidentOpened, "d", "own", feed.Late),
		)
		elapse(time.Second)
		f.restart()
		elapse(time.Hour)
		all.expect(t, "a: late", "b: failed", "Resolved: c (late)", "d: late")
		newer.expect(t, "b: failed", "Resolved: c (late)", "d: late")
		vendors.expect(t, "Resolved: c (late)")
	})
}

func TestAlertsThatComeTogetherMakeOneMessage(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		b := f.addChannel(inBatches)
		f.late("alone")
		elapse(11 * time.Second)
		b.expect(t, "alone: late")
		for i := range 50 {
			f.late(fmt.Sprint("feed ", i))
			elapse(200 * time.Millisecond)
		}
		elapse(11 * time.Second)
		b.expect(t, "alone: late", "50 new incidents (50 late)")
		_, taken := b.messages()
		if last := taken[1].Items[49]; last != (channel.Item{Name: "feed 49", Text: "feed 49: Due by 06:00.", URL: "https://scales.example/incidents/7"}) {
			t.Errorf("the last item is %+v", last)
		}
	})
}

// Watches go in rounds, so deliveries that come over a minute are found in bursts.
func TestAlertsThatTrickleInForAMinuteMakeTwoMessages(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		b := f.addChannel(inBatches)
		for range 10 {
			f.late("a", "b", "c", "d", "e")
			elapse(6 * time.Second)
		}
		b.expect(t, "40 new incidents (40 late)")
		elapse(5 * time.Second)
		b.expect(t, "40 new incidents (40 late)", "10 new incidents (10 late)")
	})
}

func TestAlertsKeepTheirIDAndEventsAcrossARestart(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		b, other := f.addChannel(inBatches), f.addChannel(inBatches)
		b.answerWith(hang)
		f.late("a", "b")
		elapse(11 * time.Second)
		f.late("c")
		elapse(11 * time.Second)
		other.expect(t, "2 new incidents (2 late)", "c: late")
		f.stop()
		b.failWith(nil)
		// The process died between storing this event and reading it.
		f.start()
		f.check(f.Close(f.ctx))
		f.check(f.store.Update(f.ctx, func(app.Tx) ([]app.Event, error) {
			return []app.Event{incidentEvent(app.IncidentOpened, "d", "", feed.Late)}, nil
		}))
		f.restart()
		elapse(time.Minute)
		tried, taken := b.messages()
		var items []string
		for _, m := range taken {
			for _, item := range m.Items {
				items = append(items, item.Text[:1])
			}
		}
		if taken[0].ID != tried[0].ID || len(taken[0].Items) != 2 || taken[1].ID == taken[0].ID || strings.Join(items, "") != "abcd" {
			t.Errorf("tried %+v, and the receiver has %+v", tried, taken)
		}
	})
}

func TestAlertsOutlastAnOutageInOrder(t *testing.T) {
	for _, refused := range []bool{false, true} {
		withAlerts(t, func(t *testing.T, f *alertFixture) {
			b := f.addChannel(singly)
			b.failWith(&channel.Failure{Reason: "down", Refused: refused})
			began := time.Now()
			f.late("a", "b", "c", "d")
			elapse(20 * time.Hour)
			c := f.channelOf(b)
			tried, _ := b.messages()
			logged := must(f.Attempts(f.ctx, b.id, app.Page{Limit: 1})).Total
			if c.Error != "down" || c.FailingSince.Sub(began) > time.Second || c.Waiting != 4 || c.Undelivered != 0 || len(tried) > 600 || logged != 200 {
				t.Errorf("after %d attempts, with %d in the log: %+v", len(tried), logged, c)
			}
			b.failWith(nil)
			elapse(5 * time.Minute)
			b.expect(t, "a: late", "b: late", "c: late", "d: late")
			if c := f.channelOf(b); c.Failing() || c.Waiting != 0 {
				t.Errorf("after the outage: %+v", c)
			}
		})
	}
}

func TestAlertsWaitAsLongAsTheReceiverAsks(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		b := f.addChannel(singly)
		b.failWith(&channel.Failure{Reason: "slow down", RetryAfter: 30 * time.Minute})
		f.late("a")
		elapse(time.Second)
		b.failWith(nil)
		f.late("b")
		f.restart()
		elapse(28 * time.Minute)
		b.expect(t)
		elapse(2 * time.Minute)
		b.expect(t, "a: late", "b: late")
	})
}

func TestAlertsPassOneThatIsAlwaysRefused(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		b := f.addChannel(singly)
		picky := func(ctx context.Context, m channel.Message) *channel.Failure {
			switch {
			case strings.HasPrefix(m.Title, "bad"):
				return &channel.Failure{Reason: "no", Refused: true}
			case strings.HasPrefix(m.Title, "hangs"):
				return hang(ctx, m)
			default:
				return nil
			}
		}
		b.answerWith(picky)
		f.late("bad 1", "bad 2", "a", "b")
		elapse(time.Minute)
		b.expect(t, "a: late", "b: late")
		if c := f.channelOf(b); !c.Failing() || c.Undelivered != 2 || c.Waiting != 0 {
			t.Errorf("%+v", c)
		}
		// With nothing behind it, a refused message waits, and the next is not delayed by its backoff.
		f.late("bad 3")
		elapse(time.Hour)
		f.late("c")
		elapse(time.Second)
		b.expect(t, "a: late", "b: late", "c: late")

		b.failWith(nil)
		f.check(f.RetryMessages(f.ctx, user, b.id))
		elapse(time.Second)
		b.expect(t, "a: late", "b: late", "c: late", "bad 1: late", "bad 2: late", "bad 3: late")

		b.answerWith(picky)
		f.late("hangs", "d")
		elapse(90 * time.Minute)
		if c := f.channelOf(b); c.Undelivered != 1 || c.Waiting != 0 {
			t.Errorf("after one that hangs: %+v", c)
		}
		f.check(f.DiscardUndelivered(f.ctx, user, b.id))
		if c := f.channelOf(b); c.Failing() {
			t.Errorf("after discarding it: %+v", c)
		}
	})
}

func TestAlertsFollowANewURLAndEndWithTheirChannel(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		moved, deleted := f.addChannel(singly), f.addChannel(singly)
		moved.answerWith(hang)
		deleted.answerWith(hang)
		f.late("a")
		elapse(10 * time.Minute)
		settings := f.channelOf(moved).Settings()
		settings.URL = "new"
		f.check(f.EditChannel(f.ctx, user, moved.id, settings))
		f.check(f.DeleteChannel(f.ctx, user, deleted.id))
		elapse(time.Second)
		f.inbox("new").expect(t, "a: late")
		before, _ := deleted.messages()
		elapse(time.Hour)
		if after, _ := deleted.messages(); len(after) != len(before) {
			t.Error("a deleted channel was tried again")
		}
	})
}

func TestAlertsAreNotRepeatedWhileTheDiskIsFull(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		b := f.addChannel(singly)
		b.failWith(&channel.Failure{Reason: "down"})
		f.late("a")
		elapse(time.Second / 2)
		f.store.full.Store(true)
		b.failWith(nil)
		elapse(20 * time.Second)
		f.store.full.Store(false)
		elapse(time.Minute)
		b.expect(t, "a: late", "The server's disk is full or failing")
		if c := f.channelOf(b); c.Failing() || c.Waiting != 0 {
			t.Errorf("%+v", c)
		}
	})
}

func TestAlertsWarnOnceOfAFullDiskThatHidesAFault(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		b := f.addChannel(app.ChannelSettings{Kind: "single", Kinds: []feed.Kind{feed.Late}})
		f.add(app.Source{Name: "a", Path: "a.csv", Expect: feed.Expect{Due: "5 0 * * *"}})
		elapse(time.Minute)
		f.store.full.Store(true)
		b.failWith(&channel.Failure{Reason: "down"})
		elapse(6 * time.Minute)
		b.failWith(nil)
		elapse(10 * time.Minute)
		b.expect(t, "The server's disk is full or failing")
		f.store.full.Store(false)
		elapse(time.Minute)
		b.expect(t, "The server's disk is full or failing", "a: late")
	})
}

func TestAlertsFollowARenamedGroup(t *testing.T) {
	withAlerts(t, func(t *testing.T, f *alertFixture) {
		ids := []int64{f.add(app.Source{Path: "a", Group: "old"}), f.add(app.Source{Path: "b", Group: "old"})}
		b := f.addChannel(app.ChannelSettings{Kind: "single", Groups: []string{"Old", "other"}})
		expect := func(groups ...string) {
			t.Helper()
			if got := f.channelOf(b).Groups; !slices.Equal(got, groups) {
				t.Errorf("the filter is %q, want %q", got, groups)
			}
		}
		move := must(f.SetGroup(f.ctx, user, ids, "new"))
		expect("new", "other")
		f.check(move.Undo(f.ctx, user))
		expect("old", "other")
		f.edit(ids[0], func(s *app.Source) { s.Group = "half" })
		expect("old", "other")
		f.edit(ids[1], func(s *app.Source) { s.Group = "rest" })
		expect("rest", "other")
	})
}
