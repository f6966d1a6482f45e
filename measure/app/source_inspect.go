package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// MaxBlocks is the most blocks that CutBlocks returns.
const MaxBlocks = 1_000_000

// inspect calls read, which reads a source's files while the caller waits, and translates its errors.
// Ending ctx, or stopping the Service, stops the read.
func inspect[T any](ctx context.Context, s *Service, sourceID int64,
	read func(context.Context, Source) (T, error),
) (answer T, err error) {
	source, err := s.config.Store.Source(ctx, sourceID)
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.background, cancel)()
	if s.inspectionSlots.request(ctx).wait(ctx) {
		answer, err = read(ctx, source)
	} else {
		err = ctx.Err()
	}
	switch {
	case err == nil, errors.As(err, new(*InvalidError)):
		return answer, err
	case s.background.Err() != nil:
		return answer, ErrStopping
	case ctx.Err() != nil:
		return answer, ctx.Err()
	case errors.As(err, new(blocks.ColumnError)):
		return answer, invalidf("column", "%v", err)
	default:
		return answer, UnreadableError{err}
	}
}

// KeyWeights is how the weight of a source's present files is spread over the values of a column.
type KeyWeights struct {
	blocks.KeyWeights
	// Warning is a sentence, set unless the files are known to have landed.
	Warning string `json:"warning,omitempty"`
}

// WeighKeys reads all of a source, and gives the n heaviest values of a column.
func (s *Service) WeighKeys(ctx context.Context, sourceID int64, column string, n int) (KeyWeights, error) {
	return inspect(ctx, s, sourceID, func(ctx context.Context, source Source) (KeyWeights, error) {
		if column == "" {
			return KeyWeights{}, invalidf("column", "give the name or the number of a column")
		}
		weights, err := blocks.WeighKeys(ctx, source.Path, column, n, s.options(source))
		if err != nil {
			return KeyWeights{}, err
		}
		warning, err := s.landingWarning(ctx, source)
		return KeyWeights{weights, warning}, err
	})
}

// LandingWarning is the [KeyWeights.Warning] for any other answer that is read from a source's present files.
func (s *Service) LandingWarning(ctx context.Context, sourceID int64) (string, error) {
	source, err := s.config.Store.Source(ctx, sourceID)
	if err != nil {
		return "", err
	}
	return s.landingWarning(ctx, source)
}

// landingWarning is "" if a source's files are still those that its last run saw land.
func (s *Service) landingWarning(ctx context.Context, source Source) (string, error) {
	inventory, err := s.config.Store.Inventory(ctx, Filter{IDs: []int64{source.ID}})
	if err != nil {
		return "", err
	}
	if len(inventory.Files) == 0 {
		return "", ErrNotFound
	}
	status := inventory.Statuses[0]
	run := status.LastRun
	current := s.checkedWeight(ctx, source, status.facts(), inventory.Files[0].Results)
	const consequence = ", so these figures may be those of an unfinished delivery."
	switch {
	case run != nil && (run.State == Waiting || run.NotLanded):
		return "The files have not landed" + consequence, nil
	case current.Stale == weight.FilesChanged:
		return "The files have changed since they were weighed" + consequence, nil
	case run == nil || run.SkippedLanding || current.Figures == nil || current.Stale != "" || current.Unchecked:
		return "The files are not known to have landed" + consequence, nil
	default:
		return "", nil
	}
}

// AdviseBlocks recommends a size of block for one of a source's files. File may be "" if it has only one.
func (s *Service) AdviseBlocks(ctx context.Context, sourceID int64, file string, budget blocks.Budget) (blocks.Advice, error) {
	return inspectTable(ctx, s, sourceID, file, func(_ context.Context, t *measure.IndexedFile) (blocks.Advice, error) {
		return blocks.Advise(t, budget), nil
	})
}

// CutBlocks lists the blocks, of that number of records each, in one of a source's files.
func (s *Service) CutBlocks(ctx context.Context, sourceID int64, file string, records int64) ([]blocks.Block, error) {
	return inspectTable(ctx, s, sourceID, file, func(ctx context.Context, t *measure.IndexedFile) ([]blocks.Block, error) {
		least := max(1, (t.Records+MaxBlocks-1)/MaxBlocks)
		if records < least {
			return nil, invalidf("records", "a block needs %s or more, to keep the list within a million blocks", wording.Plural(least, "record"))
		}
		cut := []blocks.Block{}
		for block, err := range blocks.Ranges(t, blocks.ByRecords(records)) {
			if err := errors.Join(err, ctx.Err()); err != nil {
				return nil, err
			}
			cut = append(cut, block)
		}
		return cut, nil
	})
}

// inspectTable is inspect for one file of a source, which it indexes first.
func inspectTable[T any](ctx context.Context, s *Service, sourceID int64, file string,
	use func(context.Context, *measure.IndexedFile) (T, error),
) (T, error) {
	return inspect(ctx, s, sourceID, func(ctx context.Context, source Source) (answer T, err error) {
		location := source.Path
		if file != "" {
			listed := s.config.FS.List(ctx, source.Path)
			if listed[0].Err != nil && listed[0].Path == source.Path {
				return answer, fmt.Errorf("%s: %w", source.Path, listed[0].Err)
			}
			if !slices.ContainsFunc(listed, func(e storage.Entry) bool { return e.Path == file && e.Role == storage.Data }) {
				return answer, invalidf("file", "%s is not one of the files of %s; weigh the source again", file, source.Name)
			}
			location = file
		}
		t, err := measure.OpenIndexed(ctx, location, s.options(source))
		if err != nil {
			return answer, fmt.Errorf("%s: %w", location, err)
		}
		defer t.File.Close()
		return use(ctx, t)
	})
}
