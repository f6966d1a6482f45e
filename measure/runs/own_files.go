package runs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	samplesFolder = "samples"
	uploadsFolder = "uploads"
)

// OwnFolders are the folders below [Config.DataDir] in which a Service keeps files to weigh.
func OwnFolders() []string { return []string{samplesFolder, uploadsFolder} }

// Uploaded reports whether the source has a file that was uploaded.
func (s Source) Uploaded() bool { return filepath.Dir(s.OwnFile) == uploadsFolder }

func (s *Service) ownPath(name string) string { return filepath.Join(s.config.DataDir, name) }

// owns reports whether a source still names the sample or upload that it was made for.
func (s *Service) owns(source Source) bool {
	return source.OwnFile != "" && strings.HasPrefix(filepath.Clean(source.Path)+string(filepath.Separator),
		s.ownPath(source.OwnFile)+string(filepath.Separator))
}

func ownFiles(sources []Source) map[string]bool {
	names := map[string]bool{}
	for _, source := range sources {
		names[source.OwnFile] = true
	}
	return names
}

// sweep removes what a failure or a crash left in one of our folders without a source.
func (s *Service) sweep(folder string, sources []Source) {
	children, err := os.ReadDir(s.ownPath(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.config.Log.Warn("could not tidy the data folder", "error", err)
	}
	inUse := ownFiles(sources)
	for _, child := range children {
		if name := filepath.Join(folder, child.Name()); !inUse[name] && madeByUs(folder, child.Name()) {
			s.removeOwn(name)
		}
	}
}

// madeByUs spares the user's files, should the data folder be one that had such a subfolder already.
func madeByUs(folder, name string) bool {
	if folder == uploadsFolder {
		return strings.HasPrefix(name, uploadPrefix)
	}
	for _, file := range sampleFiles(0) {
		if file.shape.FileName == name {
			return true
		}
	}
	return false
}

func (s *Service) removeOwn(name string) {
	if err := os.RemoveAll(s.ownPath(name)); err != nil {
		s.config.Log.Warn("could not remove a file from the data folder", "error", err)
	}
}
