package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const base = "dir: /base\nloader:\n  csv-configs:\n    artist: {file-location: '${dir}', file-name: a}\n"

func onProfile(expression, dir string) string {
	return "---\nspring.config.activate.on-profile: " + expression + "\ndir: " + dir + "\n"
}

func TestSpringAppliesWhatTheLoaderWould(t *testing.T) {
	profiles := onProfile("prod", "/prod") + onProfile("dev", "/dev")
	for more, want := range map[string]string{
		"---\ndir: /later\n---\n":                      "artist=/later/a",
		"---\nLOADER.csvConfigs.artist.file_name: b\n": "artist=/base/b",
		"loader.csv-configs.label.file-location: /l\nloader.csv-configs:\n  label.fileName: l\n":       "artist=/base/a label=/l/l",
		"loader.csv-configs:\n  '[s.t]': {fileName: t}\n  s.u: {fileName: u, errors: {fileName: e}}\n": "artist=/base/a s.t=t s.u=u",
		"---\nloader.csv-configs.artist.file-name: ${dir:${UNSET}}${UNSET:${ALSO:/x}}\n":               "artist=/base/base/x",
		"---\nall: [p, q]\nwhich: 1\ndir: /${all[${which}]}/${loader.csvConfigs.artist.fileName}\n":    "artist=/q/a/a",

		profiles: "artist=/base/a",
		"spring.profiles.active: prod\n" + profiles:                                                            "artist=/prod/a",
		"spring:\n  profiles:\n    active: [dev, prod]\n" + profiles:                                           "artist=/dev/a",
		"spring.profiles.active: ${PROFILE:other, prod}\n" + profiles:                                          "artist=/prod/a",
		"spring.profiles.active: dev\n" + profiles + "---\nspring.profiles.active: prod":                       "artist=/prod/a",
		"spring.profiles.default: prod\n" + profiles:                                                           "artist=/prod/a",
		"spring.profiles: {active: x, include: prod}\n" + profiles:                                             "artist=/prod/a",
		"spring.profiles: {active: live, group: {live: [x, eu], eu: prod}}\n" + profiles:                       "artist=/prod/a",
		"spring.profiles.active: @profile@\n":                                                                  "artist=/base/a",
		onProfile("default", "/default"):                                                                       "artist=/default/a",
		onProfile("'!prod'", "/not"):                                                                           "artist=/not/a",
		"spring.profiles.active: a,b\n" + onProfile("a & (c | !d)", "/yes") + onProfile("a & !b", "/no"):       "artist=/yes/a",
		"spring.profiles.active: b\n" + onProfile("[a, b]", "/any"):                                            "artist=/any/a",
		"spring.profiles.active: a\n---\nspring:\n  profiles: a\ndir: /old\n---\nspring.profiles: b\ndir: /no": "artist=/old/a",
		"spring.profiles.active: a\n---\nspring.profiles: a\nspring.profiles.include: prod\n" + profiles:       "artist=/prod/a",
		"---\nspring.config.activate.on-cloud-platform: kubernetes\ndir: /cloud":                               "artist=/base/a",
		"spring.config.import: optional:configserver:${URL}\n":                                                 "artist=/base/a",
	} {
		if sources, _, err := Parse([]byte(base + more)); err != nil || namesAndPaths(sources) != want+" " {
			t.Errorf("%s\ngot %s, %v; want %s", more, namesAndPaths(sources), err, want)
		}
	}
}

func TestALaterListReplacesAnEarlierOne(t *testing.T) {
	sources, _, err := Parse([]byte("csv-configs: [{fileName: a}, {fileName: b}]\n---\ncsv-configs[0]: {name: C, fileName: c}"))
	got := namesAndPaths(sources)
	if err != nil || got != "C=c " {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAnEntryThatCannotBeResolvedFailsTheList(t *testing.T) {
	for more, want := range map[string]string{
		"    label: {file-location: '${NOWHERE}', file-name: l}":     `"label" on line 5: the file gives no value for ${NOWHERE}`,
		"    label: {file-location: 'classpath:data', file-name: l}": "inside the loader's own jar",
		"    label: {file-location: /l, filepath: l}":                "it has no fileName",
		"    label:": "it has no fileName",
		"    label:\n      file-name: @data.dir@/l":                   "@data.dir@ is filled in only",
		"    label: {file-name: '${dir'}":                             "never closed",
		"    ar_tist: {file-name: b}":                                 "are one key",
		"other.csv-configs.Artist.file-name: b":                       "another file has that name",
		"spring.profiles.active: ${PROFILE}\n" + onProfile("p", "/p"): "the active profile is unknown",
		onProfile("a & b | c", "/p"):                                  "no profile expression",
		"spring.config.import: classpath:more.yml":                    "is not at hand",
	} {
		if sources, _, err := Parse([]byte(base + more)); err == nil || !strings.Contains(err.Error(), want) || sources != nil {
			t.Errorf("%s\ngot %v, %v; want %s", more, sources, err, want)
		}
	}
}

func TestSpringReadsTheFilesBesideTheList(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"application.yml":             base + "spring.config.import: [classpath:/more/labels.yml, optional:absent.yml]\n",
		"application.properties":      "# the usual one\nspring.profiles.active = prod\n",
		"more/labels.yml":             "loader.csv-configs.label.file-name: l\nspring.config.import: ../application.yml",
		"application-prod.yml":        "dir: /prod",
		"application-test.properties": "dir=C:\\\\caf\\u00e9\\\n   s\r\n#---\nspring.config.activate.on-profile=prod\ndir: /both",
	} {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for profiles, want := range map[string]string{
		"": "artist=/prod/a label=l ", "test": `artist=C:\cafés/a label=l `, "test prod": "artist=/prod/a label=l ",
		"prod test": "artist=/both/a label=l ", "prdo": "",
	} {
		sources, _, err := Load(Options{Path: filepath.Join(dir, "application.yml"), Profiles: strings.Fields(profiles), ReadFile: os.ReadFile})
		got := namesAndPaths(sources)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %s, %v", profiles, got, err)
		}
	}
}
