package planpage

import (
	"fmt"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

const (
	// workersDrawn is as many lanes as can be taken in; the exports have them all.
	workersDrawn = 64
	laneHeight   = 30
	// Neighbours that are together narrower than this share of the timeline are drawn as one.
	narrowestTask = 0.008
	// A name is written if so many of its letters, each about this share of a wide timeline, would fit.
	shortestName = 12
	letterWidth  = 0.0058
)

type timelineMark struct {
	x, width string
	y        int
	text     string
	critical bool
}

type timelinePlot struct {
	lanes        int
	tasks, names []timelineMark
	// top is the work at the end of the axis.
	top  int64
	unit plan.Unit
}

func (t timelinePlot) tick(fraction float64) string {
	amount := int64(fraction * float64(t.top))
	if t.unit == plan.Bytes {
		return wording.Size(amount)
	}
	return wording.Compact(amount)
}

// stretch is one task, or several small ones in a row.
type stretch struct {
	plan.Task
	tasks int
}

func newTimeline(s plan.Schedule, critical map[string]bool) timelinePlot {
	plot := timelinePlot{lanes: min(s.Workers, workersDrawn), top: max(1, s.Length), unit: s.Unit}
	lanes := make([][]stretch, plot.lanes)
	for _, task := range s.Tasks {
		if task.Worker > plot.lanes {
			continue
		}
		lane := lanes[task.Worker-1]
		if n := len(lane) - 1; n >= 0 && wording.Ratio(task.End-lane[n].Start, plot.top) < narrowestTask {
			last := &lane[n]
			last.End, last.Records, last.UnpackedBytes, last.tasks = task.End, last.Records+task.Records, last.UnpackedBytes+task.UnpackedBytes, last.tasks+1
		} else {
			lanes[task.Worker-1] = append(lane, stretch{task, 1})
		}
	}
	for i, lane := range lanes {
		plot.drawLane(lane, i*laneHeight+3, critical)
	}
	return plot
}

// drawLane writes a table's name once across all its blocks in a row.
func (t *timelinePlot) drawLane(lane []stretch, y int, critical map[string]bool) {
	mark := func(first, last stretch, text string) timelineMark {
		return timelineMark{web.SVGPercent(wording.Ratio(first.Start, t.top)), web.SVGPercent(max(wording.Ratio(last.End-first.Start, t.top), 0.001)), y, text, critical[first.Table]}
	}
	from := 0
	for i, part := range lane {
		t.tasks = append(t.tasks, mark(part, part, part.describe()))
		if i+1 < len(lane) && lane[i+1].Table == part.Table && lane[i+1].Start == part.End {
			continue
		}
		name := part.Table
		if wording.Ratio(part.End-lane[from].Start, t.top) < letterWidth*float64(min(len(name), shortestName)+1) {
			name = ""
		}
		if wording.Ratio(part.End-lane[from].Start, t.top) >= 2*narrowestTask {
			t.names = append(t.names, mark(lane[from], part, name))
		}
		from = i + 1
	}
}

func (s stretch) describe() string {
	name := s.Table
	if s.tasks > 1 {
		name += " and " + wording.Plural(s.tasks-1, "more task")
	} else if s.Blocks > 1 {
		name += fmt.Sprintf(", block %d of %d", s.Block, s.Blocks)
	}
	return fmt.Sprintf("Worker %d: %s: %s, %s", s.Worker, name, wording.Plural(s.Records, "record"), wording.Size(s.UnpackedBytes))
}

// anchor keeps the labels at the ends of an axis inside it.
func anchor(fraction float64) string {
	switch fraction {
	case 0:
		return "start"
	case 1:
		return "end"
	default:
		return "middle"
	}
}
