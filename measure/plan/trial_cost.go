package plan

import (
	"math"
	"slices"
)

const (
	// recordCostBytes is how many bytes of text cost COPY as much as one more record does.
	recordCostBytes = 50
	// processSeconds is the time to start psql and to commit, and taskRoundTrips are the exchanges of one task.
	processSeconds = 0.04
	taskRoundTrips = 4
)

// tableCost is the time that one worker alone takes for a whole table.
type tableCost struct {
	// copy is the load with no index, and load that with indexes and keys in place. add is adding them afterwards.
	copy, load, add float64
	// paging is the part of load that is due to outgrowing shared_buffers and max_wal_size.
	paging float64
	// diskSeconds is what reading pages from the disk would add to load, if the memory is as the server was told.
	diskSeconds float64
	// scattered names the indexes and parents that are used out of order, and hotBytes is their size.
	scattered []string
	hotBytes  float64
	// tried is nil if the cost is a guess from the other tables, and stale then says why.
	tried *TrialTable
	stale string
}

// trialCosts holds a trial's times, scaled to the tables of a plan.
type trialCosts struct {
	*Trial
	tables map[string]*tableCost
	// sizes has the weight of each table's files that could be weighed.
	sizes map[string]Size
	// recordBytes is [TrialTable.RecordBytes] by name.
	recordBytes map[string]float64
}

func copyWork(records, bytes int64) float64 { return float64(bytes + recordCostBytes*records) }

// newTrialCosts is nil if no table of the plan was timed as it is now.
func newTrialCosts(trial *Trial, tables []Table) *trialCosts {
	c := &trialCosts{Trial: trial, tables: map[string]*tableCost{}, sizes: map[string]Size{}, recordBytes: map[string]float64{}}
	tried := map[string]*TrialTable{}
	for i := range trial.Tables {
		tried[trial.Tables[i].Name] = &trial.Tables[i]
	}
	for _, t := range tables {
		if len(t.Weighed) == 0 {
			continue
		}
		var size Size
		for _, file := range t.Weighed {
			size.add(*file.Size)
		}
		c.sizes[t.Name] = size
		c.tables[t.Name] = new(tableCost)
		c.recordBytes[t.Name] = float64(size.UnpackedBytes) / float64(max(1, size.Records))
		if size.Records == 0 {
			continue
		}
		c.tables[t.Name].stale = staleness(tried[t.Name], t)
		if c.tables[t.Name].stale == "" {
			c.tables[t.Name].tried = tried[t.Name]
			c.recordBytes[t.Name] = tried[t.Name].RecordBytes
		}
	}
	if !c.scaleAll(tables) {
		return nil
	}
	return c
}

func staleness(tried *TrialTable, t Table) string {
	switch {
	case tried == nil:
		return "it was not in the trial"
	case tried.Fingerprint != Fingerprint(t.Definition):
		return "its definition has changed since the trial"
	case tried.Untimed != "":
		return tried.Untimed
	case tried.Records <= 0:
		return "it was empty at the trial"
	}
	return ""
}

// scaleAll gives a table that was not timed the mean speed of those that were. It is false if there are none.
func (c *trialCosts) scaleAll(tables []Table) bool {
	var sum tableCost
	var work float64
	for _, t := range tables {
		cost, size := c.tables[t.Name], c.sizes[t.Name]
		if cost == nil || cost.tried == nil {
			continue
		}
		c.scale(cost, size, t.Definition != nil && t.Definition.Unlogged)
		sum.copy += cost.copy
		sum.load += cost.load
		sum.add += cost.add
		work += copyWork(size.Records, size.UnpackedBytes)
	}
	if !(sum.copy > 0) {
		return false
	}
	for name, cost := range c.tables {
		if cost.stale != "" {
			share := copyWork(c.sizes[name].Records, c.sizes[name].UnpackedBytes) / work
			cost.copy, cost.load, cost.add = share*sum.copy, share*sum.load, share*sum.add
		}
	}
	return true
}

func (t *Trial) startSeconds() float64 {
	return processSeconds + t.ConnectSeconds + taskRoundTrips*t.RoundTripSeconds
}

// speedup is that of some connections. Beyond the most that were measured, it rises no further.
func (t *Trial) speedup(connections int) float64 {
	last := Speedup{Connections: 1, Factor: 1}
	for _, next := range t.Scaling {
		if connections <= next.Connections {
			along := float64(connections-last.Connections) / float64(max(1, next.Connections-last.Connections))
			return last.Factor + along*(next.Factor-last.Factor)
		}
		last = next
	}
	return last.Factor
}

// bestSpeedup is the most that some connections may reach, if those beyond the measured ones gain as the last did.
func (t *Trial) bestSpeedup(connections int) float64 {
	points := slices.Concat([]Speedup{{}, {Connections: 1, Factor: 1}}, t.Scaling)
	before, last := points[len(points)-2], points[len(points)-1]
	gain := (last.Factor - before.Factor) / float64(max(1, last.Connections-before.Connections))
	// A smaller gain for each connection is the noise of a server that has reached its limit.
	const leastGain = 0.25
	if connections <= last.Connections || gain < leastGain {
		return t.speedup(connections)
	}
	return last.Factor + min(1, gain)*float64(connections-last.Connections)
}

// measure gives each file its length in the schedule, whose unit is
// a record of mean cost, so that a schedule has about as much work as records.
func (c *trialCosts) measure(groups []group, seconds func(*tableCost) float64) ([]group, yardstick) {
	var records, total float64
	for _, g := range groups {
		for f, file := range g.files {
			records += float64(file.Records)
			total += seconds(c.tables[g.owners[f]]) * c.share(g.owners[f], file.Records, file.UnpackedBytes)
		}
	}
	perSecond := records / total
	groups = slices.Clone(groups)
	for i := range groups {
		g := &groups[i]
		g.lengths = make([]int64, len(g.files))
		for f, file := range g.files {
			g.lengths[f] = int64(math.Round(perSecond * seconds(c.tables[g.owners[f]]) * c.share(g.owners[f], file.Records, file.UnpackedBytes)))
		}
	}
	return groups, yardstick{unit: Records, startCost: int64(math.Round(c.startSeconds() * perSecond)), measured: true}
}

// share is what part of a table's time some of its records take.
func (c *trialCosts) share(table string, records, bytes int64) float64 {
	return copyWork(records, bytes) / max(1, copyWork(c.sizes[table].Records, c.sizes[table].UnpackedBytes))
}
