package weight

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestSumEstimates(t *testing.T) {
	file := func(records int64, bounds *Interval) FileEstimate {
		return FileEstimate{Approximation: &Approximation{Bytes: 10, BytesRead: 1, Lines: records + 1, Records: records, Interval: bounds}}
	}
	exact := file(500, &Interval{Low: 500, High: 500})
	exact.Exact = true
	failed := FileEstimate{}
	a, b := file(1000, &Interval{Low: 970, High: 1030}), file(2000, &Interval{Low: 1960, High: 2040})
	doubtful := file(2000, &Interval{Low: 1860, High: 2040, DoubtBelow: 100})

	for name, c := range map[string]struct {
		files []FileEstimate
		want  *Approximation
	}{
		"variances add":        {[]FileEstimate{a, b}, &Approximation{Records: 3000, Interval: &Interval{Low: 2950, High: 3050}}},
		"doubt adds in full":   {[]FileEstimate{a, doubtful}, &Approximation{Records: 3000, Interval: &Interval{Low: 2850, High: 3050, DoubtBelow: 100}}},
		"a count adds no more": {[]FileEstimate{a, exact}, &Approximation{Records: 1500, Interval: &Interval{Low: 1470, High: 1530}}},
		"counts stay exact":    {[]FileEstimate{exact, exact}, &Approximation{Exact: true, Records: 1000, Interval: &Interval{Low: 1000, High: 1000}}},
		"one has no interval":  {[]FileEstimate{a, file(7, nil)}, &Approximation{Records: 1007}},
		"all failed":           {[]FileEstimate{failed, failed}, nil},
	} {
		stored, err := json.Marshal(append(c.files, failed))
		var files []FileEstimate
		if err != nil || json.Unmarshal(stored, &files) != nil {
			t.Fatalf("%s: %s does not survive JSON", name, stored)
		}
		want := EstimateTotal{Files: 3, Failed: 3}
		if c.want != nil {
			c.want.Bytes, c.want.BytesRead, c.want.Lines = 20, 2, c.want.Records+2
			want.Failed, want.Approximation = 1, c.want
		}
		if got := SumEstimates(files); !reflect.DeepEqual(got, want) {
			gotJSON, _ := json.Marshal(got)
			t.Errorf("%s: got %s", name, gotJSON)
		}
	}
}

func TestASumWithNoIntervalKeepsWhatWasSeen(t *testing.T) {
	counted, rough := &Figures{Exact: true, Records: 7}, &Figures{Records: 9000, AtLeast: 1290}
	sampled := &Figures{Records: 500, Bounds: &Bounds{Low: 400, High: 600}}
	total := Sum([]*Figures{counted, rough, sampled}, Overlap{})
	if total.AtLeast != 1297 || total.Rounded().AtLeast != 1200 {
		t.Errorf("got %+v, rounded to %+v", total, total.Rounded())
	}
	if total := Sum([]*Figures{counted, sampled}, Overlap{}); total.AtLeast != 0 {
		t.Errorf("with an interval, got %+v", total)
	}
}
