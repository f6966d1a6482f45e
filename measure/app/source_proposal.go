package app

import (
	"context"
	"path/filepath"
	"strings"
)

// MaxProposed is the most sources that one step may add.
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
	// Reason is why it is skipped, or what an update changes.
	Reason string
	// SizeBytes is known only in the proposal of a folder.
	SizeBytes *int64
}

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

// SourceIDs names the sources that the proposal covers, once it has been applied.
func (p Proposal) SourceIDs() (ids []int64) {
	for _, step := range p.Steps {
		if step.Action != StepSkip {
			ids = append(ids, step.Source.ID)
		}
	}
	return ids
}

// nameKey is equal for names that the Store takes as one.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// ApplyProposal saves all that a proposal adds or updates, or nothing, and gives the new sources their IDs.
func (s *Service) ApplyProposal(ctx context.Context, proposal Proposal) error {
	var sources []Source
	var steps []*Step
	mounts := map[string]string{}
	for i := range proposal.Steps {
		step := &proposal.Steps[i]
		if step.Action != StepAdd && step.Action != StepUpdate {
			continue
		}
		folder := filepath.Dir(step.Source.Path)
		if _, known := mounts[folder]; !known {
			mounts[folder] = s.config.FS.Mount(folder).Point
		}
		step.Source.Mount = mounts[folder]
		sources, steps = append(sources, step.Source), append(steps, step)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.save(ctx, sources); err != nil {
		return err
	}
	for i, step := range steps {
		step.Source.ID = sources[i].ID
	}
	return nil
}
