package app

import (
	"context"
	"fmt"
	"path/filepath"
)

// MaxProposed is the most sources that one proposal may have.
const MaxProposed = 20_000

// StepAction is what a proposal does with one source.
type StepAction string

// The actions, as they appear in JSON.
const (
	StepAdd    StepAction = "add"
	StepUpdate StepAction = "update"
	StepKeep   StepAction = "keep"
	StepSkip   StepAction = "skip"
)

// Step is one source of a Proposal.
type Step struct {
	Source Source
	Action StepAction
	// Reason is why the source is skipped, or what an update changes.
	Reason string
	// Warnings say what may be a mistake in a source that is saved all the same.
	Warnings []string
	// SizeBytes is known only in the proposal of a folder.
	SizeBytes *int64
}

func (s Step) saves() bool { return s.Action == StepAdd || s.Action == StepUpdate }

// Proposal is many sources to save in one step, to be shown before it is applied.
type Proposal struct {
	Steps []Step
	Notes []string
}

// Count is the number of steps with that action.
func (p Proposal) Count(action StepAction) (n int) {
	for _, step := range p.Steps {
		if step.Action == action {
			n++
		}
	}
	return n
}

// SourceIDs lists the sources that are not skipped. New sources have IDs once the proposal is applied.
func (p Proposal) SourceIDs() (ids []int64) {
	for _, step := range p.Steps {
		if step.Action != StepSkip {
			ids = append(ids, step.Source.ID)
		}
	}
	return ids
}

// ApplyProposal saves all that a proposal adds or updates, or nothing, and sets the IDs in its steps.
// With weigh, it then starts a run of each source that is not skipped, and returns the runs' IDs.
func (s *Service) ApplyProposal(ctx context.Context, actor Actor, proposal Proposal, weigh bool) ([]int64, error) {
	var sources []*Source
	mounts := map[string]string{}
	for i := range proposal.Steps {
		step := &proposal.Steps[i]
		if !step.saves() {
			continue
		}
		folder := filepath.Dir(step.Source.Path)
		if _, ok := mounts[folder]; !ok {
			mounts[folder] = s.config.FS.Mount(folder).Point
		}
		step.Source.Mount = mounts[folder]
		sources = append(sources, &step.Source)
	}
	if err := s.saveSources(ctx, actor, sources); err != nil || !weigh {
		return nil, err
	}
	runIDs, err := s.StartRuns(ctx, actor, proposal.SourceIDs(), RunRequest{Mode: Both})
	if err != nil {
		return nil, fmt.Errorf("the sources were saved, but %w", err)
	}
	return runIDs, nil
}
