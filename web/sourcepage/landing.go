package sourcepage

import (
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// growth is what has arrived so far, and how fast.
func (s Status) growth() string {
	status := s.Live.Landing
	var parts []string
	if status.Files > 1 {
		parts = append(parts, wording.Plural(status.Files, "file"))
	}
	if status.Files > 0 {
		parts = append(parts, wording.Size(status.Bytes))
	}
	if status.BytesPerSecond > 0 {
		parts = append(parts, "+"+wording.Speed(status.BytesPerSecond))
	}
	return strings.Join(parts, " · ")
}

// basis says what showed that the files were whole.
func (s Status) basis() string {
	switch {
	case s.Run.SkippedLanding:
		return "Weighed without waiting for the files to land"
	case len(s.Run.Evidence) > 0:
		return "Landed: " + strings.Join(s.Run.Evidence, "; ")
	default:
		return ""
	}
}

// describeLanding is "" for the default policy.
func describeLanding(policy landing.Policy) string {
	var parts []string
	texts := app.LandingText(policy)
	for _, field := range app.LandingFields {
		if text := texts[field.Name]; text != "" {
			parts = append(parts, field.Label+": "+text)
		}
	}
	return strings.Join(parts, " · ")
}

func sourceWarnings(source app.Source, outlook app.DeliveryHealth, now app.Snapshot) (messages []string) {
	if why := now.WatchErrors[source.ID]; why != "" {
		messages = append(messages, "Watching, but there is nothing to weigh. "+why)
	}
	for _, warning := range outlook.WarningsAt(time.Now()) {
		messages = append(messages, warning.Message)
	}
	return messages
}
