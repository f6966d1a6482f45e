package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/web/export"
)

// maxEarlierBytes is room for a report of several hundred thousand sources.
const maxEarlierBytes = 512 << 20

// reportFlags embed the plan's flags for the ones that weigh files and give rates.
type reportFlags struct {
	planFlags
	formatName, output, title, notes, since string
	redact                                  bool
	pricePerGBMonth, pricePerHour           string
}

func newReportCommand(global *globalFlags) *cobra.Command {
	var f reportFlags
	f.global = global
	f.workers = plan.DefaultWorkers
	cmd := &cobra.Command{
		Use:   "report PATH...",
		Short: "Weigh files and write a report that can be forwarded",
		Long: "Weigh the files and write a report: plain sentences, where the weight is, a table with totals,\n" +
			"and what needs attention. Each file is a row, and so is each source of --sources. With a target,\n" +
			"a rate or a trial, and prices, it opens with the size in the database, the time and the cost.\n\n" + pathsHelp,
		Example: `  weighbridge report drop/
  weighbridge report drop/ --title 'March load' --rate '50k records/s' -o march.html
  weighbridge report drop/ --schema schema.sql --target postgres --price-per-gb-month '$0.115' -o march.html
  weighbridge report --sources sources.yml --since february.json -o march.xlsx`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to this `FILE`, in the format of its extension")
	flags.StringVar(&f.formatName, "format", "", "write this `FORMAT`: "+strings.Join(reportFormatNames(), ", ")+" (default: text)")
	completeFormat := cobra.FixedCompletions(reportFormatNames(), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("format", completeFormat) // It fails only for an unknown flag.
	flags.BoolVar(&f.json, "json", false, "the same as --format json")
	flags.StringVar(&f.title, "title", report.DefaultTitle, "put this `TEXT` at the head of the report")
	flags.StringVar(&f.notes, "notes", "", "`TEXT` to show below the summary")
	flags.StringVar(&f.since, "since", "", "show the change since the report in this JSON `FILE`")
	flags.BoolVar(&f.redact, "redact", false, "leave out paths, and messages that could quote a file")
	flags.BoolVar(&f.estimate, "estimate", false, "estimate the records instead of counting them")
	flags.StringVar(&f.rate, "rate", "", "forecast the load from the `RATE` of one worker, such as '50k records/s'")
	flags.StringVar(&f.history, "history", "", "forecast the load from real ones in this `FILE` of records,seconds rows")
	flags.StringVar(&f.transfer, "transfer", "", "forecast the transfer at this `RATE`, such as '1 Gbit/s'")
	flags.Var(&f.workers, "workers", "forecast for `N` workers")
	flags.StringArrayVar(&f.schemas, "schema", nil, "read types, keys and indexes from this `FILE` of SQL, or folder of migrations; may be repeated")
	flags.StringVar(&f.target, "target", "", "give the size in this `TARGET`: postgres, mysql or parquet")
	flags.BoolVar(&f.ignoreKeys, "ignore-keys", false, "size the indexes as if they are built after the load")
	flags.StringVar(&f.pricePerGBMonth, "price-per-gb-month", "", "give the cost of storage at this `PRICE`, such as '$0.115'; needs --target")
	flags.StringVar(&f.pricePerHour, "price-per-hour", "", "give the cost of the load at this `PRICE`; needs a forecast")
	f.trial.addTo(cmd)
	f.sourceFlags.addTo(cmd)
	return cmd
}

func reportFormatNames() (names []string) {
	for _, format := range export.Formats {
		names = append(names, format.Name)
	}
	return names
}

func (f *reportFlags) run(cmd *cobra.Command, paths []string) error {
	format, err := f.chooseFormat(cmd.OutOrStdout())
	err = cmp.Or(err, f.check(paths), checkReportFile(f.output))
	if err != nil {
		return err
	}
	in := report.Input{Title: f.title, Notes: f.notes}
	inputs, err := f.readInputs(cmd)
	if err == nil {
		in.Prices, err = f.readPrices(inputs)
	}
	if err == nil && f.since != "" {
		in.Earlier, err = readInput(cmd, f.since, readEarlierReport)
	}
	if err != nil {
		return cmp.Or(cmd.Context().Err(), error(usageError{err}))
	}
	if err := f.trial.checkConnection(cmd.Context(), inputs.trialDB); err != nil {
		return err
	}
	opts, err := f.options(cmd, paths)
	if err != nil {
		return err
	}
	opts.Exclude = slices.Concat(inputs.schema.Files, []string{f.history})
	opts.DDL = inputs.model != nil && inputs.schema.Empty()
	weighed, err := f.weighForReport(cmd, paths, opts, &in)
	if err != nil {
		return err
	}
	in.Plan, err = f.planForReport(cmd, weighed.results(), inputs, opts)
	if err != nil {
		return err
	}
	in.Time = time.Now()
	frozen := report.Build(in)
	if f.redact {
		frozen = frozen.Redacted()
	}
	var content bytes.Buffer
	if err := export.Write(&content, format.Name, frozen); err != nil {
		return err
	}
	outcomes := weighed.results().Outcomes()
	if f.toStdout() {
		err = writeResult(cmd.OutOrStdout(), content.String())
	} else {
		err = saveReport(f.output, content.Bytes(), outcomes)
	}
	// Advice would be noise in the mail of a nightly job.
	if err == nil && asTerminal(cmd.ErrOrStderr()) != nil {
		fmt.Fprint(cmd.ErrOrStderr(), adviseOnReport(frozen))
	}
	failures := reportFailures(cmd.ErrOrStderr(), outcomes)
	return cmp.Or(err, failures, reportPlanError(cmd.ErrOrStderr(), in.Plan), f.strict.check(outcomes...))
}

func (f *reportFlags) toStdout() bool { return f.output == "" || f.output == "-" }

func (f *reportFlags) chooseFormat(stdout io.Writer) (export.Format, error) {
	name := f.formatName
	if f.json {
		if name != "" && !strings.EqualFold(name, "json") {
			return export.Format{}, usageErrorf("choose either --json or --format")
		}
		name = "json"
	}
	extension := filepath.Ext(f.output)
	choices := strings.Join(reportFormatNames(), ", ")
	implied, isImplied := export.Lookup(extension)
	format, known := export.Lookup(cmp.Or(name, implied.Name, "text"))
	switch {
	case strings.EqualFold(name, "pdf"), strings.EqualFold(extension, ".pdf"):
		return format, usageErrorf("for a PDF, write the report with -o FILE.html and print that from a browser")
	case !known:
		return format, usageErrorf("--format %q is not one of %s", name, choices)
	case isImplied && implied != format:
		return format, usageErrorf("%s is not a name for a report in %s; end it in %s", f.output, format.Name, format.Extension)
	case name == "" && !isImplied && !f.toStdout():
		return format, usageErrorf("the name %s does not tell the format; add --format with one of %s", f.output, choices)
	case format.Name == "xlsx" && f.toStdout() && asTerminal(stdout) != nil:
		return format, usageErrorf("a workbook cannot be shown on a terminal; add -o FILE.xlsx")
	}
	return format, nil
}

func readEarlierReport(r io.Reader) (*report.Report, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxEarlierBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxEarlierBytes {
		return nil, fmt.Errorf("is larger than the limit of %d MiB", maxEarlierBytes>>20)
	}
	earlier, err := report.Parse(data)
	if err == nil && earlier.IsRedacted {
		err = errors.New("is a redacted report, whose sources cannot be told apart; compare with one that is not")
	}
	return &earlier, err
}
