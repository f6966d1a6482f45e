package json

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// FuzzExcerpt starts an excerpt anywhere in a record. It must find the commas that follow, as a count does.
func FuzzExcerpt(f *testing.F) {
	for start := range uint16(60) {
		f.Add([]byte(`{"a":"\\","b\"":[1.5e3,{"c":"\\\"],[{"}],"d":"1,2", "e":null}`), start)
	}
	f.Fuzz(func(t *testing.T, value []byte, start uint16) {
		parseExcerpt(value)
		data := slices.Concat(value, bytes.Repeat(slices.Concat([]byte(`,{"key":`), value, []byte("}")), 2))
		if !json.Valid(slices.Concat([]byte("["), data, []byte("]"))) || !json.Valid(value) {
			return
		}
		from := int(start) % len(value)
		var want []int
		counter := scan.NewJSONCounter("")
		counter.EnterArray(0, func(comma int64) { want = append(want, int(comma)-from) })
		if err := counter.Feed(data); err != nil {
			t.Fatal(err)
		}
		if got := parseExcerpt(data[from:]); got == nil || !slices.Equal(got.commas, want) {
			t.Errorf("from %d: got %+v, want the commas %v", from, got, want)
		}
	})
}
