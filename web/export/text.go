package export

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const textBarWidth = 30

func writeText(w io.Writer, r report.Report) {
	fmt.Fprintf(w, "%s\n%s\n\n%s\n", r.Title, moment(r), strings.Join(r.Summary, "\n"))
	if r.Notes != "" {
		fmt.Fprintf(w, "\nNotes\n  %s\n", strings.ReplaceAll(r.Notes, "\n", "\n  "))
	}
	if bars := barsOf(r); len(bars) > 0 {
		picture := &table{title: "Where the weight is"}
		for _, b := range bars {
			filled := int(math.Round(b.length * textBarWidth))
			picture.rows = append(picture.rows, []string{b.name, strings.Repeat("█", filled) + strings.Repeat(" ", textBarWidth-filled), b.size, b.share})
		}
		picture.writeText(w)
	}
	for _, t := range append([]*table{sourcesTable(r)}, furtherTables(r)...) {
		t.writeText(w)
	}
	if concerns := r.Attention(); len(concerns) > 0 {
		fmt.Fprint(w, "\nWhat needs attention\n")
		for _, concern := range concerns {
			fmt.Fprintf(w, "  %s: %s\n", levelName(concern.Level), concern.Text)
			detailed, others := splitCases(concern)
			for _, c := range detailed {
				fmt.Fprintf(w, "    %s: %s\n", c.Name, c.Detail)
			}
			if others != "" {
				fmt.Fprintf(w, "    %s\n", others)
			}
		}
	}
	if r.Forecast != nil {
		fmt.Fprintf(w, "\nWhat the forecast assumes\n  %s\n", strings.Join(r.Forecast.Assumptions, "\n  "))
	}
	fmt.Fprintf(w, "\n%s\n", strings.ReplaceAll(keyToFigures, ". ", ".\n"))
}

func sourcesTable(r report.Report) *table {
	t := &table{title: "Sources", headings: []string{"Source", "Size", "Share", "Records", "Figures"}}
	sum := r.SumOfBytes()
	for _, row := range r.Sources {
		name := row.Name
		if row.Group != "" {
			name += " [" + row.Group + "]"
		}
		if lack := shortfall(row); lack != "" {
			name += " (" + lack + ")"
		}
		status := strings.TrimSpace(row.Status() + " " + marginOf(row.Weight))
		t.rows = append(t.rows, []string{name, sizeOf(row.Weight), shareOf(row.Weight, sum), recordsOf(row.Weight), status})
	}
	if r.Total != nil {
		t.rows = append(t.rows, []string{totalScope(r.Tally), sizeOf(r.Total), "", recordsOf(r.Total), strings.TrimSpace(wording.Kind(r.Total) + " " + marginOf(r.Total))})
	}
	return t
}

// writeText puts the name last, where neither its length nor its script can push a figure out of line.
func (t *table) writeText(w io.Writer) {
	fmt.Fprintf(w, "\n%s\n", t.title)
	if t.note != "" {
		fmt.Fprintf(w, "  %s\n", t.note)
	}
	if len(t.rows) == 0 {
		return
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, row := range append([][]string{t.headings}, t.rows...) {
		if len(row) > 0 {
			fmt.Fprintf(aligned, "%s\t  %s\n", strings.Join(row[1:], "\t"), row[0])
		}
	}
	_ = aligned.Flush() // w keeps the error
}
