package wrap

import (
	"strings"
	"testing"
)

func TestANameBreaksBetweenWordsAndStaysText(t *testing.T) {
	for name, want := range map[string]string{
		"a_<b>.csv":                 "a_&lt;b&gt;.csv",
		"in/vendor_<b>orders</b>&c": "in/<wbr>vendor_<wbr>&lt;b&gt;orders&lt;/<wbr>b&gt;&amp;c",
	} {
		var got strings.Builder
		if err := Name(name).Render(t.Context(), &got); err != nil || got.String() != want {
			t.Errorf("%q gave %q, %v; want %q", name, got.String(), err, want)
		}
	}
}
