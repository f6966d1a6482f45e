package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/durable"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/store"
)

// copyStep is how much of a file is copied between checks for Ctrl-C.
const copyStep = 64 << 20

func newBackupCommand() *cobra.Command {
	var data string
	cmd := &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy the web app's data to a new folder, even while it runs",
		Long: "Copy the database, uploads and samples to DIR, a new folder, whole or not at all. The server may be running.\n" +
			"The token is left out. To restore, copy DIR and give the copy to 'weighbridge serve --data'.",
		Example: `  weighbridge backup /mnt/backups/weighbridge-$(date +%F)`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" || storage.IsURL(args[0]) {
				return usageErrorf("name one new, local folder for the backup")
			}
			dataDir, err := findDataDir(data)
			if err != nil {
				return err
			}
			target := filepath.Clean(args[0])
			if err := backUp(cmd.Context(), dataDir, target); err != nil {
				return cmp.Or(cmd.Context().Err(), fmt.Errorf("no backup was made: %w", err))
			}
			return writeResult(cmd.OutOrStdout(), printable("Backed up "+dataDir+" to "+target)+"\n")
		},
	}
	cmd.Flags().StringVar(&data, "data", "", "back up the data folder `DIR` (default: weighbridge in your data directory)")
	return cmd
}

func backUp(ctx context.Context, dataDir, target string) error {
	if _, err := os.Stat(filepath.Join(dataDir, databaseFile)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s; name the server's data folder with --data", dataDir, databaseFile)
	} else if err != nil {
		return err
	}
	if _, err := os.Lstat(target); err == nil {
		return fmt.Errorf("%s is in the way, and is never overwritten; name a new folder", target)
	}
	// The parent is not made, since a missing one may be a drive that is not mounted.
	parent := filepath.Dir(target)
	staging, err := os.MkdirTemp(parent, ".weighbridge-*.part")
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s", parent)
	} else if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }() // After the rename there is nothing to remove.
	if err := copyData(ctx, dataDir, staging); err != nil {
		return err
	}
	if err := os.Rename(staging, target); err != nil {
		return err
	}
	return durable.SyncFolders(parent)
}

// copyData copies the database first. An upload is whole before its source is stored, so every source
// in the copy then finds its file.
func copyData(ctx context.Context, from, to string) error {
	database := filepath.Join(to, databaseFile)
	if err := createPrivate(database); err != nil {
		return err
	}
	if err := store.Backup(ctx, filepath.Join(from, databaseFile), database); err != nil {
		return err
	}
	for _, folder := range app.ManagedFolders() {
		if err := copyTree(ctx, filepath.Join(from, folder), filepath.Join(to, folder)); err != nil {
			return err
		}
	}
	return durable.SyncFolders(to)
}

// copyTree skips hidden names, which are unfinished uploads, and files that are deleted during the copy.
func copyTree(ctx context.Context, from, to string) error {
	children, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := cmp.Or(err, os.Mkdir(to, 0o700)); err != nil {
		return err
	}
	for _, child := range children {
		source, target := filepath.Join(from, child.Name()), filepath.Join(to, child.Name())
		switch {
		case strings.HasPrefix(child.Name(), "."):
		case child.IsDir():
			err = copyTree(ctx, source, target)
		case child.Type().IsRegular():
			err = copyFile(ctx, source, target)
		}
		if err != nil {
			return err
		}
	}
	return durable.SyncFolders(to)
}

// copyFile keeps the modification time, so that a restored file is not taken for a new delivery.
func copyFile(ctx context.Context, from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // It was only read.
	info, err := source.Stat()
	if err != nil {
		return err
	}
	err = durable.WriteFile(to, func(target io.Writer) (err error) {
		for err == nil {
			_, err = io.CopyN(target, source, copyStep)
			err = cmp.Or(ctx.Err(), err)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return os.Chtimes(to, time.Time{}, info.ModTime())
}
