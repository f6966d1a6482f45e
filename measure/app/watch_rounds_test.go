package app_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// costlyFS puts all files on one kind of mount, and makes each listing as much work as one of many files.
type costlyFS struct {
	app.FS
	mount    storage.Mount
	steps    int
	listings atomic.Int64
}

func (f *costlyFS) Mount(string) storage.Mount { return f.mount }

func (f *costlyFS) List(ctx context.Context, location string) []storage.Entry {
	f.listings.Add(1)
	for range f.steps {
		_ = storage.Heartbeat(ctx)
	}
	return f.FS.List(ctx, location)
}

const costlyFeeds = 12

// watchCostlyFeeds returns the IDs of sources f0, f1 and so on, each with two files of 10 records counted.
func (f *fixture) watchCostlyFeeds(fs *costlyFS, expect feed.Expect) (ids []int64) {
	f.check(f.Close(f.ctx))
	fs.FS, f.config.FS = f.fs, fs
	f.Service = must(app.Open(f.ctx, f.config))
	for i := range costlyFeeds {
		f.write(fmt.Sprintf("f%d/1.csv", i), table("id,name", 10))
		f.write(fmt.Sprintf("f%d/2.csv", i), table("id,kind", 10))
		ids = append(ids, f.add(app.Source{Path: fmt.Sprint("f", i), Watch: true, Expect: expect}))
	}
	elapse(time.Minute)
	return ids
}

func TestLargeFeedsAreListedSeldomAndStillSeenSoon(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		fs := &costlyFS{mount: storage.Mount{Point: "/", Type: "ext4"}, steps: 100_000}
		ids := f.watchCostlyFeeds(fs, feed.Expect{})
		before := fs.listings.Load()
		elapse(10 * time.Minute)
		if listings := fs.listings.Load() - before; listings < costlyFeeds || listings > 3*costlyFeeds {
			t.Errorf("%d listings in ten idle minutes", listings)
		}

		for i := range costlyFeeds {
			f.write(fmt.Sprintf("f%d/%d.csv", i, 2+i%2), table("id,name", 15))
		}
		elapse(5 * time.Second)
		for i, id := range ids {
			if f.runCount(id) != 2 {
				t.Errorf("f%d has %d runs five seconds after a change", i, f.runCount(id))
			}
		}

		elapse(time.Minute)
		f.write("f0/1.csv", table("id,name", 100))
		elapse(10 * time.Minute)
		if got := records(f.status(ids[0]).Weights); got != 115 {
			t.Errorf("%d records after an old file was rewritten", got)
		}
	})
}

func TestAStoreIsListedWithinItsBudgetAndNoFeedIsLateForThat(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		elapse(5 * time.Hour)
		// Each listing takes about 500 requests, so a feed's turn comes every ten minutes.
		fs := &costlyFS{mount: storage.Mount{Type: "s3"}, steps: 490}
		ids := f.watchCostlyFeeds(fs, feed.Expect{Due: "0 6 * * *", Zone: "UTC"})
		before := fs.listings.Load()
		elapse(time.Hour)
		if requests := (fs.listings.Load() - before) * 490; requests > 3600*11+costlyFeeds*490 || requests < 3600*8 {
			t.Errorf("%d requests in an hour", requests)
		}

		elapse(time.Until(time.Date(2000, 1, 2, 5, 59, 58, 0, time.UTC)))
		for i := 1; i < costlyFeeds; i++ {
			f.write(fmt.Sprintf("f%d/3.csv", i), table("id,name", 20))
		}
		elapse(time.Minute)
		late := must(f.Incidents(f.ctx, app.IncidentFilter{Kind: feed.Late}, app.Page{Limit: 100})).Items
		if len(late) != 1 || late[0].SourceID != ids[0] {
			t.Errorf("late: %+v", late)
		}
	})
}

func TestAFileThatComesDuringARunGetsItsOwnSoonAfter(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		fs := &costlyFS{mount: storage.Mount{Point: "/", Type: "ext4"}, steps: 1_000_000}
		id := f.watchCostlyFeeds(fs, feed.Expect{})[0]
		want := 20 + f.writeLarge("f0/3.csv", 1)
		f.fs.stall()
		must(f.StartRun(f.ctx, user, id, app.RunRequest{Mode: app.ExactOnly, SkipLanding: true}))
		elapse(time.Second)
		f.write("f0/4.csv", "id\n"+strings.Repeat("1\n", 7))
		elapse(20 * time.Second)
		f.fs.release()
		elapse(30 * time.Second)
		if got := records(f.status(id).Weights); got != want+7 || f.runCount(id) != 3 {
			t.Errorf("%d runs gave %d records, want %d", f.runCount(id), got, want+7)
		}
	})
}
