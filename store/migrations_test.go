package store

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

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

func TestAnUpgradeSetsTheClockOnlyForWatchedSourcesThatAreNotOverdue(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	db, err := connect(path, "")
	check(t, err)
	provider, err := migrator(db)
	check(t, err)
	_, err = provider.UpTo(t.Context(), 3)
	check(t, err)
	yesterday, tomorrow := time.Now().AddDate(0, 0, -1), time.Now().AddDate(0, 0, 1)
	for i, source := range []struct {
		watch bool
		due   time.Time
	}{{true, tomorrow}, {true, yesterday}, {false, tomorrow}} {
		_, err = db.ExecContext(t.Context(), `
			INSERT INTO sources (name, path, newest, settings_json, group_name, watch, landing_json, mount, own_file, search_text, created_ns, due_ns)
			VALUES (?, 'a.csv', 0, '{}', '', ?, '{}', '', '', '', 1, ?)`, strconv.Itoa(i), source.watch, source.due.UnixNano())
		check(t, err)
	}
	check(t, db.Close())

	s := open(t, path)
	due, _, err := s.FeedChecks(t.Context(), tomorrow)
	check(t, err)
	warned, err := s.SourceIDs(t.Context(), app.Filter{Status: "warned"})
	if err != nil || !slices.Equal(due, []int64{1}) || !slices.Equal(warned, []int64{2}) {
		t.Errorf("%v are checked and %v warned; %v", due, warned, err)
	}
}
