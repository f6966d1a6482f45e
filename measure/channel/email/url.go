package email

import (
	"cmp"
	"errors"
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/weighbridge/weighbridge/measure/channel"
)

const maxRecipients = 50

// encryption is when a connection starts to use TLS.
type encryption int

const (
	afterStartTLS encryption = iota
	fromTheStart
	never
)

func open(text, _ string) (channel.Sender, error) {
	u, err := channel.ParseURL(text, "smtp", "smtps")
	if err != nil {
		return nil, err
	}
	// A plus is part of many addresses, and seldom meant as a space.
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	if err != nil || strings.Trim(u.Path, "/") != "" || u.Fragment != "" {
		return nil, errors.New("the URL must look like " + example + "; in a password, write / ? and # as %2F %3F and %23")
	}
	for name, values := range query {
		if name != "to" && (name != "from" && name != "tls" || len(values) > 1) {
			return nil, errors.New("the URL takes to=, one from= and one tls=, and nothing else")
		}
	}
	s := sender{host: u.Hostname(), user: u.User.Username()}
	s.password, _ = u.User.Password()
	if (s.user == "") != (s.password == "") {
		return nil, errors.New("give both a user and a password, or neither")
	}
	if err := cmp.Or(s.setAddresses(query), s.setEncryption(u, query.Get("tls"))); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *sender) setAddresses(query url.Values) (err error) {
	s.to, err = mail.ParseAddressList(strings.Join(query["to"], ","))
	if err != nil || len(s.to) == 0 || len(s.to) > maxRecipients {
		return errors.New("the URL must name from 1 to 50 recipients, as in ?to=ops@example.com,data@example.com")
	}
	from := query.Get("from")
	if from == "" && strings.Contains(s.user, "@") {
		from = s.user
	}
	s.from, err = mail.ParseAddress(cmp.Or(from, "weighbridge@"+ownName()))
	if err != nil {
		return errors.New("the URL must name one sender, as in &from=weighbridge@example.com")
	}
	s.from.Name = cmp.Or(s.from.Name, "Weighbridge")
	return nil
}

func (s *sender) setEncryption(u *url.URL, choice string) error {
	port := "587"
	choice = strings.ToLower(choice)
	address, _ := netip.ParseAddr(s.host) // A name gives the zero address, which is not loopback.
	onThisMachine := address.IsLoopback() || strings.EqualFold(s.host, "localhost")
	switch {
	case choice != "" && (choice != "none" || u.Scheme == "smtps"):
		return errors.New("tls= can only be none, and only with smtp://")
	case choice == "none" && s.password != "":
		return errors.New("a password is never sent without TLS; remove tls=none or the password")
	case choice == "none", u.Scheme == "smtp" && onThisMachine && s.password == "":
		s.encryption, port = never, "25"
	case u.Scheme == "smtps", u.Port() == "465":
		s.encryption, port = fromTheStart, "465"
	}
	s.hostPort = net.JoinHostPort(s.host, cmp.Or(u.Port(), port))
	return nil
}

func ownName() string {
	name, _ := os.Hostname() // It is "" after an error.
	return cmp.Or(name, "localhost")
}
