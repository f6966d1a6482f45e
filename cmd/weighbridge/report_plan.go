package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// readPrices refuses a price that would have nothing to multiply.
func (f *reportFlags) readPrices(in planInputs) (prices report.Prices, err error) {
	prices.GBMonth, err = report.ParsePrice(f.pricePerGBMonth)
	if err != nil {
		return prices, fmt.Errorf("--price-per-gb-month: %w", err)
	}
	prices.Hour, err = report.ParsePrice(f.pricePerHour)
	switch {
	case err != nil:
		err = fmt.Errorf("--price-per-hour: %w", err)
	case prices.GBMonth != nil && in.model == nil:
		err = errors.New("--price-per-gb-month needs a size to price; add --target")
	case prices.Hour != nil && in.rates.Load == nil && in.trialDB == nil:
		err = errors.New("--price-per-hour needs a time to price; add --trial, --rate or --history")
	}
	return prices, err
}

// planForReport plans the load of every weighed file. It returns nil if nothing in the report needs a plan.
func (f *reportFlags) planForReport(cmd *cobra.Command, weighed weight.Results, in planInputs, opts measure.Options) (*plan.Plan, error) {
	if in.rates.IsZero() && in.model == nil {
		return nil, nil
	}
	p, err := plan.New(plan.Files(weighed), &in.schema, plan.Options{Workers: int(f.workers), Rates: in.rates, KeepCopies: true})
	if err != nil {
		return nil, usageError{err}
	}
	if err := f.sizePlan(cmd.Context(), p, in.model, opts); err != nil {
		return nil, err
	}
	return p, f.tryPlan(cmd, p, in, opts)
}

// reportPlanError names on stderr what the loaded size leaves out and what a trial rejected, and returns an error if there is any.
func reportPlanError(stderr io.Writer, p *plan.Plan) error {
	if p == nil || p.Target == nil {
		return nil
	}
	fmt.Fprint(stderr, describeUnread(p.Unread), describeUnsized(p))
	if len(p.Unread) > 0 {
		return fmt.Errorf("the loaded size may be wrong, since it lacks %s of the schema", plural(int64(len(p.Unread)), "statement"))
	}
	trialErr := trialError(p.Trial)
	if trialErr != nil {
		fmt.Fprint(stderr, describeRejections(p.Trial))
	}
	return cmp.Or(unsizedError(p), trialErr)
}

// adviseOnReport says how to get each answer that the report lacks.
func adviseOnReport(r report.Report) string {
	var advice []string
	if r.Loaded == nil {
		advice = append(advice, "the size in a database: --target postgres, with --schema")
	}
	if r.Forecast == nil || r.Forecast.Load == nil {
		advice = append(advice, "the time to load: --trial postgres://…, --rate or --history")
	}
	if r.Cost == nil {
		advice = append(advice, "the cost: --price-per-gb-month and --price-per-hour")
	}
	advice = append(advice, "the growth: watch the sources in the web app, which keeps their deliveries")
	return "\nTo add " + strings.Join(advice, "\nTo add ") + "\n"
}
