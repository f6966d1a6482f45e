//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestTranscripts runs the console blocks of some pages in a copy of testdata/examples,
// with shipments.csv added. A line that starts with "$ " is a shell command, and the lines up to the
// next are its stdout and stderr, where "..." stands for any text.
func TestTranscripts(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/examples")); err != nil {
		t.Fatal(err)
	}
	if _, err := writeSample(dir, "plain"); err != nil {
		t.Fatal(err)
	}
	commands := 0
	for _, page := range []string{"../../README.md", "../../docs/cli.md", "../../docs/landing.md", "../../docs/columns.md"} {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?ms)^```console(\n.*?)\n```$").FindAllStringSubmatch(string(text), -1) {
			for _, step := range strings.Split(block[1], "\n$ ")[1:] {
				command, want, _ := strings.Cut(step, "\n")
				got := shell(t, dir, command)
				if !matchesTranscript(got, want) {
					t.Errorf("%s: $ %s\ngot:\n%s\nwant:\n%s", page, command, got, want)
				}
				commands++
			}
		}
	}
	if commands == 0 {
		t.Error("found no transcript")
	}
}

// shell returns a command's output and ignores its exit code, which a transcript can show with echo $?.
func shell(t *testing.T, dir, command string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	output, err := cmd.CombinedOutput()
	if exitCodeOf(err) < 0 {
		t.Fatal(err)
	}
	return string(output)
}

func matchesTranscript(got, want string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimRight(want, "\n")), `\.\.\.`, "(?s:.*)")
	return regexp.MustCompile("^" + pattern + "$").MatchString(strings.TrimRight(got, "\n"))
}
