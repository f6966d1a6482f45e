package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// planInputs are what the flags name, read before any file is weighed so that a slip costs no time.
type planInputs struct {
	schema plan.Schema
	speed  *plan.Speed
	link   *plan.Rate
	loaded []plan.Loaded
}

func (f *planFlags) readInputs(cmd *cobra.Command) (in planInputs, err error) {
	in.schema.Open = openIncluded
	for _, name := range f.schemas {
		if err := readSchema(cmd, name, &in.schema); err != nil {
			return in, err
		}
	}
	if len(f.schemas) > 0 && len(in.schema.Tables)+len(in.schema.Keys)+len(in.schema.Mentioned) == 0 {
		fmt.Fprint(cmd.ErrOrStderr(), describeUnread(in.schema.Unread))
		return in, errors.New("--schema gave no tables and no foreign keys")
	}
	if in.speed, err = f.readSpeed(cmd); err != nil {
		return in, err
	}
	if f.transfer != "" {
		link, err := plan.ParseRate(f.transfer)
		if err != nil {
			return in, fmt.Errorf("--transfer: %w", err)
		} else if link.Unit != plan.Bytes {
			return in, errors.New("--transfer is in bytes or bits, such as '120 MB/s' or '1 Gbit/s'")
		}
		in.link = &link
	}
	if f.loaded != "" {
		in.loaded, err = readInput(cmd, f.loaded, plan.ParseCounts)
	}
	return in, err
}

func (f *planFlags) readSpeed(cmd *cobra.Command) (speed *plan.Speed, err error) {
	if f.rate != "" {
		rate, err := plan.ParseRate(f.rate)
		if err != nil {
			return nil, fmt.Errorf("--rate: %w", err)
		}
		speed = new(rate.Speed())
	} else if f.history != "" {
		speed, err = readInput(cmd, f.history, func(r io.Reader) (*plan.Speed, error) {
			loads, err := plan.ParseLoads(r)
			fitted, fitErr := plan.Fit(loads)
			return &fitted, cmp.Or(err, fitErr)
		})
	}
	return speed, err
}

// readInput parses a file, or standard input for "-". It gives up at Ctrl-C, which no read of a
// terminal or a silent pipe does.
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
		if value, err = parse(r); err != nil {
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
