// Package dbtest starts real database servers for tests. Each listens on a socket in a folder of its
// own, and is stopped when the test ends.
package dbtest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

// Server runs the client programs of one database server.
type Server struct {
	// programs is the folder of the client programs, or "" if they are on the PATH.
	programs string
	// login are the flags that connect a client, and query those that make the SQL client print bare values.
	login, query []string
	client       string
	// url has %s in place of the database's name.
	url string
}

// URL names a database of the server, as a user would.
func (s *Server) URL(database string) string { return fmt.Sprintf(s.url, database) }

// Run runs a client program, such as pg_dump or mariadb-dump, and returns its output.
func (s *Server) Run(t testing.TB, program string, args ...string) []byte {
	t.Helper()
	return run(t, s.command(t, program, args...))
}

// SQL runs statements in a database, and returns what they print with no headings.
func (s *Server) SQL(t testing.TB, database, statements string) string {
	t.Helper()
	cmd := s.command(t, s.client, append([]string{database}, s.query...)...)
	cmd.Stdin = strings.NewReader(statements)
	return strings.TrimSpace(string(run(t, cmd)))
}

// Count is the server's own count of a table, whose name must be quoted as its SQL needs.
func (s *Server) Count(t testing.TB, database, table string) int64 {
	t.Helper()
	n, err := strconv.ParseInt(s.SQL(t, database, "SELECT count(*) FROM "+table), 10, 64)
	must(t, err)
	return n
}

func (s *Server) command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(find(t, filepath.Join(s.programs, program)), append(s.login[:len(s.login):len(s.login)], args...)...)
}

// serve starts the server's process, and waits until it answers.
func (s *Server) serve(t testing.TB, server *exec.Cmd, stop os.Signal, database string) {
	t.Helper()
	var log bytes.Buffer
	server.Stderr = &log
	must(t, server.Start())
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	t.Cleanup(func() {
		if server.Process.Signal(stop) == nil {
			<-ended
		}
	})
	for s.command(t, s.client, database).Run() != nil {
		select {
		case err := <-ended:
			t.Fatalf("%s: %v\n%s", server.Path, err, &log)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// newFolder has a short name, since the path of a socket may have only about 100 bytes.
func newFolder(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "db") //nolint:usetesting // The folder of t.TempDir has a long name, and is closed to other users.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	return dir
}

func find(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		scantest.Lack(t, filepath.Base(program))
	}
	return path
}

func run(t testing.TB, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
