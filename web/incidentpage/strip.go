package incidentpage

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// shape is the CSS class of a mark. Each differs in outline, and not only in colour.
type shape string

// legend has every shape, with what it means.
var legend = []struct {
	shape shape
	label string
}{
	{"whole", "No fault found"}, {"smaller", "Smaller"}, {"larger", "Larger"}, {"changed", "Columns or format changed"},
	{"duplicate", "Duplicate"}, {"failed", "Failed"}, {"missing", "Missing or late"},
}

// shapeOf takes "" for a delivery with no fault.
func shapeOf(kind feed.Kind) shape {
	switch kind {
	case "":
		return "whole"
	case feed.Late:
		return "missing"
	case feed.ColumnsChanged, feed.FormatChanged:
		return "changed"
	default:
		return shape(kind)
	}
}

func markShape(m app.DeliveryMark) shape {
	if len(m.Faults) == 0 {
		return shapeOf("")
	}
	return shapeOf(m.Faults[0])
}

func describeMark(m app.DeliveryMark) string {
	when := string(m.Date)
	if when == "" {
		when = m.At.UTC().Format(wording.TimeLayout)
	}
	var parts []string
	if m.Records != nil {
		parts = append(parts, wording.Plural(*m.Records, "record"))
	}
	for _, kind := range m.Faults {
		if kind == feed.Late {
			parts = append(parts, "missing")
		} else {
			parts = append(parts, strings.ToLower(kindLabel(kind)))
		}
	}
	return when + ": " + strings.Join(parts, ", ")
}

// describeStrip is what a screen reader says in place of the marks: how many are in order, and each of the others.
func describeStrip(marks []app.DeliveryMark) string {
	var faulty []string
	for _, m := range marks {
		if len(m.Faults) > 0 {
			faulty = append(faulty, describeMark(m))
		}
	}
	summary := "Recent deliveries: " + wording.Number(len(marks)-len(faulty)) + " of " + wording.Number(len(marks)) + " with no fault found"
	return strings.Join(append([]string{summary}, faulty...), ". ")
}
