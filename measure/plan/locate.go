package plan

import (
	"context"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// ChangedError says that a file is no longer the one that was counted.
type ChangedError struct{ Path string }

func (e ChangedError) Error() string { return e.Path + " has changed since it was counted" }

// Cutter gives a counted file's blocks for each of some numbers of blocks, as [Cut] does.
type Cutter func(file weight.Outcome, counts []int) (map[int][]weight.Segment, error)

// Cut counts a file once more, and gives the blocks of split --parts n for each n of counts. It gives none for a
// file that cannot be cut.
func Cut(ctx context.Context, file weight.Outcome, counts []int, opts measure.Options) (map[int][]weight.Segment, error) {
	cuts := map[int][]weight.Segment{}
	t, err := measure.OpenIndexed(ctx, file.Path, opts)
	if storage.HasStatus(err, storage.StatusUnsupported) {
		return cuts, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	defer t.File.Close()
	if t.Identity != file.Identity {
		return nil, ChangedError{file.Path}
	}
	for _, n := range counts {
		cuts[n], err = blocks.Parts(t, n)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, err)
		}
	}
	return cuts, nil
}

// LocateBlocks gives the blocks in both schedules their real offsets, bytes and records. It leaves the even shares of
// a file that was estimated, or that would have to be fetched again from object storage.
func (p *Plan) LocateBlocks(cut Cutter) error {
	counts := map[string][]int{}
	for _, task := range slices.Concat(p.Schedule.Tasks, p.WithoutKeys.Tasks) {
		if task.Blocks > 1 && !task.Estimated && !storage.IsURL(task.Path) && !slices.Contains(counts[task.Path], task.Blocks) {
			counts[task.Path] = append(counts[task.Path], task.Blocks)
		}
	}
	cuts := map[string]map[int][]weight.Segment{}
	for _, t := range p.Tables {
		for _, file := range t.Weighed {
			if counts[file.Path] == nil || file.outcome == nil {
				continue
			}
			var err error
			cuts[file.Path], err = cut(*file.outcome, counts[file.Path])
			if err != nil {
				return err
			}
		}
	}
	for _, tasks := range [][]Task{p.Schedule.Tasks, p.WithoutKeys.Tasks} {
		for i := range tasks {
			task := &tasks[i]
			parts := cuts[task.Path][task.Blocks]
			if len(parts) == task.Blocks {
				block := parts[task.Block-1]
				task.Offset, task.UnpackedBytes, task.Records = &block.Offset, block.Bytes, block.Records
			}
		}
	}
	return nil
}
