package web

import (
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Subject is a source, or one of its runs, with the figures to show for it.
type Subject struct {
	SourceID int64
	Name     string
	// Run is nil for a source that has not been weighed.
	Run *app.Run
	// Latest is set if Run is the source's last.
	Latest bool
	// Live is the zero value unless Run is active.
	Live app.Live
	app.Weighing
}

// NewSubject shows a run beside the given figures.
func NewSubject(source app.Source, run *app.Run, figures app.Weighing, now app.Snapshot) Subject {
	subject := Subject{SourceID: source.ID, Name: source.Name, Run: run, Latest: run != nil && run.ID == source.LastRunID, Weighing: figures}
	if subject.active() {
		subject.Live = now.Active[run.ID]
	}
	return subject
}

func (s Subject) active() bool { return s.Run != nil && s.Run.Active() }

func (s Subject) lastRunID() int64 {
	if s.Run == nil {
		return 0
	}
	return s.Run.ID
}

// badge is a status: always a word, and a tone for its colour.
type badge struct{ word, tone string }

func (s Subject) badge() badge {
	switch {
	case s.Run == nil:
		return badge{"Not weighed", "idle"}
	case s.Live.Phase == app.Estimating:
		return badge{"Estimating", "busy"}
	case s.Live.Phase == app.Counting:
		return badge{"Counting", "busy"}
	case s.Live.Phase == app.Arriving:
		return badge{"Waiting", "warn busy"}
	case s.Live.Phase == app.InLine:
		return badge{"Queued", "idle"}
	case s.active():
		return badge{sentence(string(s.Run.State)), "busy"}
	case s.Run.State == app.Done && s.Count == nil:
		return badge{"Estimated", "sampled"}
	case s.Run.State == app.Done:
		return badge{"Counted", "good"}
	case s.Run.NotLanded:
		return badge{"Not landed", "bad"}
	case s.Run.State == app.Failed:
		return badge{"Failed", "bad"}
	default:
		return badge{sentence(string(s.Run.State)), "warn"}
	}
}

// announcement is what a screen reader says when the run ends.
func (s Subject) announcement() string {
	if s.Run == nil || s.active() {
		return ""
	}
	text := s.Name + ": " + s.badge().word
	if weight := s.Weight(); weight != nil && s.Run.State == app.Done {
		text += ", " + plural(weight.Records, "record")
	}
	return text
}

func (s Subject) progress() app.Progress {
	if s.Live.Progress == nil {
		return app.Progress{}
	}
	return *s.Live.Progress
}

// pace is the speed and the time left.
func (s Subject) pace() string {
	p := s.Live.Progress
	if p == nil {
		return "Starting…"
	}
	left, known := p.TimeLeft()
	if !known {
		return "Waiting for data…"
	}
	return speed(p.BytesPerSecond) + " · " + timeLeft(left)
}

// estimate tightens while the count runs.
func (s Subject) estimate() *weight.Approximation {
	if tightened := s.progress().Estimate; tightened != nil {
		return tightened
	}
	return s.Approximation()
}

// comparison waits for the end of the run, since the figures that it compares are about to change.
func (s Subject) comparison() *app.Comparison {
	if s.active() {
		return nil
	}
	return s.Comparison()
}

func (s Subject) bytes() (bytes int64, known bool) {
	switch {
	case s.progress().Bytes > 0:
		return s.progress().Bytes, true
	case s.Weight() != nil:
		return s.Weight().Bytes, true
	case s.Approximation() != nil:
		return s.Approximation().Bytes, true
	default:
		return 0, false
	}
}

func (s Subject) expanded() string {
	switch {
	case s.Weight() != nil:
		return expanded(s.Weight().ExpandedBytes, true)
	case s.Approximation() != nil:
		return expanded(s.Approximation().ExpandedBytes, s.Approximation().Exact)
	default:
		return ""
	}
}

// files says how many files the figures cover, and so what they leave out.
func (s Subject) files() string {
	var files, failed int
	switch {
	case s.Count != nil:
		files, failed = s.Count.Total.Files, s.Count.Total.Failed
	case s.Estimate != nil:
		files, failed = s.Estimate.Total.Files, s.Estimate.Total.Failed
	}
	switch {
	case files == failed:
		return ""
	case failed > 0:
		return number(files-failed) + " of " + plural(files, "file")
	default:
		return plural(files, "file")
	}
}

func verdict(c app.Comparison) badge {
	switch {
	case c.Estimate.Exact:
		return badge{"not sampled", "idle"}
	case !c.Tested():
		return badge{"no interval", "idle"}
	case c.Held():
		return badge{"interval held", "good"}
	default:
		return badge{"interval missed", "warn"}
	}
}
