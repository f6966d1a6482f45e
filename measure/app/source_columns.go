package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/columns"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// SourceColumns is the columns of one table of a source, as it was last weighed.
type SourceColumns struct {
	columns.Table
	SampledAt time.Time `json:"sampled_at"`
}

// columnsKey is equal for the same table of the same version of a file, read with the same settings.
type columnsKey struct {
	table                        weight.TableID
	path, folderVersion, setting string
}

var errFileChanged = errors.New("it has changed since it was weighed; weigh the source again")

// Columns samples one of the tables that a source's weight lists, by its path. For "" it takes the first that was weighed.
// The answer is kept until the file changes.
func (s *Service) Columns(ctx context.Context, sourceID int64, file string) (SourceColumns, error) {
	status, err := s.SourceStatus(ctx, sourceID)
	if err != nil {
		return SourceColumns{}, err
	}
	wanted, err := s.findWeighed(ctx, status, file)
	if err != nil {
		return SourceColumns{}, err
	}
	table := wanted.Table
	if err := s.checkUnchanged(ctx, status.Source, table); err != nil {
		return SourceColumns{}, err
	}
	key := columnsKey{
		table: weight.IdentifyTable(table.File(), table.Identity, table.Member, table.Format.JSONKey),
		path:  table.Path, folderVersion: table.FolderVersion, setting: versionOf([]any{status.Format, table.Identity}),
	}
	for {
		found, err := s.columns.get(0, key, func() (SourceColumns, error) {
			return inspect(ctx, s, sourceID, func(ctx context.Context, _ Source) (SourceColumns, error) {
				return s.sampleColumns(ctx, status.Source, wanted)
			})
		})
		// A caller who leaves stops the read, so another who waited for it starts again.
		if ctx.Err() != nil || !errors.Is(err, context.Canceled) {
			return found, err
		}
	}
}

func (s *Service) findWeighed(ctx context.Context, status SourceStatus, path string) (measure.RowsWanted, error) {
	var failure error
	for page := (Page{Limit: 200}); ; page.Offset += page.Limit {
		files, err := s.FilesOf(ctx, status.Weights, page)
		if err != nil {
			return measure.RowsWanted{}, err
		}
		for _, file := range plan.Files(weight.Results{Counted: files.Counted, Estimated: files.Estimated}) {
			switch {
			case path != "" && path != file.Path:
			case file.Size != nil:
				return target.Wanted(file, target.SizeBudget.TableBytes), nil
			case failure == nil:
				failure = fmt.Errorf("%s: %s", file.Path, file.Error)
			}
		}
		switch {
		case page.Offset+page.Limit < files.Total:
		case failure != nil:
			return measure.RowsWanted{}, UnreadableError{failure}
		case files.Total == 0:
			return measure.RowsWanted{}, UnreadableError{fmt.Errorf("%s has no weight yet; weigh it first", status.Name)}
		default:
			return measure.RowsWanted{}, invalidf("file", "%s is not one of the files of %s; weigh the source again", path, status.Name)
		}
	}
}

// checkUnchanged lists the file through the served folders, so a kept answer is not given once the file is out of reach.
func (s *Service) checkUnchanged(ctx context.Context, source Source, table weight.Outcome) error {
	listCtx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	entries, err := measure.List(listCtx, []string{table.File()}, s.options(source))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New(timeoutMessage)
	case err != nil:
		return err
	case len(entries) == 0:
		err = errFileChanged
	case entries[0].Err != nil:
		err = entries[0].Err
	case entries[0].Identity != table.Identity:
		err = errFileChanged
	default:
		return nil
	}
	return UnreadableError{fmt.Errorf("%s: %w", table.File(), err)}
}

func (s *Service) sampleColumns(ctx context.Context, source Source, wanted measure.RowsWanted) (SourceColumns, error) {
	samples, err := columns.Sample(ctx, []measure.RowsWanted{wanted}, s.options(source))
	if err != nil {
		return SourceColumns{}, err
	}
	if samples[0].Error != "" {
		return SourceColumns{}, fmt.Errorf("%s: %s", samples[0].Path, samples[0].Error)
	}
	return SourceColumns{Table: columns.NewTable(samples...), SampledAt: time.Now().UTC()}, s.checkUnchanged(ctx, source, wanted.Table)
}
