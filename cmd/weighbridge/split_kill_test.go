//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const killedParts = 1500

// splitUntil starts a split, and stops its process as soon as the glob matches. It returns nil if the
// split had got past naming its parts by then.
func splitUntil(t *testing.T, args []string, out, glob string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "weighbridge", args...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	has := func(glob string) bool {
		found, _ := filepath.Glob(filepath.Join(out, glob))
		return len(found) > 0
	}
	for !has(glob) && !has("_t.csv.manifest.json") && t.Context().Err() == nil {
		continue
	}
	_ = cmd.Process.Signal(syscall.SIGSTOP) // It may have ended.
	if has(fmt.Sprintf("t-%d.csv", killedParts)) {
		kill(cmd)
		return nil
	}
	return cmd
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait() // It reports the signal.
}

func TestAKilledSplitDoesNotLandAndCanBeRunAgain(t *testing.T) {
	source := filepath.Join(t.TempDir(), "t.csv")
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(source, "id,kg\n"+strings.Repeat("1,2\n", killedParts))
	const mine = "id,kg\n7,7\n"

	for _, c := range []struct {
		name, killAt, folder string
		editsPart            bool
	}{
		{"while writing, beside other files", ".weighbridge-*/files/t-0001.csv", "used", false},
		{"while naming, in a new folder", "t-0001.csv", "new", false},
		{"while naming, in an empty folder", "t-0200.csv", "empty", false},
		{"while naming, beside other files", "t-0002.csv", "used", false},
		{"with a part that the user then edits", "t-0002.csv", "empty", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out string
			var args []string
			var first *exec.Cmd
			for first == nil {
				out = t.TempDir()
				switch c.folder {
				case "new":
					out = filepath.Join(out, "a", "b")
				case "used":
					write(filepath.Join(out, "mine.csv"), mine)
				}
				args = []string{"split", source, "--records", "1", "--out", out}
				first = splitUntil(t, args, out, c.killAt)
			}
			expect := func(code int, message string, args ...string) {
				t.Helper()
				var stderr strings.Builder
				if got := run(t.Context(), args, nil, io.Discard, &stderr); got != code || !strings.Contains(stderr.String(), message) {
					t.Errorf("%q: exit code %d, stderr %q", args, got, &stderr)
				}
			}
			wait := []string{"wait", "--timeout", "0", "--quiet-for", "0", out}
			expect(exitFailed, "another split", args...)
			kill(first)
			expect(exitCheckFailed, "_t.csv.splitting", wait...)
			expect(exitFailed, "_t.csv.splitting", "count", "-q", out)

			kept, files := "mine.csv", killedParts+1
			if c.editsPart {
				kept, files = "t-0001.csv", 1
				write(filepath.Join(out, kept), mine)
				expect(exitFailed, "t-0001.csv is in the way", args...)
			} else {
				expect(exitDone, "", args...)
				expect(exitDone, "", wait...)
			}
			if c.folder == "used" {
				files++
			}
			left, _ := os.ReadDir(out)
			if len(left) != files {
				t.Errorf("the folder holds %d files, want %d", len(left), files)
			}
			text, _ := os.ReadFile(filepath.Join(out, kept))
			if (c.editsPart || c.folder == "used") && string(text) != mine {
				t.Errorf("%s holds %q", kept, text)
			}
		})
	}
}
