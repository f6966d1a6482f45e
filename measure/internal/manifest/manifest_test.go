package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// How a manifest holds back a delivery is tested in package landing.

func TestAManifestIsToldFromATableOfTheSameName(t *testing.T) {
	const unload = `{"entries": [{"url": "s3://lake/out/0000_part_00"}]}`
	for _, c := range []struct{ name, text, want string }{
		{"manifest", unload, "1 parts"},
		{"manifest.json", "\n {\n  " + unload[1:], "1 parts"},
		{"_a.csv.manifest.json", `{"blocks": [{"path": "a-1.csv"}, {"path": "a-2.csv"}]}`, "2 parts"},
		{"manifest", "container,kg\nMSKU1,20\n", "table"},
		{"manifest.json", `[{"container": "MSKU1"}]`, "table"},
		{"manifest.json", `{"entries": [{"url": "https://example.com/a"}]}`, "table"},
		{"manifest", `{"entr`, "unreadable"},
		{"manifest", `{"entries": [{"mandatory": true}]}`, "unreadable"},
		{"_a.csv.manifest.json", `{}`, "unreadable"},
	} {
		m := Of("d/"+c.name, int64(len(c.text)), []byte(c.text))
		got := fmt.Sprint(len(m.Parts), " parts")
		if m.IsTable() {
			got = "table"
		} else if m.Err != nil {
			got = "unreadable"
		}
		if got != c.want {
			t.Errorf("%s with %q: got %s (%v), want %s", c.name, c.text, got, m.Err, c.want)
		}
	}
	huge := Of("manifest", MaxBytes+1, []byte(unload))
	if huge.Err == nil || huge.IsTable() {
		t.Errorf("the head of a huge manifest gives %+v", huge)
	}
}

func TestPartsAreFoundInACopyOfTheirFolder(t *testing.T) {
	for name, c := range map[string]struct{ manifest, urls, files, want string }{
		"beside the manifest":    {"d/manifest", "out/a out/b", "d/a d/b", "d/a d/b"},
		"with a parent folder":   {"d/manifest", "out/a out/b", "d/out/a d/out/b", "d/out/a d/out/b"},
		"a folder of its own":    {"d/manifests/manifest", "out/a out/b", "d/out/a d/out/b", "d/out/a d/out/b"},
		"flattened":              {"d/manifest", "out/x/a out/y/b", "d/a d/b", "d/a d/b"},
		"flattened, with a loss": {"d/manifest", "out/x/a out/y/a", "d/a", "d/x/a:missing d/y/a:missing"},
		"in another partition":   {"d/manifest", "out/day=1/a", "d/day=2/a", "d/day=1/a:missing"},
		"compressed since":       {"d/manifest", "out/a", "d/a.zst", "d/a.zst"},
	} {
		m := Manifest{Path: c.manifest}
		for key := range strings.FieldsSeq(c.urls) {
			m.Parts = append(m.Parts, Part{URL: "s3://lake/" + key})
		}
		var entries []storage.Entry
		for path := range strings.FieldsSeq(c.files) {
			entries = append(entries, storage.Entry{Path: path})
		}
		var got []string
		for _, match := range m.Check(Index(entries), func(string) bool { return true }) {
			if match.Missing {
				match.Path += ":missing"
			}
			got = append(got, match.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestASmallerPartIsCutOffAndALargerOneHasChanged(t *testing.T) {
	m := Manifest{Path: "manifest", Parts: []Part{{URL: "a", SizeBytes: new(int64(100))}}}
	for size, want := range map[int64]storage.Status{99: storage.StatusCutOff, 101: storage.StatusChanged} {
		files := Index([]storage.Entry{{Path: "a", Identity: storage.Identity{SizeBytes: size}}})
		if err := m.Check(files, nil)[0].Err; !storage.HasStatus(err, want) {
			t.Errorf("%d bytes: got %v, want %s", size, err, want)
		}
	}
}

func TestTheNamesOfUnloadsParts(t *testing.T) {
	for name, want := range map[string]bool{
		"v_0000_part_00": true, "v_0003_part_12.gz": true, "v_000": true, "v_000.csv": true,
		"w_0000_part_00": false, "v_0000_part_": false, "v_spare_part_1.csv": false, "v_001": false,
	} {
		if got := IsUnloadPart(name, "v_manifest"); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
