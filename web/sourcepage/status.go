package sourcepage

import (
	"cmp"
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
	// Weights has the estimate and the count, which pages show side by side.
	app.Weights
	Current weight.Current
}

// SourceStatus shows a source's last run beside its current weight.
func SourceStatus(source app.SourceStatus, now app.Snapshot) Status {
	return newStatus(source.Source, source.LastRun, source.Weights, source.Current(), now)
}

// RunStatus shows a run beside its own figures.
func RunStatus(source app.Source, run app.Run, now app.Snapshot) Status {
	return newStatus(source, &run, run.Weights, run.Current(source), now)
}

func newStatus(source app.Source, run *app.Run, figures app.Weights, current weight.Current, now app.Snapshot) Status {
	s := Status{
		SourceID: source.ID, Name: source.Name,
		Run: run, Latest: run != nil && run.ID == source.LastRunID,
		Weights: figures, Current: current,
	}
	if s.active() {
		s.Live = now.Active[run.ID]
	}
	return s
}

func (s Status) active() bool { return s.Run != nil && s.Run.Active() }

func (s Status) stale() bool { return s.Current.Stale != "" }

// countHeading calls a count exact only if nothing speaks against that.
func (s Status) countHeading() string {
	switch {
	case s.Current.Counted && s.stale():
		return "Records, stale"
	case s.Current.Counted && s.Current.Partial():
		return "Records, incomplete"
	case s.Current.Counted && s.Current.InDoubt():
		return "Records, in doubt"
	default:
		return "Exact records"
	}
}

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
	case s.Run.NotLanded:
		return web.Badge{Label: "Not landed", Tone: "bad"}
	case s.Run.State == app.Done && s.stale():
		return web.Badge{Label: "Stale", Tone: "warn"}
	case s.Run.State == app.Done && s.Current.InDoubt():
		return web.Badge{Label: "In doubt", Tone: "warn"}
	}
	switch app.StatusOf(s.Run.State, s.Count != nil) {
	case app.StatusEstimated:
		return web.Badge{Label: "Estimated", Tone: "sampled"}
	case app.StatusCounted:
		return web.Badge{Label: "Counted", Tone: "good"}
	case app.StatusFailed:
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
	if s.Current.Counted && s.Run.State == app.Done {
		text += ", " + wording.Plural(s.Current.Records, "record")
	}
	return text
}

func (s Status) progress() app.Progress {
	if s.Live.Progress == nil {
		return app.Progress{}
	}
	return *s.Live.Progress
}

// speedAndTimeLeft describes a count that is under way.
func (s Status) speedAndTimeLeft() string {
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

// estimate is the stored estimate or, while a count runs, that estimate narrowed by the count so far.
func (s Status) estimate() *weight.Figures {
	return cmp.Or(s.progress().Estimate, s.Approximation()).Figures()
}

// comparison is nil during a run, since the estimate and the count are about to change.
func (s Status) comparison() *app.Comparison {
	if s.active() {
		return nil
	}
	return s.Comparison()
}

// sizeFigures falls back on the estimate for a run whose count failed, since its page shows that estimate.
func (s Status) sizeFigures() *weight.Figures {
	if s.Current.Figures != nil {
		return s.Current.Figures
	}
	return s.Approximation().Figures()
}

func (s Status) bytes() (bytes int64, known bool) {
	if s.progress().Bytes > 0 {
		return s.progress().Bytes, true
	}
	figures := s.sizeFigures()
	if figures == nil {
		return 0, false
	}
	return figures.Bytes, true
}

func (s Status) expanded() string {
	figures := s.sizeFigures()
	if figures == nil {
		return ""
	}
	return wording.Unpacked(figures.ExpandedBytes, figures.Exact)
}

func (s Status) files() string { return s.covered("file") }

// covered says how many files or tables the figures cover, and so what they leave out.
func (s Status) covered(noun string) string {
	c := s.Current
	switch {
	case c.Figures == nil:
		return ""
	case c.Partial():
		return wording.Number(c.Files-c.FailedFiles) + " of " + wording.Plural(c.Files, noun)
	default:
		return wording.Plural(c.Files, noun)
	}
}

func timeLeft(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%d s left", d/time.Second+1)
	}
	return wording.Duration(d) + " left"
}
