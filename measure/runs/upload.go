package runs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

const (
	uploadPrefix = "weighbridge-upload-"
	// maxFileNameBytes is the limit of most filesystems.
	maxFileNameBytes = 255
)

// Upload keeps a file in the data folder, and returns the ID of its new source. The source is added
// only once the file is whole; after an error, nothing is left.
func (s *Service) Upload(ctx context.Context, fileName string, content io.Reader) (id int64, err error) {
	// A hidden name could not be read.
	fileName = strings.TrimSpace(strings.TrimLeft(fileName[strings.LastIndexAny(fileName, `/\`)+1:], ". "))
	if err := checkText("name", fileName, MaxNameLength-len(" (1000)")); err != nil {
		return 0, err
	}
	if !filepath.IsLocal(fileName) || len(fileName) > maxFileNameBytes {
		return 0, invalidf("name", "give the file a name of 1 to %d bytes", maxFileNameBytes)
	}
	if err := os.MkdirAll(s.ownPath(uploadsFolder), 0o700); err != nil {
		return 0, err
	}
	// A folder for each upload lets two have one name.
	folder, err := os.MkdirTemp(s.ownPath(uploadsFolder), uploadPrefix)
	if err != nil {
		return 0, err
	}
	source := Source{Name: fileName, Path: filepath.Join(folder, fileName), OwnFile: filepath.Join(uploadsFolder, filepath.Base(folder))}
	defer func() {
		if err != nil {
			s.removeOwn(source.OwnFile)
		}
	}()
	if err := writeWhole(source.Path, content); err != nil {
		return 0, err
	}
	for n := 2; ; n++ {
		if id, err = s.AddSource(ctx, source); !errors.Is(err, ErrNameTaken) {
			return id, err
		}
		source.Name = fmt.Sprintf("%s (%d)", fileName, n)
	}
}

func writeWhole(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync() // Or a power cut could leave a source with half its file.
	}
	return errors.Join(err, file.Close())
}
