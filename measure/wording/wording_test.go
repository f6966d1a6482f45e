package wording

import (
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{SignedPercent(0), "0%"},
		{SignedPercent(1e-9), "<0.001%"},
		{SignedPercent(-0.00004), "−0.004%"},
		{SignedPercent(0.0123), "+1.2%"},
		{Duration(20 * time.Microsecond), "0.1 ms"},
		{Duration(1500 * time.Millisecond), "1.5 s"},
		{Duration(125 * time.Minute), "2 h 5 min"},
		{Size(1_500_084_947), "1.50 GB"},
		{Sentence("the file is missing"), "The file is missing"},
		{Sentence("orders.csv is missing"), "orders.csv is missing"},
		{LineList(weight.Finding{Code: "stray_quotes", Total: 4, Lines: []int64{7}}), "Line 7; 4 quotes in all"},
		{LineList(weight.Finding{Total: 1200, Lines: []int64{7, 1024}}), "Lines 7 · 1,024 and 1,198 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
