package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// sampleTables takes the options that the files were weighed with. The same files give the same sample.
func sampleTables(ctx context.Context, p *plan.Plan, opts measure.Options, budget target.Budget) ([]*target.Table, error) {
	opts.Seed = cmp.Or(opts.Seed, 1)
	return target.Sample(ctx, p, func(ctx context.Context, wanted []measure.RowsWanted) ([]format.RowSample, error) {
		return measure.SampleRows(ctx, wanted, opts)
	}, budget)
}

// sizePlan gives the plan its loaded sizes, if a target was named.
func (f *planFlags) sizePlan(ctx context.Context, p *plan.Plan, model *target.Model, opts measure.Options) error {
	if model == nil {
		return nil
	}
	tables, err := sampleTables(ctx, p, opts, target.SizeBudget)
	if err != nil {
		return err
	}
	return target.Size(ctx, p, tables, *model, target.Options{IgnoreKeys: f.ignoreKeys})
}

func describeLoaded(p *plan.Plan) string {
	if p.Target == nil {
		return ""
	}
	sizes := newTable(5, "Files", "Table", "Indexes", "Loaded", "Range", "In "+p.Target.Title)
	add := func(name string, size *plan.Size) {
		l := size.Loaded
		indexes := ""
		if p.Total.Loaded.IndexBytes > 0 {
			indexes = wording.Size(l.IndexBytes)
		}
		sizes.add(wording.Size(size.UnpackedBytes), wording.Size(l.TableBytes), indexes, wording.Size(l.Bytes), l.Range(), name)
	}
	var notes strings.Builder
	notes.WriteString(describeUnsized(p))
	for _, t := range p.Tables {
		if t.Size == nil || t.Loaded == nil {
			continue
		}
		add(t.Name, t.Size)
		for _, uncovered := range t.Loaded.Uncovered {
			notes.WriteString(sentence("Not covered in %s: %s", t.Name, uncovered))
		}
	}
	total := p.Total.Loaded
	if total == nil {
		return notes.String()
	}
	if total.Incomplete {
		add("total, incomplete", p.Total)
	} else {
		add("total", p.Total)
	}
	lines := []string{sizes.String()}
	if total.WALBytes > 0 {
		lines = append(lines, sentence("Write-ahead log: about %s, which is no part of these sizes.", wording.Size(total.WALBytes)))
	}
	for _, assumption := range p.Target.Assumptions {
		lines = append(lines, sentence("- %s", assumption))
	}
	return strings.Join(lines, "") + notes.String()
}

func describeUnsized(p *plan.Plan) string {
	var out strings.Builder
	for _, t := range p.Tables {
		if t.Unsized != "" {
			out.WriteString(sentence("Not sized: %s (%s)", t.Name, t.Unsized))
		}
	}
	return out.String()
}

func unsizedError(p *plan.Plan) error {
	if p.UnsizedTables() == 0 {
		return nil
	}
	return fmt.Errorf("the loaded size leaves out %s", plural(int64(p.UnsizedTables()), "table"))
}
