// Package channel sends messages to people and programs. Each kind of channel is a package below it.
package channel

// Message is what a channel sends. All of it is plain text, which a channel escapes as its format needs.
type Message struct {
	// ID is the same at each attempt, so that a receiver can drop a repeat.
	ID    string
	Title string
	Items []Item
	// Payload is the JSON body for a webhook.
	Payload any
}

// Item is a line of a message, with a link or "".
type Item struct{ Text, URL string }
