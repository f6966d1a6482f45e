package dbtest

import (
	"fmt"
	"os"
	"regexp"
	"testing"
)

// AddUser makes a user who must give a password, and who has no privileges yet.
func (s *Server) AddUser(t testing.TB, name, password string) {
	t.Helper()
	if s.client != "psql" {
		// The anonymous user of a new server would match first.
		s.SQL(t, "test", fmt.Sprintf("DROP USER IF EXISTS ''@localhost; CREATE USER %s@localhost IDENTIFIED BY '%s'", name, password))
		return
	}
	rules := s.SQL(t, "postgres", fmt.Sprintf("CREATE USER %s PASSWORD '%s'; SHOW hba_file", name, password))
	must(t, os.WriteFile(rules, []byte("local all postgres trust\nlocal all all scram-sha-256\n"), 0o600))
	before := s.SQL(t, "postgres", "SELECT pg_conf_load_time()")
	s.SQL(t, "postgres", "SELECT pg_reload_conf()")
	for s.SQL(t, "postgres", "SELECT pg_conf_load_time()") == before {
		continue
	}
}

// URLAs is [Server.URL] for another login, such as "reader" or "reader:password".
func (s *Server) URLAs(login, database string) string {
	return regexp.MustCompile(`//\w+@`).ReplaceAllLiteralString(s.URL(database), "//"+login+"@")
}
