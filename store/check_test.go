package store

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestADatabaseThatCannotBeWrittenIsAFaultOfTheDisk(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "db"))
	err := s.transact(t.Context(), false, func(tx transaction) error {
		check(t, tx.exec(`PRAGMA query_only = 1`))
		defer func() { check(t, tx.exec(`PRAGMA query_only = 0`)) }()
		return tx.AdvanceChannels(1)
	})
	if !errors.Is(err, app.ErrDiskFault) {
		t.Errorf("got %v", err)
	}
}
