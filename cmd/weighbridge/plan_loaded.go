package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// loadedInput is what --loaded gives: counts, or a database to take them from.
type loadedInput struct {
	counts []plan.TableCount
	db     database.Database
}

func readLoaded(cmd *cobra.Command, name string) (in loadedInput, err error) {
	if _, statErr := os.Stat(name); statErr == nil || !database.LooksLikeConnection(name) {
		in.counts, err = readInput(cmd, name, plan.ParseCounts)
		return in, err
	}
	in.db, err = openUserDatabase(name)
	if err != nil {
		return in, fmt.Errorf("--loaded is no file, and no database: %w", err)
	}
	return in, nil
}

// checkConnection shows a wrong address or password before the files are counted, which may take long.
func (in loadedInput) checkConnection(ctx context.Context) error {
	if in.db == nil {
		return nil
	}
	snapshot, err := in.db.Snapshot(ctx)
	if err == nil {
		snapshot.Close()
	}
	return err
}

func (in loadedInput) reconcile(ctx context.Context, p *plan.Plan) (*plan.Reconciliation, error) {
	if in.db == nil {
		return p.Reconcile(in.counts), nil
	}
	return p.ReconcileDatabase(ctx, in.db, nil)
}

func describeChecked(checked *plan.CheckedDatabase) string {
	if checked == nil {
		return ""
	}
	lines := []string{sentence("Checked %s at %s.", checked.URL, checked.At.Format(wording.TimeLayout))}
	for _, note := range checked.Notes {
		lines = append(lines, sentence("Note: %s.", note))
	}
	return strings.Join(lines, "")
}
