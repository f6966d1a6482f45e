package target

import (
	"context"
	"math"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// Sampler is [measure.SampleRows] with the options that the files were weighed with.
type Sampler func(ctx context.Context, wanted []measure.RowsWanted) ([]format.RowSample, error)

// Budget is how much text to sample.
type Budget struct {
	// TableBytes is the most for one table, and TotalBytes about the most for all.
	TableBytes, TotalBytes int64
}

// SizeBudget is enough for a [Model].
var SizeBudget = Budget{TableBytes: 2 << 20, TotalBytes: 24 << 20}

const (
	minTableBytes = 64 << 10
	// minFileBytes is the least that is worth opening a file for. Of a table of many files, only some are sampled.
	minFileBytes = 16 << 10
)

// Sample draws rows for each of the plan's tables that has a size, in the plan's order. A table that
// cannot be sampled is left out, and gets the reason as its [plan.Table.Unsized].
func Sample(ctx context.Context, p *plan.Plan, sampler Sampler, budget Budget) ([]*Table, error) {
	sizes := map[string]*plan.Size{}
	for _, t := range p.Tables {
		if t.Size != nil {
			sizes[t.Name] = t.Size
		}
	}
	picks, wanted := PickFiles(p, budget)
	samples, err := sampler(ctx, wanted)
	if err != nil {
		return nil, err
	}
	var tables []*Table
	for i := range p.Tables {
		planned := &p.Tables[i]
		if planned.Size == nil {
			continue
		}
		table, err := newTable(planned, picks[i], samples[:len(picks[i])])
		samples = samples[len(picks[i]):]
		if err != nil {
			planned.Unsized = err.Error()
		} else {
			table.Parents = sizes
			tables = append(tables, table)
		}
	}
	return tables, nil
}

// PickFiles shares the budget among the plan's tables and their files. It gives the picks of each table, and all of them in order.
func PickFiles(p *plan.Plan, budget Budget) (picks [][]Pick, wanted []measure.RowsWanted) {
	var roots float64
	for _, t := range p.Tables {
		if t.Size != nil {
			roots += math.Sqrt(float64(t.UnpackedBytes))
		}
	}
	picks = make([][]Pick, len(p.Tables))
	for i, t := range p.Tables {
		if t.Size == nil {
			continue
		}
		// The large tables decide the total, but each table has a figure of its own.
		share := int64(float64(budget.TotalBytes) * math.Sqrt(float64(t.UnpackedBytes)) / max(1, roots))
		picks[i] = pickFiles(t, min(max(share, minTableBytes), budget.TableBytes))
		for _, picked := range picks[i] {
			wanted = append(wanted, picked.RowsWanted)
		}
	}
	return picks, wanted
}

// Pick is a file that was chosen for a table's sample.
type Pick struct {
	measure.RowsWanted
	// Files is how many files like it the pick stands for.
	Files float64
}

// pickFiles shares the bytes among a table's files by their sizes. Files whose shares are too small
// are chosen at even steps, each with a chance that is in proportion to its size.
func pickFiles(t plan.Table, sampleBytes int64) []Pick {
	var picks []Pick
	total := float64(max(1, t.UnpackedBytes))
	due := 0.5
	for _, file := range t.Weighed {
		share := float64(file.UnpackedBytes) / total * float64(sampleBytes)
		least := float64(min(minFileBytes, max(1, file.UnpackedBytes)))
		chance := min(1, share/least)
		if file.Records > 0 {
			due += chance
		}
		if due >= 1 {
			due--
			picks = append(picks, Pick{RowsWanted: Wanted(file, int64(math.Ceil(max(share, least)))), Files: 1 / chance})
		}
	}
	return picks
}

// Wanted asks for a sample of a weighed file, with all that its count or estimate found.
func Wanted(file plan.File, sampleBytes int64) measure.RowsWanted {
	wanted := measure.RowsWanted{Table: *file.Outcome(), Records: file.Records, UnpackedBytes: file.UnpackedBytes, SampleBytes: sampleBytes}
	wanted.OtherLines, wanted.Counted = file.OtherLines()
	return wanted
}
