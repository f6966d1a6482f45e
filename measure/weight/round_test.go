package weight

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestRounded(t *testing.T) {
	for name, c := range map[string]struct{ from, want Figures }{
		"a narrow interval": {
			Figures{Records: 48_210_377, Lines: 96_444_444, Bounds: &Bounds{Low: 47_768_123, High: 48_652_631}},
			Figures{Records: 48_200_000, Lines: 96_400_000, Bounds: &Bounds{Low: 47_700_000, High: 48_700_000}},
		},
		"a few records": {
			Figures{Records: 3, Lines: 4, Bounds: &Bounds{Low: 1, High: 9000}},
			Figures{Records: 3, Lines: 4, Bounds: &Bounds{Low: 1, High: 9000}},
		},
		"no interval": {Figures{Records: 1_264_567, Lines: 1_264_568}, Figures{Records: 1_300_000, Lines: 1_300_000}},
		"a count":     {Figures{Exact: true, Records: 1_234_567}, Figures{Exact: true, Records: 1_234_567}},
	} {
		before, _ := json.Marshal(c.from)
		if got := c.from.Rounded(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %+v", name, got, got.Bounds)
		}
		after, _ := json.Marshal(c.from)
		if string(after) != string(before) {
			t.Errorf("%s: rounding changed the original to %s", name, after)
		}
	}
}
