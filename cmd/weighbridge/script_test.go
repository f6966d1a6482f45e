package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/weighbridge/weighbridge/measure/sample"
)

// TestMain puts the test binary on the PATH as weighbridge.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"weighbridge": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or each of the many runs lingers for a second
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARG... runs weighbridge and requires that exit code.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if got := strconv.Itoa(exitCodeOf(ts.Exec("weighbridge", args[1:]...))); got != args[0] {
					ts.Fatalf("exit code %s, want %s", got, args[0])
				}
			},
			// sample SHAPE writes that shape's file and sets $RECORDS.
			"sample": func(ts *testscript.TestScript, _ bool, args []string) {
				records, err := writeSample(ts.MkAbs("."), args[0])
				ts.Check(err)
				ts.Setenv("RECORDS", strconv.FormatInt(records, 10))
			},
		},
	})
}

func exitCodeOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// writeSample writes a file that is too large for an estimate to count.
func writeSample(dir, shapeName string) (records int64, err error) {
	shape := sample.Shapes[slices.IndexFunc(sample.Shapes, func(s sample.Shape) bool { return s.Name == shapeName })]
	f, err := os.Create(filepath.Join(dir, shape.FileName))
	if err != nil {
		return 0, err
	}
	records, err = sample.Write(f, shape, 100_000_000, 1)
	return records, errors.Join(err, f.Close())
}
