package planpage

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure/plan"
)

func TestTimelineMergesTasksTooNarrowToSee(t *testing.T) {
	schedule := plan.Schedule{Workers: 1, Length: 1000}
	for i := range int64(7) {
		schedule.Tasks = append(schedule.Tasks, plan.Task{Worker: 1, Table: "tiny", Start: i, End: i + 1, Records: 10, UnpackedBytes: 100})
	}
	schedule.Tasks = append(schedule.Tasks, plan.Task{Worker: 1, Table: "orders", Start: 7, End: 1000})

	plot := newTimeline(schedule, map[string]bool{"orders": true}, false)
	if len(plot.tasks) != 2 {
		t.Fatalf("the bars are %+v", plot.tasks)
	}
	merged, large := plot.tasks[0], plot.tasks[1]
	if merged.text != "Worker 1: tiny and 6 more tasks: 70 records, 700 B" || merged.width != "0.70%" || merged.critical {
		t.Errorf("the merged bar is %+v", merged)
	}
	if large.x != "0.70%" || !large.critical || len(plot.names) != 1 || plot.names[0].text != "orders" {
		t.Errorf("the large bar is %+v, and the labels are %+v", large, plot.names)
	}
}
