package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

// openRelease opens a copy of the database that the first release made. The tests of cmd/weighbridge
// check all that it holds.
func openRelease(t *testing.T) *Store {
	content, err := os.ReadFile("../cmd/weighbridge/testdata/releases/first/weighbridge.db")
	check(t, err)
	path := filepath.Join(t.TempDir(), "test.db")
	check(t, os.WriteFile(path, content, 0o600))
	return open(t, path)
}

func TestTheReleasesDatabaseGainsAnEmptyEventLog(t *testing.T) {
	s := openRelease(t)
	before, err := s.Sources(t.Context(), app.Filter{})
	check(t, err)
	last, err := s.LastEventID(t.Context())
	if err != nil || last != 0 || len(before) < 10 {
		t.Fatalf("%d sources; the last event is %d, %v", len(before), last, err)
	}

	update(t, s, func(tx app.Tx) error { return tx.DeleteSources([]int64{before[0].ID}) })
	after, err := s.Sources(t.Context(), app.Filter{})
	check(t, err)
	last, err = s.LastEventID(t.Context())
	if err != nil || last != 1 || len(after) != len(before)-1 {
		t.Errorf("%d sources of %d are left; the last event is %d, %v", len(after), len(before), last, err)
	}
}

func TestDeletingASourceDeletesItsFileKeys(t *testing.T) {
	s := openRelease(t)
	keysOfFirst := func() int {
		n, err := s.count(t.Context(), `present_keys WHERE source_id = 1`)
		check(t, err)
		return n
	}
	before := keysOfFirst()
	update(t, s, func(tx app.Tx) error { return tx.DeleteSources([]int64{1}) })
	if before == 0 || keysOfFirst() != 0 {
		t.Errorf("%d keys of %d are left", keysOfFirst(), before)
	}
}
