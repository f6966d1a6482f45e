package store

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestOnlyTheFirstFilesKeepTheirColumns(t *testing.T) {
	counted := make([]weight.FileCount, filesPerRow)
	for i := range counted {
		counted[i].Columns = make([]weight.Column, maxStoredColumns/4)
	}
	batches, err := fileSetOf(app.Files{Counted: counted}).batches()
	if err != nil {
		t.Fatal(err)
	}
	var stored []weight.FileCount
	if err := batches[0].decode(&stored); err != nil {
		t.Fatal(err)
	}
	for i := range counted {
		if (len(stored[i].Columns) > 0) != (i < 4) || len(counted[i].Columns) == 0 {
			t.Fatalf("file %d has %d columns stored, and its caller's has %d", i, len(stored[i].Columns), len(counted[i].Columns))
		}
	}
}
