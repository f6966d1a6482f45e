package plan

import (
	"cmp"
	"slices"
)

// Schedule gives each worker its tasks. Its times are amounts of work, in Unit: a task with Start 1000
// begins when a worker that never waited would have loaded 1000 records or bytes.
type Schedule struct {
	Workers int  `json:"workers"`
	Unit    Unit `json:"unit"`
	// Measured is set if a trial gave each table its own speed. The unit is then a record of the mean cost.
	Measured bool `json:"measured,omitempty"`
	// StartCost is the time that each task takes to start, which is part of the task's length.
	StartCost int64 `json:"start_cost,omitempty"`
	// Work is the sum of the tasks without their StartCost, and Length the end of the last.
	Work   int64 `json:"work"`
	Length int64 `json:"length"`
	// LowerBound is a length that no schedule under the same rules can beat.
	LowerBound int64 `json:"lower_bound"`
	// Tasks are in the order in which they start.
	Tasks []Task `json:"tasks"`
}

// Estimated reports whether any task's records are estimated.
func (s Schedule) Estimated() bool {
	return slices.ContainsFunc(s.Tasks, func(t Task) bool { return t.Estimated })
}

// lengthOnOneWorker is the time to load every file in turn, uncut.
func (s Schedule) lengthOnOneWorker() int64 {
	length := s.Work
	for _, task := range s.Tasks {
		if task.Block == 1 {
			length += s.StartCost
		}
	}
	return length
}

// Task is the load of a file, or of one of its blocks.
type Task struct {
	// Worker and Block count from 1. A file is cut into Blocks even parts, until [Plan.LocateBlocks] finds the real ones.
	Worker        int    `json:"worker"`
	Start         int64  `json:"start"`
	End           int64  `json:"end"`
	Table         string `json:"table"`
	Path          string `json:"path"`
	Block         int    `json:"block"`
	Blocks        int    `json:"blocks"`
	Records       int64  `json:"records"`
	UnpackedBytes int64  `json:"bytes"`
	// Offset is where a block starts in its file, if that is known.
	Offset *int64 `json:"offset,omitempty"`
	// Estimated is set if the file's records are.
	Estimated bool `json:"estimated,omitempty"`
}

const (
	// MinBlockRecords is the smallest block that is worth starting a loader for.
	MinBlockRecords = 10_000
	// finestShare limits the cutting of a file into more blocks than workers: such a block is at least
	// 1/finestShare of one worker's load.
	finestShare = 16
	// maxBlocks is the number of jobs at which the search for smaller blocks stops.
	maxBlocks = 50_000
	// closeEnough is how far above the lower bound, as a fraction, a schedule may be to end the search.
	closeEnough = 0.02
	// maxRetriedJobs is how many jobs may be simulated in the search for a shorter schedule on fewer workers.
	maxRetriedJobs = 200_000
)

// yardstick is how a schedule measures its tasks.
type yardstick struct {
	unit      Unit
	startCost int64
	// measured is set if groups have their lengths from a trial.
	measured bool
}

func (y yardstick) length(g *group, file int) int64 {
	if y.measured {
		return g.lengths[file]
	}
	return g.files[file].in(y.unit)
}

type scheduler struct {
	workers int
	yardstick
	groups []group
	work   int64
	// shortest is the shortest time in which each group can load, with all workers on it.
	shortest []int64
	// chain is, for each group, the longest sum of those times along a path through its dependents.
	chain      []int64
	lowerBound int64
	// simulatedJobs measures the effort that has been spent.
	simulatedJobs int
}

// Reschedule makes the schedules and the forecast anew from other rates, such as those of a trial of this plan.
func (p *Plan) Reschedule(rates Rates) error {
	if err := rates.validate(); err != nil {
		return err
	}
	p.schedule(p.Schedule.Workers, rates)
	return nil
}

func (p *Plan) schedule(workers int, rates Rates) {
	groups, free := p.groups, withoutKeys(p.groups)
	y := yardstick{unit: rates.unit(), startCost: rates.startCost()}
	freeY := y
	var costs *trialCosts
	if rates.Trial != nil {
		costs = newTrialCosts(rates.Trial, p.Tables)
	}
	if costs != nil {
		groups, y = costs.measure(groups, loadStage().seconds)
		free, freeY = costs.measure(free, copyStage().seconds)
	}
	p.Schedule = shortestSchedule(groups, workers, y)
	p.CriticalPath = newScheduler(groups, workers, y).criticalPath()
	// A schedule that respects the keys is also valid without them, so it stands unless another is as short.
	p.WithoutKeys = p.Schedule
	if p.ForeignKeys > 0 || costs != nil {
		other := shortestSchedule(free, workers, freeY)
		p.WithoutKeys.LowerBound = other.LowerBound
		// With a trial, tables cost less without their indexes, so the two lengths are not alike.
		if other.Length <= p.Schedule.Length || costs != nil {
			p.WithoutKeys = other
		}
	}
	p.Trial = rates.Trial
	p.Forecast = p.forecast(rates, costs)
}

// shortestSchedule leaves some workers idle if that is faster. A greedy schedule can grow longer when it
// is given another worker, and a forecast must not.
func shortestSchedule(groups []group, workers int, y yardstick) Schedule {
	shortest := newScheduler(groups, workers, y).best()
	retriedJobs := 0
	for fewer := workers - 1; fewer > 0 && retriedJobs < maxRetriedJobs; fewer-- {
		s := newScheduler(groups, fewer, y)
		if s.lowerBound >= shortest.Length {
			break
		}
		tried := s.best()
		if tried.Length < shortest.Length {
			shortest.Length = tried.Length
			shortest.Tasks = tried.Tasks
		}
		retriedJobs += s.simulatedJobs
	}
	return shortest
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

func mostBlocks(g *group, file File) int64 {
	if g.serial || !file.CanCut {
		return 1
	}
	return max(1, file.Records/MinBlockRecords)
}

func newScheduler(groups []group, workers int, y yardstick) *scheduler {
	s := &scheduler{
		workers: workers, yardstick: y,
		groups: groups, shortest: make([]int64, len(groups)),
	}
	var onOneWorker int64
	for i := range groups {
		g := &groups[i]
		var length int64
		for f, file := range g.files {
			s.work += s.length(g, f)
			length += s.startCost + s.length(g, f)
			s.shortest[i] = max(s.shortest[i], s.startCost+ceilDiv(s.length(g, f), mostBlocks(g, file)))
		}
		s.shortest[i] = max(s.shortest[i], ceilDiv(length, int64(s.workers)))
		if g.serial {
			s.shortest[i] = length
		}
		onOneWorker += length
	}
	s.chain = s.chains(s.shortest)
	s.lowerBound = ceilDiv(onOneWorker, int64(s.workers))
	for _, length := range s.chain {
		s.lowerBound = max(s.lowerBound, length)
	}
	return s
}

func (s *scheduler) chains(lengths []int64) []int64 {
	chain := make([]int64, len(lengths))
	for i := range slices.Backward(chain) {
		for _, child := range s.groups[i].children {
			chain[i] = max(chain[i], chain[child])
		}
		chain[i] += lengths[i]
	}
	return chain
}

func (s *scheduler) criticalPath() []string {
	path := []string{}
	next := make([]int, len(s.groups))
	for i := range next {
		next[i] = i
	}
	for len(next) > 0 {
		i := slices.MaxFunc(next, func(a, b int) int { return cmp.Compare(s.chain[a], s.chain[b]) })
		if s.chain[i] == 0 {
			break
		}
		path = append(path, s.groups[i].name)
		next = s.groups[i].children
	}
	return path
}

// job is what a worker takes at once: a block, a file, or all the files of a serial group.
type job struct {
	group  int
	length int64
	tasks  []Task
}

// blocksFor is the number of blocks for a file of that size. More blocks than workers come in whole rounds
// of one for each worker.
func (s *scheduler) blocksFor(size, blockSize int64) int64 {
	workers := int64(s.workers)
	blocks := max(1, ceilDiv(size, blockSize))
	if blocks <= workers {
		return blocks
	}
	blocks = min(blocks, ceilDiv(size, max(1, s.work/workers/finestShare)))
	rounds := ceilDiv(blocks, workers)
	if s.startCost > 0 {
		// A further round only evens out the workers, which is not worth more than a small part of their time.
		affordable := int64(closeEnough * float64(size/workers) / float64(s.startCost))
		rounds = min(rounds, max(1, affordable))
	}
	return rounds * workers
}

// makeJobs makes the jobs, with blocks of about blockSize at most where a file allows it.
func (s *scheduler) makeJobs(blockSize int64) []job {
	jobs := make([]job, 0, len(s.groups))
	for i := range s.groups {
		g := &s.groups[i]
		var tasks []Task
		for f, file := range g.files {
			blocks := min(s.blocksFor(s.length(g, f), blockSize), mostBlocks(g, file))
			for b := range blocks {
				share := func(total int64) int64 { return (total + blocks - 1 - b) / blocks }
				tasks = append(tasks, Task{
					Table: g.owners[f], Path: file.Path, Block: int(b) + 1, Blocks: int(blocks),
					Records: share(file.Records), UnpackedBytes: share(file.UnpackedBytes),
					End: s.startCost + share(s.length(g, f)), Estimated: file.Estimated,
				})
			}
		}
		for t, task := range tasks {
			if t == 0 || !g.serial {
				jobs = append(jobs, job{group: i, tasks: tasks[t:t]})
			}
			last := &jobs[len(jobs)-1]
			last.length += task.End
			last.tasks = last.tasks[:len(last.tasks)+1]
		}
	}
	return jobs
}

// best halves the block size until the schedule is close to the lower bound. Among schedules of about the
// same length it keeps the one with the largest blocks. Each size is tried with two job priorities.
func (s *scheduler) best() Schedule {
	var best Schedule
	lastJobs := -1
	for blockSize := max(1, s.work); ; blockSize /= 2 {
		jobs := s.makeJobs(blockSize)
		if len(jobs) > lastJobs {
			for _, priority := range s.priorities(jobs) {
				tried := s.simulate(jobs, priority)
				s.simulatedJobs += len(jobs)
				if best.Tasks == nil || float64(tried.Length) < float64(best.Length)*(1-closeEnough/2) {
					best = tried
				}
			}
		}
		lastJobs = len(jobs)
		if float64(best.Length) <= float64(s.lowerBound)*(1+closeEnough) ||
			blockSize < MinBlockRecords || len(jobs) > maxBlocks {
			return best
		}
	}
}

// priorities returns two priorities for each job. The second is the length of the longest chain that
// the job starts; the first adds one worker's share of the records that wait for the job.
func (s *scheduler) priorities(jobs []job) [2][]float64 {
	lengths := slices.Clone(s.shortest)
	var records int64
	for _, j := range jobs {
		lengths[j.group] = max(lengths[j.group], j.length)
	}
	for _, g := range s.groups {
		records += g.records
	}
	chain := s.chains(lengths)
	perRecord := float64(s.work) / float64(max(1, records)) / float64(s.workers)
	ranks := [2][]float64{make([]float64, len(jobs)), make([]float64, len(jobs))}
	for i, j := range jobs {
		g := &s.groups[j.group]
		// Jobs that nothing depends on go longest first, so that the short ones fill the gaps.
		own := lengths[j.group]
		if len(g.children) == 0 {
			own = j.length
		}
		ranks[1][i] = float64(chain[j.group] - lengths[j.group] + own)
		ranks[0][i] = ranks[1][i] + float64(max(0, g.movement-g.records))*perRecord
	}
	return ranks
}
