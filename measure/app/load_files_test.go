package app

import (
	"fmt"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestAPlanHasEachTableOnce(t *testing.T) {
	file := func(path, node string, records int64) weight.FileCount {
		return weight.FileCount{
			Outcome: weight.Outcome{Path: path, Status: storage.StatusOK, Identity: storage.Identity{Node: node}},
			Weight:  &weight.Weight{Records: records},
		}
	}
	counted := func(name string, runID int64, files ...weight.FileCount) SourceFiles {
		return SourceFiles{Name: name, RunID: runID, Results: weight.Results{Counted: files}}
	}
	member := file("a.zip/x.csv", "1", 10)
	member.Member = "x.csv"
	estimatedArchive := SourceFiles{Name: "guess", RunID: 9, Results: weight.Results{Estimated: []weight.FileEstimate{
		{Outcome: file("a.zip", "1", 0).Outcome, Approximation: &weight.Approximation{Records: 12}},
	}}}
	orders, items := file("o.json", "1", 10), file("o.json", "1", 30)
	orders.Format.Kind = dialect.JSON
	items.Format = dialect.Format{Kind: dialect.JSON, JSONKey: "*.items"}
	failure := weight.FileCount{Outcome: weight.Outcome{Path: "a.csv", Status: storage.StatusChanged}}

	for name, c := range map[string]struct {
		sources []SourceFiles
		want    []string
	}{
		"the narrowest source gives the figures and the name, whichever ran last": {
			[]SourceFiles{
				counted("dump", 2, file("in/a.csv", "1", 11), file("in/b.csv", "2", 20)),
				counted("orders", 1, file("link.csv", "1", 10)),
			},
			[]string{"orders link.csv 10", "dump in/b.csv 20"},
		},
		"the narrowest source is also the later": {
			[]SourceFiles{
				counted("dump", 1, file("a.csv", "1", 11), file("b.csv", "2", 20)),
				counted("orders", 2, file("a.csv", "1", 10)),
			},
			[]string{"orders a.csv 10", "dump b.csv 20"},
		},
		"the outermost records of JSON and those under a key are two tables": {
			[]SourceFiles{counted("orders", 1, orders), counted("items", 2, items)},
			[]string{"orders o.json 10", "items o.json 30"},
		},
		"an estimated archive is not added to its counted members": {
			[]SourceFiles{estimatedArchive, counted("zip", 1, member)},
			[]string{"zip a.zip/x.csv 10"},
		},
		"a failure gives way to another source's weight": {
			[]SourceFiles{counted("broken", 2, failure), counted("whole", 1, file("a.csv", "1", 10))},
			[]string{"whole a.csv 10"},
		},
		"sources with no weight come last, with the reason": {
			[]SourceFiles{
				{Name: "new", Path: "n.csv"},
				{Name: "lost", Path: "l.csv", LastState: Failed, LastError: "is not mounted"},
				counted("whole", 1, file("a.csv", "1", 10)),
			},
			[]string{"whole a.csv 10", "new n.csv not weighed yet", "lost l.csv is not mounted"},
		},
	} {
		var got []string
		for _, file := range LoadFiles(c.sources) {
			result := file.Error
			if file.Size != nil {
				result = fmt.Sprint(file.Records)
			}
			got = append(got, file.Source+" "+file.Path+" "+result)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
