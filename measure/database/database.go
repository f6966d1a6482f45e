// Package database names a user's database without giving its password away. Each driver is a package
// below this one, so a program pays only for those that it imports.
package database

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"
)

// ConnectTimeout limits the making of a connection, unless the URL sets a limit of its own.
const ConnectTimeout = 10 * time.Second

// Kind is a family of servers. Its values are the names of their targets.
type Kind string

// The kinds of server. MariaDB is a MySQL.
const (
	Postgres Kind = "postgres"
	MySQL    Kind = "mysql"
)

// Database is a database on a server. Neither its name nor any of its errors holds a password.
type Database interface {
	Kind() Kind
	// String is the URL with only its user, address and database, which is safe to show and to store.
	String() string
	// Snapshot connects, and begins a transaction that can only read.
	Snapshot(ctx context.Context) (Snapshot, error)
}

// Errors about a URL never quote it, since the place of its password is not known.
var (
	errScheme = errors.New("a database is named by a URL that starts with postgres://, postgresql://, mysql:// or mariadb://")
	// ErrSyntax is for a URL that does not parse.
	ErrSyntax = errors.New("the URL is not of the form SCHEME://USER@HOST:PORT/DATABASE?NAME=VALUE&NAME=VALUE; " +
		"in a name or a password, write @ as %40, / as %2F, ? as %3F, # as %23, & as %26, = as %3D, % as %25 and a space as %20")
)

var patterns = sync.OnceValue(func() (p struct{ connection, password, login *regexp.Regexp }) {
	const password = `(?:password|passwd|pwd)\s*=`
	p.password = regexp.MustCompile(`(?i)` + password)
	p.login = regexp.MustCompile(`://.*:.*@`)
	p.connection = regexp.MustCompile(`(?i)://|^(?:jdbc|postgres\w*|mysql|mariadb):|:.*@|` + password + `|^\s*(?:host|dbname|user|service)\s*=[^/]*$`)
	return p
})

// LooksLikeConnection reports whether text may be meant to name a database, rightly or not: a URL of any
// scheme, user:password@host, or key=value settings. Such text must not be quoted in a message.
func LooksLikeConnection(text string) bool { return patterns().connection.MatchString(text) }

// HasPassword reports whether text is a URL of any scheme, or key=value settings, with what may be a password.
func HasPassword(text string) bool {
	return strings.ContainsAny(text, "@=") && (patterns().login.MatchString(text) || patterns().password.MatchString(text))
}

// KindOf reads a URL's scheme. It refuses a URL in which a part of the password could be taken for a user,
// host or database, since drivers and servers quote those.
func KindOf(url string) (Kind, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	kind, ok := map[string]Kind{"postgres": Postgres, "postgresql": Postgres, "mysql": MySQL, "mariadb": MySQL}[scheme]
	if !ok || scheme == url {
		return "", errScheme
	}
	login, address, hasLogin := strings.Cut(rest, "@")
	if !hasLogin {
		login, address = "", rest
	}
	user, _, _ := strings.Cut(login, ":")
	address, query, _ := strings.Cut(address, "?")
	shown := user + " " + address
	if strings.ContainsAny(login, "/?") || strings.Contains(address+query, "@") ||
		strings.Contains(strings.ToUpper(user), "%3A") || patterns().password.MatchString(shown) {
		return "", ErrSyntax
	}
	for setting := range strings.SplitSeq(query, "&") {
		if setting != "" && strings.Count(setting, "=") != 1 {
			return "", ErrSyntax
		}
	}
	return kind, nil
}
