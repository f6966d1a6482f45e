package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
)

type waitFlags struct {
	sourceFlags
	policy   landing.Policy
	timeout  time.Duration
	json     bool
	endsOnly bool
}

func newWaitCommand(global *globalFlags) *cobra.Command {
	f := waitFlags{sourceFlags: sourceFlags{global: global}, timeout: time.Hour}
	cmd := &cobra.Command{
		Use:   "wait PATH...",
		Short: "Wait until a delivery has landed whole",
		Long: "Wait until the files have stopped changing and each can be counted, and until any other evidence\n" +
			"that is asked for has come. Checksums, manifests and trailers must agree with the files.\n\n" +
			"A PATH is a file, a folder (with its subfolders) or a quoted glob, and need not exist yet.",
		Example: `  weighbridge wait --newer-than today --newest 'drop/orders-*.csv'
  weighbridge wait --marker _SUCCESS --timeout 2h export/
  weighbridge wait --checksums SHA256SUMS dump/`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			deliveries, err := f.deliveries(cmd, paths)
			if err != nil {
				return err
			}
			if err := f.wait(cmd, deliveries); err != nil {
				return err
			}
			if err := f.print(cmd.OutOrStdout(), deliveries); err != nil {
				return err
			}
			return f.checkDoubts(cmd, paths)
		},
	}
	flags, p := cmd.Flags(), &f.policy
	flags.Func("quiet-for", "the files must stay unchanged for this `PERIOD` (default 10s; 70s on NFS and SMB)", func(text string) (err error) {
		p.QuietFor, err = landing.ParsePeriod(text)
		p.QuietFor = max(p.QuietFor, time.Nanosecond) // 0 would mean the default
		return err
	})
	flags.StringVar(&p.Marker, "marker", "", "require a file of this `NAME`, no older than the data, such as _SUCCESS or {name}.done")
	flags.StringVar(&p.Checksums, "checksums", "", "require the checksums in this `FILE`; auto requires any, none ignores them")
	flags.Func("newer-than", "every file must be modified after this `TIME`: today, 2026-03-31T06:00, or a period back such as 12h", f.setNewerThan)
	flags.IntVar(&p.ExpectFiles, "expect-files", 0, "require exactly `N` files")
	flags.Func("expect", "require exactly `N` records", setNumber(&p.ExpectRecords))
	flags.Func("min-records", "require at least `N` records", setNumber(&p.MinRecords))
	flags.Func("max-records", "require at most `N` records", setNumber(&p.MaxRecords))
	flags.BoolVar(&f.endsOnly, "ends-only", false, "do not count the files, but read just their ends; damage in between is not found")
	flags.Var((*period)(&f.timeout), "timeout", "give up with exit code 3 after this `PERIOD`; 0 looks once")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	f.addTo(cmd)
	return cmd
}

// setNumber reads a flag whose number is nil until it is given.
func setNumber(n **int64) func(text string) error {
	return func(text string) error {
		*n = new(int64)
		return (*wholeNumber)(*n).Set(text)
	}
}

func (f *waitFlags) setNewerThan(text string) (err error) {
	f.policy.NewerThan, err = landing.ParseTime(text)
	if err == nil {
		return nil
	}
	age, ageErr := landing.ParsePeriod(text)
	if ageErr != nil {
		return fmt.Errorf("%w, or a period such as 12h", err)
	}
	f.policy.NewerThan = time.Now().Add(-age)
	return nil
}

// delivery is the paths on the command line, or one source of a list.
type delivery struct {
	Name string `json:"name"`
	landing.Status
	watcher *landing.Watcher
}

func (f *waitFlags) deliveries(cmd *cobra.Command, paths []string) (all []*delivery, err error) {
	opts, err := f.options(cmd, paths)
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(paths, measure.StdinPath):
		return nil, usageErrorf("standard input cannot be waited for")
	case f.policy.Validate() != nil:
		return nil, usageError{f.policy.Validate()}
	}
	add := func(name string, locations []string, policy landing.Policy) {
		d := &delivery{Name: name, watcher: landing.NewWatcher(locations, policy, opts)}
		d.watcher.CountFiles = !f.endsOnly
		d.Reason = "the files were still being checked"
		all = append(all, d)
	}
	if len(paths) > 0 {
		add(strings.Join(paths, " "), paths, f.policy)
	}
	for i, source := range opts.Sources {
		flags, own := f.policy, f.listed[i].Landing // A flag overrides the source's own setting.
		opts.Format, opts.Newest = source.Format, source.Newest
		expect := f.listed[i].Expect
		if !source.Newest && !feed.IsDated(source.Location) {
			expect.MaxRecords = nil // It is for one delivery, and a folder may hold many.
		}
		add(source.Name, []string{source.Location}, landing.Policy{
			QuietFor:      cmp.Or(flags.QuietFor, own.QuietFor),
			Marker:        cmp.Or(flags.Marker, own.Marker),
			Checksums:     cmp.Or(flags.Checksums, own.Checksums),
			NewerThan:     cmp.Or(flags.NewerThan, own.NewerThan),
			MaxAge:        own.MaxAge,
			ExpectFiles:   cmp.Or(flags.ExpectFiles, own.ExpectFiles),
			ExpectRecords: cmp.Or(flags.ExpectRecords, own.ExpectRecords),
			MinRecords:    cmp.Or(flags.MinRecords, expect.MinRecords),
			MaxRecords:    cmp.Or(flags.MaxRecords, expect.MaxRecords),
		})
	}
	return all, nil
}

// wait polls until every delivery has landed in the same round, or the timeout passes.
func (f *waitFlags) wait(cmd *cobra.Command, deliveries []*delivery) error {
	ctx := cmd.Context()
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	log := waitLog{stderr: cmd.ErrOrStderr()}
	for {
		var waiting *delivery
		for _, d := range deliveries {
			status, err := d.watcher.Check(ctx)
			if errors.Is(err, context.DeadlineExceeded) {
				d.Landed = false
				return nil
			}
			if err != nil {
				return err
			}
			d.Status = status
			if !d.Landed && waiting == nil {
				waiting = d
			}
		}
		if waiting == nil || f.timeout == 0 {
			return nil
		}
		log.print(waiting.Reason)
		select {
		case <-ctx.Done():
			return cmd.Context().Err()
		case <-time.After(waiting.Next):
		}
	}
}

// waitLog prints why a delivery has not landed, seldom enough for a scheduler's log.
type waitLog struct {
	stderr io.Writer
	reason string
	at     time.Time
}

func (l *waitLog) print(reason string) {
	const minInterval = 5 * time.Second
	if reason == l.reason || time.Since(l.at) < minInterval {
		return
	}
	l.reason = reason
	l.at = time.Now()
	fmt.Fprintln(l.stderr, printable("waiting: "+reason))
}

func (f *waitFlags) print(stdout io.Writer, deliveries []*delivery) (err error) {
	var text strings.Builder
	var late []string
	for _, d := range deliveries {
		if d.Landed {
			fmt.Fprintln(&text, printable(fmt.Sprintf("%s has landed: %s, %s; %s",
				d.Name, plural(int64(d.Files), "file"), humanize.Bytes(uint64(d.Bytes)), strings.Join(d.Evidence, "; "))))
		} else {
			late = append(late, d.Name+" has not landed: "+cmp.Or(d.Reason, "it was being checked again"))
		}
	}
	result := text.String()
	if f.json {
		result, err = jsonLine(map[string]any{"landed": len(late) == 0, "deliveries": deliveries})
	}
	err = cmp.Or(err, writeResult(stdout, result))
	if err == nil && len(late) > 0 {
		err = checkError{errors.New(strings.Join(late, "; "))}
	}
	return err
}
