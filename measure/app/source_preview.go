package app

import (
	"context"
	"errors"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// previewTimeout is about as long as someone at a form will wait for a preview or a listing.
const previewTimeout = 10 * time.Second

const timeoutMessage = "gave no answer in time; check its drive"

// Preview is the start of a source's first file, and the dates in the names of its files.
type Preview struct {
	measure.FilePreview
	// Dated is set if the source's path has {date} in it, and finds some.
	Dated *DatedPath `json:"dated,omitempty"`
	// Suggestions could take the place of the source's path.
	Suggestions []DatedPath `json:"suggestions,omitempty"`
}

// Preview looks at a source, which need not be stored.
func (s *Service) Preview(ctx context.Context, source Source) (preview Preview, err error) {
	if err := s.validateSource(source); err != nil {
		return Preview{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	preview.FilePreview, err = measure.Preview(ctx, source.Path, s.options(source))
	if errors.Is(err, context.DeadlineExceeded) {
		preview.Outcome = weight.Outcome{Path: source.Path, Status: storage.StatusTimedOut, Error: timeoutMessage}
		return preview, nil
	}
	preview.Dated, preview.Suggestions = s.findDates(ctx, source)
	return preview, err
}

// ServedFolders lists the folders below which sources may lie.
func (s *Service) ServedFolders() []string { return s.config.FS.Roots() }

// Browse lists a folder's subfolders and then its data files. For "" it lists the served folders.
func (s *Service) Browse(ctx context.Context, folder string) (children []storage.Child, err error) {
	if folder == "" {
		for _, root := range s.ServedFolders() {
			children = append(children, storage.Child{Name: root, Path: root, Folder: true})
		}
		return children, nil
	}
	ctx, cancel := context.WithTimeout(ctx, previewTimeout)
	defer cancel()
	listed, err := s.config.FS.Browse(ctx, folder)
	var files []storage.Child
	for _, child := range listed {
		if child.Folder {
			children = append(children, child)
		} else {
			files = append(files, child)
		}
	}
	return append(children, files...), pathError(folder, err)
}

// pathError turns a failure to read a path into an error in the form's path field.
func pathError(path string, err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return invalidf("path", "%s: %s", path, timeoutMessage)
	case errors.As(err, new(*storage.Error)):
		return invalidf("path", "%s: %v", path, err)
	default:
		return err
	}
}
