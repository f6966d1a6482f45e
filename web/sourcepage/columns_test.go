package sourcepage

import (
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestAFilesColumnsAreShownAsText(t *testing.T) {
	file := File{Counted: true, Outcome: weight.Outcome{Format: dialect.Format{Kind: dialect.Parquet, Columns: 1}}}
	for want, columns := range map[string][]weight.Column{
		"kept for only the first files": nil,
		"&lt;b&gt;kg":                   {{Name: "<b>kg", Type: "double"}},
		"4,000 bytes":                   {{Name: "kg", Type: "double", Bytes: 1000, ExpandedBytes: 4000}},
	} {
		file.Columns = columns
		var page strings.Builder
		if err := filePanel(Detail{}, file).Render(t.Context(), &page); err != nil || !strings.Contains(page.String(), want) {
			t.Errorf("got %s, %v; want %q in it", page.String(), err, want)
		}
	}
}
