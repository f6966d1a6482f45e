package reportpage

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/weighbridge/weighbridge/measure/growth"
)

// missingAnswer is something that a report does not say, and the step that supplies its input.
type missingAnswer struct{ answer, step, url string }

func (r Detail) missing() (list []missingAnswer) {
	if r.Total == nil {
		return nil
	}
	query := ""
	if strings.HasPrefix(r.Entry.Scope, "Group ") {
		query = "?" + url.Values{"group": {r.Sources[0].Group}}.Encode()
	}
	switch {
	case r.Loaded == nil:
		list = append(list, missingAnswer{"The size in a database", "see what can be sized", "/plan/size" + query})
	case r.Loaded.Total.Loaded.SampledTypes:
		list = append(list, missingAnswer{"The size with your types and indexes", "add a schema", "/plan/schema" + query})
	}
	if r.Forecast == nil || r.Forecast.Load == nil {
		list = append(list, missingAnswer{"The time to load", "enter a rate, or run a trial load", "/plan/forecast" + query + "#rate"})
	}
	if r.Cost == nil {
		list = append(list, missingAnswer{"The cost", "enter your prices", "/plan/forecast" + query + "#prices"})
	}
	if r.Growth == nil {
		step := fmt.Sprintf("watch the sources until they have %d deliveries over %d days", growth.MinDeliveries, growth.MinDays)
		list = append(list, missingAnswer{"The growth", step, "/" + query})
	}
	return list
}
