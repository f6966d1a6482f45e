package report

import (
	"fmt"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// Prices are the user's own. Either is nil if it was not given.
type Prices struct {
	// GBMonth is the price of storing 1 GB for a month, and Hour that of an hour of loading.
	GBMonth, Hour *Price
}

// Cost is what a load costs at the user's prices. A part is nil if its price or its quantity is not known.
type Cost struct {
	// Storage is for one month at the loaded size, and StorageInAYear for one month at the size that [Growth] forecasts.
	Storage        *Amount `json:"storage_per_month,omitempty"`
	StorageInAYear *Amount `json:"storage_per_month_in_a_year,omitempty"`
	Load           *Amount `json:"load,omitempty"`
}

// Amount is a range of money.
type Amount struct {
	Price Price   `json:"price"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Rough is set if the quantity rests on an estimate with no interval.
	Rough bool `json:"rough,omitempty"`
}

func (a Amount) String() string {
	low, high := a.Price.Format(a.Low), a.Price.Format(a.High)
	text := low + " to " + high
	switch {
	case low == high, a.High < smallestAmount:
		text = high
	case a.Low < smallestAmount:
		text = "up to " + high
	}
	if a.Rough {
		return "roughly " + text
	}
	return text
}

// newCost returns nil if no part is known.
func newCost(prices Prices, loaded *Loaded, growth *Growth, forecast *plan.Forecast) *Cost {
	const bytesPerGB, secondsPerHour = 1e9, 3600
	var cost Cost
	if prices.GBMonth != nil && loaded != nil {
		total := loaded.Total.Loaded
		storage := func(low, high int64) *Amount {
			perByte := prices.GBMonth.Amount / bytesPerGB
			return &Amount{Price: *prices.GBMonth, Low: float64(low) * perByte, High: float64(high) * perByte, Rough: total.Rough}
		}
		cost.Storage = storage(total.LowBytes, total.HighBytes)
		if growth != nil {
			cost.StorageInAYear = storage(growth.LowBytes, growth.HighBytes)
		}
	}
	if prices.Hour != nil && forecast != nil && forecast.Load != nil {
		perSecond, span := prices.Hour.Amount/secondsPerHour, forecast.Load
		cost.Load = &Amount{Price: *prices.Hour, Low: span.LowSeconds * perSecond, High: span.HighSeconds * perSecond, Rough: span.Rough}
	}
	if cost == (Cost{}) {
		return nil
	}
	return &cost
}

// Assumptions are sentences, to be shown with the amounts.
func (c *Cost) Assumptions() (sentences []string) {
	if c.Storage != nil {
		sentences = append(sentences, fmt.Sprintf("Storage is priced at %s for a GB-month, as entered. "+
			"It is one copy, with no backups, replicas, log or free space.", c.Storage.Price))
	}
	if c.Load != nil {
		sentences = append(sentences, fmt.Sprintf("The load is priced at %s an hour, as entered, for all workers together.", c.Load.Price))
	}
	return sentences
}
