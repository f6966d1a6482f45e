// Package email sends a message as plain text through an SMTP server.
package email

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"net/mail"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	example  = "smtp://user:password@mail.example.com?to=ops@example.com&from=weighbridge@example.com"
	maxItems = 500
)

// Kind is the email channel.
var Kind = channel.Kind{Name: "email", Label: "Email", Example: example, Batches: true, Open: open}

type sender struct {
	host, hostPort string
	user, password string
	encryption     encryption
	from           *mail.Address
	to             []*mail.Address
	// authorities is nil for the system's.
	authorities *x509.CertPool
}

func (s sender) Receiver() string {
	scheme := "smtp"
	if s.encryption == fromTheStart {
		scheme = "smtps"
	}
	return fmt.Sprintf("%s://%s, %s", scheme, s.hostPort, wording.Plural(len(s.to), "recipient"))
}

func (s sender) compose(message channel.Message) ([]byte, error) {
	m := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	m.FromMailAddress(s.from)
	m.ToMailAddress(s.to...)
	// A reader would decode what looks like an encoded word, which can hold a line break.
	m.Subject("[Weighbridge] " + strings.ReplaceAll(channel.OneLine(message.Title), "=?", "=\u200b?"))
	m.SetMessageIDWithValue(message.ID + "@weighbridge.invalid")
	m.SetGenHeader("Auto-Submitted", "auto-generated") // No out-of-office replies.
	m.SetBodyString(gomail.TypeTextPlain, body(message))
	var text bytes.Buffer
	_, err := m.WriteTo(&text)
	return text.Bytes(), err
}

func body(message channel.Message) string {
	items := message.Items
	if len(items) > maxItems {
		rest := channel.Item{Text: "And " + wording.Number(len(items)-maxItems) + " more.", URL: message.URL}
		items = append(items[:maxItems:maxItems], rest)
	}
	var paragraphs []string
	for _, item := range items {
		paragraphs = append(paragraphs, strings.TrimSpace(channel.OneLine(item.Text)+"\n"+item.URL))
	}
	return strings.Join(paragraphs, "\n\n") + "\n"
}
