package sourcepage

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/columns"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/web"
)

// heaviestColumns is how many columns a source's page shows.
const heaviestColumns = 12

// quickUnpackBytes is the largest file that is read from end to end for a sample that nobody asked for.
const quickUnpackBytes = 32 << 20

// ColumnWeights is the answer of Weight by column.
type ColumnWeights struct {
	app.SourceColumns
	SourceID int64
	// All asks for more than the heaviest columns.
	All bool
}

// samplesColumns is false where the file's own panel is about the columns that it states.
func (d Detail) samplesColumns() bool {
	return d.Selected >= 0 && !d.Files[d.Selected].hasSchema()
}

// isQuickToSample is false if a sample costs requests to remote storage, or a long read.
func (f File) isQuickToSample() bool {
	canSeek := f.Format.Packing == "" && f.Member == "" && f.Format.Kind != dialect.JSON
	return !storage.TraitsOf(f.Path).Slow && (canSeek || f.Identity.SizeBytes <= quickUnpackBytes)
}

// columnsID changes when the sample would, and so makes a live update replace the answer.
func (d Detail) columnsID(f File) string {
	return fmt.Sprintf("columns-%.8x", sha256.Sum256(fmt.Append(nil, f.Path, f.Identity, d.Source.Format)))
}

func byteShare(c columns.Column) float64 {
	if c.ByteShare == nil {
		return 0
	}
	return *c.ByteShare
}

// split gives the columns to show, heaviest first, and the others.
func (w ColumnWeights) split() (shown, rest []columns.Column) {
	sorted := slices.Clone(w.Columns)
	slices.SortStableFunc(sorted, func(a, b columns.Column) int { return cmp.Compare(byteShare(b), byteShare(a)) })
	limit := heaviestColumns
	if w.All {
		limit = maxShownColumns
	}
	// A row for one more would take as much room as the column.
	if len(sorted) <= limit+1 {
		return sorted, nil
	}
	return sorted[:limit], sorted[limit:]
}

func sumShares(described []columns.Column) (sum float64) {
	for _, c := range described {
		sum += byteShare(c)
	}
	return sum
}

func columnAxisMax(shown []columns.Column) float64 {
	return min(1, web.RoundUp(max(byteShare(shown[0]), 1e-9)))
}

func (w ColumnWeights) allURL() string {
	return web.SourceURL(w.SourceID) + "/columns?" + url.Values{"file": {w.Path}, "all": {"1"}}.Encode()
}

func describeType(c columns.Column) string {
	spelling := c.Spelling.String()
	if spelling == "" {
		return c.TypeName()
	}
	return c.TypeName() + " · " + spelling
}

// isWarning is false for a note that only explains a type.
func isWarning(note columns.Note) bool {
	return note.Code == columns.Ambiguous || note.Code == columns.MixedTypes || note.Code == columns.RaggedRows
}
