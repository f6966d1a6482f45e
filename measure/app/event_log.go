package app

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Actor is who made a change.
type Actor string

// The actors, as they are stored.
const (
	// ActorToken is a script that sent the server's token.
	ActorToken Actor = "token"
	// ActorBrowser is a signed-in browser.
	ActorBrowser Actor = "browser"
	// ActorWatch is the watch of a source, which starts a run at each new delivery.
	ActorWatch Actor = "watch"
	// ActorServer is the server itself, which ends runs and repairs the data folder at a start.
	ActorServer Actor = "server"
)

// Action is what an event records.
type Action string

// The actions, as they are stored. The subject of a run's event is the run's source.
const (
	SourceAdded   Action = "source.added"
	SourceEdited  Action = "source.edited"
	SourceDeleted Action = "source.deleted"

	RunQueued Action = "run.queued"
	// RunLandingSkipped is for an active run that was told to stop waiting for its files.
	RunLandingSkipped Action = "run.landing_skipped"
	RunEnded          Action = "run.ended"

	ReportCreated  Action = "report.created"
	ReportEdited   Action = "report.edited"
	ReportShared   Action = "report.shared"
	ReportUnshared Action = "report.unshared"
	ReportDeleted  Action = "report.deleted"

	RatesChanged  Action = "plan.rates_changed"
	SchemaChanged Action = "plan.schema_changed"
	TrialStarted  Action = "plan.trial_started"
	TrialEnded    Action = "plan.trial_ended"
	// TrialChanged is for a stored result that was removed, restored or moved with its group.
	TrialChanged Action = "plan.trial_changed"

	// HistoryPruned is for one transaction's worth of old runs and scheduled reports. Its subject is the server.
	HistoryPruned Action = "history.pruned"

	BrowserSignedIn  Action = "browser.signed_in"
	BrowserSignedOut Action = "browser.signed_out"
)

// Subject is what an event is about. Name is the name at the time, so it outlasts a deletion.
type Subject struct {
	// Kind is such as source, report or channel. A plan has no ID, and its Name is that of its group.
	Kind string
	ID   int64
	Name string
}

// Event is a row of the event log. It never holds a token, a cookie or a share code.
type Event struct {
	// ID rises in the order of the commits, and is never used again.
	ID      int64
	At      time.Time
	Actor   Actor
	Action  Action
	Subject Subject
	// Before and After are JSON objects with the subject's values. Either may be nil.
	Before, After json.RawMessage
}

// newEvent takes nil for a before or an after that the action does not have.
func newEvent(actor Actor, action Action, subject Subject, before, after any) Event {
	return Event{
		At: time.Now(), Actor: actor, Action: action, Subject: subject,
		Before: eventJSON(before), After: eventJSON(after),
	}
}

func eventJSON(values any) json.RawMessage {
	if values == nil {
		return nil
	}
	text, _ := json.Marshal(values) // Events hold only values that the Store also keeps as JSON.
	return text
}

// EventQuery chooses a page of the event log. For the next page, set AfterID to the last ID of this
// one, or set BeforeID to it when reading NewestFirst.
type EventQuery struct {
	// AfterID and BeforeID bound the IDs. 0 is no bound.
	AfterID, BeforeID int64
	// Action is "" for all actions.
	Action      Action
	NewestFirst bool
	Limit       int
}

// Events returns a page of the event log.
func (s *Service) Events(ctx context.Context, query EventQuery) ([]Event, error) {
	return s.config.Store.Events(ctx, query)
}

// LastEventID is the cursor from which to read only the events that are yet to come.
func (s *Service) LastEventID(ctx context.Context) (int64, error) {
	return s.config.Store.LastEventID(ctx)
}

// EventAppended returns a channel that closes when the log next grows. Take it before reading the log.
func (s *Service) EventAppended() <-chan struct{} { return s.appended.next() }

// commit is how every use case changes the Store: in one transaction with the events that record it.
func (s *Service) commit(ctx context.Context, change func(Tx) ([]Event, error)) error {
	if err := s.config.Store.Update(ctx, change); err != nil {
		if errors.Is(err, ErrDiskFull) || errors.Is(err, ErrDiskFault) {
			s.diskFull.notify()
		}
		return err
	}
	s.appended.notify()
	return nil
}
