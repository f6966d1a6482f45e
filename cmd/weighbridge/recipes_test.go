//go:build unix

package main

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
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

func runShell(t *testing.T, script string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	return result{exitCodeOf(cmd.Run()), stdout.String(), stderr.String()}
}

func TestTheServerRecipesAlertAndLoadOnlyWhatHasPassed(t *testing.T) {
	for _, program := range []string{"curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skipf("this test needs %s", program)
		}
	}
	drop, messages := t.TempDir(), make(chan string, 100)
	s := startApp(t, t.TempDir(), drop)
	t.Setenv("SLACK_WEBHOOK_URL", answering(t, func(_ int64, _ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		messages <- string(body)
	}))
	t.Setenv(serverVariable, s.origin())
	environment := filepath.Join(t.TempDir(), "env")
	mustBe(t, writeBelow(environment, serverVariable+"="+s.origin()+"\n"+tokenVariable+"="+testToken+"\n"))
	local := strings.NewReplacer("/mnt/drop", drop, "/etc/weighbridge.env", environment, `"watch": true`, `"watch": true, `+atOnce,
		`$(date +\%F)`, "2021-03-01", "{{ ds }}", "2021-03-01", " --timeout 3h", "", "your-loader", "echo loading").Replace
	setUp := local(recipe(t, "(?s)```sh\n(#!/bin/sh.*?)```"))
	cron := local(recipe(t, `\* 1-5 (set -a .*)`))
	airflow := local(recipe(t, `"(weighbridge check .*?)"`))

	runShell(t, setUp).expect(t, 0, s.origin()+"/")
	const httpError = 22 // as curl exits, since the name is taken
	runShell(t, setUp).expect(t, httpError, "curl")
	runShell(t, cron).expect(t, exitCheckFailed, "has not passed")

	orders := filepath.Join(drop, "orders_2021-03-01.csv")
	mustBe(t, writeBelow(orders, "code,kg\n1,20\n"))
	runShell(t, airflow+" --timeout 2s").expect(t, exitCheckFailed, "lacks id")
	select {
	case message := <-messages:
		if !strings.Contains(message, "required column") {
			t.Errorf("Slack got %s", message)
		}
	case <-time.After(time.Minute):
		t.Error("Slack got nothing")
	}
	mustBe(t, writeBelow(orders, csvOf(3)))
	runShell(t, airflow+" --timeout 1m").expect(t, exitDone, "3 records")
	runShell(t, cron).expect(t, exitDone, "loading "+orders)
}

func TestTheCronRecipeReportsOnlyAWholeDelivery(t *testing.T) {
	drop, reports := t.TempDir(), t.TempDir()
	script := strings.NewReplacer("/mnt/drop", drop, "/srv/reports", reports, `\%`, "%", "--timeout 3h", "--timeout 0").
		Replace(recipe(t, `\* \* \* (weighbridge wait .*)`))
	mustBe(t, writeBelow(filepath.Join(drop, "a.csv"), csvOf(1000)))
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
