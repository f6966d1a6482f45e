package weight

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestSumEstimates(t *testing.T) {
	total := func(records int64, bounds *Interval) EstimateTotal {
		return EstimateTotal{Files: 1, Approximation: &Approximation{Bytes: 10, BytesRead: 1, Lines: records + 1, Records: records, Interval: bounds}}
	}
	exact := total(500, &Interval{Low: 500, High: 500})
	exact.Exact = true
	failed := EstimateTotal{Files: 1, Failed: 1}
	a, b := total(1000, &Interval{Low: 970, High: 1030}), total(2000, &Interval{Low: 1960, High: 2040})
	doubtful := total(2000, &Interval{Low: 1860, High: 2040, DoubtBelow: 100})

	for name, c := range map[string]struct {
		totals []EstimateTotal
		want   *Approximation
	}{
		"variances add":        {[]EstimateTotal{a, b}, &Approximation{Records: 3000, Interval: &Interval{Low: 2950, High: 3050}}},
		"doubt adds in full":   {[]EstimateTotal{a, doubtful}, &Approximation{Records: 3000, Interval: &Interval{Low: 2850, High: 3050, DoubtBelow: 100}}},
		"a count adds no more": {[]EstimateTotal{a, exact}, &Approximation{Records: 1500, Interval: &Interval{Low: 1470, High: 1530}}},
		"counts stay exact":    {[]EstimateTotal{exact, exact}, &Approximation{Exact: true, Records: 1000, Interval: &Interval{Low: 1000, High: 1000}}},
		"one has no interval":  {[]EstimateTotal{a, total(7, nil)}, &Approximation{Records: 1007}},
		"all failed":           {[]EstimateTotal{failed, failed}, nil},
	} {
		stored, err := json.Marshal(append(c.totals, failed))
		var totals []EstimateTotal
		if err != nil || json.Unmarshal(stored, &totals) != nil {
			t.Fatalf("%s: %s does not survive JSON", name, stored)
		}
		want := EstimateTotal{Files: 3, Failed: 3}
		if c.want != nil {
			c.want.Bytes, c.want.BytesRead, c.want.Lines = 20, 2, c.want.Records+2
			want.Failed, want.Approximation = 1, c.want
		}
		if got := SumEstimates(totals...); !reflect.DeepEqual(got, want) {
			gotJSON, _ := json.Marshal(got)
			t.Errorf("%s: got %s", name, gotJSON)
		}
	}
}

func TestRounded(t *testing.T) {
	for name, c := range map[string]struct{ from, want Approximation }{
		"a narrow interval": {
			Approximation{Records: 48_210_377, Lines: 96_444_444, Interval: &Interval{Low: 47_768_123, High: 48_652_631}},
			Approximation{Records: 48_200_000, Lines: 96_400_000, Interval: &Interval{Low: 47_700_000, High: 48_700_000}},
		},
		"a few records": {
			Approximation{Records: 3, Lines: 4, Interval: &Interval{Low: 1, High: 9000}},
			Approximation{Records: 3, Lines: 4, Interval: &Interval{Low: 1, High: 9000}},
		},
		"no interval": {Approximation{Records: 1_264_567, Lines: 1_264_568}, Approximation{Records: 1_300_000, Lines: 1_300_000}},
		"a count":     {Approximation{Exact: true, Records: 1_234_567}, Approximation{Exact: true, Records: 1_234_567}},
	} {
		before, _ := json.Marshal(c.from)
		if got := c.from.Rounded(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %+v", name, got, got.Interval)
		}
		if after, _ := json.Marshal(c.from); string(after) != string(before) {
			t.Errorf("%s: rounding changed the original to %s", name, after)
		}
	}
}
