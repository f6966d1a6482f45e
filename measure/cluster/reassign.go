package cluster

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// reassign offers each file that its worker does not serve to every worker in turn, until one takes it.
// Each task starts with a different worker, so that all who serve a folder share its work.
func (e *Executor) reassign(ctx context.Context, tasks []measure.Task, results []measure.TaskResult) error {
	hasRefusal := func(r measure.TaskResult) bool { return slices.ContainsFunc(r.Files, isNotServed) }
	if !slices.ContainsFunc(results, hasRefusal) {
		return nil
	}
	workers, err := e.awaitWorkers(ctx, outageFactor*e.StartTimeout)
	if err != nil {
		return err
	}
	stopped := map[string]bool{}
	for round := range workers {
		var offers []measure.Task
		var recipients []string
		var taskIndexes []int
		for i, task := range tasks {
			worker := workers[(i+round)%len(workers)]
			task.Files = notServed(task.Files, results[i].Files)
			if len(task.Files) > 0 && !stopped[worker] {
				offers = append(offers, task)
				recipients = append(recipients, worker)
				taskIndexes = append(taskIndexes, i)
			}
		}
		if len(offers) == 0 {
			continue
		}
		answers, err := e.run(ctx, offers, recipients, func(int) {})
		if err != nil {
			return err
		}
		for n, answer := range answers {
			if answer.Files == nil && !answer.TooLarge {
				stopped[recipients[n]] = true
			} else {
				mergeAnswer(&results[taskIndexes[n]], answer)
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

// mergeAnswer replaces the not_served failures in result with another worker's results for those files.
func mergeAnswer(result *measure.TaskResult, answer measure.TaskResult) {
	if answer.TooLarge {
		*result = answer
		return
	}
	result.Part = answer.Part
	for i := range result.Files {
		if isNotServed(result.Files[i]) {
			result.Files[i], answer.Files = answer.Files[0], answer.Files[1:]
		}
	}
}
