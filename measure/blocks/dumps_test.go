package blocks_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dbtest"
)

func TestTheKeysOfADumpsTablesAreNeverMixed(t *testing.T) {
	server, dir := dbtest.Postgres(t), t.TempDir()
	server.SQL(t, "postgres", "CREATE TABLE a AS SELECT generate_series(1, 3); CREATE TABLE b AS SELECT generate_series(1, 3)")
	for _, form := range []string{"plain", "custom", "tar", "directory"} {
		path := filepath.Join(dir, form)
		server.Run(t, "pg_dump", "--format", form, "--file", path, "postgres")
		got, err := blocks.WeighKeys(t.Context(), path, "1", 1, measure.Options{})
		if err == nil || !strings.Contains(err.Error(), "table of a dump") {
			t.Errorf("%s: %+v, %v", form, got, err)
		}
	}
	files, err := filepath.Glob(filepath.Join(dir, "directory", "*.dat.gz"))
	must(t, err)
	got, err := blocks.WeighKeys(t.Context(), files[0], "1", 1, measure.Options{})
	if err != nil || got.Distinct != 3 {
		t.Errorf("the file of one table: %+v, %v", got, err)
	}
}
