package app

import (
	"math/rand/v2"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
)

// MessageState is where a message is in its channel's queue.
//
// A receiver that is down and one that dislikes a single message can give the same answers. What tells them apart is
// whether a later message gets through. So an outage of any length keeps the order, and sets nothing aside.
type MessageState string

// The states, as they are stored.
const (
	// MessageQueued holds back the later messages.
	MessageQueued MessageState = "queued"
	// MessageStuck has failed so often that, each time it fails again, the next queued message is tried too.
	MessageStuck MessageState = "stuck"
	// MessageOvertaken was stuck when a later message got through, and has one more attempt.
	MessageOvertaken MessageState = "overtaken"
	// MessageUndelivered is set aside until a user retries or discards it.
	MessageUndelivered MessageState = "undelivered"
)

const (
	firstRetryAfter  = time.Second
	longestRetryWait = 5 * time.Minute
	// A message is stuck after this many refusals, or this many failures of any sort (about an hour's worth).
	stuckAfterRefusals = 5
	stuckAfterAttempts = 20
)

// OutboxMessage is a message that its receiver has not taken yet.
type OutboxMessage struct {
	ID int64 `json:"-"`
	// PublicID is the ID that the receiver sees.
	PublicID string       `json:"id"`
	Title    string       `json:"title"`
	State    MessageState `json:"state"`
	Attempts int          `json:"attempts"`
	Refusals int          `json:"-"`
	// RetryAt is zero if it is due.
	RetryAt time.Time `json:"retry_at,omitzero"`
	Error   string    `json:"error,omitempty"`
}

func (m OutboxMessage) due() bool { return m.ID != 0 && !m.RetryAt.After(time.Now()) }

// failed returns the message as it is after another failed attempt.
func (m OutboxMessage) failed(failure channel.Failure) OutboxMessage {
	m.Attempts++
	if failure.Refused {
		m.Refusals++
	}
	m.Error = failure.Reason
	wait := min(firstRetryAfter<<min(m.Attempts-1, 16), longestRetryWait)
	m.RetryAt = time.Now().Add(max(wait-rand.N(wait/10), failure.RetryAfter))
	switch {
	case m.State == MessageOvertaken:
		if failure.RetryAfter == 0 {
			m.State, m.RetryAt = MessageUndelivered, time.Time{}
		}
	case failure.RetryAfter > 0: // The receiver wants no message at all until then.
		m.State = MessageQueued
	case failure.Refused && m.Refusals >= stuckAfterRefusals, m.Attempts >= stuckAfterAttempts:
		m.State = MessageStuck
	default:
		m.State = MessageQueued
	}
	return m
}
