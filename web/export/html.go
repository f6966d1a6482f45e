package export

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/a-h/templ"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/static"
)

// Stylesheet is the path in package static of the CSS that [View] needs, after css/base.css.
const Stylesheet = "css/report.css"

func writeHTML(w io.Writer, r report.Report) error {
	base, baseErr := static.FS.ReadFile("css/base.css")
	reportCSS, reportErr := static.FS.ReadFile(Stylesheet)
	if err := errors.Join(baseErr, reportErr); err != nil {
		return err
	}
	return document(r, templ.Raw("<style>\n"+string(base)+string(reportCSS)+"</style>")).Render(context.Background(), w)
}

// barWidth is the SVG width of a fraction, with a minimum that keeps the shortest bar visible.
func barWidth(length float64) string { return fmt.Sprintf("%.2f%%", max(length*100, 0.4)) }

func exactBytes(w *weight.Figures) string {
	if w == nil {
		return "Not weighed"
	}
	return wording.Plural(w.Bytes, "byte")
}

// unpacked writes the uncompressed size, and is "" for files that are not compressed.
func unpacked(w *weight.Figures) string {
	if w == nil {
		return ""
	}
	return wording.Unpacked(w.ExpandedBytes, w.Exact)
}

func precisionNote(w *weight.Figures) string {
	switch {
	case w == nil:
		return "Not weighed"
	case w.Exact:
		return "Counted exactly"
	case wording.IsRough(w):
		return wording.Interval(w)
	case w.Bounds == nil:
		return "Estimated, with no interval"
	default:
		return "Estimated, " + marginOf(w)
	}
}

func tallyNote(t report.Tally) string {
	note := fmt.Sprintf("%s exact, %s estimated", wording.Number(t.Exact), wording.Number(t.Estimated))
	if t.Partial > 0 {
		note += "; " + wording.Number(t.Partial) + " incomplete"
	}
	if t.Stale > 0 {
		note += "; " + wording.Number(t.Stale) + " stale"
	}
	return note
}

func rowTone(row report.Row) string {
	switch {
	case row.Weight == nil:
		return "bad"
	case row.Partial() || row.Stale != "":
		return "warn"
	case !row.Weight.Exact:
		return "sampled"
	default:
		return ""
	}
}

func levelTone(level report.Level) string {
	switch level {
	case report.Problem:
		return "bad"
	case report.Warning:
		return "warn"
	default:
		return "faint"
	}
}

// groupAndPath is the note below a source's name in the report's table.
func groupAndPath(row report.Row) string {
	switch {
	case row.Path == row.Name || row.Path == "":
		return row.Group
	case row.Group == "":
		return row.Path
	default:
		return row.Group + " · " + row.Path
	}
}

func weighedAt(row report.Row) string {
	if row.WeighedAt.IsZero() {
		return wording.Absent
	}
	return row.WeighedAt.Format("2 Jan 2006, 15:04")
}
