package app_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestEveryPageOfManyFilesHasJustItsOwn(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		run := f.weigh(f.addFolderOfMany(), app.Both)
		for _, c := range []struct {
			page       app.Page
			first, end int
		}{
			{app.Page{Limit: 1}, 0, 1},
			{app.Page{Limit: 100}, 0, 100},
			{app.Page{Offset: 99, Limit: 2}, 99, 101},
			{app.Page{Offset: 100, Limit: 100}, 100, 200},
			{app.Page{Offset: 150, Limit: 1000}, 150, 250},
			{app.Page{Offset: 249, Limit: 5}, 249, 250},
			{app.Page{Offset: 250, Limit: 5}, 0, 0},
			{app.Page{Offset: 900, Limit: 5}, 0, 0},
			{app.Page{Offset: 250, Limit: 50, OrLast: true}, 200, 250},
			{app.Page{Offset: 900, Limit: 20, OrLast: true}, 240, 250},
		} {
			var got, want []string
			files := must(f.RunFiles(f.ctx, run.ID, "", c.page))
			for _, file := range files.Counted {
				got = append(got, filepath.Base(file.Path))
			}
			for i := c.first; i < c.end; i++ {
				want = append(want, fmt.Sprintf("%03d.csv", i))
			}
			if !slices.Equal(got, want) || files.Total != manyFiles {
				t.Errorf("%+v gave %v of %d", c.page, got, files.Total)
			}
		}
	})
}

func TestDeliveriesKeepTheirChangeAcrossPagesAndBecomeOverdue(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		id := f.addPath("a.csv")
		for _, n := range []int{100, 110, 130, 160, 20} {
			elapse(24 * time.Hour)
			f.write("a.csv", table("id,name", n))
			f.weigh(id, app.Both)
			f.weigh(id, app.ExactOnly)
		}
		for page, want := range map[app.Page]string{
			{Limit: 2}:                           "20 -140 smaller; 160 +30; ",
			{Offset: 2, Limit: 2}:                "130 +20; 110 +10; ",
			{Offset: 10, Limit: 2, OrLast: true}: "100; ",
		} {
			var got strings.Builder
			for _, d := range must(f.Deliveries(f.ctx, id, page)).Items {
				fmt.Fprint(&got, d.Records)
				if d.Change != nil {
					fmt.Fprintf(&got, " %+d", d.Change.Records)
				}
				for _, warning := range d.Warnings {
					got.WriteString(" " + warning.Code)
				}
				got.WriteString("; ")
			}
			if got.String() != want {
				t.Errorf("%+v gave %q, want %q", page, &got, want)
			}
		}

		elapse(24 * time.Hour)
		onTime := f.status(id).WarningsAt(time.Now())
		elapse(13 * time.Hour)
		late := f.status(id).WarningsAt(time.Now())
		if len(onTime) != 1 || len(late) != 2 || late[1].Code != "overdue" {
			t.Errorf("after 24 hours the warnings are %v, and after 37 %v", onTime, late)
		}
	})
}

func TestTheHistoryOfAnUnknownSourceIsNotFound(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		known := f.addPath("a.csv")
		for id, want := range map[int64]error{known: nil, known + 1: app.ErrNotFound} {
			_, runsErr := f.Runs(f.ctx, id, app.Page{Limit: 1})
			_, deliveriesErr := f.Deliveries(f.ctx, id, app.Page{Limit: 1})
			if !errors.Is(runsErr, want) || !errors.Is(deliveriesErr, want) {
				t.Errorf("source %d gave %v and %v", id, runsErr, deliveriesErr)
			}
		}
	})
}
