package packed_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/packed"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
)

func TestFragmentsOfATarAddUpToTheCount(t *testing.T) {
	m := virtual.NewMaker(0)
	kinds := []struct {
		suffix, header string
		row            func() string
	}{
		{".csv", virtual.TableHeader, m.PlainRow},
		{".csv", virtual.TableHeader, func() string { return m.Row(m.Words(40, 80)) }},
		{".csv", virtual.TableHeader, func() string { return m.Row(virtual.Quoted(m.Prose(m.IntN(9)))) }},
		{"", "", func() string { return fmt.Sprintf("%d\t\\N\t%s\n", m.IntN(1e6), m.Words(1, 5)) }},
		{".jsonl", "", func() string { return fmt.Sprintf("{\"id\": %d, \"note\": %q}\n", m.IntN(1e6), m.Words(1, 30)) }},
	}
	var members []counttest.Member
	var records float64
	for i := range 100 {
		kind, rows := kinds[i%len(kinds)], 5+int(math.Pow(3000, m.Float64()))
		records += float64(rows)
		members = append(members, counttest.NewMember(fmt.Sprint("t", i, kind.suffix), []byte(kind.header+virtual.Repeated(rows, kind.row))))
		if i%10 == 0 {
			members = append(members, counttest.NewMember(fmt.Sprint(".hidden", i), []byte(virtual.Repeated(9, kind.row))))
		}
	}
	tar := counttest.TarOf(t, members...)
	for _, size := range []int{65_280, 99_991, 100_352, 900_000} {
		var sum format.Figures
		var fragments float64
		for fragment := range slices.Chunk(tar, size) {
			figures, isUnknown, err := packed.WeighTarFragment(t.Context(), fragment)
			if isUnknown || err != nil {
				t.Errorf("fragment %.0f of %d bytes is not understood: %v", fragments, size, err)
			}
			sum.Add(figures, 1)
			fragments++
		}
		slack := fragments / 4 // A header or a row may be cut so that neither side can tell.
		if sum.Records-sum.DoubtBelow > records+slack || sum.Records+sum.DoubtAbove < records-slack || sum.DoubtBelow+sum.DoubtAbove > records/100 {
			t.Errorf("fragments of %d bytes: got %+v, want %.0f records", size, sum, records)
		}
	}
}

func TestATinyBlockOfATarIsOnlyInDoubt(t *testing.T) {
	figures, isUnknown, err := packed.WeighTarFragment(t.Context(), []byte("ash,7\n12,2024-"))
	if isUnknown || err != nil || figures.Records != 1 || figures.DoubtBelow != 1 {
		t.Errorf("got %+v, %v, %v", figures, isUnknown, err)
	}
}

func FuzzTarFragment(f *testing.F) {
	f.Add(counttest.TarOf(f, counttest.NewMember("a.csv", counttest.RowsOfTable(40)), counttest.NewMember("b.csv", counttest.RowsOfTable(90)))[600:2200])
	f.Fuzz(func(t *testing.T, data []byte) {
		figures, _, _ := packed.WeighTarFragment(t.Context(), data)
		if !(figures.Records >= figures.DoubtBelow && figures.DoubtBelow >= 0 && figures.DoubtAbove >= 0) {
			t.Errorf("got %+v", figures)
		}
	})
}
