package emit

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/plan"
)

// step is one transaction: a task, or all the tasks of tables whose records refer to one another.
type step struct {
	// number counts from 1, in the order of the schedule.
	number, worker int
	parts          []part
	// after has the steps of other workers that must be done first.
	after []int
}

// part is a task's block.
type part struct {
	*input
	// index counts from 0.
	index int
}

func (p part) block() block { return p.blocks[p.index] }

// progress has, for some workers, the number of a step. A worker that has done it has done its earlier ones too.
type progress map[int]int

func (p progress) include(other progress) {
	for worker, number := range other {
		p[worker] = max(p[worker], number)
	}
}

// unit names what must be loaded as a whole before its children: a table, or its cycle.
func unit(t *plan.Table) string {
	if t.Cycle != "" {
		return "cycle " + t.Cycle
	}
	return "table " + t.Name
}

// makeSteps turns the tasks into steps. With keys, a step waits for all the steps of its tables' ancestors.
func makeSteps(p *plan.Plan, tasks []plan.Task, inputs map[string]*input, hasKeys bool) []*step {
	var steps []*step
	shared := map[string]*step{}
	for _, task := range tasks {
		in := inputs[task.Path]
		if in.Records == 0 {
			continue
		}
		s := shared[unit(in.table)]
		if s == nil {
			s = &step{number: len(steps) + 1, worker: task.Worker}
			steps = append(steps, s)
		}
		s.parts = append(s.parts, part{in, task.Block - 1})
		if hasKeys && (in.table.Cycle != "" || in.table.SelfReference) {
			shared[unit(in.table)] = s
		}
	}
	if hasKeys {
		addWaits(p, steps)
	}
	return steps
}

func addWaits(p *plan.Plan, steps []*step) {
	// own has the last steps of each unit, and needed those of all its ancestors.
	own, needed := map[string]progress{}, map[string]progress{}
	unitOf := map[string]string{}
	for i := range p.Tables {
		u := unit(&p.Tables[i])
		unitOf[p.Tables[i].Name], own[u], needed[u] = u, progress{}, progress{}
	}
	for _, s := range steps {
		own[unit(s.parts[0].table)][s.worker] = s.number
	}
	for _, t := range p.Tables { // They are in the order of their waves.
		u := unitOf[t.Name]
		for _, parent := range t.Parents {
			if above := unitOf[parent]; above != u {
				needed[u].include(own[above])
				needed[u].include(needed[above])
			}
		}
	}
	awaited := map[[2]int]int{}
	for _, s := range steps {
		for worker, number := range needed[unit(s.parts[0].table)] {
			pair := [2]int{s.worker, worker}
			if worker != s.worker && number > awaited[pair] {
				awaited[pair], s.after = number, append(s.after, number)
			}
		}
		slices.Sort(s.after)
	}
}

// batch is the parts of a step that one COPY takes.
type batch struct {
	statement, ending string
	parts             []part
}

// batches joins the parts that have the same statement and line ending. PostgreSQL checks keys at the end of a
// statement, so a table that refers to itself then needs nothing deferred.
func (s *step) batches() (batches []*batch) {
	byKind := map[[2]string]*batch{}
	for _, p := range s.parts {
		kind := [2]string{p.copyStatement(), p.block().ending}
		if byKind[kind] == nil {
			byKind[kind] = &batch{statement: kind[0], ending: kind[1]}
			batches = append(batches, byKind[kind])
		}
		byKind[kind].parts = append(byKind[kind].parts, p)
	}
	return batches
}

// tables lists those of the step's parts, each once.
func (s *step) tables() (tables []*plan.Table) {
	isListed := map[*plan.Table]bool{}
	for _, p := range s.parts {
		if !isListed[p.table] {
			isListed[p.table], tables = true, append(tables, p.table)
		}
	}
	return tables
}
