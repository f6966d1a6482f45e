package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"

	"github.com/weighbridge/weighbridge/measure/durable"
	"github.com/weighbridge/weighbridge/store"
)

const tokenVariable = "WEIGHBRIDGE_TOKEN"

// What the data folder holds.
const (
	databaseFile = "weighbridge.db"
	tokenFile    = "token"
	lockFile     = "lock"
)

func findDataDir(chosen string) (string, error) {
	if chosen != "" {
		return filepath.Abs(chosen)
	}
	base, err := userDataDir()
	if err != nil {
		return "", fmt.Errorf("cannot find your data directory (%w); name a folder with --data", err)
	}
	return filepath.Join(base, "weighbridge"), nil
}

func userDataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	switch runtime.GOOS {
	case "windows":
		return os.UserCacheDir() // %LocalAppData%; the roaming folder is no place for a database.
	case "darwin":
		return os.UserConfigDir() // ~/Library/Application Support
	default:
		home, err := os.UserHomeDir()
		return filepath.Join(home, ".local", "share"), err
	}
}

// lockDataDir keeps a second server from marking this one's runs as interrupted. The system drops
// the lock when the process ends, however it ends.
func lockDataDir(dir string) (unlock func() error, err error) {
	inUse := fmt.Errorf("another Weighbridge is using the data folder %s; stop it, or choose another folder with --data", dir)
	// The folder's own lock outlasts the deletion of the lock file. Windows and NFS cannot lock a folder,
	// so after an error the file's lock serves alone.
	folder := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	locked, err := folder.TryLock()
	if err == nil && !locked {
		return nil, inUse
	}
	file := flock.New(filepath.Join(dir, lockFile))
	locked, err = file.TryLock()
	switch {
	case err != nil:
		return nil, errors.Join(fmt.Errorf("lock the data folder: %w", err), folder.Unlock())
	case !locked:
		return nil, errors.Join(inUse, folder.Unlock())
	default:
		return func() error { return errors.Join(file.Unlock(), folder.Unlock()) }, nil
	}
}

// loadToken reads the token, or makes one at the first start. File is "" for a token from the environment.
func loadToken(dir string) (token, file string, err error) {
	token = strings.TrimSpace(os.Getenv(tokenVariable))
	if token != "" {
		return token, "", nil
	}
	file = filepath.Join(dir, tokenFile)
	kept, err := os.ReadFile(file)
	token = strings.TrimSpace(string(kept))
	if token == "" && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		token = rand.Text()
		err = durable.WriteFile(file, func(w io.Writer) error {
			_, err := fmt.Fprintln(w, token)
			return err
		})
	}
	if err == nil {
		err = keepPrivate(file)
	}
	if err != nil {
		return "", "", fmt.Errorf("keep the token: %w", err)
	}
	return token, file, nil
}

// keepPrivate makes a file readable only by its owner, which a copy or an editor may have undone. It
// leaves a file that is private already alone, since that may be a read-only secret.
func keepPrivate(file string) error {
	info, err := os.Stat(file)
	if err != nil || info.Mode().Perm()&0o077 == 0 {
		return err
	}
	return os.Chmod(file, 0o600)
}

func openDatabase(ctx context.Context, dir string) (*store.Store, error) {
	path := filepath.Join(dir, databaseFile)
	if err := createPrivate(path); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return store.Open(ctx, path)
}

// createPrivate makes an empty database file that only its owner can read, if there is none. SQLite
// would make one that everyone can read, and gives its journals the database's mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
