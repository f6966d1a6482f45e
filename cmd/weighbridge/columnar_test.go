package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const parquetFiles = "../../measure/format/parquet/testdata/"

func (b lake) testParquet(t *testing.T) {
	data, err := os.ReadFile(parquetFiles + "groups.parquet")
	mustBe(t, err)
	for table, log := range map[string]string{
		"plain": "_common_metadata", "Delta": "_delta_log/00000000000000000000.json",
		"Iceberg": "metadata/v1.metadata.json", "Hudi": ".hoodie/hoodie.properties",
	} {
		b.put("tables/"+table+"/"+log, strings.NewReader("{}"))
		b.put("tables/"+table+"/day=1/a.parquet", bytes.NewReader(data))
		b.put("tables/"+table+"/day=1/b.parquet", bytes.NewReader(data))
		url := "s3://lake/tables/" + table
		for _, below := range []string{"", "/day=1/", "/*/*.parquet"} {
			if got := runCommand(t, "count", "-q", url+below); table == "plain" {
				got.expect(t, 0, "18\n")
			} else {
				got.expect(t, 1, url+": error: is a")
			}
		}
		before := b.requests.Load()
		runCommand(t, "count", "-q", url+"/day=1/a.parquet").expect(t, 0, "9\n")
		// One HEAD request lists the object, and another opens it.
		if requests := b.requests.Load() - before; requests != 3 {
			t.Errorf("one small file took %d requests", requests)
		}
	}
	runCommand(t, "count", "s3://lake/tables").expect(t, 1, "total of 2 files, without 3 that failed")
}

func TestPreviewShowsRowsAndColumns(t *testing.T) {
	got := runCommand(t, "preview", parquetFiles+"groups.parquet")
	got.expect(t, 0, "header  id  cargo   kg    wet\n1       -5  sand 0  0     true\n")
	got.expect(t, 0, "cargo   string\n")
	runCommand(t, "preview", "--json", parquetFiles+"groups.parquet").expect(t, 0, `"fields":["-5","sand 0","0","true"]`)
	runCommand(t, "preview", parquetFiles+"encrypted-footer.parquet").expect(t, 1, "encrypted footer")

	text := filepath.Join(t.TempDir(), "a.csv")
	mustBe(t, os.WriteFile(text, []byte(threeRows), 0o600))
	runCommand(t, "preview", text).expect(t, 0, "header  id  kg\n1       1   20\n")
}

func TestAnExpandedGlobLeavesOutParquetSummaries(t *testing.T) {
	dir := t.TempDir()
	args := []string{"count", "-q"}
	for name, original := range map[string]string{"_metadata": "summary", "a.parquet": "cargo-snappy.parquet"} {
		data, err := os.ReadFile(parquetFiles + original)
		mustBe(t, err)
		mustBe(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		args = append(args, filepath.Join(dir, name))
	}
	runCommand(t, args...).expect(t, 0, "300\n")
}
