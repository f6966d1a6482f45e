package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/database/postgres"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/trial"
)

type trialFlags struct {
	// url may hold a password, and must not be printed.
	url       string
	timeLimit period
}

func (f *trialFlags) addTo(cmd *cobra.Command) {
	f.timeLimit = period(trial.DefaultTimeLimit)
	cmd.Flags().StringVar(&f.url, "trial", "",
		"time a load of samples, which is rolled back, in the database at this postgres:// `URL`; implies --target postgres")
	cmd.Flags().Var(&f.timeLimit, "trial-time", "let the trial take this `TIME` at most")
}

// readTrial checks the trial's flags, and connects to nothing. It follows the reading of --target.
func (f *planFlags) readTrial(cmd *cobra.Command, in *planInputs) error {
	// An empty URL is most likely a variable that was not set.
	if !cmd.Flags().Changed("trial") {
		if cmd.Flags().Changed("trial-time") {
			return errors.New("--trial-time needs --trial")
		}
		return nil
	}
	model, err := target.Lookup("postgres")
	switch {
	case err != nil:
		return err
	case in.model != nil && in.model.Name != model.Name:
		return fmt.Errorf("--trial loads into PostgreSQL, so it cannot go with --target %s", in.model.Name)
	case f.rate+f.history != "":
		return errors.New("choose one of --trial, --rate and --history")
	case f.loaded != "":
		return errors.New("--trial comes before a load and --loaded after it; choose one")
	case f.trial.timeLimit <= 0:
		return errors.New("--trial-time must be above zero")
	}
	in.model = &model
	in.trialDB, err = postgres.Open(f.trial.url)
	if err != nil {
		return fmt.Errorf("--trial: %w", err)
	}
	return nil
}

// checkConnection shows a wrong address or password before the files are counted, which may take long.
func (f *trialFlags) checkConnection(ctx context.Context, db *postgres.DB) error {
	if db == nil {
		return nil
	}
	limit := time.Duration(f.timeLimit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("connect to %s: no answer in %s", db, limit))
	defer cancel()
	conn, err := db.Connect(ctx)
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return conn.Close(ctx)
}

// tryPlan runs the trial, if one was asked for, and makes the plan's schedules and forecast from it.
func (f *planFlags) tryPlan(cmd *cobra.Command, p *plan.Plan, in planInputs, opts measure.Options) error {
	if in.trialDB == nil || p.Total == nil {
		return nil
	}
	tables, err := sampleTables(cmd.Context(), p, opts, trial.Budget)
	if err != nil {
		return err
	}
	show := func(string) {}
	if asTerminal(cmd.ErrOrStderr()) != nil && os.Getenv("TERM") != "dumb" {
		// The line is cut at the terminal's edge, since one that wraps cannot be erased.
		show = func(text string) { fmt.Fprintf(cmd.ErrOrStderr(), "\r\x1b[K\x1b[?7l%s\x1b[?7h", printable(text)) }
	}
	defer show("")
	in.rates.Trial, err = trial.Run(cmd.Context(), in.trialDB, tables, trial.Options{
		Workers: int(f.workers), TimeLimit: time.Duration(f.trial.timeLimit), Files: opts,
		Progress: func(step string) { show("Trial: " + step) },
	})
	if err != nil {
		return fmt.Errorf("the trial failed: %w", err)
	}
	return p.Reschedule(in.rates)
}

// describeTrialTimes is the table that comes before a trial's forecast.
func describeTrialTimes(f *plan.Forecast) string {
	if len(f.Tables) == 0 {
		return ""
	}
	times := newTable(1, "On one worker", "Table")
	for _, t := range f.Tables {
		name := t.Name
		if t.Untried != "" {
			name += " (not timed)"
		}
		times.add(t.Load.String(), name)
	}
	times.add(f.OneWorker.String(), "total")
	return times.String() + "\n"
}

func describeRejections(result *plan.Trial) string {
	if result == nil {
		return ""
	}
	const shown = 30
	var out strings.Builder
	if len(result.Rejections) == 0 {
		out.WriteString(sentence("The server rejected none of %s.", plural(result.CheckedRecords(), "sampled record")))
	}
	for _, r := range result.Rejections[:min(shown, len(result.Rejections))] {
		out.WriteString(sentence("Rejected in %s, %s: %s", r.Table, cmp.Or(r.Column, "whole rows"), r.Extent()))
		for _, row := range r.Examples {
			out.WriteString(sentence("  %s: %s", row.Place(), row.Reason))
		}
	}
	if len(result.Rejections) > shown {
		out.WriteString(sentence("and %s (--json lists them)", plural(int64(len(result.Rejections)-shown), "more cause")))
	}
	for _, t := range result.Untried() {
		out.WriteString(sentence("Not tried: %s (%s)", t.Table, t.Reason))
	}
	return out.String() + "A sample cannot find rare faults, missing parent rows, or duplicates that lie far apart.\n"
}

// trialError is nil only if the server saw rows of every table, and took them all.
func trialError(result *plan.Trial) error {
	switch {
	case result == nil:
	case len(result.Rejections) > 0:
		return checkError{fmt.Errorf("the load would fail: the server rejected rows of %s", plural(int64(result.RejectedTables()), "table"))}
	case len(result.Untried()) > 0:
		return fmt.Errorf("the trial had no time for %s; raise --trial-time", plural(int64(len(result.Untried())), "table"))
	}
	return nil
}
