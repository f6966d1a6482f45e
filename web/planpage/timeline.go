package planpage

import (
	"fmt"

	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

const (
	// maxLanes limits the workers that the timeline draws, one to a lane. The CSV and JSON have all of them.
	maxLanes   = 64
	laneHeight = 30
	// minTaskWidth is a fraction of the timeline's width. Consecutive tasks are merged until they reach it.
	minTaskWidth = 0.008
	// A bar shows its table's name if the name, or its last minNameLetters letters, would fit.
	minNameLetters = 12
	// letterWidth is roughly the width of a letter, as a fraction of the timeline on a wide screen.
	letterWidth = 0.0058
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
	// top is the value at the end of the time axis, in unit.
	top  int64
	unit plan.Unit
	// rough says that an estimated task may have no interval.
	rough bool
}

func (t timelinePlot) tick(fraction float64) string {
	amount := int64(fraction * float64(t.top))
	if t.unit == plan.Bytes {
		return wording.Size(amount)
	}
	return wording.Compact(amount)
}

// segment is one bar of the timeline: a task, or several consecutive small tasks of one worker.
type segment struct {
	plan.Task
	tasks int
}

func newTimeline(s plan.Schedule, critical map[string]bool, rough bool) timelinePlot {
	plot := timelinePlot{lanes: min(s.Workers, maxLanes), top: max(1, s.Length), unit: s.Unit, rough: rough}
	lanes := make([][]segment, plot.lanes)
	for _, task := range s.Tasks {
		if task.Worker > plot.lanes {
			continue
		}
		lane := lanes[task.Worker-1]
		n := len(lane) - 1
		if n >= 0 && wording.Ratio(task.End-lane[n].Start, plot.top) < minTaskWidth {
			last := &lane[n]
			last.End = task.End
			last.Records += task.Records
			last.UnpackedBytes += task.UnpackedBytes
			last.Estimated = last.Estimated || task.Estimated
			last.tasks++
		} else {
			lanes[task.Worker-1] = append(lane, segment{task, 1})
		}
	}
	for i, lane := range lanes {
		plot.drawLane(lane, i*laneHeight+3, critical)
	}
	return plot
}

// drawLane adds one worker's bars. Consecutive blocks of a table share one label.
func (t *timelinePlot) drawLane(lane []segment, y int, critical map[string]bool) {
	mark := func(first, last segment, text string) timelineMark {
		return timelineMark{
			x:     web.SVGPercent(wording.Ratio(first.Start, t.top)),
			width: web.SVGPercent(max(wording.Ratio(last.End-first.Start, t.top), 0.001)),
			y:     y, text: text, critical: critical[first.Table],
		}
	}
	from := 0
	for i, part := range lane {
		t.tasks = append(t.tasks, mark(part, part, part.describe(t.rough)))
		if i+1 < len(lane) && lane[i+1].Table == part.Table && lane[i+1].Start == part.End {
			continue
		}
		name := part.Table
		if wording.Ratio(part.End-lane[from].Start, t.top) < letterWidth*float64(min(len(name), minNameLetters)+1) {
			name = ""
		}
		if wording.Ratio(part.End-lane[from].Start, t.top) >= 2*minTaskWidth {
			t.names = append(t.names, mark(lane[from], part, name))
		}
		from = i + 1
	}
}

func (s segment) describe(rough bool) string {
	name := s.Table
	if s.tasks > 1 {
		name += " and " + wording.Plural(s.tasks-1, "more task")
	} else if s.Blocks > 1 {
		name += fmt.Sprintf(", block %d of %d", s.Block, s.Blocks)
	}
	records := wording.Plural(s.Records, "record")
	if s.Estimated {
		records = formatRecords(s.Records, true, rough) + " records"
	}
	return fmt.Sprintf("Worker %d: %s: %s, %s", s.Worker, name, records, wording.Size(s.UnpackedBytes))
}

// textAnchor aligns an axis label so that the first and the last stay inside the chart.
func textAnchor(fraction float64) string {
	switch fraction {
	case 0:
		return "start"
	case 1:
		return "end"
	default:
		return "middle"
	}
}
