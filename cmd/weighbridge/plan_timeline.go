package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/weighbridge/weighbridge/measure/plan"
)

const (
	timelineWidth   = 72
	timelineWorkers = 32
)

// timeline draws a line for each worker: [orders===] for a span of work on one table, # for a span too
// short to label, and dots for waiting.
func timeline(s plan.Schedule) string {
	if s.Length == 0 {
		return ""
	}
	var spans [timelineWorkers][]plan.Task
	used := 0
	for _, task := range s.Tasks {
		used = max(used, task.Worker)
		if task.Worker > timelineWorkers {
			continue
		}
		own := &spans[task.Worker-1]
		last := len(*own) - 1
		if last >= 0 && (*own)[last].Table == task.Table && (*own)[last].End == task.Start {
			(*own)[last].End = task.End
		} else {
			*own = append(*own, task)
		}
	}
	column := func(at int64) int { return int(math.Round(float64(at) / float64(s.Length) * timelineWidth)) }
	var out strings.Builder
	for worker, own := range spans[:min(used, timelineWorkers)] {
		fmt.Fprintf(&out, "%3d  ", worker+1)
		drawn := 0
		for _, span := range own {
			start := column(span.Start)
			end := column(span.End)
			out.WriteString(strings.Repeat(".", start-drawn) + timelineBar(printable(span.Table), end-start))
			drawn = end
		}
		out.WriteString(strings.Repeat(".", timelineWidth-drawn) + "\n")
	}
	if used > timelineWorkers {
		out.WriteString(sentence("     and %s more; --csv lists every task", plural(int64(used-timelineWorkers), "worker")))
	}
	return out.String()
}

func timelineBar(name string, width int) string {
	if width < len("[ab]") {
		return strings.Repeat("#", width)
	}
	room := width - len("[]")
	if cellWidth(name) > room {
		letters := []rune(name)
		for letters = letters[:min(len(letters), room)]; cellWidth(string(letters)) >= room; {
			letters = letters[:len(letters)-1]
		}
		name = string(letters) + "~"
	}
	return "[" + name + strings.Repeat("=", max(0, room-cellWidth(name))) + "]"
}
