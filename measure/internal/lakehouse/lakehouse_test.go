package lakehouse_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// logs has, for each kind of table, the file that shows it.
var logs = map[string]string{
	"a Delta Lake table": "_delta_log/00000000000000000000.json",
	"an Iceberg table":   "metadata/00001-6a5e0f4c-1d3b-4a55-9c0e-0b6f7f1c2d3e.metadata.json",
	"a Hudi table":       ".hoodie/hoodie.properties",
}

// lake has a table of four files with 9 records each, and a plain file beside it.
func lake(t *testing.T, log string) (dir string, members []counttest.Member) {
	t.Helper()
	data, err := os.ReadFile("../../format/parquet/testdata/groups.parquet")
	counttest.Must(t, err)
	for _, name := range []string{"orders/data/day=1/a", "orders/data/day=1/b", "orders/data/day=2/a", "orders/data/day=2/b", "plain/a"} {
		members = append(members, counttest.NewMember(name+".parquet", data))
	}
	members = append(members, counttest.NewMember("orders/"+log, []byte(`{"id": 1}`+"\n")))
	dir = t.TempDir()
	for _, m := range members {
		counttest.Must(t, os.MkdirAll(filepath.Join(dir, filepath.Dir(m.Name)), 0o700))
		counttest.SaveFile(t, dir, m.Name, m.Data)
	}
	return dir, members
}

func TestATableIsRefusedHoweverItIsReached(t *testing.T) {
	packageDir, err := os.Getwd()
	counttest.Must(t, err)
	for kind, log := range logs {
		t.Chdir(packageDir)
		dir, _ := lake(t, log)
		counttest.Must(t, os.Symlink("orders/data/day=2", filepath.Join(dir, ".latest")))
		t.Chdir(dir)
		served, err := storage.NewServed([]string{dir}, storage.DataFolder{})
		counttest.Must(t, err)
		for locations, want := range map[string]string{
			"orders":                              "unsupported",
			"orders/":                             "unsupported",
			".":                                   "unsupported 9",
			"orders/data/day=1":                   "unsupported",
			"**/*.parquet":                        "unsupported 9",
			"orders/data/day=1/a.par*":            "unsupported",
			"orders/data/day=1 orders/data/day=2": "unsupported",
			"orders/data/day=1/a.parquet orders/data/day=1/b.parquet": "unsupported",
			"orders/data/day=1/a.parquet":                             "9",
			"orders/data/day=1/a.parquet plain/a.parquet":             "9 9",
			"plain": "9",
		} {
			for _, fs := range []storage.FS{storage.NewRouter(), served} {
				counts := counttest.MustCount(t, measure.Options{FS: fs}, strings.Fields(locations)...)
				first := counts.Files[0]
				isNamed := strings.Contains(first.Error, kind) && filepath.Base(first.Path) == "orders"
				if got := counttest.Outline(counts); got != want || first.Error != "" && !isNamed {
					t.Errorf("%s as %s in a %T: got %s (%s: %s), want %s", kind, locations, fs, got, first.Path, first.Error, want)
				}
			}
		}
		entries, _, err := measure.ListWithCompanions(t.Context(), "orders/data", measure.Options{})
		if err != nil || len(entries) != 1 || !storage.HasStatus(entries[0].Err, storage.StatusUnsupported) {
			t.Errorf("%s, as a landing lists it: got %+v, %v", kind, entries, err)
		}
		if got := counttest.Outline(counttest.MustCount(t, measure.Options{Newest: true}, ".latest")); got != "unsupported" {
			t.Errorf("%s through a link: got %s", kind, got)
		}
	}
}

func TestEachSourceIsJudgedByItself(t *testing.T) {
	dir, _ := lake(t, logs["a Delta Lake table"])
	t.Chdir(filepath.Join(dir, "orders", "data"))
	sources := []measure.Source{{Name: "a", Location: "day=1/a.parquet"}, {Name: "b", Location: "day=1/b.parquet"}, {Name: "c", Location: "day=2"}}
	if got := counttest.Outline(counttest.MustCount(t, measure.Options{Sources: sources})); got != "9 9 unsupported" {
		t.Errorf("got %s", got)
	}
}

func TestALogAloneIsNotCountedAsJSON(t *testing.T) {
	for _, kind := range []string{"a Delta Lake table", "an Iceberg table"} {
		dir, _ := lake(t, logs[kind])
		counttest.Must(t, os.RemoveAll(filepath.Join(dir, "orders", "data")))
		if got := counttest.Outline(counttest.MustCount(t, measure.Options{}, filepath.Join(dir, "orders"))); got != "unsupported" {
			t.Errorf("%s: got %s", kind, got)
		}
	}
}

func TestATableInAnArchiveIsRefused(t *testing.T) {
	const want = "orders/data/day=1/a.parquet:unsupported plain/a.parquet:9"
	for kind, log := range logs {
		_, members := lake(t, log)
		tar := counttest.TarOf(t, members...)
		for name, data := range map[string][]byte{"a.zip": counttest.ZipOf(t, members...), "a.tar": tar, "a.tgz": counttest.Compress(t, "gzip", tar)} {
			counttest.ExpectOutline(t, name, data, dialect.Settings{}, want)
			got := counttest.MustEstimate(t, measure.Options{}, counttest.SaveFile(t, t.TempDir(), name, data)).Files[0]
			if !strings.Contains(got.Error, "lies in orders, "+kind) {
				t.Errorf("%s in %s: got %q", kind, name, got.Error)
			}
		}
	}
}

func TestAnyFolderMayBeCalledMetadata(t *testing.T) {
	dir, members := lake(t, "metadata/export.metadata.json")
	if total := counttest.MustCount(t, measure.Options{}, dir).Total; total.Failed > 0 || total.Records != 46 {
		t.Errorf("got %+v", total)
	}
	if total := counttest.CountData(t, "a.zip", counttest.ZipOf(t, members...), dialect.Settings{}).Total; total.Failed > 0 || total.Records != 46 {
		t.Errorf("in a zip: got %+v", total)
	}
}
