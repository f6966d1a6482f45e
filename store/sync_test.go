package store

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
)

func TestAWriteIsSyncedEvenAfterOneThatWasNot(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	var level int
	readLevel := func(ctx context.Context, tx *database) error {
		return tx.direct.QueryRowContext(ctx, `PRAGMA synchronous`).Scan(&level)
	}
	const normal, full = 1, 2
	for range 3 {
		if check(t, s.transact(t.Context(), false, readLevel)); level != normal {
			t.Errorf("a step of a run has level %d", level)
		}
		if check(t, s.write(t.Context(), readLevel)); level != full {
			t.Errorf("a write has level %d", level)
		}
	}
}

// BenchmarkCommit shows what it costs to outlast a power cut.
func BenchmarkCommit(b *testing.B) {
	s, err := Open(b.Context(), filepath.Join(b.TempDir(), "test.db"))
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = s.Close() }()
	for _, synced := range []bool{false, true} {
		b.Run(fmt.Sprint("synced=", synced), func(b *testing.B) {
			for b.Loop() {
				err := s.transact(b.Context(), synced, func(ctx context.Context, tx *database) error {
					return touched(tx.ExecContext(ctx, `INSERT INTO sign_ins VALUES (randomblob(32), 0)`))
				})
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
