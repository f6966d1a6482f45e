package cluster

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// handOver offers the files that a worker does not serve to each worker in turn, until one does. The
// tasks start with different workers, so that all who serve a folder share its work.
func (f *Farm) handOver(ctx context.Context, tasks []measure.Task, results []measure.TaskResult) error {
	if !slices.ContainsFunc(results, func(r measure.TaskResult) bool { return slices.ContainsFunc(r.Files, isNotServed) }) {
		return nil
	}
	workers, err := f.awaitWorkers(ctx, outageFactor*f.Patience)
	if err != nil {
		return err
	}
	gone := map[string]bool{}
	for round := range workers {
		var offers []measure.Task
		var to []string
		var of []int
		for i, task := range tasks {
			worker := workers[(i+round)%len(workers)]
			if task.Files = notServed(task.Files, results[i].Files); len(task.Files) > 0 && !gone[worker] {
				offers, to, of = append(offers, task), append(to, worker), append(of, i)
			}
		}
		if len(offers) == 0 {
			continue
		}
		answers, err := f.run(ctx, offers, to, func(int) {})
		if err != nil {
			return err
		}
		for n, answer := range answers {
			if answer.Files == nil && !answer.TooLarge {
				gone[to[n]] = true
			} else {
				takeOver(&results[of[n]], answer)
			}
		}
	}
	return nil
}

func isNotServed(r measure.FileResult) bool {
	return r.Failure != nil && r.Failure.Status == storage.StatusNotServed
}

func notServed(files []measure.FileTask, results []measure.FileResult) (left []measure.FileTask) {
	for i, result := range results {
		if isNotServed(result) {
			left = append(left, files[i])
		}
	}
	return left
}

// takeOver puts the answer for the files that were not served in their places.
func takeOver(result *measure.TaskResult, answer measure.TaskResult) {
	if answer.TooLarge {
		*result = answer
		return
	}
	result.Chunks = answer.Chunks
	for i := range result.Files {
		if isNotServed(result.Files[i]) {
			result.Files[i], answer.Files = answer.Files[0], answer.Files[1:]
		}
	}
}
