package main

import (
	"strings"
	"testing"
)

// The last line of an answer to the shell is :0 for files, :4 for no files, and :16 for folders.
func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"cou":                 "count :4",
		"count --delim":       "--delimiter :4",
		"count --delimiter s": "comma semicolon tab pipe space none :4",
		"report --format ":    strings.Join(reportFormatNames(), " ") + " :4",
		"count --json ":       ":0",
		"split ":              ":0",
		"plan --schema ":      ":0",
		"split --records ":    ":4",
		"count --threads ":    ":4",
		"split --out ":        ":16",
		"serve ":              ":16",
		"--data ":             ":16",
		"backup ":             ":16",
	} {
		r := runCommand(t, append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...)
		got := strings.Join(strings.Fields(r.stdout), " ")
		if got != want {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}
