package email

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
)

const signIn = "me%40a.example:p@ss%2Fword@"

var alert = channel.Message{ID: "msg_1", Title: "orders: late", Items: []channel.Item{{Text: "orders: late", URL: "https://a.example/1"}}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// server is aiosmtpd on loopback.
type server struct {
	t           *testing.T
	hostPort    string
	authorities *x509.CertPool
	output      *json.Decoder
}

type received struct {
	From, Text string
	To         []string
}

func startServer(t *testing.T, mode string) server {
	// Debian installs the package for its own Python, which may not be the first on the PATH.
	const python = "/usr/bin/python3"
	if exec.CommandContext(t.Context(), python, "-c", "import aiosmtpd").Run() != nil && os.Getenv("CI") == "" {
		t.Skip("this test needs python3-aiosmtpd")
	}
	lender := httptest.NewTLSServer(nil) // It has a certificate for 127.0.0.1.
	lender.Close()
	key := must(x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey))
	file := filepath.Join(t.TempDir(), "server.pem")
	must(0, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
	), 0o600))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	cmd := exec.CommandContext(ctx, python, "testdata/server.py", mode, file)
	s := server{t: t, authorities: x509.NewCertPool(), output: json.NewDecoder(must(cmd.StdoutPipe()))}
	must(0, cmd.Start())
	t.Cleanup(func() { cancel(); _ = cmd.Wait() })
	var port int
	if err := s.output.Decode(&port); err != nil {
		t.Fatalf("aiosmtpd did not start: %v", err)
	}
	s.hostPort = fmt.Sprint("127.0.0.1:", port)
	s.authorities.AddCert(lender.Certificate())
	return s
}

// send takes a URL with HOST in place of the server's address.
func (s server) send(url string, message channel.Message) *channel.Failure {
	opened := must(open(strings.Replace(url, "HOST", s.hostPort, 1), "")).(sender)
	opened.authorities = s.authorities
	return opened.Send(s.t.Context(), message)
}

func (s server) deliver(url string, message channel.Message) received {
	s.t.Helper()
	if failure := s.send(url, message); failure != nil {
		s.t.Fatalf("%s: %+v", url, failure)
	}
	return s.next()
}

func (s server) next() (got received) {
	must(0, s.output.Decode(&got))
	return got
}

func TestANameAddsNoHeaderOrRecipient(t *testing.T) {
	const name = "Zoë\r\nBcc: x@b.example\r\n.\r\n=?utf-8?q?=0A?="
	message := channel.Message{ID: "msg_1", Title: name, Items: []channel.Item{{Text: name, URL: "https://a.example/1"}}}
	got := startServer(t, "plain").deliver("smtp://HOST?to=a+feeds@a.example, Bo <b@a.example>&to=c@a.example&from=w@a.example", message)
	parsed := must(mail.ReadMessage(strings.NewReader(got.Text)))
	subject := must(new(mime.WordDecoder).DecodeHeader(parsed.Header.Get("Subject")))
	body := string(must(io.ReadAll(quotedprintable.NewReader(parsed.Body))))
	switch {
	case got.From != "w@a.example" || !slices.Equal(got.To, []string{"a+feeds@a.example", "b@a.example", "c@a.example"}):
		t.Errorf("from %s to %q", got.From, got.To)
	case parsed.Header.Get("Bcc") != "" || parsed.Header.Get("Message-Id") != "<msg_1@weighbridge.invalid>" || parsed.Header.Get("Date") == "":
		t.Errorf("the header is %q", parsed.Header)
	case !strings.HasPrefix(subject, "[Weighbridge] Zoë  Bcc:") || strings.ContainsAny(subject, "\r\n"):
		t.Errorf("the subject is %q", subject)
	case body != channel.OneLine(name)+"\r\nhttps://a.example/1\r\n":
		t.Errorf("the body is %q", body)
	}
}

func TestAPasswordGoesOnlyOverVerifiedTLS(t *testing.T) {
	for mode, scheme := range map[string]string{"starttls": "smtp", "login": "smtp", "tls": "smtps"} {
		s, url := startServer(t, mode), scheme+"://"+signIn+"HOST?to=a@a.example"
		if got := s.deliver(url, alert); got.From != "me@a.example" {
			t.Errorf("%s: from %s", mode, got.From)
		}
		wrong := s.send(scheme+"://me:hunter2@HOST?to=a@a.example", alert)
		if wrong == nil || wrong.Reason != "the mail server answered 535 to the user and password" {
			t.Errorf("%s: a wrong password gave %+v", mode, wrong)
		}
		s.authorities = x509.NewCertPool()
		if got := s.send(url, alert); got == nil || !strings.Contains(got.Reason, "TLS certificate") {
			t.Errorf("%s: an unknown authority gave %+v", mode, got)
		}
	}
	// This server would take the password in the clear.
	got := startServer(t, "plain").send("smtp://"+signIn+"HOST?to=a@a.example", alert)
	if got == nil || !strings.Contains(got.Reason, "does not offer TLS") {
		t.Errorf("with no TLS on offer, got %+v", got)
	}
}

func TestOneBadRecipientDoesNotSilenceTheOthers(t *testing.T) {
	s := startServer(t, "plain")
	for to, want := range map[string]channel.Failure{
		"gone@a.example":             {Reason: "the mail server answered 550 to recipient 1", Refused: true},
		"b@a.example,busy@a.example": {Reason: "the mail server answered 451 to recipient 2"},
		"gone@a.example,a@a.example": {Reason: "the mail server answered 550 to recipient 1; it was sent to 1 of 2", Refused: true, Partial: true},
	} {
		if got := s.send("smtp://HOST?to="+to, alert); got == nil || *got != want {
			t.Errorf("%s gave %+v", to, got)
		}
	}
	if got := s.next(); !slices.Equal(got.To, []string{"a@a.example"}) {
		t.Errorf("it went to %q", got.To)
	}
}

func TestASilentServerIsGivenUpOn(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { _ = listener.Close() }()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	got := must(open("smtp://"+listener.Addr().String()+"?to=a@a.example", "")).Send(ctx, alert)
	if got == nil || got.Refused || !strings.Contains(got.Reason, "in time") {
		t.Errorf("got %+v", got)
	}
}

func TestURLsChooseTLSUnlessToldOtherwise(t *testing.T) {
	for url, want := range map[string]sender{
		"smtp://m.example?":           {hostPort: "m.example:587", encryption: afterStartTLS},
		"smtp://m.example:25/?":       {hostPort: "m.example:25", encryption: afterStartTLS},
		"smtp://m.example:465?":       {hostPort: "m.example:465", encryption: fromTheStart},
		"SMTPS://m.example?":          {hostPort: "m.example:465", encryption: fromTheStart},
		"smtp://m.example?tls=None&":  {hostPort: "m.example:25", encryption: never},
		"smtp://[::1]?":               {hostPort: "[::1]:25", encryption: never},
		"smtp://me:secret@localhost?": {hostPort: "localhost:587", encryption: afterStartTLS},
	} {
		got := must(open(url+"to=a@a.example", "")).(sender)
		if got.hostPort != want.hostPort || got.encryption != want.encryption {
			t.Errorf("%s gave %+v", url, got)
		}
	}
	for url, want := range map[string]string{
		"mailto:hunter2@a.example":                             "must start with smtp://",
		"smtp://me:hunter2@m.example":                          "recipients",
		"smtp://m.example?to=hunter2":                          "recipients",
		"smtp://m.example?to=a@a.example%0D%0ABcc:b@a.example": "recipients",
		"smtp://m.example?to=a@a.example&from=hunter2":         "one sender",
		"smtp://m.example?to=a@a.example&hunter2=1":            "nothing else",
		"smtp://me:hunter2@m.example?to=a@a.example&tls=none":  "never sent without TLS",
		"smtp://hunter2@m.example?to=a@a.example":              "both a user and a password",
		"smtp://me:12/hunter2@m.example?to=a@a.example":        "%2F",
	} {
		if _, err := open(url, ""); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %q", url, err, want)
		}
	}
}
