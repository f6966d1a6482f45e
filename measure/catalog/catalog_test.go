package catalog

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/landing"
)

const applicationYAML = `
info:
  version: @project.version@
dump:
  dir: /mnt/dump
defaults: &defaults
  file-location: ${dump.dir}/core
loader:
  batch:
    csvConfigs:
      area:
        fileLocation: file:/mnt/dump/
        fileName: area
        fields: [id, name]
      artist:
        <<: *defaults
        file-name: ${ARTIST_FILE:artist.tsv}
      2024:
        FILE_LOCATION: /mnt/dump
        FILE_NAME: 2024
  old-area:
    fileLocation: /mnt/old
    fileName: area
---
loader.csv-configs:
  Area: {fileLocation: /mnt/test, fileName: area}
`

func namesAndPaths(sources []Source) (text string) {
	for _, s := range sources {
		text += fmt.Sprintf("%s=%s ", s.Name, s.Path)
	}
	return text
}

func TestSpringTakesOnlyTheConfigsMap(t *testing.T) {
	for _, text := range []string{applicationYAML, "\ufeff" + strings.ReplaceAll(applicationYAML, "\n", "\r\n")} {
		sources, notes, err := Parse([]byte(text))
		got := namesAndPaths(sources)
		if err != nil || got != "Area=/mnt/test/area artist=/mnt/dump/core/artist.tsv 2024=/mnt/dump/2024 " {
			t.Fatalf("got %s, %v", got, err)
		}
		all := strings.Join(notes, "\n")
		if len(notes) != 2 || !strings.Contains(all, "outside csv-configs") || !strings.Contains(all, "takes the place") {
			t.Errorf("the notes are %q", notes)
		}
	}
}

func TestSpringWithoutTheMapTakesEveryEntry(t *testing.T) {
	sources, _, err := Parse([]byte("a:\n  area: {fileLocation: /d, fileName: area}\nb:\n- {fileLocation: /d, fileName: tag.csv}\n"))
	got := namesAndPaths(sources)
	if err != nil || got != "area=/d/area tag.csv=/d/tag.csv " {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	want := []Source{
		{Name: "null", Path: "*.csv"},
		{
			Name: "2024: #1\n", Path: " /mnt/drop/{a,b}", Group: "~", Newest: true, Watch: true,
			Format: dialect.Settings{Delimiter: "\t", Header: "no", Comment: "#", Skip: "2"},
			Landing: landing.Policy{
				QuietFor: time.Minute, Marker: "{name}.done", Checksums: "auto", MaxAge: 26 * time.Hour,
				NewerThan: time.Date(2026, 3, 1, 6, 0, 0, 0, time.UTC), ExpectFiles: 3, ExpectRecords: new(int64(0)),
			},
		},
	}
	for _, want := range [][]Source{want, nil} {
		var text bytes.Buffer
		if err := Write(&text, want); err != nil {
			t.Fatal(err)
		}
		if got, _, err := Parse(text.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngot %+v, %v", &text, got, err)
		}
	}
}

func TestErrorsNameTheirCause(t *testing.T) {
	aliasBomb := []byte("a0: &a0 [x, x]\n")
	for i := 1; i < 60; i++ {
		aliasBomb = fmt.Appendf(aliasBomb, "a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for text, want := range map[string]string{
		"":                                       "found no sources",
		string(aliasBomb):                        "aliases written out",
		"a: b: c":                                "not valid YAML",
		"sources:\n- name: a":                    "line 2: the source has no path",
		"sources:\n- path: a\n  delimeter: tab":  "line 3: delimeter",
		"sources:\n- path: a\n  header: perhaps": "header cannot be",
		"sources:\n- path: a\n  marker: {name}":  "in quotes",
		"sources:\n- x/a\n- y/A":                 "already used on line 2",
		"x: ${x}\ncsv-configs:\n  a: {fileName: '${x}'}": "never come to an end",
		strings.Repeat(" ", MaxBytes+1):                  "larger than",
	} {
		if _, _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestListsPastTheLimitsAreRefused(t *testing.T) {
	nested := func(levels int) string { return strings.Repeat("[", levels) + "x" + strings.Repeat("]", levels) }
	chain := []byte("a0: &a0 {k: v}\n")
	for i := 1; i < 200; i++ {
		chain = fmt.Appendf(chain, "a%d: &a%d {<<: *a%d}\n", i, i, i-1)
	}
	for name, c := range map[string]struct{ text, want string }{
		"as deep as may be":     {nested(maxDepth), "found no sources"},
		"one level deeper":      {nested(maxDepth + 1), "100 levels"},
		"far deeper":            {nested(20_000), "depth"},
		"a chain of merges":     {string(chain), "100 levels"},
		"a key of many parts":   {strings.Repeat("k.", maxDepth) + "k: v", "more than 100"},
		"an alias of itself":    {"sources: &a [*a]", "its own anchor"},
		"a long text, repeated": {"p: &p " + strings.Repeat("x", 100_000) + "\nsources:\n" + strings.Repeat("- *p\n", 2000), "128 MiB"},
		"a wide map, merged":    {"m: &m {" + strings.Repeat("k: v, ", 5000) + "}\nn:\n" + strings.Repeat("- <<: *m\n", 5000), "128 MiB"},
		"many under a long key": {strings.Repeat("k", 1000) + ": {" + strings.Repeat("k", 1000) + ": [" + strings.Repeat("a,", 70_000) + "]}", "128 MiB"},
	} {
		if _, _, err := Parse([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestALongListMayShareItsSettings(t *testing.T) {
	text := []byte("sources:\n- &all {path: a, group: nightly, delimiter: tab, header: no, encoding: utf-8, watch: true, quiet-for: 1m, marker: _SUCCESS}\n")
	for i := range 19_999 {
		text = fmt.Appendf(text, "- {<<: *all, path: /mnt/exports/warehouse/table_%d.tsv}\n", i)
	}
	if sources, _, err := Parse(text); err != nil || len(sources) != 20_000 || sources[19_999].Group != "nightly" {
		t.Errorf("got %d sources, %v", len(sources), err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(applicationYAML)
	f.Add(base + "spring.profiles: {active: a, group.a: b}\n" + onProfile("b & !(c | d)", "${x:/y}"))
	f.Add("sources:\n- &a {path: a, newest: yes, quiet-for: 1d}\n- {<<: *a, name: b}\n")
	f.Fuzz(func(t *testing.T, text string) {
		sources, _, _ := Parse([]byte(text))
		for _, s := range sources {
			if s.Path == "" || s.Name == "" {
				t.Fatalf("got %+v", s)
			}
		}
	})
}
