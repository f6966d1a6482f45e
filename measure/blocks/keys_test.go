package blocks_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

var withHeader = measure.Options{Format: dialect.Settings{Header: "yes"}}

func TestEachColumnCanBeChosenWhateverTheHeader(t *testing.T) {
	for _, header := range []string{",0,1,2", "a,a,2,a", ",1,01,", "a,A,4,"} {
		path := save(t, "t.csv", header+"\nv0,v1,v2,v3\n")
		names := strings.Split(header, ",")
		labels := map[string]bool{}
		for i := range names {
			got, err := blocks.WeighKeys(t.Context(), path, blocks.ColumnArgument(names, i), 1, withHeader)
			must(t, err)
			if got.Heaviest[0].Value != fmt.Sprint("v", i) || labels[got.Name] {
				t.Errorf("%s: column %d gave %+v", header, i+1, got)
			}
			labels[got.Name] = true
		}
	}
	_, err := blocks.WeighKeys(t.Context(), save(t, "t.csv", "a,b\n1,2\n"), "a,b", 1, withHeader)
	if !errors.As(err, new(blocks.ColumnError)) {
		t.Errorf("two columns gave %v", err)
	}
}

func TestKeysAreShownAsText(t *testing.T) {
	long := "x" + strings.Repeat("é", 100)
	path := save(t, "t.csv", "city,n\nK\xf6ln,1\nKöln,2\n5 \x80,3\n"+long+",4\n")
	got, err := blocks.WeighKeys(t.Context(), path, "city", 5, withHeader)
	must(t, err)
	want := fmt.Sprintf("[{%s… 1 204 0} {Köln 2 15 0} {5 € 1 6 0}]", long[:119])
	if fmt.Sprint(got.Heaviest) != want {
		t.Errorf("got %v, want %s", got.Heaviest, want)
	}
}
