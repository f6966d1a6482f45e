package sourcepage

import (
	"fmt"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// Status is a source, or one of its runs, with the figures to show for it.
type Status struct {
	SourceID int64
	Name     string
	// Run is nil for a source that has not been weighed.
	Run *app.Run
	// Latest is set if Run is the source's last.
	Latest bool
	// Live is the zero value unless Run is active.
	Live app.ActiveRun
	app.Weighing
}

// NewStatus shows a run beside the given figures.
func NewStatus(source app.Source, run *app.Run, figures app.Weighing, now app.Snapshot) Status {
	subject := Status{SourceID: source.ID, Name: source.Name, Run: run, Latest: run != nil && run.ID == source.LastRunID, Weighing: figures}
	if subject.active() {
		subject.Live = now.Active[run.ID]
	}
	return subject
}

func (s Status) active() bool { return s.Run != nil && s.Run.Active() }

func (s Status) lastRunID() int64 {
	if s.Run == nil {
		return 0
	}
	return s.Run.ID
}

func (s Status) badge() web.Badge {
	switch {
	case s.Run == nil:
		return web.Badge{Label: "Not weighed", Tone: "idle"}
	case s.Live.Phase == app.PhaseEstimating:
		return web.Badge{Label: "Estimating", Tone: "busy"}
	case s.Live.Phase == app.PhaseCounting:
		return web.Badge{Label: "Counting", Tone: "busy"}
	case s.Live.Phase == app.PhaseWaiting:
		return web.Badge{Label: "Waiting", Tone: "warn busy"}
	case s.Live.Phase == app.PhaseQueued:
		return web.Badge{Label: "Queued", Tone: "idle"}
	case s.active():
		return web.Badge{Label: wording.Sentence(string(s.Run.State)), Tone: "busy"}
	case s.Run.State == app.Done && s.Count == nil:
		return web.Badge{Label: "Estimated", Tone: "sampled"}
	case s.Run.State == app.Done:
		return web.Badge{Label: "Counted", Tone: "good"}
	case s.Run.NotLanded:
		return web.Badge{Label: "Not landed", Tone: "bad"}
	case s.Run.State == app.Failed:
		return web.Badge{Label: "Failed", Tone: "bad"}
	default:
		return web.Badge{Label: wording.Sentence(string(s.Run.State)), Tone: "warn"}
	}
}

// announcement is what a screen reader says when the run ends.
func (s Status) announcement() string {
	if s.Run == nil || s.active() {
		return ""
	}
	text := s.Name + ": " + s.badge().Label
	if weight := s.Weight(); weight != nil && s.Run.State == app.Done {
		text += ", " + wording.Plural(weight.Records, "record")
	}
	return text
}

func (s Status) progress() app.Progress {
	if s.Live.Progress == nil {
		return app.Progress{}
	}
	return *s.Live.Progress
}

// pace is the speed and the time left.
func (s Status) pace() string {
	p := s.Live.Progress
	if p == nil {
		return "Starting…"
	}
	left, known := p.TimeLeft()
	if !known {
		return "Waiting for data…"
	}
	return wording.Speed(p.BytesPerSecond) + " · " + timeLeft(left)
}

// estimate tightens while the count runs.
func (s Status) estimate() *weight.Approximation {
	if tightened := s.progress().Estimate; tightened != nil {
		return tightened
	}
	return s.Approximation()
}

// comparison waits for the end of the run, since the figures that it compares are about to change.
func (s Status) comparison() *app.Comparison {
	if s.active() {
		return nil
	}
	return s.Comparison()
}

func (s Status) bytes() (bytes int64, known bool) {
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

func (s Status) expanded() string {
	switch {
	case s.Weight() != nil:
		return wording.Unpacked(s.Weight().ExpandedBytes, true)
	case s.Approximation() != nil:
		return wording.Unpacked(s.Approximation().ExpandedBytes, s.Approximation().Exact)
	default:
		return ""
	}
}

// files says how many files the figures cover, and so what they leave out.
func (s Status) files() string {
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
		return wording.Number(files-failed) + " of " + wording.Plural(files, "file")
	default:
		return wording.Plural(files, "file")
	}
}

func timeLeft(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%d s left", d/time.Second+1)
	}
	return wording.Duration(d) + " left"
}
