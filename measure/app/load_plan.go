package app

import (
	"errors"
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
	_, err := p.parse()
	return err
}

func (p Pace) parse() (plan.Rates, error) {
	if err := plan.CheckWorkers(p.Workers); err != nil {
		return plan.Rates{}, invalidf("workers", "%v", err)
	}
	if len(p.Loads) == 0 {
		p.Loads = nil
	}
	rates, err := plan.ParseRates(strings.TrimSpace(p.Rate), p.Loads, strings.TrimSpace(p.Transfer))
	if mistake, ok := errors.AsType[*plan.RatesError](err); ok {
		err = invalidf(mistake.Field, "%v", err)
	}
	return rates, err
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

// LoadSettings are kept for each group, and for all sources together.
type LoadSettings struct {
	Pace   Pace
	Schema Schema
}

// LoadPlan is a plan with its forecast, which is nil while there is no rate.
type LoadPlan struct {
	*plan.Plan
}

// PlanLoad plans from the present figures, and reads no file, so it takes none for a copy.
func PlanLoad(holdings []SourceFiles, settings LoadSettings) (LoadPlan, error) {
	return planLoad(holdings, settings, nil)
}

func planLoad(holdings []SourceFiles, settings LoadSettings, digest func(weight.Outcome) (string, error)) (made LoadPlan, err error) {
	rates, err := settings.Pace.parse()
	if err != nil {
		return made, err
	}
	opts := plan.Options{Workers: settings.Pace.Workers, Rates: rates, Digest: digest}
	var files []plan.File
	for _, file := range LoadFiles(holdings) {
		files = append(files, file.File)
	}
	if made.Plan, err = plan.New(files, &settings.Schema.Schema, opts); err != nil {
		return made, invalidf("schema", "%v", err)
	}
	return made, err
}
