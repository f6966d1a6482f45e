package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/database/postgres"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
)

// planInputs are the files and rates that the flags give. They are read before any data is weighed, so
// that a mistake in one shows at once.
type planInputs struct {
	schema plan.Schema
	rates  plan.Rates
	loaded loadedInput
	// model is nil with no target.
	model *target.Model
	// trialDB is nil with no trial.
	trialDB *postgres.DB
}

func (f *planFlags) readInputs(cmd *cobra.Command) (in planInputs, err error) {
	if f.target != "" {
		model, err := target.Lookup(f.target)
		if err != nil {
			return in, fmt.Errorf("--target: %w", err)
		}
		in.model = &model
	}
	if err := f.readTrial(cmd, &in); err != nil {
		return in, err
	}
	in.schema.Open = openIncluded
	for _, name := range f.schemas {
		if err := readSchema(cmd, name, &in.schema); err != nil {
			return in, err
		}
	}
	if len(f.schemas) > 0 && in.schema.Empty() {
		fmt.Fprint(cmd.ErrOrStderr(), describeUnread(in.schema.Unread))
		return in, errors.New("--schema gave no tables and no foreign keys")
	}
	in.rates, err = f.readRates(cmd)
	if err == nil && f.loaded != "" {
		in.loaded, err = readLoaded(cmd, f.loaded)
	}
	return in, err
}

func (f *planFlags) readRates(cmd *cobra.Command) (rates plan.Rates, err error) {
	var loads []plan.Load
	if f.history != "" {
		loads, err = readInput(cmd, f.history, plan.ParseLoads)
		if err != nil {
			return rates, err
		}
	}
	rates, err = plan.ParseRates(f.rate, loads, f.transfer)
	mistake, isMistake := errors.AsType[*plan.RatesError](err)
	switch {
	case !isMistake:
		return rates, err
	case errors.Is(err, plan.ErrTransferUnit):
		return rates, errors.New("--transfer is in bytes or bits, such as '120 MB/s' or '1 Gbit/s'")
	case mistake.Field == "loads":
		return rates, fmt.Errorf("%s: %w", f.history, err)
	default:
		return rates, fmt.Errorf("--%s: %w", mistake.Field, err)
	}
}

// readInput parses a file, or standard input for "-". It reads on a goroutine, because Ctrl-C does not
// interrupt a read of a terminal or of a silent pipe.
func readInput[T any](cmd *cobra.Command, name string, parse func(io.Reader) (T, error)) (T, error) {
	var none, value T
	done := make(chan error, 1)
	go func() {
		r := cmd.InOrStdin()
		if name != measure.StdinPath {
			file, err := os.Open(name)
			if err != nil {
				done <- err
				return
			}
			defer func() { _ = file.Close() }()
			r = file
		}
		var err error
		value, err = parse(r)
		if err != nil {
			err = fmt.Errorf("%s: %w", name, err)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-cmd.Context().Done():
		return none, cmd.Context().Err()
	}
}
