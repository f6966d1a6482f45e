package store

import (
	"context"
	"time"
)

// SignedIn reports whether a sign-in has that digest and expires after now.
func (s *Store) SignedIn(ctx context.Context, digest []byte, now time.Time) (bool, error) {
	found, err := s.count(ctx, `sign_ins WHERE digest = ? AND expires_ns > ?`, digest, now.UnixNano())
	return found > 0, err
}

func (t transaction) AddSignIn(digest []byte, expires time.Time) error {
	return t.exec(`INSERT INTO sign_ins (digest, expires_ns) VALUES (?, ?)`, digest, expires.UnixNano())
}

func (t transaction) DeleteSignIn(digest []byte) error {
	return t.exec(`DELETE FROM sign_ins WHERE digest = ?`, digest)
}

func (t transaction) DeleteExpiredSignIns(now time.Time) error {
	return t.exec(`DELETE FROM sign_ins WHERE expires_ns <= ?`, now.UnixNano())
}
