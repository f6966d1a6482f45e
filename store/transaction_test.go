package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestAChangeAndItsEventsAreStoredTogetherOrNotAtAll(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	for name, c := range map[string]struct {
		events []app.Event
		err    error
	}{
		"no event":               {},
		"an event with no actor": {events: []app.Event{testEvent, {Action: app.SourceAdded}}},
		"a change that fails":    {[]app.Event{testEvent}, errors.New("failed")},
	} {
		err := s.Update(t.Context(), func(tx app.Tx) ([]app.Event, error) {
			_, err := tx.AddSource(app.Source{Name: name, Path: name})
			check(t, err)
			return c.events, c.err
		})
		sources, _ := s.Sources(t.Context(), app.Filter{})
		last, _ := s.LastEventID(t.Context())
		if err == nil || len(sources) > 0 || last > 0 {
			t.Errorf("%s left %d sources and %d events, with the error %v", name, len(sources), last, err)
		}
	}
	addSource(t, s, "a")
	last, err := s.LastEventID(t.Context())
	if last != 1 || err != nil {
		t.Errorf("after a good change the last event is %d, %v", last, err)
	}
}

func TestAChangeIsSyncedEvenAfterProgressThatWasNot(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "test.db"))
	var level int
	readLevel := func() error { return s.writeConn.QueryRowContext(t.Context(), `PRAGMA synchronous`).Scan(&level) }
	const normal, full = 1, 2
	for range 3 {
		update(t, s, func(app.Tx) error { return readLevel() })
		if level != full {
			t.Errorf("a change has level %d", level)
		}
		check(t, s.UpdateProgress(t.Context(), func(app.ProgressWriter) error { return readLevel() }))
		if level != normal {
			t.Errorf("progress has level %d", level)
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
				err := s.transact(b.Context(), synced, func(t transaction) error {
					return t.exec(`INSERT INTO sign_ins VALUES (randomblob(32), 0)`)
				})
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
