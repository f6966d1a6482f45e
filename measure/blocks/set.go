package blocks

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/weighbridge/weighbridge/measure/durable"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// syncsAtOnce lets the filesystem commit many small files together.
const syncsAtOnce = 32

// fileSet publishes the files of one split as a whole. No system call names many files at once, so a
// journal lies beside them from before the first until after the last. While it is there the folder
// has not landed, and if the process is killed it tells the next one which files to take back.
type fileSet struct {
	// folder stages files in a subfolder of the hidden one, which also holds the lock.
	folder  *Folder
	hidden  string
	lock    *flock.Flock
	journal string
}

// journalEntry records a file that a split wrote, so that a rollback can spare one that a user has since changed.
type journalEntry struct {
	Name       string `json:"name"`
	SizeBytes  int64  `json:"size_bytes"`
	ModifiedNS int64  `json:"modified_ns"`
}

func entryOf(path string) (journalEntry, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return journalEntry{}, err
	}
	return journalEntry{info.Name(), info.Size(), info.ModTime().UnixNano()}, nil
}

// beginSet undoes any killed split of source into dir, and starts a new one. The set must be closed.
func beginSet(dir, source string) (*fileSet, error) {
	if err := makeFolder(dir); err != nil {
		return nil, err
	}
	hidden := filepath.Join(dir, fmt.Sprintf(".weighbridge-%.8x.part", sha256.Sum256([]byte(source))))
	s := &fileSet{
		folder:  &Folder{dir, filepath.Join(hidden, "files")},
		hidden:  hidden,
		lock:    flock.New(filepath.Join(hidden, "lock")),
		journal: filename.SplitJournal(source),
	}
	if err := s.acquire(source); err != nil {
		return nil, err
	}
	if err := s.restart(); err != nil {
		return nil, cmp.Or(err, s.close())
	}
	return s, nil
}

// acquire takes the lock, which the system releases when its holder dies.
func (s *fileSet) acquire(source string) error {
	err := os.Mkdir(s.hidden, 0o700)
	isNew := err == nil
	if !isNew && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// Where the filesystem has no locks, only having created the hidden folder shows that no other split is running.
	locked, err := s.lock.TryLock()
	switch {
	case err != nil && !isNew:
		return fmt.Errorf("%w; if no other split of %s is running, remove %s", err, source, s.hidden)
	case err == nil && !locked:
		return fmt.Errorf("another split of %s is writing to %s; let it finish", source, s.folder.path)
	}
	return nil
}

func (s *fileSet) restart() error {
	if err := cmp.Or(s.rollBack(), s.folder.Close()); err != nil {
		return err
	}
	if err := os.Mkdir(s.folder.staging, 0o700); err != nil {
		return err
	}
	return s.writeJournal([]journalEntry{})
}

// writeJournal replaces the journal in one step, so that it is never found half written.
func (s *fileSet) writeJournal(entries []journalEntry) error {
	staged := s.folder.stagedPath(s.journal)
	if err := s.folder.Stage(s.journal, func(w io.Writer) error { return json.NewEncoder(w).Encode(entries) }); err != nil {
		return err
	}
	if err := durable.SyncFile(staged); err != nil {
		return err
	}
	return cmp.Or(os.Rename(staged, s.folder.Path(s.journal)), durable.SyncFolders(s.folder.path))
}

// commit publishes staged files. The last, their manifest, is named once the others are on the disk.
func (s *fileSet) commit(ctx context.Context, names []string) error {
	entries, err := s.syncStaged(ctx, names)
	if err != nil {
		return err
	}
	if err := s.writeJournal(entries); err != nil {
		return err
	}
	last := len(names) - 1
	for _, group := range [][]string{names[:last], names[last:]} {
		for _, name := range group {
			if err := cmp.Or(ctx.Err(), s.folder.Publish(name)); err != nil {
				return err
			}
		}
		if err := durable.SyncFolders(s.folder.path); err != nil {
			return err
		}
	}
	return cmp.Or(os.Remove(s.folder.Path(s.journal)), durable.SyncFolders(s.folder.path))
}

func (s *fileSet) syncStaged(ctx context.Context, names []string) ([]journalEntry, error) {
	entries := make([]journalEntry, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(syncsAtOnce)
	for i, name := range names {
		group.Go(func() (err error) {
			if err := ctx.Err(); err != nil {
				return err
			}
			staged := s.folder.stagedPath(name)
			if err := durable.SyncFile(staged); err != nil {
				return fmt.Errorf("%s was not written: %w", s.folder.Path(name), err)
			}
			entries[i], err = entryOf(staged)
			return err
		})
	}
	return entries, group.Wait()
}

// rollBack removes the files that a journal lists and that are still as they were written, and then
// the journal. After a commit there is none.
func (s *fileSet) rollBack() error {
	text, err := os.ReadFile(s.folder.Path(s.journal))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var entries []journalEntry
	if json.Unmarshal(text, &entries) != nil {
		return s.folder.inTheWay(s.journal)
	}
	// The manifest goes first, since it vouches for the rest.
	for _, written := range slices.Backward(entries) {
		path := s.folder.Path(written.Name)
		if found, err := entryOf(path); err != nil || found != written {
			continue
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	if err := durable.SyncFolders(s.folder.path); err != nil {
		return err
	}
	return os.Remove(s.folder.Path(s.journal))
}

// close takes back whatever was not committed. The lock goes before its file, which some systems
// cannot remove while it is open.
func (s *fileSet) close() error {
	return cmp.Or(s.rollBack(), s.folder.Close(), s.lock.Close(), os.RemoveAll(s.hidden))
}
