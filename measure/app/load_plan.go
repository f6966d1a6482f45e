package app

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Pace is what the user has said of how the load will run.
type Pace struct {
	Workers int `json:"workers"`
	// Rate is that of one worker, and Transfer that of the link, as they were typed.
	Rate     string `json:"rate"`
	Transfer string `json:"transfer"`
	// Loads are real ones. They take the place of Rate.
	Loads []plan.Load `json:"loads"`
}

// Validate names the field that is wrong.
func (p Pace) Validate() error {
	_, _, err := p.Speeds()
	return err
}

// Speeds gives nil for each that is unknown.
func (p Pace) Speeds() (speed *plan.Speed, link *plan.Rate, err error) {
	if p.Workers < 1 || p.Workers > plan.MaxWorkers {
		return nil, nil, invalidf("workers", "the number of workers must be from 1 to %d", plan.MaxWorkers)
	}
	if strings.TrimSpace(p.Rate) != "" {
		rate, err := plan.ParseRate(p.Rate)
		if err != nil {
			return nil, nil, invalidf("rate", "%v", err)
		}
		speed = new(rate.Speed())
	}
	if len(p.Loads) > 0 {
		fitted, err := plan.Fit(p.Loads)
		if err != nil {
			return nil, nil, invalidf("loads", "%v", err)
		}
		speed = &fitted
	}
	if strings.TrimSpace(p.Transfer) != "" {
		rate, err := plan.ParseRate(p.Transfer)
		if err != nil {
			return nil, nil, invalidf("transfer", "%v", err)
		} else if rate.Unit != plan.Bytes {
			return nil, nil, invalidf("transfer", "a transfer rate is in bytes or bits, such as 120 MB/s or 1 Gbit/s")
		}
		link = &rate
	}
	return speed, link, nil
}

// Schema is what some schema files said.
type Schema struct {
	plan.Schema
	Notes   []string  `json:"notes,omitempty"`
	SavedAt time.Time `json:"saved_at,omitzero"`
}

// Add reads one more file, or pasted text, of SQL or of child,parent rows.
func (s *Schema) Add(name string, r io.Reader) error {
	notes, err := s.Read(plan.NamedReader{Reader: r, File: name})
	if err != nil {
		return invalidf("schema", "%s: %v", name, err)
	}
	for _, note := range notes {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: %s", name, note))
	}
	return nil
}

// Empty reports whether it names no table.
func (s *Schema) Empty() bool { return len(s.Tables)+len(s.Keys)+len(s.Mentioned) == 0 }

// LoadSettings are kept for each group, and for all sources together.
type LoadSettings struct {
	Pace   Pace
	Schema Schema
}

// LoadPlan is a plan with its forecast, which is nil while there is no rate.
type LoadPlan struct {
	*plan.Plan
	Forecast *plan.Forecast `json:"forecast,omitempty"`
}

// PlanLoad plans from the present figures, and reads no file, so it takes none for a copy.
func PlanLoad(holdings []SourceFiles, settings LoadSettings) (LoadPlan, error) {
	return planLoad(holdings, settings, nil)
}

func planLoad(holdings []SourceFiles, settings LoadSettings, digest func(weight.Outcome) (string, error)) (made LoadPlan, err error) {
	speed, link, err := settings.Pace.Speeds()
	if err != nil {
		return made, err
	}
	opts := plan.Options{Workers: settings.Pace.Workers, Digest: digest}
	if speed != nil {
		opts.Unit = speed.Unit
	}
	var files []plan.File
	for _, file := range LoadFiles(holdings) {
		files = append(files, file.File)
	}
	if made.Plan, err = plan.New(files, &settings.Schema.Schema, opts); err != nil {
		return made, invalidf("schema", "%v", err)
	}
	if made.Total != nil && (speed != nil || link != nil) {
		made.Forecast, err = made.Plan.Forecast(speed, link)
	}
	return made, err
}
