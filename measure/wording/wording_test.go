package wording

import (
	"strconv"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/weight"
)

func expect[In comparable](t *testing.T, format func(In) string, cases map[In]string) {
	t.Helper()
	for in, want := range cases {
		got := format(in)
		if got != want {
			t.Errorf("%+v is written %q, want %q", in, got, want)
		}
	}
}

func TestNumbers(t *testing.T) {
	expect(t, Number, map[int64]string{0: "0", 999: "999", 48_210_377: "48,210,377"})
	expect(t, SignedNumber, map[int64]string{1200: "+1,200", -1200: "−1,200"})
	expect(t, ThreeDigits, map[int64]string{999: "999", 1234: "1,230", 1235: "1,240", 999_500: "1,000,000"})
	expect(t, Compact, map[int64]string{999: "999", 1000: "1k", 1_500_000: "1.5M", 2_000_000_000: "2bn"})
	expect(t, func(n int) string { return Plural(n, "file") }, map[int]string{0: "0 files", 1: "1 file", 1200: "1,200 files"})
	expect(t, func(n int) string { return Plural(n, "delivery") }, map[int]string{1: "1 delivery", 2: "2 deliveries"})
}

func TestSizesAreDecimal(t *testing.T) {
	expect(t, Size, map[int64]string{0: "0 B", 5: "5 B", 999: "999 B", 1000: "1.00 kB", 1_500_084_947: "1.50 GB"})
	expect(t, Size, map[int64]string{999_499: "999 kB", 999_999: "1.00 MB", 1_996_000: "2.00 MB"})
	expect(t, Speed, map[float64]string{2.5e6: "2.50 MB/s", 9.9: "10 B/s"})
	expect(t, func(exact bool) string { return Unpacked(2000, exact) },
		map[bool]string{true: "2.00 kB unpacked", false: "≈ 2.00 kB unpacked"})
	expect(t, func(bytes int64) string { return Unpacked(bytes, true) }, map[int64]string{0: ""})
}

func TestOnlyZeroReadsAsZeroPercent(t *testing.T) {
	expect(t, Percent, map[float64]string{0: "0%", 1e-9: "<0.001%", 0.005: "0.50%", -0.05: "5.0%", 0.5: "50%"})
	expect(t, SignedPercent, map[float64]string{0: "0%", 1e-9: "<0.001%", -0.00004: "−0.004%", 0.0123: "+1.2%"})
	expect(t, func(whole int64) string { return Percent(Ratio(1, whole)) }, map[int64]string{0: "100%", 4: "25%"})
}

func TestDuration(t *testing.T) {
	expect(t, Duration, map[time.Duration]string{
		20 * time.Microsecond: "0.1 ms", 250 * time.Millisecond: "250 ms", 1500 * time.Millisecond: "1.5 s",
		59 * time.Second: "59 s", 61 * time.Second: "1 min 1 s", 125 * time.Minute: "2 h 5 min",
	})
}

func TestAnEstimateNeverReadsAsACount(t *testing.T) {
	count := &weight.Figures{Exact: true, Records: 1_010_123}
	estimate := &weight.Figures{Records: 1_010_123, Bounds: &weight.Bounds{Low: 990_000, High: 1_030_000}}
	noInterval := &weight.Figures{Records: 500}
	type cases = map[*weight.Figures]string
	expect(t, Approximately, cases{count: "1,010,123", estimate: "≈ 1,010,000", noInterval: "≈ 500"})
	expect(t, Kind, cases{count: "exact", estimate: "estimated"})
	expect(t, Margin, cases{count: "counted whole", estimate: "± 2.0%", noInterval: "no interval"})
	expect(t, Bounds, cases{estimate: "990,000 to 1,030,000", noInterval: ""})
	expect(t, Interval, cases{
		count:      "Quick enough to count whole",
		estimate:   "95% interval 990,000\u00a0to\u00a01,030,000",
		noInterval: "No interval can be given",
	})
}

func TestSentenceLeavesPathsAlone(t *testing.T) {
	expect(t, Sentence, map[string]string{
		"": "", "the file is missing": "The file is missing", "état unknown": "État unknown",
		"orders.csv is missing": "orders.csv is missing", "in/a: denied": "in/a: denied",
	})
	expect(t, CodeLabel, map[string]string{"ragged_rows": "Ragged rows"})
}

func TestLinesOfAFinding(t *testing.T) {
	many := &weight.Finding{Total: 1200, Lines: []int64{7, 1024}}
	expect(t, func(f *weight.Finding) string { return LineList(*f) }, map[*weight.Finding]string{
		{Total: 1, Lines: []int64{7}}:                       "Line 7",
		{Code: "stray_quotes", Total: 4, Lines: []int64{7}}: "Line 7; 4 quotes in all",
		many: "Lines 7 · 1,024 and 1,198 more",
	})
	plain := func(line int64) string { return strconv.FormatInt(line, 10) }
	expect(t, func(separator string) string { return FindingLines(*many, plain, separator) },
		map[string]string{", ": "lines 7, 1024 and 1,198 more"})
}

func TestEscapeFormula(t *testing.T) {
	expect(t, EscapeFormula, map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@a": "'@a", "\t=1": "'\t=1", "a=1": "a=1", "": "",
	})
}

func TestBreakdownOmitsEmptyCategories(t *testing.T) {
	got := Breakdown(Category{1200, "counted"}, Category{0, "estimated"}, Category{1, "not weighed"})
	if got != "1,200\u00a0counted · 1\u00a0not\u00a0weighed" {
		t.Errorf("got %q", got)
	}
}
