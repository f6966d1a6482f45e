package store

import (
	"context"
	"errors"
	"fmt"
)

// Backup writes a consistent copy of the database at path to target, a file that is empty or does not exist.
// A server may be using the database, and is not held up. The schema stays as it is, whatever its version.
func Backup(ctx context.Context, path, target string) error {
	db, err := readOnly(path)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `VACUUM INTO ?`, target)
	if err := errors.Join(err, db.Close()); err != nil {
		return fmt.Errorf("copy database %s: %w", path, err)
	}
	return nil
}
