package plan

import (
	"cmp"
	"container/heap"
	"slices"
)

// queue is a heap of numbers, least first.
type queue struct {
	items   []int
	compare func(a, b int) int
}

func (q *queue) Len() int { return len(q.items) }
func (q *queue) Less(i, j int) bool {
	return cmp.Or(q.compare(q.items[i], q.items[j]), q.items[i]-q.items[j]) < 0
}
func (q *queue) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }
func (q *queue) Push(item any) { q.items = append(q.items, item.(int)) }
func (q *queue) take() int     { return heap.Pop(q).(int) }

func (q *queue) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last
}

// run plays the load through: whenever a worker is free, it takes the most urgent job whose parents are all loaded.
func (s *scheduler) run(jobs []job, urgency []float64) Schedule {
	schedule := Schedule{Workers: s.workers, Unit: s.unit, Work: s.work, LowerBound: s.lowerBound, Tasks: make([]Task, 0, len(jobs))}
	jobsOf := make([][]int, len(s.groups))
	for i, j := range jobs {
		jobsOf[j.group] = append(jobsOf[j.group], i)
	}
	freeAt, groupOn := make([]int64, s.workers), make([]int, s.workers)
	ready := &queue{compare: func(a, b int) int { return cmp.Compare(urgency[b], urgency[a]) }}
	busy := &queue{compare: func(a, b int) int { return cmp.Compare(freeAt[a], freeAt[b]) }}
	idle := &queue{compare: cmp.Compare[int]}
	for worker := range s.workers {
		heap.Push(idle, worker)
	}

	// A group waits for its parents, and then for its own jobs. One with no jobs passes straight on.
	waiting := make([]int, len(s.groups))
	var step func(group int)
	step = func(group int) {
		if waiting[group]--; waiting[group] == len(jobsOf[group]) {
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
			j, worker := jobs[ready.take()], idle.take()
			freeAt[worker], groupOn[worker] = schedule.Length, j.group
			for _, task := range j.tasks {
				task.Worker, task.Start, task.End = worker+1, freeAt[worker], freeAt[worker]+task.End
				schedule.Tasks, freeAt[worker] = append(schedule.Tasks, task), task.End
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
