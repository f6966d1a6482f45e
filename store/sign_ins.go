package store

import (
	"context"
	"time"
)

// AddSignIn remembers a signed-in browser until it expires, and forgets those that have.
func (s *Store) AddSignIn(ctx context.Context, digest []byte, expires time.Time) error {
	return s.write(ctx, func(ctx context.Context, tx *database) error {
		if _, err := tx.ExecContext(ctx, `DELETE FROM sign_ins WHERE expires_ns <= ?`, time.Now().UnixNano()); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO sign_ins (digest, expires_ns) VALUES (?, ?)`, digest, expires.UnixNano())
		return err
	})
}

// SignedIn reports whether that browser is remembered.
func (s *Store) SignedIn(ctx context.Context, digest []byte) (known bool, err error) {
	err = s.reader.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sign_ins WHERE digest = ? AND expires_ns > ?)`,
		digest, time.Now().UnixNano()).Scan(&known)
	return known, err
}

// DeleteSignIn forgets a browser.
func (s *Store) DeleteSignIn(ctx context.Context, digest []byte) error {
	return s.write(ctx, func(ctx context.Context, tx *database) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM sign_ins WHERE digest = ?`, digest)
		return err
	})
}
