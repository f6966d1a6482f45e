package store

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestTheReleasesDeliveriesKeepTheirFiguresWarningsAndColumns(t *testing.T) {
	s := openRelease(t)
	list, err := s.Deliveries(t.Context(), 1, app.Page{Limit: 9})
	check(t, err)
	if list.Total != 2 || list.Items[0].Records != 10 || list.Items[1].Records != 40 {
		t.Fatalf("got %+v", list)
	}
	latest, err := s.DeliveryOn(t.Context(), 1, "")
	check(t, err)
	if len(latest.Warnings) != 2 || !strings.Contains(latest.Warnings[1].Text(), "added surname; removed name") ||
		len(latest.Layouts) != 1 || !slices.Contains(latest.Layouts[0].Names, "surname") || latest.Cumulative {
		t.Errorf("got %+v", latest)
	}
	folder, err := s.DeliveryOn(t.Context(), 11, "")
	if err != nil || !folder.Cumulative || folder.TotalFiles != 20 || folder.TotalRecords != 390 {
		t.Errorf("got %+v, %v", folder, err)
	}

	update(t, s, func(tx app.Tx) error { return tx.DeleteSources([]int64{11}) })
	var id int64
	update(t, s, func(tx app.Tx) (err error) {
		id, err = tx.SaveDelivery(1, app.Delivery{SeenAt: time.Now()})
		return err
	})
	if id <= folder.ID {
		t.Errorf("the ID %d was used before", id)
	}
}

func TestDeliveredFilesComeBackAsTheyWereStored(t *testing.T) {
	s := openRelease(t)
	for _, files := range [][]app.DeliveredFile{
		{{PathKey: 1<<64 - 1, NameKey: 2, SizeBytes: 3, ModifiedNS: -4, Content: 5, DeliveryID: 6}, {PathKey: 7}},
		nil,
	} {
		update(t, s, func(tx app.Tx) error { return tx.SaveDelivered(1, app.Delivered{Path: "in", Files: files}) })
		got, err := s.Delivered(t.Context(), 1)
		if err != nil || got.Path != "in" || got.Edited || !slices.Equal(got.Files, files) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}
