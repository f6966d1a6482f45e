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
	fmt.Fprintf(w, "%s\n%s\n\n%s\n", r.Title, reportTime(r), strings.Join(r.Summary, "\n"))
	if r.Notes != "" {
		fmt.Fprintf(w, "\nNotes\n  %s\n", strings.ReplaceAll(r.Notes, "\n", "\n  "))
	}
	if r.Loaded != nil {
		loadedTable(r.Loaded).writeText(w)
		for _, note := range loadedNotes(r.Loaded) {
			fmt.Fprintf(w, "  %s\n", note)
		}
	}
	bars := sizeBars(r)
	if len(bars) > 0 {
		chart := &table{title: "Where the weight is"}
		for _, b := range bars {
			filled := int(math.Round(b.length * textBarWidth))
			drawn := strings.Repeat("█", filled) + strings.Repeat(" ", textBarWidth-filled)
			chart.rows = append(chart.rows, []string{b.name, drawn, b.size, b.share})
		}
		chart.writeText(w)
	}
	for _, t := range append([]*table{sourcesTable(r)}, extraTables(r)...) {
		t.writeText(w)
	}
	concerns := r.Attention()
	if len(concerns) > 0 {
		fmt.Fprint(w, "\nWhat needs attention\n")
		for _, concern := range concerns {
			fmt.Fprintf(w, "  %s: %s\n", levelName(concern.Level), concern.Text)
			detailed, others := splitSources(concern)
			for _, c := range detailed {
				fmt.Fprintf(w, "    %s: %s\n", c.Name, c.Detail)
			}
			if others != "" {
				fmt.Fprintf(w, "    %s\n", others)
			}
		}
	}
	if assumptions := r.Assumptions(); len(assumptions) > 0 {
		fmt.Fprintf(w, "\n%s\n  %s\n", assumptionsTitle(r), strings.Join(assumptions, "\n  "))
	}
	fmt.Fprintf(w, "\n%s\n", strings.ReplaceAll(keyToFigures(r), ". ", ".\n"))
}

func sourcesTable(r report.Report) *table {
	t := &table{title: "Sources", headings: []string{"Source", "Size", "Share", "Records", "Figures"}}
	sum := r.SumOfBytes()
	for _, row := range r.Sources {
		name := row.Name
		if row.Group != "" {
			name += " [" + row.Group + "]"
		}
		missing := missingNote(row)
		if missing != "" {
			name += " (" + missing + ")"
		}
		status := strings.TrimSpace(row.Status() + " " + marginOf(row.Weight))
		t.rows = append(t.rows, []string{name, sizeOf(row.Weight), shareOf(row.Weight, sum), recordsOf(row.Weight), status})
	}
	if r.Total != nil {
		status := strings.TrimSpace(wording.Kind(r.Total) + " " + marginOf(r.Total))
		t.rows = append(t.rows, []string{totalScope(r.Tally), sizeOf(r.Total), "", recordsOf(r.Total), status})
	}
	return t
}

// writeText puts each row's name last, so that long names and wide characters cannot misalign the figures.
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
