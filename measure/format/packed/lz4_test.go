package packed_test

import (
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
)

func TestLz4IsCountedOnlyWhenWhole(t *testing.T) {
	none := dialect.Settings{}
	const dump = "CREATE TABLE a (id int);\nCOPY a (id) FROM stdin;\n1\n2\n\\.\n"
	counttest.ExpectOutline(t, "a.sql.lz4", counttest.Compress(t, "lz4", []byte(dump)), none, "a:2+no_end_mark")

	whole, more := counttest.Compress(t, "lz4", counttest.RowsOfTable(20)), counttest.Compress(t, "lz4", []byte("21,sand,5\n"))
	joined := counttest.CountData(t, "a.csv.lz4", slices.Concat(whole, more), none)
	if joined.Total.Weight == nil || joined.Total.Records != 21 {
		t.Errorf("two frames: %s", counttest.Outline(joined))
	}
	broken := [][]byte{slices.Concat(whole, []byte("more text")), slices.Concat(whole, more[:2])}
	for n := 4; n < len(whole); n++ {
		broken = append(broken, whole[:n])
	}
	for _, data := range broken {
		got := counttest.CountData(t, "a.csv.lz4", data, none)
		if got.Total.Failed != 1 {
			t.Errorf("%d bytes of %d: %s", len(data), len(whole), counttest.Outline(got))
		}
	}
}
