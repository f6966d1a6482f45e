package export

import (
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// answer is one of the figures that a report opens with.
type answer struct{ label, value, note string }

func answers(r report.Report) (list []answer) {
	if r.Loaded != nil {
		total := r.Loaded.Total.Loaded
		list = append(list, answer{"Size in " + r.Loaded.Title, "≈ " + wording.Size(total.Bytes), wording.Sentence(total.Range())})
	}
	if r.Forecast != nil && r.Forecast.Load != nil {
		list = append(list, answer{"Time to load", r.Forecast.Load.String(), "A forecast"})
	}
	switch c := r.Cost; {
	case c == nil:
	case c.Storage == nil:
		list = append(list, answer{"Cost of the load", c.Load.String(), "At " + c.Load.Price.String() + " an hour"})
	case c.Load == nil:
		list = append(list, answer{"Cost a month", c.Storage.String(), "At " + c.Storage.Price.String() + " a GB-month"})
	default:
		list = append(list, answer{"Cost a month", c.Storage.String(), "And " + c.Load.String() + " for the load"})
	}
	if r.Growth != nil {
		list = append(list, answer{"In 12 months", r.Growth.Range(), r.Growth.Rate()})
	}
	for i := range list {
		if r.LeavesOut() || r.Loaded != nil && r.Loaded.UnreadSchema {
			list[i].note += ", incomplete"
		}
	}
	return list
}

func sizeLabel(r report.Report) string {
	if r.HasAnswers() {
		return "Size of the files"
	}
	return "Size"
}

func assumptionsTitle(r report.Report) string {
	if r.HasAnswers() {
		return "What these figures assume"
	}
	return "What the forecast assumes"
}
