package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	samplesFolder = "samples"
	uploadsFolder = "uploads"
	// closeWait is ample time for a cancelled run to close its file.
	closeWait = 2 * time.Second
)

// ManagedFolders are the folders below [Config.DataDir] that hold the samples and the uploads.
func ManagedFolders() []string { return []string{samplesFolder, uploadsFolder} }

// Uploaded reports whether the source has a file that was uploaded.
func (s Source) Uploaded() bool { return filepath.Dir(s.ManagedFile) == uploadsFolder }

func (s *Service) dataPath(name string) string { return filepath.Join(s.config.DataDir, name) }

// isManaged reports whether a source still names the sample or upload that it was made for.
func (s *Service) isManaged(source Source) bool {
	return source.ManagedFile != "" && strings.HasPrefix(filepath.Clean(source.Path)+string(filepath.Separator),
		s.dataPath(source.ManagedFile)+string(filepath.Separator))
}

func managedFiles(sources []Source) map[string]bool {
	names := map[string]bool{}
	for _, source := range sources {
		names[source.ManagedFile] = true
	}
	return names
}

// recoverManagedFiles makes the sources agree with the samples and uploads on the disk, after a crash,
// a move or a restore.
func (s *Service) recoverManagedFiles(ctx context.Context, sources []Source) error {
	s.sweepSamples(sources)
	s.recoverUploads(ctx, sources)
	return s.updateMovedPaths(ctx, sources)
}

// updateMovedPaths points uploads and samples at the data folder's present place. A new path leaves a source
// unweighed, so the sources that had weights are weighed again.
func (s *Service) updateMovedPaths(ctx context.Context, sources []Source) error {
	var moved []*Source
	var weighed []int64
	for _, source := range sources {
		at := strings.LastIndex(source.Path, string(filepath.Separator)+source.ManagedFile)
		if source.ManagedFile == "" || at < 0 {
			continue
		}
		path := s.dataPath(source.Path[at:])
		// A source of sample data keeps a path that is still served, since the user may have set that path.
		if path != source.Path && (source.Uploaded() || s.config.FS.Check(source.Path) != nil) {
			source.Path, source.Mount = path, ""
			moved = append(moved, &source)
			if source.LastRunID != 0 {
				weighed = append(weighed, source.ID)
			}
		}
	}
	if len(moved) == 0 {
		return nil
	}
	if err := s.saveSources(ctx, ActorServer, moved); err != nil {
		return err
	}
	s.config.Log.Info("the data folder has moved; its uploads and samples were given their new paths", "sources", len(moved))
	if _, err := s.StartRuns(ctx, ActorServer, weighed, RunRequest{Mode: Both}); err != nil {
		s.config.Log.Warn("could not weigh them again", "error", err)
	}
	return nil
}

func (s *Service) listDataFolder(folder string) []fs.DirEntry {
	children, err := os.ReadDir(s.dataPath(folder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.config.Log.Warn("could not tidy the data folder", "error", err)
	}
	return children
}

func (s *Service) removeManaged(name string) {
	remove := func() {
		if err := os.RemoveAll(s.dataPath(name)); err != nil {
			s.config.Log.Warn("could not remove a file from the data folder", "error", err)
		}
	}
	// Windows cannot remove an open file, and a cancelled run may still have an upload open. A sample
	// gets no second try, since a new sample may have taken its name by then.
	if filepath.Dir(name) != uploadsFolder {
		remove()
	} else if os.RemoveAll(s.dataPath(name)) != nil {
		time.AfterFunc(closeWait, remove)
	}
}
