package plan

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestRates(t *testing.T) {
	for text, want := range map[string]Rate{
		"50k records/s": {Records, 5e4, 5e4}, "50,000 rows per second": {Records, 5e4, 5e4}, "50 000": {Records, 5e4, 5e4},
		"3 million rows a minute": {Records, 5e4, 5e4}, "3.6M/h": {Records, 1e3, 1e3}, "2000 rps": {Records, 2e3, 2e3},
		"40-60k rows/s": {Records, 4e4, 6e4}, "500 to 2k": {Records, 500, 2e3}, "80–120 MB/s": {Bytes, 8e7, 12e7},
		"120MB/s": {Bytes, 12e7, 12e7}, "1,5 GB/s": {Bytes, 15e8, 15e8}, "1 MiB/s": {Bytes, 1 << 20, 1 << 20},
		"1 Gbit/s": {Bytes, 125e6, 125e6}, "100 Mbps": {Bytes, 125e5, 125e5}, "8 Gb/s": {Bytes, 1e9, 1e9}, "100 mbps": {Bytes, 125e5, 125e5},
	} {
		if got, err := ParseRate(text); err != nil || got != want {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "fast", "0 rows/s", "-5", "120 mb/s", "50.000 rows/s", "60k-40k", "5 rows-9 MB/s", "1,2,3"} {
		if got, err := ParseRate(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestForecastFromRates(t *testing.T) {
	rates, err := ParseRates("10-50k records/s", nil, "10 MB/s")
	if err != nil {
		t.Fatal(err)
	}
	files := []File{csvFile("a", 6_000_000)}
	f := planOf(t, files, nil, Options{Workers: 4, Rates: rates}).Forecast
	if got := fmt.Sprint(f.Load, "; ", f.Transfer); got != "30 s to 10 min; 60 s to 80 s" {
		t.Error(got)
	}
	if p := planOf(t, files, nil, Options{}); p.Forecast != nil {
		t.Errorf("with no rate: %+v", p.Forecast)
	}
}

func TestMoreWorkersNeverRaiseAForecast(t *testing.T) {
	loads := []Load{{100_000, 0, 32}, {500_000, 0, 40}, {1_000_000, 0, 50}, {4_000_000, 0, 110}}
	rates, err := ParseRates("", loads, "")
	if err != nil {
		t.Fatal(err)
	}
	// A task takes 30 s to start, and then loads 50,000 records a second.
	for _, workers := range []int{1, 3, 4, 16} {
		p := planOf(t, []File{csvFile("a", 12_000_000)}, nil, Options{Workers: workers, Rates: rates})
		load := p.Forecast.Load
		if math.Abs(load.LowSeconds-30-240/float64(workers)) > 0.1 || math.Abs(load.HighSeconds-270) > 0.1 {
			t.Errorf("%d workers take %v in %d tasks", workers, load, len(p.Schedule.Tasks))
		}
	}
	for seed := range uint64(20) {
		files, ddl := randomCase(rand.New(rand.NewPCG(seed, 1)), 8, 6)
		schema := schemaOf(t, ddl)
		for _, rate := range []LoadRate{*rates.Load, Rate{Records, 5e4, 5e4}.LoadRate()} {
			var fewer *Forecast
			for workers := 1; workers <= 12; workers++ {
				f := planOf(t, files, schema, Options{Workers: workers, Rates: Rates{Load: &rate}}).Forecast
				if fewer != nil && (isLonger(f.Load, fewer.Load) || isLonger(f.WithoutKeys, fewer.WithoutKeys)) {
					t.Fatalf("seed %d: %d workers take %#v, and one fewer %#v", seed, workers, f.Load, fewer.Load)
				}
				fewer = f
			}
		}
	}
}

func isLonger(a, b *Span) bool { return a.LowSeconds > b.LowSeconds || a.HighSeconds > b.HighSeconds }

func TestRecordedLoadsReplaceTheRateAndSetTheUnit(t *testing.T) {
	rates, err := ParseRates("5 records/s", []Load{{UnpackedBytes: 1000, Seconds: 10}}, "")
	if err != nil || math.Abs(rates.Load.PerSecond-100) > 1e-9 || rates.Transfer != nil {
		t.Fatalf("got %+v, %v", rates, err)
	}
	if s := planOf(t, []File{csvFile("a", 7)}, nil, Options{Rates: rates}).Schedule; s.Unit != Bytes || s.Work != 700 {
		t.Errorf("the schedule is %+v", s)
	}
}

func TestAMistakeInTheRatesNamesItsField(t *testing.T) {
	for _, c := range []struct {
		rate, transfer string
		loads          []Load
		field          string
	}{
		{rate: "fast", field: "rate"},
		{loads: []Load{}, field: "loads"},
		{transfer: "fast", field: "transfer"},
		{transfer: "5 records/s", field: "transfer"},
	} {
		_, err := ParseRates(c.rate, c.loads, c.transfer)
		if mistake, ok := errors.AsType[*RatesError](err); !ok || mistake.Field != c.field {
			t.Errorf("%+v gave %#v", c, err)
		}
	}
}

func TestFitHoldsTheNextLoad(t *testing.T) {
	const trials = 2000
	r := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{3, 5, 20} {
		held := 0
		for range trials {
			loads := make([]Load, n+1)
			for i := range loads {
				records := math.Pow(10, 5+2*r.Float64())
				loads[i] = Load{Records: int64(records), Seconds: (2 + records/50_000) * math.Exp(0.2*r.NormFloat64())}
			}
			speed, err := Fit(loads[1:])
			if err != nil {
				t.Fatal(err)
			}
			ratio := loads[0].Seconds / (speed.StartSeconds + float64(loads[0].Records)/speed.PerSecond)
			if ratio >= speed.LowFactor && ratio <= speed.HighFactor {
				held++
			}
		}
		t.Logf("%d loads: the range held %.1f%%", n, 100*float64(held)/trials)
		if held < trials*90/100 || held > trials*98/100 {
			t.Errorf("%d loads: the range held %d of %d", n, held, trials)
		}
	}
}

func TestFitChoosesTheUnitThatExplainsTheTimes(t *testing.T) {
	loads, err := ParseLoads(strings.NewReader("Table;Rows;Size;Time\r\na;1.000;100 MB;10\r\nb;9 000;600 MB;0:01:00\r\nc;50;900000000;1m30s\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if speed, err := Fit(loads); err != nil || speed.Unit != Bytes || math.Abs(speed.PerSecond-1e7) > 1 {
		t.Errorf("got %+v, %v from %+v", speed, err, loads)
	}
	if _, err := ParseLoads(strings.NewReader("records,seconds\n1,200,30\n")); err == nil {
		t.Error("a row with an unquoted thousands comma was taken")
	}
}

func TestACommaInARecordedLoad(t *testing.T) {
	for text, want := range map[string]string{
		"records;seconds\n1000;31,500":           "[{1000 0 31.5}]",
		"records;seconds\n1.000;1.031,5":         "[{1000 0 1031.5}]",
		"bytes;seconds\n1,5 GB;31,5":             "[{0 1500000000 31.5}]",
		"bytes,seconds\n\"1,500 MB\",\"31,500\"": "[{0 1500000000 31500}]",
		"records\tseconds\n1,000\t31,500":        "[{1000 0 31500}]",
		"records\tseconds\n1000\t31,500":         "could mark thousands or decimals",
		"records;seconds\n1,000,000;31,500":      "could mark thousands or decimals",
	} {
		loads, err := ParseLoads(strings.NewReader(text))
		if !strings.Contains(fmt.Sprint(loads, err), want) {
			t.Errorf("%q gave %v, %v", text, loads, err)
		}
	}
}

func TestAmountsAreRounded(t *testing.T) {
	for amount, want := range map[float64]string{9_999_999.9: "10 MB", 1_260_000: "1.3 MB", 999_960: "1 MB", 12e7: "120 MB"} {
		if got := Bytes.Format(amount); got != want {
			t.Errorf("%g reads %s, want %s", amount, got, want)
		}
	}
}
