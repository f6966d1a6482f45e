//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
)

const exampleFile = "testdata/examples/orders.csv"

func TestInterruptPrintsNoCount(t *testing.T) {
	for _, command := range []string{"count", "estimate"} {
		cmd := exec.CommandContext(t.Context(), "weighbridge", command, "-q", "-")
		var stdout, stderr strings.Builder
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		stdin, err := cmd.StdinPipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		// More than a pipe holds, so the program is reading by the time this returns.
		if _, err := stdin.Write(bytes.Repeat([]byte("1,2\n"), 1<<20)); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		code := exitCodeOf(cmd.Wait())
		if code != exitInterrupted || stdout.Len() > 0 {
			t.Errorf("%s: exit code %d, stdout %q, stderr %q", command, code, &stdout, &stderr)
		}
	}
}

func TestClosedPipeEndsQuietlyAndKeepsTheVerdict(t *testing.T) {
	for command, want := range map[string]int{"count --expect 3": exitDone, "count --expect 4": exitCheckFailed, "batch --by 1": exitDone} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		if err := reader.Close(); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "weighbridge", append(strings.Fields(command), exampleFile)...)
		var stderr strings.Builder
		cmd.Stdout, cmd.Stderr = writer, &stderr
		code := exitCodeOf(cmd.Run())
		if code != want || strings.Contains(stderr.String(), "pipe") {
			t.Errorf("%s: exit code %d, stderr %q", command, code, &stderr)
		}
		if err := writer.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestLostOutputIsAFailure(t *testing.T) {
	var stderr strings.Builder
	code := run(t.Context(), []string{"count", exampleFile}, nil, fullDisk{}, &stderr)
	if code != exitFailed || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("exit code %d, stderr %q", code, &stderr)
	}
}

func TestControlCharactersStayText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a\x1b[2J\r\u009b\u202eé.csv")
	if err := os.WriteFile(path, []byte("id,n\n1,2\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"count", path}, {"estimate", path + ".gone"}, {"count", "--json", path}, {"count", "--" + path}} {
		var output bytes.Buffer
		run(t.Context(), args, nil, &output, &output)
		text := output.String()
		if strings.ContainsAny(text, "\x1b\r\u009b\u202e") || !strings.Contains(text, `\u202eé.csv`) {
			t.Errorf("%q printed %q", args, text)
		}
		if args[1] == "--json" {
			var counts measure.Counts
			if err := json.NewDecoder(&output).Decode(&counts); err != nil || counts.Files[0].Path != path {
				t.Errorf("the JSON gave %+v, %v", counts, err)
			}
		}
	}
}
