package sourcepage

import (
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

// sourceWarnings leaves out the warnings that an incident stands for.
func sourceWarnings(source app.Source, health app.DeliveryHealth, feed app.FeedOverview, now app.Snapshot) (messages []string) {
	why := now.WatchErrors[source.ID]
	if why != "" {
		messages = append(messages, "Watching, but there is nothing to weigh. "+why)
	}
	for _, warning := range health.WarningsAt(time.Now()) {
		if !slices.ContainsFunc(feed.Unresolved, warning.IsCoveredBy) {
			messages = append(messages, warning.Text())
		}
	}
	return messages
}
