package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/weighbridge/weighbridge/measure/durable"
)

const (
	// Each upload has its own folder, so that two uploads can have the same name. The folder has a hidden
	// name until the file is whole.
	uploadPrefix        = "weighbridge-upload-"
	partialUploadPrefix = "." + uploadPrefix
	// maxFileNameBytes is the limit of most filesystems.
	maxFileNameBytes = 255
)

// Upload keeps a file in the data folder, and returns the ID of its new source. The source is added
// only once the file is whole and on the disk; after an error, nothing is left. With weigh, a run starts too.
func (s *Service) Upload(ctx context.Context, actor Actor, fileName string, content io.Reader, weigh bool) (int64, error) {
	// Leading dots go too, since hidden files are never read.
	fileName = strings.TrimSpace(strings.TrimLeft(fileName[strings.LastIndexAny(fileName, `/\`)+1:], ". "))
	if err := checkText("name", fileName, MaxNameLength-len(" (1000)")); err != nil {
		return 0, err
	}
	if runtime.GOOS == "windows" && fileName != "" {
		fileName = windowsName(fileName)
	}
	if !filepath.IsLocal(fileName) || len(fileName) > maxFileNameBytes {
		return 0, invalidf("name", "give the file a name of 1 to %d bytes", maxFileNameBytes)
	}
	if err := s.addBackgroundTask(); err != nil {
		return 0, err
	}
	defer s.backgroundTasks.Done()

	code := strings.ToLower(rand.Text()[:12])
	partial := filepath.Join(uploadsFolder, partialUploadPrefix+code)
	whole := filepath.Join(uploadsFolder, uploadPrefix+code)
	if err := s.receive(partial, whole, fileName, content); err != nil {
		s.removeManaged(partial)
		s.removeManaged(whole)
		return 0, translateDiskFull(err)
	}
	id, err := s.addUpload(ctx, actor, whole, fileName)
	if err != nil {
		s.removeManaged(whole)
		return 0, err
	}
	if weigh {
		// The file is kept either way, and an error would make the client send it again.
		if _, err := s.StartRun(ctx, actor, id, RunRequest{Mode: Both}); err != nil {
			s.config.Log.Warn("an upload was kept, but not weighed", "source", id, "error", err)
		}
	}
	return id, nil
}

// windowsName replaces the characters and the device names that Windows does not allow in a file name.
func windowsName(name string) string {
	forbidden := strings.NewReplacer("<", "_", ">", "_", ":", "_", `"`, "_", "|", "_", "?", "_", "*", "_")
	name = forbidden.Replace(strings.TrimRight(name, ". "))
	if !filepath.IsLocal(name) { // a device, such as CON
		return "_" + name
	}
	return name
}

// addBackgroundTask makes Close wait for the caller, who must call s.backgroundTasks.Done.
func (s *Service) addBackgroundTask() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.background.Err() != nil {
		return ErrStopping
	}
	s.backgroundTasks.Add(1)
	return nil
}

func (s *Service) receive(partial, whole, fileName string, content io.Reader) error {
	if err := os.MkdirAll(s.dataPath(partial), 0o700); err != nil {
		return err
	}
	err := durable.WriteFile(filepath.Join(s.dataPath(partial), fileName), func(file io.Writer) error {
		_, err := io.Copy(file, content)
		return err
	})
	if err != nil {
		return err
	}
	if err := os.Rename(s.dataPath(partial), s.dataPath(whole)); err != nil {
		return err
	}
	return durable.SyncFolders(s.dataPath(whole), s.dataPath(uploadsFolder), s.config.DataDir)
}

func (s *Service) addUpload(ctx context.Context, actor Actor, folder, fileName string) (int64, error) {
	source := Source{Name: fileName, Path: filepath.Join(s.dataPath(folder), fileName), ManagedFile: folder}
	for n := 2; ; n++ {
		if id, err := s.AddSource(ctx, actor, source); !errors.Is(err, ErrNameTaken) {
			return id, err
		}
		source.Name = fmt.Sprintf("%s (%d)", fileName, n)
	}
}

// recoverUploads removes the uploads that were cut short. A whole upload with no source is given one,
// since it may be the only copy and the database may have been replaced.
func (s *Service) recoverUploads(ctx context.Context, sources []Source) {
	inUse := managedFiles(sources)
	for _, child := range s.listDataFolder(uploadsFolder) {
		folder := filepath.Join(uploadsFolder, child.Name())
		if strings.HasPrefix(child.Name(), partialUploadPrefix) {
			s.removeManaged(folder)
		}
		// os.Remove succeeds only for an empty folder.
		if !strings.HasPrefix(child.Name(), uploadPrefix) || inUse[folder] || os.Remove(s.dataPath(folder)) == nil {
			continue
		}
		for _, file := range s.listDataFolder(folder) {
			if strings.HasPrefix(file.Name(), ".") {
				continue
			}
			id, err := s.addUpload(ctx, ActorServer, folder, file.Name())
			if err != nil {
				s.config.Log.Warn("an upload has no source", "folder", folder, "error", err)
			} else {
				s.config.Log.Info("an upload had no source, and was given one", "folder", folder, "source", id)
			}
			break // Deleting a source deletes its folder, so a folder can have only one source.
		}
	}
}
