package app

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// GroupPlan is the load plan of a group or of all sources, with the sources that it was made from.
type GroupPlan struct {
	*plan.Plan
	Sources []SourceFiles
}

// PlanGroup plans the load of a group's sources, or of all sources if group is "". It lists their
// files, to tell which weights are out of date.
func (s *Service) PlanGroup(ctx context.Context, group string, settings LoadSettings) (GroupPlan, error) {
	sources, err := s.config.Store.SourceFiles(ctx, Filter{Group: group})
	if err != nil {
		return GroupPlan{}, err
	}
	if err := s.checkFreshness(ctx, sources); err != nil {
		return GroupPlan{}, err
	}
	made, err := s.planLoad(ctx, sources, settings)
	return GroupPlan{made, sources}, err
}

// LoadSettings returns the settings of a group, or of all sources together if group is "".
func (s *Service) LoadSettings(ctx context.Context, group string) (LoadSettings, error) {
	if group != "" {
		ids, err := s.SourceIDs(ctx, Filter{Group: group})
		if err != nil {
			return LoadSettings{}, err
		}
		if len(ids) == 0 {
			return LoadSettings{}, UnknownGroupError(group)
		}
	}
	return s.loadSettings(ctx, group)
}

// loadSettings gives a group each rate of all sources that it has not replaced. A schema or a trial is never inherited.
func (s *Service) loadSettings(ctx context.Context, group string) (LoadSettings, error) {
	common, err := s.config.Store.Rates(ctx, "")
	if err != nil {
		return LoadSettings{}, err
	}
	settings := LoadSettings{Rates: *cmp.Or(common, &RateSettings{Workers: plan.DefaultWorkers}), group: group}
	own, err := s.config.Store.Rates(ctx, group)
	if err != nil {
		return LoadSettings{}, err
	}
	if own != nil {
		settings.override(group, *own)
	}
	settings.Trial, err = s.config.Store.Trial(ctx, group)
	if err != nil {
		return LoadSettings{}, err
	}
	settings.Schema, err = s.config.Store.Schema(ctx, group)
	return settings, err
}

// override takes a group's workers, and whatever else the group has.
func (l *LoadSettings) override(group string, own RateSettings) {
	l.own = own
	l.Rates.Workers = own.Workers
	l.Rates.Target = cmp.Or(own.Target, l.Rates.Target)
	l.Rates.PricePerGBMonth = cmp.Or(own.PricePerGBMonth, l.Rates.PricePerGBMonth)
	l.Rates.PricePerHour = cmp.Or(own.PricePerHour, l.Rates.PricePerHour)
	if own.hasLoadRate() {
		l.Rates.Rate = own.Rate
		l.Rates.Loads = own.Loads
		l.loadRateGroup = group
	}
	if own.hasTransfer() {
		l.Rates.Transfer = own.Transfer
		l.transferGroup = group
	}
}

// withoutInherited clears each of a group's edited rates that is still the inherited one. A form sends
// those back unchanged, and storing them would stop the group from following the rates of all sources.
func (l LoadSettings) withoutInherited(edited RateSettings) RateSettings {
	if l.loadRateGroup == "" && edited.Rate == l.Rates.Rate && slices.Equal(edited.Loads, l.Rates.Loads) {
		edited.Rate = ""
		edited.Loads = nil
	}
	if l.transferGroup == "" && edited.Transfer == l.Rates.Transfer {
		edited.Transfer = ""
	}
	if l.own.Target == "" && edited.TargetName() == l.Rates.TargetName() {
		edited.Target = ""
	}
	if l.own.PricePerGBMonth == "" && edited.PricePerGBMonth == l.Rates.PricePerGBMonth {
		edited.PricePerGBMonth = ""
	}
	if l.own.PricePerHour == "" && edited.PricePerHour == l.Rates.PricePerHour {
		edited.PricePerHour = ""
	}
	return edited
}

// SaveRates replaces a group's [RateSettings]. A rate, target or price that is empty, or is left as it was
// inherited, follows that of all sources.
func (s *Service) SaveRates(ctx context.Context, actor Actor, group string, rates RateSettings) error {
	rates.PricePerGBMonth = strings.TrimSpace(rates.PricePerGBMonth)
	rates.PricePerHour = strings.TrimSpace(rates.PricePerHour)
	if err := rates.Validate(); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	old, err := s.LoadSettings(ctx, group)
	if err != nil {
		return err
	}
	if rates.BaseVersion != "" && rates.BaseVersion != old.Rates.Version() {
		return ErrOutdated
	}
	own := rates
	if group != "" {
		own = old.withoutInherited(rates)
	}
	return s.commit(ctx, func(tx Tx) ([]Event, error) {
		return []Event{newEvent(actor, RatesChanged, planSubject(group), old.Rates, rates)}, tx.SaveRates(group, own)
	})
}

func planSubject(group string) Subject { return Subject{Kind: "plan", Name: group} }
