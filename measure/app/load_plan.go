package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// DefaultTarget is the target of a plan for which none was chosen.
const DefaultTarget = "postgres"

// RateSettings are what the user has entered about a load: its workers, rates, target and prices.
type RateSettings struct {
	Workers int `json:"workers"`
	// Rate is one worker's load rate, and Transfer the network's rate, both as typed.
	Rate     string `json:"rate"`
	Transfer string `json:"transfer"`
	// Loads are recorded loads. If there are any, they take the place of Rate.
	Loads []plan.Load `json:"loads"`
	// Target is the name of a [target.Model], or "" for the [DefaultTarget].
	Target string `json:"target,omitempty"`
	// The prices are as typed, for [report.ParsePrice].
	PricePerGBMonth string `json:"price_per_gb_month,omitempty"`
	PricePerHour    string `json:"price_per_hour,omitempty"`
	// BaseVersion, if set, makes a save fail with [ErrOutdated] unless the group's rates have that [RateSettings.Version].
	BaseVersion string `json:"-"`
}

// Validate returns an [InvalidError] that names the first field that is wrong.
func (r RateSettings) Validate() error {
	if _, err := r.parse(); err != nil {
		return err
	}
	if _, err := target.Lookup(r.Target); r.Target != "" && err != nil {
		return invalidf("target", "%v", err)
	}
	if _, err := report.ParsePrice(r.PricePerGBMonth); err != nil {
		return invalidf("price_per_gb_month", "%v", err)
	}
	if _, err := report.ParsePrice(r.PricePerHour); err != nil {
		return invalidf("price_per_hour", "%v", err)
	}
	return nil
}

// Model is that of the chosen target. There is none if the program has not registered it.
func (r RateSettings) Model() (model target.Model, ok bool) {
	model, err := target.Lookup(cmp.Or(r.Target, DefaultTarget))
	return model, err == nil
}

// TargetName is the chosen target, as its model spells it.
func (r RateSettings) TargetName() string {
	model, _ := r.Model()
	return cmp.Or(model.Name, r.Target, DefaultTarget)
}

func (r RateSettings) hasLoadRate() bool { return strings.TrimSpace(r.Rate) != "" || len(r.Loads) > 0 }
func (r RateSettings) hasTransfer() bool { return strings.TrimSpace(r.Transfer) != "" }

func (r RateSettings) parse() (plan.Rates, error) {
	if err := plan.CheckWorkers(r.Workers); err != nil {
		return plan.Rates{}, invalidf("workers", "%v", err)
	}
	if len(r.Loads) == 0 {
		r.Loads = nil
	}
	rates, err := plan.ParseRates(strings.TrimSpace(r.Rate), r.Loads, strings.TrimSpace(r.Transfer))
	if mistake, ok := errors.AsType[*plan.RatesError](err); ok {
		err = invalidf(mistake.Field, "%v", err)
	}
	return rates, err
}

// Schema is a saved schema, with the notes from reading its files.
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
	Rates  RateSettings
	Schema Schema
	// Trial is nil if there is none.
	Trial *SavedTrial
	// group is "" for all sources.
	group string
	// own is what was saved for the group, with nothing inherited.
	own RateSettings
	// loadRateGroup and transferGroup name the group that each rate was saved for, or are "" for all sources.
	loadRateGroup, transferGroup string
	// keepCopies is [plan.Options.KeepCopies], and is set for the plan of a report.
	keepCopies bool
}

// rateOrigins says whose rates, or which trial, a forecast was made from.
func (l LoadSettings) rateOrigins(p GroupPlan) (sentences []string) {
	forecast := p.Forecast
	add := func(rate, group string) {
		owner := "all sources"
		if group != "" {
			owner = "the group " + group
		}
		sentences = append(sentences, fmt.Sprintf("The %s rate is the one saved for %s.", rate, owner))
	}
	if forecast.OneWorker != nil {
		sentences = append(sentences, fmt.Sprintf("The trial ran in the database %s.", l.Trial.Database))
		changed := len(l.Trial.ChangedTables(p))
		if changed > 0 {
			sentences = append(sentences, fmt.Sprintf("The files or definitions of %s have changed since the trial.", wording.Plural(changed, "table")))
		}
	} else if forecast.Load != nil {
		add("load", l.loadRateGroup)
	}
	if forecast.Transfer != nil {
		add("transfer", l.transferGroup)
	}
	return sentences
}

// planLoad plans from the sources' current weights. It reads only files that may be copies of one another.
func (s *Service) planLoad(ctx context.Context, sources []SourceFiles, settings LoadSettings) (*plan.Plan, error) {
	rates, err := settings.Rates.parse()
	if err != nil {
		return nil, err
	}
	if settings.Trial != nil {
		rates.Trial = settings.Trial.Trial
		if settings.keepCopies {
			rates.Trial = withoutReasons(*rates.Trial)
		}
	}
	loadFiles := LoadFiles(sources)
	files := make([]plan.File, len(loadFiles))
	for i, file := range loadFiles {
		files[i] = file.File
	}
	opts := plan.Options{
		Workers: settings.Rates.Workers, Rates: rates, Digest: s.digester(ctx, sources), KeepCopies: settings.keepCopies,
	}
	made, err := plan.New(files, &settings.Schema.Schema, opts)
	if err != nil {
		return nil, invalidf("schema", "%v", err)
	}
	if made.Forecast != nil {
		made.Forecast.Assumptions = append(made.Forecast.Assumptions, settings.rateOrigins(GroupPlan{made, sources})...)
	}
	return made, ctx.Err()
}

// knownDigest is the digest of the rows in one version of a file.
type knownDigest struct {
	identity storage.Identity
	digest   string
}

// digester returns a [plan.Options.Digest] that reads each version of a file only once.
func (s *Service) digester(ctx context.Context, sources []SourceFiles) func(weight.Outcome) (string, error) {
	sourceIDs := sync.OnceValue(func() map[string]int64 { return sourcesByPath(sources) })
	return func(file weight.Outcome) (string, error) {
		stored, _ := s.digests.Load(file.Path)
		if known, ok := stored.(knownDigest); ok && known.identity == file.Identity {
			return known.digest, nil
		}
		return inspect(ctx, s, sourceIDs()[file.Path], func(ctx context.Context, source Source) (string, error) {
			digest, err := measure.Digest(ctx, file, s.options(source))
			if err == nil {
				s.digests.Store(file.Path, knownDigest{file.Identity, digest})
			}
			return digest, err
		})
	}
}

// sourcesByPath maps the path of each weighed file to the ID of a source that has it.
func sourcesByPath(sources []SourceFiles) map[string]int64 {
	ids := map[string]int64{}
	for _, source := range sources {
		for file, figures := range source.All() {
			if figures != nil {
				ids[file.Path] = source.SourceID
			}
		}
	}
	return ids
}
