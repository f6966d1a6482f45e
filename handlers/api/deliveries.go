package api

import (
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// maxMissingDates keeps the answer small for an hourly feed with a gap of years.
const maxMissingDates = 1000

// Delivery is the JSON of an [app.Delivery]. One that failed has an Error and no figures.
type Delivery struct {
	ID           int64         `json:"id"`
	Date         feed.Date     `json:"date,omitempty"`
	RunID        int64         `json:"run_id,omitempty"`
	ModifiedAt   time.Time     `json:"modified_at"`
	SeenAt       time.Time     `json:"seen_at"`
	Files        int           `json:"files"`
	Bytes        *int64        `json:"bytes,omitempty"`
	Records      *int64        `json:"records,omitempty"`
	Error        string        `json:"error,omitempty"`
	InDoubt      bool          `json:"in_doubt,omitempty"`
	AlreadyThere bool          `json:"already_there,omitempty"`
	EarlierPath  bool          `json:"earlier_path,omitempty"`
	Change       *app.Change   `json:"change,omitempty"`
	Warnings     []app.Warning `json:"warnings,omitempty"`
}

func newDelivery(d app.Delivery) Delivery {
	shown := Delivery{
		ID: d.ID, Date: d.Date, RunID: d.RunID, ModifiedAt: d.ModifiedAt.UTC(), SeenAt: d.SeenAt.UTC(), Files: d.Files,
		Error: d.Failure, InDoubt: d.InDoubt, AlreadyThere: d.AlreadyThere, EarlierPath: d.EarlierPath,
		Change: d.Change, Warnings: d.Warnings,
	}
	if d.Failure == "" {
		shown.Bytes, shown.Records = &d.Bytes, &d.Records
	}
	return shown
}

type deliverySum struct {
	Deliveries int    `json:"deliveries"`
	Failed     int    `json:"failed"`
	Bytes      *int64 `json:"bytes,omitempty"`
	Records    *int64 `json:"records,omitempty"`
}

func newDeliverySum(sum *app.DeliverySum) *deliverySum {
	if sum == nil {
		return nil
	}
	shown := &deliverySum{Deliveries: sum.Counted, Failed: sum.Failed}
	if sum.Counted > 0 {
		shown.Bytes, shown.Records = &sum.Bytes, &sum.Records
	}
	return shown
}

func (h handler) listDeliveries(c echo.Context) error {
	ctx := c.Request().Context()
	page, err := readPage(c)
	if err != nil {
		return err
	}
	source, err := h.app.Source(ctx, request.ID(c))
	if err != nil {
		return err
	}
	deliveries, err := h.app.Deliveries(ctx, source.ID, page)
	if err != nil {
		return err
	}
	overview, err := h.app.DeliveryOverview(ctx, source)
	if err != nil {
		return err
	}
	missing := len(overview.Missing)
	return c.JSON(http.StatusOK, struct {
		Deliveries   []Delivery   `json:"deliveries"`
		Sum          *deliverySum `json:"sum,omitempty"`
		Missing      []feed.Date  `json:"missing,omitempty"`
		MissingTotal int          `json:"missing_total,omitempty"`
		Paging
	}{
		convert(deliveries.Items, newDelivery), newDeliverySum(overview.Sum), overview.Missing[max(0, missing-maxMissingDates):],
		missing, newPaging(c, page, deliveries.Total),
	})
}
