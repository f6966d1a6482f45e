package app

import (
	"context"
	"errors"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// previewTimeout is as long as someone at a form will wait for a preview or a listing.
const previewTimeout = 10 * time.Second

const noAnswer = "gave no answer in time; check its drive"

// Preview reads the start of the first file of a source, which need not be stored.
func (s *Service) Preview(ctx context.Context, source Source) (measure.FilePreview, error) {
	if err := s.validateSource(source); err != nil {
		return measure.FilePreview{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	preview, err := measure.Preview(ctx, source.Path, s.options(source))
	if errors.Is(err, context.DeadlineExceeded) {
		return measure.FilePreview{Outcome: weight.Outcome{
			Path: source.Path, Status: storage.StatusTimedOut, Error: noAnswer,
		}}, nil
	}
	return preview, err
}

// Browse lists the subfolders and data files of a served folder.
func (s *Service) Browse(ctx context.Context, folder string) ([]storage.Child, error) {
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	children, err := s.config.FS.Browse(ctx, folder)
	return children, pathError(folder, err)
}

func pathError(path string, err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return invalidf("path", "%s: %s", path, noAnswer)
	case errors.As(err, new(*storage.Error)):
		return invalidf("path", "%s: %v", path, err)
	default:
		return err
	}
}
