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
	newCluster(t, dir)
	return startPostgres(t, dir, "5432", "-h", "")
}

// postgresPrograms is "" if they are on the PATH, which Debian keeps them off.
func postgresPrograms() string {
	installed, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(installed) == 0 {
		return ""
	}
	return filepath.Dir(installed[len(installed)-1])
}

// newCluster makes a server's data folder in dir.
func newCluster(t testing.TB, dir string) (data string) {
	t.Helper()
	must(t, os.Chmod(dir, 0o777)) //nolint:gosec // The server may run as another user.
	data = filepath.Join(dir, "data")
	run(t, withoutRoot(t, dir, filepath.Join(postgresPrograms(), "initdb"), "--pgdata", data, "--username", "postgres",
		"--auth", "trust", "--encoding", "UTF8", "--no-locale", "--no-sync"))
	return data
}

func startPostgres(t testing.TB, dir, port string, flags ...string) *Server {
	t.Helper()
	s := &Server{
		programs: postgresPrograms(),
		client:   "psql", login: []string{"--host", dir, "--port", port, "--username", "postgres"},
		query: []string{"--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set", "ON_ERROR_STOP=1"},
		url:   "postgres://postgres@/%s?host=" + dir,
	}
	flags = append(flags, "-D", filepath.Join(dir, "data"), "-k", dir, "-p", port, "-F")
	s.serve(t, withoutRoot(t, dir, filepath.Join(s.programs, "postgres"), flags...), syscall.SIGQUIT, "postgres")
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
