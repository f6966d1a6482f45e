package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	// lowFactor and highFactor make a range of just under 2x around the likeliest time.
	lowFactor  = 0.72
	highFactor = 1.41
	// guessFactor is by how much a time may be off that was not measured, or whose table lacked an index.
	guessFactor = 3
	// noiseFactor widens the range of a table whose runs never agreed, or were too short.
	noiseFactor = 1.3
	// sharedTableCost is what workers on one table add to each other's time, since their keys interleave.
	sharedTableCost = 0.10
	// negligible is the share of a time below which a doubt is within the range already.
	negligible = 0.15
)

// TableForecast is the time that one worker takes for a table.
type TableForecast struct {
	Name string `json:"name"`
	// Load is with indexes and keys in place.
	Load Span `json:"load"`
	// Untried says why the time is only a guess from the other tables.
	Untried string `json:"untried,omitempty"`
}

// stage is a part of the work that has a time of its own.
type stage struct {
	seconds func(*tableCost) float64
	// hasIndexes is set if the stage works on indexes, and readsAtRandom if it does so out of order.
	hasIndexes, readsAtRandom bool
}

func loadStage() stage { return stage{func(c *tableCost) float64 { return c.load }, true, true} }
func copyStage() stage { return stage{func(c *tableCost) float64 { return c.copy }, false, false} }
func addStage() stage  { return stage{func(c *tableCost) float64 { return c.add }, true, false} }

// doubts is how much shorter and longer than its cost a table may take, beyond the usual range.
func (s stage) doubts(cost *tableCost) (less, more float64) {
	seconds := s.seconds(cost)
	switch {
	case cost.tried == nil:
		return seconds * (1 - 1.0/guessFactor), seconds * (guessFactor - 1)
	case cost.tried.LacksIndex && s.hasIndexes:
		more = cost.load * (guessFactor - 1)
	case cost.tried.Noisy:
		less, more = seconds*(1-1/noiseFactor), seconds*(noiseFactor-1)
	}
	if s.readsAtRandom {
		more += cost.diskSeconds
	}
	if s.readsAtRandom && cost.isMostlyPaging() {
		less += cost.paging / 3
		more += cost.paging
	}
	return less, more
}

// isMostlyPaging reports whether the time rests more on allowances than on what was measured.
func (cost *tableCost) isMostlyPaging() bool { return cost.paging > 0.6*cost.load }

// span is the range around a stage's likeliest time for some tables.
func (c *trialCosts) span(s stage, low, high float64, tables ...string) Span {
	var seconds, less, more float64
	var size Size
	for _, name := range tables {
		lower, higher := s.doubts(c.tables[name])
		margin := s.seconds(c.tables[name]) * float64(c.sizes[name].MarginRecords) / float64(max(1, c.sizes[name].Records))
		seconds += s.seconds(c.tables[name])
		less += lower + margin
		more += higher + margin
		size.add(c.sizes[name])
	}
	span := Span{LowSeconds: low * lowFactor, HighSeconds: high * highFactor, Rough: size.Unbounded}
	if seconds > 0 && more > negligible*seconds {
		span.LowSeconds *= max(0, 1-less/seconds)
		span.HighSeconds *= 1 + more/seconds
	}
	return span
}

// elapsed is the time that a schedule takes when workers slow each other as the trial's connections did.
func (c *trialCosts) elapsed(schedule Schedule, s stage, speedup func(connections int) float64) float64 {
	type change struct {
		at    int64
		table string
		step  int
	}
	var changes []change
	var seconds, length float64
	for _, task := range schedule.Tasks {
		changes = append(changes, change{task.Start, task.Table, 1}, change{task.End, task.Table, -1})
		seconds += c.startSeconds() + s.seconds(c.tables[task.Table])*c.share(task.Table, task.Records, task.UnpackedBytes)
		length += float64(task.End - task.Start)
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.at, b.at) })
	onTable := map[string]int{}
	var busy, busyTables int
	var stretched float64
	for i, next := range changes {
		if busy > 0 && next.at > changes[i-1].at {
			slowdown := float64(busy) / speedup(busy)
			if s.hasIndexes {
				slowdown *= 1 + sharedTableCost*min(1, 2*float64(busy-busyTables)/float64(busy))
			}
			stretched += float64(next.at-changes[i-1].at) * slowdown
		}
		busy += next.step
		onTable[next.table] += next.step
		if onTable[next.table] == max(0, next.step) {
			busyTables += next.step
		}
	}
	if length == 0 {
		return seconds
	}
	return stretched * seconds / length
}

func (p *Plan) forecastFromTrial(f *Forecast, c *trialCosts) {
	names := slices.Sorted(maps.Keys(c.tables))
	scheduled := func(schedule Schedule, s stage) *Span {
		return new(c.span(s, c.elapsed(schedule, s, c.bestSpeedup), c.elapsed(schedule, s, c.speedup), names...))
	}
	var load, add float64
	for _, t := range p.Tables {
		cost := c.tables[t.Name]
		if cost == nil {
			continue
		}
		seconds := cost.load + c.startSeconds()*float64(len(t.Weighed))
		f.Tables = append(f.Tables, TableForecast{Name: t.Name, Load: c.span(loadStage(), seconds, seconds, t.Name), Untried: cost.stale})
		load += seconds
		add += cost.add
	}
	f.Load = scheduled(p.Schedule, loadStage())
	f.OneWorker = new(c.span(loadStage(), load, load, names...))
	f.assume("The times are from a trial load into PostgreSQL %s on %s, and hold for a server that is as busy as it was then.",
		c.ServerVersion, c.StartedAt.UTC().Format("2006-01-02 at 15:04 UTC"))
	f.assume("Tables start empty, and are loaded by COPY from where the trial ran, with their indexes and keys in place.")
	if add > 0 {
		f.WithoutKeys = scheduled(p.WithoutKeys, copyStage())
		f.AddKeys = new(c.span(addStage(), add, add, names...))
		f.assume("The time without keys is also without indexes. Adding both afterwards is timed one statement after another.")
	}
	c.explainScaling(f, p.Schedule.Workers)
	f.Assumptions = append(f.Assumptions, c.Notes...)
	c.explainTables(f, names)
	if p.IsRough(Records) {
		f.assume("Some files have an estimate with no interval, and the range does not cover its error; count them to be sure.")
	} else if p.Total.MarginRecords > 0 {
		f.assume("The records are estimated, and the range allows for that.")
	}
}

func (c *trialCosts) explainScaling(f *Forecast, workers int) {
	if workers == 1 {
		return
	}
	measured := 1
	for _, point := range c.Scaling {
		measured = min(workers, point.Connections)
	}
	if measured > 1 {
		f.assume("%d connections together loaded %.1f times as fast as one.", measured, c.speedup(measured))
	}
	switch {
	case measured == workers:
	case c.bestSpeedup(workers) > c.speedup(workers):
		f.assume("The trial did not measure more than %s, so the range is wider: from a server that keeps gaining to one that gains no more.",
			wording.Plural(measured, "connection"))
	default:
		f.assume("The server had stopped gaining by then, so %d workers are taken to be no faster.", workers)
	}
}

// shownTables is how many tables a sentence, or a kind of sentence, may name.
const shownTables = 8

func someOf(names []string, separator string) string {
	if len(names) <= shownTables {
		return strings.Join(names, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(names[:shownTables], separator), separator, len(names)-shownTables)
}

// explainTables says what the trial could not show, of the slowest tables first.
func (c *trialCosts) explainTables(f *Forecast, names []string) {
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(c.tables[b].load, c.tables[a].load) })
	stale := map[string][]string{}
	var noisy, lacking []string
	for _, name := range names {
		cost := c.tables[name]
		if cost.stale != "" {
			stale[cost.stale] = append(stale[cost.stale], name)
		}
		if cost.tried == nil {
			continue
		}
		c.explainMemory(f, name)
		if cost.tried.Noisy {
			noisy = append(noisy, name)
		}
		if len(cost.tried.Lacks) > 0 {
			lacking = append(lacking, name)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(stale)) {
		f.assume("Not timed (%s): %s. A table that is not timed gets the mean speed of the others, and a wider range.",
			reason, someOf(stale[reason], ", "))
	}
	if len(noisy) > 0 {
		f.assume("The runs disagreed or were too short, so the range is wider for %s.", someOf(noisy, ", "))
	}
	var others []string
	for i, name := range lacking {
		tried := c.tables[name].tried
		switch {
		case tried.LacksIndex:
			f.assume("The trial of %s lacked an index %s, so a range of 2x would not be honest for it.", name, f.quote(tried.Lacks, "; "))
		case i < shownTables:
			f.assume("The real load of %s may take longer or reject more, since the trial lacked some of its definition %s.", name, f.quote(tried.Lacks, "; "))
		default:
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		f.assume("The trial also lacked checks, triggers or the like of %s.", someOf(others, ", "))
	}
}

func (c *trialCosts) explainMemory(f *Forecast, name string) {
	cost := c.tables[name]
	hot := func() string { return f.quote(cost.scattered, ", ") }
	size := wording.Size(int64(cost.hotBytes))
	switch {
	case cost.hotBytes > float64(c.memoryBytes()):
		f.assume("%s will outgrow memory: it uses %s out of order %s, and effective_cache_size is %s. The load then waits for "+
			"the disk, which a trial cannot measure, so a range of 2x would not be honest. Add its indexes and keys after the load.",
			name, size, hot(), wording.Size(c.CacheBytes))
	case cost.isMostlyPaging():
		f.assume("%s will far outgrow shared_buffers or max_wal_size, which are %s and %s: it uses %s out of order %s. Most of its "+
			"time then goes on moving pages, which a trial cannot measure, so a range of 2x would not be honest. Raise those settings, "+
			"or add its indexes and keys after the load.", name, wording.Size(c.SharedBuffersBytes), wording.Size(c.MaxWALBytes), size, hot())
	case cost.hotBytes > float64(c.SharedBuffersBytes):
		f.assume("%s will outgrow shared_buffers, which is %s: it uses %s out of order %s. The range allows for that.",
			name, wording.Size(c.SharedBuffersBytes), size, hot())
	}
}
