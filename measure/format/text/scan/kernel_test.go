package scan

import (
	"strings"
	"testing"
)

func rowOf(fields int) string { return strings.Repeat("1234567,", fields-1) + "1234567\n" }

// Go redoes any batch that a vector pass gives up on, so the counts alone would not show a pass that always gives up.
func TestVectorPassesSettleAnOrdinaryBatch(t *testing.T) {
	for _, k := range vectorKernels() {
		for _, columns := range []int{1, 2, 7, 64, 255} {
			s := New(Syntax{Delimiter: ",", Quote: '"', Columns: columns})
			s.kernel = k
			s.Feed([]byte(strings.Repeat(strings.Replace(rowOf(columns), "1234567", "\"1,\"\"\n\"", 1),
				batchBytes)[:batchBytes]))

			if k.quotes != nil && k.quotes(&s.groups[0], batchGroups, &quoteState{fieldStart: 1}) {
				t.Errorf("%s hands back the quotes of %d columns", k.name, columns)
			}
			if k.wellFormedQuotes != nil && k.wellFormedQuotes(&s.groups[0], batchGroups, &wellFormedQuoteState{edge: 1}) {
				t.Errorf("%s finds the quotes of %d columns misplaced", k.name, columns)
			}
			s.shape.delimiters = 0
			done := k.shape(&s.groups[0], batchGroups, &s.shape)
			if done != batchGroups {
				t.Errorf("%s confirms %d of %d groups of %d columns", k.name, done, batchGroups, columns)
			}
		}
	}
}

func TestRaggedRowsCannotHideEachOther(t *testing.T) {
	for _, k := range supportedKernels() {
		for _, columns := range []int{2, 9, 254, 255, 256, 257, 300} {
			for _, extra := range []int{1, 255, 256, 257, 512} {
				for before := range 40 {
					ragged := strings.Repeat(",", extra) + rowOf(columns) + rowOf(max(columns-extra, 1))
					s := New(Syntax{Delimiter: ",", Columns: columns})
					s.kernel = k
					s.Feed([]byte(strings.Repeat(rowOf(columns), before) + ragged + strings.Repeat(rowOf(columns), 40)))
					got := s.Finish().Ragged
					if got.Total != 2 || got.First[0] != int64(before+1) {
						t.Fatalf("%s, %d columns, %d more after %d rows: ragged %+v", k.name, columns, extra, before, got)
					}
				}
			}
		}
	}
}
