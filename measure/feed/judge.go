package feed

import (
	"cmp"
	"slices"
)

const (
	// HistoryLength is how many earlier deliveries the rules use: ten weeks of daily ones.
	HistoryLength = 70
	// JudgeHistory is how many [Expect.Judge] can use of a feed that comes several times a day: three weeks of hourly ones.
	JudgeHistory = 530
	// LayoutHistory is how many of the last deliveries need their Layouts.
	LayoutHistory = 8
)

// Judge returns the faults of a delivery, at most one of each kind. The earlier ones are oldest first.
func (e Expect) Judge(d Delivery, earlier []Delivery) (faults []Fault) {
	r := slottingOf(d, lastOf(earlier, JudgeHistory), e.calendar().zone)
	earlier = lastOf(earlier, r.historyLength())
	format := cmp.Or(layoutFault(FormatChanged, formatChange, d, earlier), charsetFault(d, earlier))
	size := e.recordsFault(d, earlier, r)
	columns := cmp.Or(missingColumns(e.Columns, d.Layouts), layoutFault(ColumnsChanged, columnChange, d, earlier))
	// Other columns or another format explain another size.
	if size == nil && format == nil && columns == nil {
		size = e.bytesFault(d, earlier)
	}
	for _, fault := range []*Fault{size, columns, format, duplicateFault(d, earlier, r)} {
		if fault != nil {
			faults = append(faults, *fault)
		}
	}
	return faults
}

func (d Delivery) has(kind Kind) bool {
	return slices.ContainsFunc(d.Faults, func(f Fault) bool { return f.Kind == kind })
}
