package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	serverVariable = "WEIGHBRIDGE_URL"
	// countGrace is how long a check with no timeout waits for a count, or for one answer.
	countGrace = time.Minute
	// The pause between questions doubles from the first to the longest.
	firstCheckPause, longestCheckPause = 50 * time.Millisecond, 3 * time.Second
)

type checkFlags struct {
	fields  api.CheckFields
	server  string
	timeout time.Duration
	json    bool
	strict  strictFlag
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check SOURCE",
		Short: "Ask the server whether a delivery is fit to load",
		Long: "Ask the server whether a source's delivery has landed, has been counted as it is now, and meets its expectations.\n" +
			"The exit code is 0 if so, 3 if not, and 1 if the server could not be asked.\n\n" +
			"SOURCE is a name or an ID. The server's token is taken from " + tokenVariable + ".",
		Example: `  weighbridge check orders --server http://127.0.0.1:8080
  weighbridge check orders --date 2027-01-04 --timeout 1h`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.validate(cmd, args); err != nil {
				return err
			}
			client, err := newCheckClient(cmp.Or(f.server, os.Getenv(serverVariable)), strings.TrimSpace(os.Getenv(tokenVariable)))
			if err != nil {
				return err
			}
			answer, err := f.await(cmd.Context(), client, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return f.print(cmd, answer)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.server, "server", "", "the `URL` of the web app (default $"+serverVariable+")")
	flags.StringVar(&f.fields.Date, "date", "", "check the delivery of this `DATE`, such as 2027-01-04 or yesterday (default: today's)")
	flags.Var((*period)(&f.timeout), "timeout", "keep asking for this `PERIOD`, also through a restart of the server")
	flags.BoolVar(&f.fields.AcceptAcknowledged, "accept-acknowledged", false, "pass a fault whose incident has been acknowledged")
	f.strict.addTo(cmd)
	flags.BoolVar(&f.json, "json", false, "print the result as JSON")
	return cmd
}

func (f *checkFlags) validate(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usageErrorf("name one source, in quotes if its name has spaces")
	}
	f.fields.Source = args[0]
	// An empty date, as from a variable that is not set, must not mean today.
	if cmd.Flags().Changed("date") {
		if _, err := (feed.Expect{}).ReadDate(f.fields.Date, time.Now()); err != nil {
			return usageErrorf("--date: %w", err)
		}
	}
	return nil
}

// await asks until the check passes or the time is up, and returns the last answer.
func (f *checkFlags) await(ctx context.Context, client checkClient, stderr io.Writer) (api.Check, error) {
	started := time.Now()
	log := waitLog{stderr: stderr}
	for pause := firstCheckPause; ; pause = min(2*pause, longestCheckPause) {
		answer, err := client.ask(ctx, f.fields, max(f.timeout-time.Since(started), countGrace))
		limit := f.timeout
		if limit == 0 && answer.State == app.CheckCounting {
			limit = countGrace
		}
		left := limit - time.Since(started)
		switch {
		case ctx.Err() != nil:
			return answer, ctx.Err()
		case answer.Passed || left <= 0 || err != nil && !errors.As(err, new(unavailableError)):
			return answer, err
		case err != nil:
			log.print(err.Error())
		case answer.State != app.CheckCounting:
			log.print(answer.Reason)
		}
		// A wait that runs past midnight is still for the same date.
		f.fields.Date = cmp.Or(string(answer.Date), f.fields.Date)
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(min(pause, left)):
		}
	}
}

func (f *checkFlags) print(cmd *cobra.Command, answer api.Check) (err error) {
	isInDoubt := answer.Passed && answer.Delivery.InDoubt
	const doubt = "its count is in doubt; a setting must say which reading is right"
	if isInDoubt && bool(f.strict) {
		answer.Passed, answer.State, answer.Reason = false, app.CheckFaulty, doubt
	}
	subject := answer.Source
	if answer.Delivery != nil && answer.Delivery.Date != "" {
		subject += " for " + string(answer.Delivery.Date)
	} else if answer.Date != "" {
		subject += " for " + string(answer.Date)
	}
	var result string
	switch {
	case f.json:
		result, err = jsonLine(answer)
	case answer.Passed:
		result = printable(subject+" has passed: "+checkEvidence(answer)) + "\n"
	}
	if err = cmp.Or(err, writeResult(cmd.OutOrStdout(), result)); err != nil {
		return err
	}
	if !answer.Passed {
		return checkError{fmt.Errorf("%s has not passed: %s%s", subject, answer.Reason, acknowledgedHint(answer, f.fields.AcceptAcknowledged))}
	}
	for _, fault := range answer.Faults {
		fmt.Fprintln(cmd.ErrOrStderr(), printable("note: accepted as acknowledged: "+fault.Message))
	}
	if isInDoubt {
		fmt.Fprintln(cmd.ErrOrStderr(), "note: "+doubt)
	}
	return nil
}

func checkEvidence(answer api.Check) string {
	d, compared := answer.Delivery, "there is no earlier delivery to compare it with"
	if answer.Compared == 1 {
		compared = "compared with 1 earlier delivery"
	} else if answer.Compared > 1 {
		compared = "compared with earlier deliveries"
	}
	return fmt.Sprintf("%s in %s, %s; %s", wording.Plural(*d.Records, "record"), wording.Plural(d.Files, "file"), wording.Size(*d.Bytes), compared)
}

func acknowledgedHint(answer api.Check, isAccepted bool) string {
	for _, fault := range answer.Faults {
		if fault.Acknowledged && !isAccepted {
			return " An acknowledged fault passes only with --accept-acknowledged."
		}
	}
	return ""
}
