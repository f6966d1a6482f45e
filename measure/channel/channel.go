// Package channel sends messages to people and programs. Each kind of channel is a package below it.
package channel

import (
	"context"
	"strings"
	"time"
	"unicode"
)

// Timeout is how long one attempt to send may take.
const Timeout = 15 * time.Second

// Message is what a channel sends. All of it is plain text, which a channel escapes as its format needs.
type Message struct {
	// ID is the same at each attempt, so that a receiver can drop a repeat.
	ID    string
	Title string
	Items []Item
	// URL is the page that has all the items, for a channel with no room for them.
	URL string
	// Payload is the JSON body for a webhook.
	Payload any
}

// Item is a line of a message, with a link or "".
type Item struct {
	Text, URL string
	// Name, unless "", stands for the item where there is no room for its Text.
	Name string
}

// Kind is a way to send messages.
type Kind struct {
	// Name is stored, and Label is shown.
	Name, Label string
	// Example is a URL of this kind.
	Example string
	// Batches is set if people read the messages, so that events that come together should make one.
	Batches bool
	// NewSecret, unless nil, makes the key with which a channel signs.
	NewSecret func() string
	// Open checks a URL, and makes no connection. Its error quotes no part of the URL.
	Open func(url, secret string) (Sender, error)
}

// Sender sends to one receiver.
type Sender interface {
	// Receiver describes where messages go, with nothing secret.
	Receiver() string
	// Send makes one attempt, and returns nil if the receiver took the message.
	Send(ctx context.Context, message Message) *Failure
}

// Failure is why an attempt failed.
type Failure struct {
	// Reason is in our own words. It quotes neither the URL nor the receiver, which may repeat a secret.
	Reason string
	// Refused is set if the receiver said no, as opposed to being busy or out of reach.
	Refused bool
	// Partial is set if some recipients have the message, and the others were refused.
	Partial bool
	// RetryAfter is how long the receiver asked to be left alone, or 0.
	RetryAfter time.Duration
}

// OneLine puts a space for each character that would start a line, or turn the direction of what follows.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}
