package target

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// Size gives the plan its target, and a loaded size to each of the sampled tables and to their total.
func Size(ctx context.Context, p *plan.Plan, tables []*Table, model Model, opts Options) error {
	planned := make(map[string]*plan.Table, len(p.Tables))
	for i := range p.Tables {
		planned[p.Tables[i].Name] = &p.Tables[i]
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range tables {
		group.Go(func() error {
			loaded, err := model.Size(ctx, t, opts)
			if err != nil {
				planned[t.Name].Unsized = err.Error()
			} else {
				planned[t.Name].Loaded = t.withDoubts(loaded, planned[t.Name].Size)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	p.Target = &plan.Target{Name: model.Name, Title: model.Title, Assumptions: model.Assumptions(opts)}
	sum(p)
	return nil
}

// withDoubts widens a model's range by what the model takes for granted.
func (t *Table) withDoubts(l plan.Loaded, size *plan.Size) *plan.Loaded {
	var margin float64
	if !t.Whole {
		margin = float64(size.MarginRecords) / float64(max(1, size.Records))
		l.Rough = size.Unbounded
	}
	l.LowBytes = int64(float64(l.LowBytes) * max(0, 1-margin+min(0, t.unexplained)))
	l.HighBytes = int64(math.Ceil(float64(l.HighBytes) * (1 + margin + max(0, t.unexplained))))
	l.SampledTypes = t.SampledTypes
	for _, column := range t.guessed {
		l.Uncovered = append(l.Uncovered, fmt.Sprintf("The database computes the column %s, which is sized as if empty.", column))
	}
	return &l
}

// sum gives the plan its total, and says what that leaves out.
func sum(p *plan.Plan) {
	var total plan.Loaded
	var sized, sampled, unsized int
	for _, t := range p.Tables {
		if t.Failed || t.Unsized != "" {
			unsized++
		}
		if t.Size == nil || t.Loaded == nil {
			continue
		}
		sized++
		if t.Loaded.SampledTypes {
			sampled++
		}
		total.Add(t.Loaded)
	}
	if sized == 0 {
		return
	}
	total.SampledTypes = sampled == sized
	total.Incomplete = unsized+p.LeftOutFiles() > 0
	p.Total.Loaded = &total
	assume := func(sentence ...string) {
		p.Target.Assumptions = append(p.Target.Assumptions, strings.Join(sentence, " "))
	}
	if sampled > 0 {
		assume("No schema gives the columns of", english.Plural(sampled, "table", "")+", so the types are sampled and there are no indexes.")
	}
	if len(p.Unread) > 0 {
		assume("Part of the schema was not read, and any columns and indexes that it defines are left out.")
	}
	if unsized > 0 {
		assume("The total leaves out", english.Plural(unsized, "table", ""), "that could not be sized.")
	}
	if p.LeftOutFiles() > 0 {
		assume("The total leaves out", english.Plural(p.LeftOutFiles(), "file", ""), "that failed or had no single table.")
	}
	if total.Rough {
		assume("Some files have an estimate with no interval, and the range does not cover its error; count them to be sure.")
	}
}
