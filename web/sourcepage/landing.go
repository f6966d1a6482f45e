package sourcepage

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// growth describes the files that a waiting run has seen so far, and how fast they grow.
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

// landingEvidence says how the run knew that its files were complete, or that it did not wait for them.
func (s Status) landingEvidence() string {
	switch {
	case s.Run.SkippedLanding:
		return "Weighed without waiting for the files to land"
	case len(s.Run.Evidence) > 0:
		return "Landed: " + strings.Join(s.Run.Evidence, "; ")
	default:
		return ""
	}
}

// describeLanding lists the landing settings that are set, and is "" if all have their defaults.
func describeLanding(policy landing.Policy) string {
	var parts []string
	texts := app.LandingText(policy)
	for _, field := range app.LandingFields {
		text := texts[field.Name]
		if text != "" {
			parts = append(parts, field.Label+": "+text)
		}
	}
	return strings.Join(parts, " · ")
}
