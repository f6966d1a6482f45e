package emit_test

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dbtest"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/emit"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// load is a folder of files with their schema.
type load struct {
	schema     string
	files      map[string]string
	settings   dialect.Settings
	workers    int
	ignoreKeys bool
}

// emit writes the files into dir, and returns their script.
func (l load) emit(t *testing.T, dir string) (string, error) {
	t.Helper()
	for name, text := range l.files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	opts := measure.Options{Format: l.settings}
	counts, err := measure.Count(t.Context(), []string{dir}, opts)
	must(t, err)
	var schema plan.Schema
	_, err = schema.Read(strings.NewReader(l.schema))
	must(t, err)
	p, err := plan.New(plan.Files(weight.Results{Counted: counts.Files}), &schema, plan.Options{Workers: l.workers})
	must(t, err)
	return emit.Psql(t.Context(), p, emit.Options{IgnoreKeys: l.ignoreKeys, Reading: func(weight.Outcome) measure.Options { return opts }})
}

func (l load) script(t *testing.T) string {
	t.Helper()
	script, err := l.emit(t, t.TempDir())
	must(t, err)
	return script
}

type database struct {
	*dbtest.Server
	name string
}

func (d database) sql(t *testing.T, statements string) string {
	t.Helper()
	return d.SQL(t, d.name, statements)
}

// reset leaves only the schema's tables.
func (d database) reset(t *testing.T, schema string) {
	t.Helper()
	d.sql(t, "DROP SCHEMA public CASCADE; CREATE SCHEMA public;"+schema)
}

func (d database) command(t *testing.T, shell, script string) *exec.Cmd {
	t.Helper()
	address, err := url.Parse(d.URL(d.name))
	must(t, err)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "load.sh"), []byte(script), 0o644))
	cmd := exec.Command(shell, "load.sh")
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "PGHOST="+address.Query().Get("host"), "PGUSER=postgres", "PGDATABASE="+d.name, "PGDATESTYLE=ISO")
	return cmd
}

// run returns what the script printed, which must end with a status.
func (d database) run(t *testing.T, shell, script string, status int) string {
	t.Helper()
	cmd := d.command(t, shell, script)
	out, err := cmd.CombinedOutput()
	if err != nil && !errors.As(err, new(*exec.ExitError)) || cmd.ProcessState.ExitCode() != status {
		t.Fatalf("%s: got %v, want status %d:\n%s", shell, err, status, out)
	}
	return string(out)
}

// numbered is a header and n rows, in each of which %d is the row's number.
func numbered(header, row string, n int) string {
	var text strings.Builder
	text.WriteString(header)
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, row, i)
	}
	return text.String()
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
