package dbtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Postgres starts a PostgreSQL server whose superuser and first database are both called postgres.
func Postgres(t testing.TB) *Server {
	t.Helper()
	dir := newFolder(t)
	s := &Server{
		client: "psql", login: []string{"--host", dir, "--username", "postgres"},
		query: []string{"--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set", "ON_ERROR_STOP=1"},
		url:   "postgres://postgres@/%s?host=" + dir,
	}
	// Debian keeps the server's programs off the PATH.
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(installed) > 0 {
		s.programs = filepath.Dir(installed[len(installed)-1])
	}
	must(t, os.Chmod(dir, 0o777)) //nolint:gosec // The server may run as another user.
	data := filepath.Join(dir, "data")
	run(t, withoutRoot(t, dir, filepath.Join(s.programs, "initdb"), "--pgdata", data, "--username", "postgres",
		"--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync"))
	server := withoutRoot(t, dir, filepath.Join(s.programs, "postgres"), "-D", data, "-k", dir, "-h", "", "-F")
	s.serve(t, server, syscall.SIGQUIT, "postgres")
	return s
}

// withoutRoot runs a program as nobody if the test runs as root, which PostgreSQL refuses.
func withoutRoot(t testing.TB, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	args = append([]string{find(t, program)}, args...)
	if os.Geteuid() == 0 {
		args = append([]string{find(t, "setpriv"), "--reuid", "nobody", "--regid", "nogroup", "--clear-groups"}, args...)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	return cmd
}

// MariaDB starts a MariaDB server with an empty database called test. Its clients include mariadb-dump and mydumper.
func MariaDB(t testing.TB) *Server {
	t.Helper()
	dir := newFolder(t)
	socket := "--socket=" + filepath.Join(dir, "socket")
	s := &Server{
		client: "mariadb", login: []string{socket, "--user=root"},
		query: []string{"--batch", "--skip-column-names", "--default-character-set=utf8mb4"},
		url:   "mysql://root@/%s?socket=" + filepath.Join(dir, "socket"),
	}
	// A server that starts deletes the temporary tables of any other that shares its --tmpdir.
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir, "--innodb-log-file-size=8M"}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	run(t, exec.Command(find(t, "mariadb-install-db"), append(options, "--auth-root-authentication-method=normal")...))
	options = append(options, socket, "--skip-networking", "--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0")
	// Debian's /usr/sbin is not on an ordinary user's PATH.
	program, err := exec.LookPath("/usr/sbin/mariadbd")
	if err != nil {
		program = find(t, "mariadbd")
	}
	s.serve(t, exec.Command(program, options...), os.Kill, "test")
	return s
}
