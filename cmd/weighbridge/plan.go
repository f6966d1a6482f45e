package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

type planFlags struct {
	weighFlags
	schemas                         []string
	workers                         wholeNumber
	estimate, csv, ignoreKeys       bool
	rate, transfer, history, loaded string
	target, emit                    string
	trial                           trialFlags
}

// planResult is what --json prints.
type planResult struct {
	*plan.Plan
	Reconciliation *plan.Reconciliation `json:"reconciliation,omitempty"`
}

func newPlanCommand(global *globalFlags) *cobra.Command {
	f := planFlags{weighFlags: weighFlags{sourceFlags: sourceFlags{global: global}}, workers: plan.DefaultWorkers}
	cmd := &cobra.Command{
		Use:   "plan PATH...",
		Short: "Order and schedule a load, forecast its time, and check it afterwards",
		Long: "Weigh the files, match them to the tables of a schema, and give the order that its foreign keys\n" +
			"allow and a schedule on several workers. With a rate, forecast the time. With --loaded, compare\n" +
			"the files with the counts in the target. A database dump needs no --schema.\n\n" + pathsHelp,
		Example: `  weighbridge plan dump.sql
  weighbridge plan dump/ --schema schema.sql --workers 8
  weighbridge plan dump/ --schema schema.sql --rate '50k records/s' --transfer '1 Gbit/s'
  weighbridge plan dump/ --loaded postgres://reader@db.example/shop
  weighbridge plan dump/ --schema schema.sql --trial postgres://loader@db/shop
  weighbridge plan dump/ --schema schema.sql --emit psql > load.sh
  psql -f counts.sql | weighbridge plan dump/ --loaded -`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.schemas, "schema", nil,
		"read tables and foreign keys from this `FILE` of SQL or child,parent rows, or folder of migrations; may be repeated")
	flags.Var(&f.workers, "workers", "schedule the load on `N` workers")
	flags.BoolVar(&f.ignoreKeys, "ignore-keys", false, "draw or export the schedule for adding the keys afterwards")
	flags.BoolVar(&f.estimate, "estimate", false, "estimate the records instead of counting them")
	flags.StringVar(&f.rate, "rate", "", "forecast from the `RATE` of one worker, such as '50k records/s' or '80-120 MB/s'")
	flags.StringVar(&f.history, "history", "", "forecast from real loads in this `FILE` of records,seconds rows")
	flags.StringVar(&f.transfer, "transfer", "", "forecast the transfer at this `RATE`, such as '1 Gbit/s'")
	flags.StringVar(&f.loaded, "loaded", "",
		"compare with the table,count rows in this `FILE`, or with the database at a postgres:// or mysql:// URL; "+
			"exit with 3 on a mismatch or if anything is left out")
	flags.StringVar(&f.target, "target", "", "give each table's size in this `TARGET`: postgres, mysql or parquet")
	flags.StringVar(&f.emit, "emit", "", "print a shell script that runs the schedule with this `CLIENT`: psql")
	flags.BoolVar(&f.json, "json", false, "print the plan as JSON")
	flags.BoolVar(&f.csv, "csv", false, "print the schedule as CSV")
	f.trial.addTo(cmd)
	f.sourceFlags.addTo(cmd)
	return cmd
}

func (f *planFlags) run(cmd *cobra.Command, paths []string) error {
	if err := cmp.Or(f.checkEmit(cmd), f.check(paths)); err != nil {
		return err
	}
	in, err := f.readInputs(cmd)
	if err != nil {
		return cmp.Or(cmd.Context().Err(), error(usageError{err}))
	}
	if err := cmp.Or(in.loaded.checkConnection(cmd.Context()), f.trial.checkConnection(cmd.Context(), in.trialDB)); err != nil {
		return err
	}
	opts, err := f.options(cmd, paths)
	if err != nil {
		return err
	}
	opts.Exclude = slices.Concat(in.schema.Files, []string{f.history, f.loaded})
	opts.DDL = in.schema.Empty()
	weighed, err := f.weighFiles(cmd, paths, opts)
	if err != nil {
		return err
	}
	var result planResult
	result.Plan, err = f.newPlan(cmd.Context(), weighed, in, opts)
	if err != nil {
		return err
	}
	if err := f.sizePlan(cmd.Context(), result.Plan, in.model, opts); err != nil {
		return err
	}
	if err := f.tryPlan(cmd, result.Plan, in, opts); err != nil {
		return err
	}
	if f.emit != "" {
		return f.emitScript(cmd, result.Plan, weighed.Outcomes(), opts)
	}
	if f.json || f.csv {
		cut := func(file weight.Outcome, counts []int) (map[int][]weight.Segment, error) {
			return plan.Cut(cmd.Context(), file, counts, optionsOf(file, opts))
		}
		if err := result.LocateBlocks(cut); err != nil {
			return err
		}
	}
	if f.loaded != "" {
		result.Reconciliation, err = in.loaded.reconcile(cmd.Context(), result.Plan)
		if err != nil {
			return err
		}
	}
	text, err := f.render(result)
	if err == nil {
		err = writeResult(cmd.OutOrStdout(), text)
	}
	if f.csv {
		if result.Forecast != nil {
			fmt.Fprint(cmd.ErrOrStderr(), describeForecast(result.Forecast))
		}
		fmt.Fprint(cmd.ErrOrStderr(), describeRejections(result.Trial), describeLeftOut(result.Plan))
	}
	outcomes := weighed.Outcomes()
	writeNotes(cmd.ErrOrStderr(), outcomes)
	fmt.Fprint(cmd.ErrOrStderr(), describeUnread(result.Unread))
	return cmp.Or(err, planError(result, len(outcomes)), f.strict.check(outcomes...))
}

func (f *planFlags) check(paths []string) error {
	inputs := slices.Concat(paths, f.schemas, []string{f.history, f.loaded})
	stdinReaders := slices.DeleteFunc(inputs, func(name string) bool { return name != measure.StdinPath })
	switch {
	case plan.CheckWorkers(int(f.workers)) != nil:
		return usageErrorf("--workers must be from 1 to %d", plan.MaxWorkers)
	case f.json && f.csv:
		return usageErrorf("choose either --json or --csv")
	case f.rate != "" && f.history != "":
		return usageErrorf("choose either --rate or --history")
	case f.loaded != "" && f.estimate:
		return usageErrorf("--loaded needs exact counts; leave out --estimate")
	case f.loaded != "" && f.csv:
		return usageErrorf("--csv prints only the schedule; for the result of --loaded use --json")
	case f.loaded != "" && !f.json && f.rate+f.history+f.transfer != "":
		return usageErrorf("--loaded prints only the comparison; for a forecast leave it out, or add --json")
	case len(stdinReaders) > 1:
		return usageErrorf("standard input (-) can be read only once")
	}
	return nil
}

func (f *planFlags) weighFiles(cmd *cobra.Command, paths []string, opts measure.Options) (weight.Results, error) {
	if f.estimate {
		estimates, err := weigh(cmd.Context(), paths, opts, measure.Estimate)
		return weight.Results{Estimated: estimates.Files}, err
	}
	counts, err := countWithProgress(cmd, paths, opts)
	return weight.Results{Counted: counts.Files}, err
}

// newPlan takes the options that the files were weighed with, to read again any that may be copies.
func (f *planFlags) newPlan(ctx context.Context, weighed weight.Results, in planInputs, opts measure.Options) (*plan.Plan, error) {
	digest := func(file weight.Outcome) (string, error) {
		return measure.Digest(ctx, file, optionsOf(file, opts))
	}
	p, err := plan.New(plan.Files(weighed), &in.schema, plan.Options{Workers: int(f.workers), Rates: in.rates, Digest: digest})
	if err != nil {
		return nil, usageError{err}
	}
	return p, ctx.Err()
}

func (f *planFlags) render(result planResult) (string, error) {
	schedule := result.Schedule
	if f.ignoreKeys {
		schedule = result.WithoutKeys
	}
	switch {
	case f.json:
		return jsonLine(result)
	case f.csv:
		// The CSV may be going to a terminal, so control characters in names are escaped.
		schedule.Tasks = slices.Clone(schedule.Tasks)
		for i, task := range schedule.Tasks {
			schedule.Tasks[i].Table = printable(task.Table)
			schedule.Tasks[i].Path = printable(task.Path)
		}
		var out strings.Builder
		err := schedule.WriteCSV(&out)
		return out.String(), err
	case result.Reconciliation != nil:
		return paragraphs(describeReconciliation(result.Reconciliation), describeNotes(result.Plan)), nil
	default:
		return describePlan(result.Plan, f.ignoreKeys), nil
	}
}

// planError says why the command must fail although it printed a plan, or is nil.
func planError(result planResult, files int) error {
	r := result.Reconciliation
	switch {
	case len(result.Failed) > 0:
		return fmt.Errorf("the plan leaves out %s of %s, which could not be weighed",
			number(int64(len(result.Failed))), plural(int64(files), "file"))
	case len(result.Unread) > 0:
		return fmt.Errorf("the order may be wrong, since the plan lacks %s of the schema; give a dump of the schema as it is now",
			plural(int64(len(result.Unread)), "statement"))
	case result.Total == nil:
		return errors.New("no file matches a table of the schema; name each file, its folder or its source after its table")
	case result.UnsizedTables() > 0:
		return unsizedError(result.Plan)
	case r != nil && !r.OK():
		return checkError{fmt.Errorf("the target and the files are not reconciled: look at %s", r.Problems())}
	}
	return trialError(result.Trial)
}
