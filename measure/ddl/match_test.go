package ddl_test

import (
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

func TestAHeadersNameGoesToTheClosestColumn(t *testing.T) {
	var table ddl.Table
	for _, name := range []string{"id", "ab", "a_b", "%", "unit_price", "की", "का"} {
		table.Columns = append(table.Columns, ddl.Column{Name: ddl.Name{Text: name}})
	}
	for name, want := range map[string]int{"AB": 1, "A_B": 2, "%": 3, "Unit Price": 4, "का ": 6, "a b": -1, "": -1, "#": -1} {
		got, err := table.MatchFields([]string{"ID", name}, 2)
		if (err != nil) != (want < 0) || err == nil && !slices.Equal(got, []int{0, want}) {
			t.Errorf("%q: got %v and %v, want column %d", name, got, err, want)
		}
	}
}
