package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// strictFlag turns a count that is in doubt into a failed check.
type strictFlag bool

func (s *strictFlag) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar((*bool)(s), "strict", false, "exit with 3 if any file's count is in doubt, because it can be read in two ways")
}

// checkDoubts applies --strict for a command that does not count its files, by counting them now.
func (f *sourceFlags) checkDoubts(cmd *cobra.Command, paths []string) error {
	if !f.strict {
		return nil
	}
	counts, err := count(cmd, &weighFlags{sourceFlags: *f}, paths)
	if err != nil {
		return err
	}
	result := countOutput(counts)
	writeNotes(cmd.ErrOrStderr(), result.outcomes)
	return cmp.Or(result.failure(), f.strict.check(result.outcomes...))
}

func (s strictFlag) check(outcomes ...weight.Outcome) error {
	var doubted []string
	for _, outcome := range outcomes {
		if outcome.InDoubt() {
			doubted = append(doubted, outcome.Path)
		}
	}
	switch {
	case !bool(s) || len(doubted) == 0:
		return nil
	case len(doubted) == 1:
		return checkError{fmt.Errorf("the count of %s is in doubt; a setting must say which reading is right", doubted[0])}
	}
	return checkError{fmt.Errorf("the counts of %s are in doubt, starting with %s; a setting must say which reading is right",
		plural(int64(len(doubted)), "file"), doubted[0])}
}
