package plan

import (
	"cmp"
	"container/heap"
	"slices"
)

// intHeap is a heap of job or worker indexes, ordered by compare.
type intHeap struct {
	items   []int
	compare func(a, b int) int
}

func (q *intHeap) Len() int { return len(q.items) }
func (q *intHeap) Less(i, j int) bool {
	return cmp.Or(q.compare(q.items[i], q.items[j]), q.items[i]-q.items[j]) < 0
}
func (q *intHeap) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *intHeap) Push(item any) { q.items = append(q.items, item.(int)) }
func (q *intHeap) take() int     { return heap.Pop(q).(int) }

func (q *intHeap) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last
}

// simulate simulates the load: a free worker takes the job of highest priority whose parents are all loaded.
func (s *scheduler) simulate(jobs []job, priority []float64) Schedule {
	schedule := Schedule{
		Workers: s.workers, Unit: s.unit, Measured: s.measured, StartCost: s.startCost, Work: s.work, LowerBound: s.lowerBound,
		Tasks: make([]Task, 0, len(jobs)),
	}
	jobsOf := make([][]int, len(s.groups))
	for i, j := range jobs {
		jobsOf[j.group] = append(jobsOf[j.group], i)
	}
	freeAt := make([]int64, s.workers)
	groupOn := make([]int, s.workers)
	ready := &intHeap{compare: func(a, b int) int { return cmp.Compare(priority[b], priority[a]) }}
	busy := &intHeap{compare: func(a, b int) int { return cmp.Compare(freeAt[a], freeAt[b]) }}
	idle := &intHeap{compare: cmp.Compare[int]}
	for worker := range s.workers {
		heap.Push(idle, worker)
	}

	// A group waits for its parents, and then for its own jobs. A group with no jobs is done at once.
	waiting := make([]int, len(s.groups))
	var step func(group int)
	step = func(group int) {
		waiting[group]--
		if waiting[group] == len(jobsOf[group]) {
			for _, j := range jobsOf[group] {
				heap.Push(ready, j)
			}
		}
		if waiting[group] == 0 {
			for _, child := range s.groups[group].children {
				step(child)
			}
		}
	}
	for i := range s.groups {
		waiting[i] = 1 + len(s.groups[i].parents) + len(jobsOf[i])
	}
	for i := range s.groups {
		step(i)
	}

	for ready.Len() > 0 || busy.Len() > 0 {
		for ready.Len() > 0 && idle.Len() > 0 {
			j := jobs[ready.take()]
			worker := idle.take()
			freeAt[worker] = schedule.Length
			groupOn[worker] = j.group
			for _, task := range j.tasks {
				task.Worker = worker + 1
				task.Start = freeAt[worker]
				task.End += task.Start
				schedule.Tasks = append(schedule.Tasks, task)
				freeAt[worker] = task.End
			}
			heap.Push(busy, worker)
		}
		schedule.Length = freeAt[busy.items[0]]
		for busy.Len() > 0 && freeAt[busy.items[0]] == schedule.Length {
			worker := busy.take()
			heap.Push(idle, worker)
			step(groupOn[worker])
		}
	}
	slices.SortStableFunc(schedule.Tasks, func(a, b Task) int { return cmp.Compare(a.Start, b.Start) })
	return schedule
}
