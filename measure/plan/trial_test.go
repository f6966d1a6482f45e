package plan

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

const trialSQL = `CREATE TABLE light (id integer); CREATE TABLE heavy (id integer PRIMARY KEY);`

func trialPlan(t *testing.T, sql string, trial *Trial, workers int, files ...File) *Plan {
	t.Helper()
	var schema Schema
	if _, err := schema.Read(strings.NewReader(sql)); err != nil {
		t.Fatal(err)
	}
	return planOf(t, files, &schema, Options{Workers: workers, Rates: Rates{Trial: trial}})
}

// storedTrial took 1 s for a million records of light, and 9 s for as many of heavy. It has been through JSON.
func storedTrial(t *testing.T, scaling ...Speedup) *Trial {
	t.Helper()
	made := Trial{SharedBuffersBytes: 100e6, CacheBytes: 1e9, MaxWALBytes: 1e9, Scaling: scaling}
	for _, table := range trialPlan(t, trialSQL, nil, 1).Tables {
		tried := TrialTable{Name: table.Name, Fingerprint: Fingerprint(table.Definition), Records: 1e6, Bytes: 100e6, TrialTimes: TrialTimes{CopySeconds: 1}}
		if table.Name == "heavy" {
			tried.IndexSeconds, tried.AddIndexSeconds = 8, 2
			tried.Indexes = []TrialIndex{{Name: "heavy_pkey", RecordBytes: 30, Scattered: true}}
		}
		made.Tables = append(made.Tables, tried)
	}
	text, err := json.Marshal(made)
	stored := new(Trial)
	if err != nil || json.Unmarshal(text, stored) != nil {
		t.Fatal(err, text)
	}
	return stored
}

func expectAround(t *testing.T, what string, span *Span, seconds float64) {
	t.Helper()
	middle := math.Sqrt(span.LowSeconds * span.HighSeconds)
	if span.HighSeconds > 2*span.LowSeconds || math.Abs(middle/seconds-1) > 0.15 {
		t.Errorf("%s: %+v is no range of 2x around %g", what, span, seconds)
	}
}

func expectAssumption(t *testing.T, p *Plan, want string) {
	t.Helper()
	if all := strings.Join(p.Forecast.Assumptions, "\n"); !strings.Contains(all, want) {
		t.Errorf("want %q in\n%s", want, all)
	}
}

func TestATrialBalancesSeconds(t *testing.T) {
	p := trialPlan(t, trialSQL, storedTrial(t, Speedup{2, 2}), 2, csvFile("light", 1e6), csvFile("heavy", 1e6))
	var lengths [2]int64
	records := map[string]int64{}
	for _, task := range p.Schedule.Tasks {
		lengths[task.Worker-1] += task.UnpackedBytes * map[string]int64{"light": 1, "heavy": 9}[task.Table]
		records[task.Table] += task.Records
	}
	if math.Abs(float64(lengths[0])/float64(lengths[1])-1) > 0.1 || records["light"] != 1e6 || records["heavy"] != 1e6 {
		t.Errorf("got %+v", p.Schedule)
	}
	if p.Schedule.Unit != Records || math.Abs(float64(p.Schedule.Work)-2e6) > 2 {
		t.Errorf("the work is %d %s", p.Schedule.Work, p.Schedule.Unit)
	}
	expectAround(t, "two workers", p.Forecast.Load, 5.3)
	expectAround(t, "one worker", p.Forecast.OneWorker, 10)
	expectAround(t, "without keys", p.Forecast.WithoutKeys, 1)
	expectAround(t, "adding keys", p.Forecast.AddKeys, 2)
}

func TestWorkersGainOnlyWhatTheServerDid(t *testing.T) {
	light := csvFile("light", 100e6)
	limited := storedTrial(t, Speedup{2, 2}, Speedup{4, 2})
	for workers, seconds := range map[int]float64{1: 100, 2: 50, 3: 50, 4: 50, 64: 50} {
		expectAround(t, "a server with two cores", trialPlan(t, trialSQL, limited, workers, light).Forecast.Load, seconds*1.03)
	}
	light.CanCut = false
	expectAround(t, "a file that cannot be cut", trialPlan(t, trialSQL, limited, 4, light).Forecast.Load, 100)

	p := trialPlan(t, trialSQL, storedTrial(t, Speedup{2, 2}), 8, csvFile("light", 100e6))
	if load := p.Forecast.Load; load.LowSeconds > 12.5 || load.HighSeconds < 50 {
		t.Errorf("more workers than were measured: %+v", load)
	}
	expectAssumption(t, p, "did not measure more than 2 connections")
}

func TestIndexesThatOutgrowMemory(t *testing.T) {
	var perRecord float64
	for _, c := range []struct {
		records int64
		warning string
		isWide  bool
	}{{2e6, "", false}, {10e6, "outgrow shared_buffers", false}, {100e6, "outgrow memory: it uses 3.00 GB out of order (heavy_pkey)", true}} {
		p := trialPlan(t, trialSQL, storedTrial(t), 1, csvFile("heavy", c.records))
		load := p.Forecast.Load
		expectAssumption(t, p, c.warning)
		isWarned := strings.Contains(strings.Join(p.Forecast.Assumptions, ""), "outgrow")
		if isWarned != (c.warning != "") || c.isWide != (load.HighSeconds > 2*load.LowSeconds) || load.LowSeconds/float64(c.records) <= perRecord {
			t.Errorf("%d records: %+v", c.records, p.Forecast)
		}
		perRecord = load.LowSeconds / float64(c.records)
	}
}

func TestCheckpointsSlowALargeScatteredIndex(t *testing.T) {
	trial := storedTrial(t)
	trial.SharedBuffersBytes, trial.WALBytesPerSecond = 64e9, 100e6
	often := trialPlan(t, trialSQL, trial, 1, csvFile("heavy", 100e6))
	expectAssumption(t, often, "far outgrow shared_buffers or max_wal_size")
	trial.MaxWALBytes = 64e9
	seldom := trialPlan(t, trialSQL, trial, 1, csvFile("heavy", 100e6)).Forecast.Load
	if seldom.HighSeconds > 2*seldom.LowSeconds || often.Forecast.Load.HighSeconds < 3*seldom.HighSeconds {
		t.Errorf("often %v, seldom %v", often.Forecast.Load, seldom)
	}
}

func TestAStoredTrialSaysWhatNoLongerFits(t *testing.T) {
	changed := strings.Replace(trialSQL, "PRIMARY KEY", "", 1) + "CREATE TABLE added (id integer)"
	p := trialPlan(t, changed, storedTrial(t), 1, csvFile("light", 1e6), csvFile("heavy", 1e6), csvFile("added", 1e6))
	expectAssumption(t, p, "(its definition has changed since the trial): heavy")
	expectAssumption(t, p, "(it was not in the trial): added")
	if load := p.Forecast.Load; load.LowSeconds > 1.5 || load.HighSeconds < 9 {
		t.Errorf("a guess has the range %+v", load)
	}
	p = trialPlan(t, changed, storedTrial(t), 1, csvFile("heavy", 1e6))
	expectAssumption(t, p, "timed none of the tables")
	if p.Forecast.Load != nil || p.Schedule.Measured {
		t.Errorf("got %+v", p.Forecast)
	}
}
