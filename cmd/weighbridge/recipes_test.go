//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// recipe is the text in docs/recipes.md that the pattern's group matches.
func recipe(t *testing.T, pattern string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/recipes.md")
	mustBe(t, err)
	found := regexp.MustCompile(pattern).FindSubmatch(page)
	if found == nil {
		t.Fatalf("no recipe matches %s", pattern)
	}
	return string(found[1])
}

func runShell(t *testing.T, script string, args ...string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", script, "recipe"}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	return result{exitCodeOf(cmd.Run()), stdout.String(), stderr.String()}
}

func TestTheNightlyRecipeFailsWhenARunDoes(t *testing.T) {
	for _, program := range []string{"curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skipf("this test needs %s", program)
		}
	}
	const group = "R&D drop"
	script, dir := recipe(t, "(?s)```sh\n(#!/bin/sh.*?)```"), t.TempDir()
	s := startApp(t, t.TempDir(), dir)
	t.Setenv("WEIGHBRIDGE_URL", s.origin())
	for _, name := range []string{"a.csv", "b.csv"} {
		mustBe(t, writeBelow(filepath.Join(dir, name), csvOf(3)))
		s.addSource(`"path": "` + name + `", "group": "` + group + `", ` + atOnce)
	}
	runShell(t, script, group).expect(t, 0, s.origin()+"/")
	runShell(t, script, group).expect(t, 0, s.origin()+"/") // Nothing has changed.

	mustBe(t, os.Remove(filepath.Join(dir, "b.csv")))
	for range 2 {
		failed := runShell(t, script, group)
		failed.expect(t, 1, "b.csv: failed")
		failed.expect(t, 1, s.origin()+"/")
	}
	mustBe(t, writeBelow(filepath.Join(dir, "b.csv"), csvOf(4)))
	runShell(t, script, group).expect(t, 0, s.origin()+"/")

	const httpError, noConnection = 22, 7 // as curl exits
	runShell(t, script, "no such group").expect(t, httpError, "curl")
	s.kill()
	runShell(t, script, group).expect(t, noConnection, "curl")
}

func TestTheCronRecipeReportsOnlyAWholeDelivery(t *testing.T) {
	drop, reports := t.TempDir(), t.TempDir()
	script := strings.NewReplacer("/mnt/drop", drop, "/srv/reports", reports, `\%`, "%", "--timeout 3h", "--timeout 0").
		Replace(recipe(t, `\* \* \* (weighbridge wait .*)`))
	mustBe(t, writeBelow(filepath.Join(drop, "a.csv"), csvOf(3)))
	runShell(t, script).expect(t, exitCheckFailed, "_SUCCESS")
	written := below(t, reports, "*")
	if len(written) > 0 {
		t.Errorf("wrote %q", written)
	}
	mustBe(t, writeBelow(filepath.Join(drop, "_SUCCESS"), ""))
	r := runShell(t, script)
	if r.code != exitDone || len(below(t, reports, "*.html")) != 1 {
		t.Errorf("got %+v", r)
	}
}
