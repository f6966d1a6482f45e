package email

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"

	"github.com/wneessen/go-mail/smtp"

	"github.com/weighbridge/weighbridge/measure/channel"
)

// maxReplyBytes bounds all that a server says, since the client keeps a reply of any length in memory.
const maxReplyBytes = 1 << 20

type limitedConn struct {
	net.Conn
	replies io.Reader
}

func (c limitedConn) Read(p []byte) (int, error) { return c.replies.Read(p) }

// Send takes the steps of SMTP itself, since go-mail's client sends to nobody if one recipient is refused.
func (s sender) Send(ctx context.Context, message channel.Message) *channel.Failure {
	text, err := s.compose(message)
	if err != nil {
		return &channel.Failure{Reason: "the message cannot be written as mail", Refused: true}
	}
	conn, err := channel.Dial(ctx, "tcp", s.hostPort)
	if err != nil {
		return channel.Unreachable(ctx, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })

	client, failure := s.greet(ctx, limitedConn{conn, io.LimitReader(conn, maxReplyBytes)})
	if failure == nil && s.password != "" {
		failure = s.signIn(ctx, client)
	}
	if failure != nil {
		return failure
	}
	return s.transfer(ctx, client, text)
}

func (s sender) greet(ctx context.Context, conn net.Conn) (*smtp.Client, *channel.Failure) {
	config := &tls.Config{ServerName: s.host, RootCAs: s.authorities}
	if s.encryption == fromTheStart {
		conn = tls.Client(conn, config)
	}
	client, err := smtp.NewClient(conn, s.host)
	if err == nil {
		err = client.Hello(ownName())
	}
	if err != nil || s.encryption != afterStartTLS {
		return client, failureOf(ctx, "the greeting", err)
	}
	if offered, _ := client.Extension("STARTTLS"); !offered {
		return nil, &channel.Failure{
			Reason: "the mail server does not offer TLS, so nothing was sent; for a relay that needs no password, add tls=none to the URL",
		}
	}
	return client, failureOf(ctx, "STARTTLS", client.StartTLS(config))
}

func (s sender) signIn(ctx context.Context, client *smtp.Client) *channel.Failure {
	_, offered := client.Extension("AUTH")
	var auth smtp.Auth
	switch ways := strings.Fields(strings.ToUpper(offered)); {
	case slices.Contains(ways, "PLAIN"):
		auth = smtp.PlainAuth("", s.user, s.password, s.host, false)
	case slices.Contains(ways, "LOGIN"):
		auth = smtp.LoginAuth(s.user, s.password, s.host, false)
	default:
		return &channel.Failure{Reason: "the mail server takes no password by AUTH PLAIN or LOGIN"}
	}
	return failureOf(ctx, "the user and password", client.Auth(auth))
}

func (s sender) transfer(ctx context.Context, client *smtp.Client, text []byte) *channel.Failure {
	if err := client.Mail(envelope(s.from)); err != nil {
		return failureOf(ctx, "the sender's address", err)
	}
	var refusal *channel.Failure
	var accepted int
	for i, to := range s.to {
		switch failure := failureOf(ctx, fmt.Sprintf("recipient %d", i+1), client.Rcpt(envelope(to))); {
		case failure == nil:
			accepted++
		case failure.Refused:
			refusal = failure
		default:
			return failure
		}
	}
	if accepted == 0 {
		return refusal
	}
	if err := writeData(client, text); err != nil {
		return failureOf(ctx, "the message", err)
	}
	_ = client.Quit() // The server has the message.
	if refusal != nil {
		refusal.Partial = true
		refusal.Reason += fmt.Sprintf("; it was sent to %d of %d", accepted, len(s.to))
	}
	return refusal
}

func writeData(client *smtp.Client, text []byte) error {
	data, err := client.Data()
	if err != nil {
		return err
	}
	if _, err := data.Write(text); err != nil {
		return err
	}
	return data.Close()
}

// envelope is an address in angle brackets, with no name.
func envelope(address *mail.Address) string {
	return (&mail.Address{Address: address.Address}).String()
}

// failureOf gives only the code of a reply, whose text may repeat the password.
func failureOf(ctx context.Context, step string, err error) *channel.Failure {
	if err == nil {
		return nil
	}
	reply, ok := errors.AsType[*textproto.Error](err)
	if !ok {
		return channel.Unreachable(ctx, err)
	}
	return &channel.Failure{Reason: fmt.Sprintf("the mail server answered %d to %s", reply.Code, step), Refused: reply.Code >= 500}
}
