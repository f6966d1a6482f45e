package feed

import (
	"fmt"
	"math"
	"slices"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// recordsFault holds a delivery to the limits that were set, and on a side with none to those that were learnt.
func (e Expect) recordsFault(d Delivery, earlier []Delivery, r slotting) *Fault {
	records := wording.Plural(d.Records, "record")
	switch {
	case e.MinRecords != nil && d.Records < *e.MinRecords:
		return &Fault{Kind: Smaller, Message: fmt.Sprintf("Too few records: %s, and the least allowed is %s.", wording.Number(d.Records), wording.Number(*e.MinRecords))}
	case e.MaxRecords != nil && d.Records > *e.MaxRecords:
		return &Fault{Kind: Larger, Message: fmt.Sprintf("Too many records: %s, and the most allowed is %s.", wording.Number(d.Records), wording.Number(*e.MaxRecords))}
	}
	u, isKnown := usualRecords(d, earlier, r)
	if !isKnown {
		return nil
	}
	low, high, limit := u.low, u.high, ""
	if e.MinRecords != nil {
		low = 0
	}
	if e.MaxRecords != nil {
		high = math.Inf(1)
	}
	if tolerance := e.ToleranceFraction(); e.Tolerance != "" && !u.isGuess {
		// Half a record keeps a delivery at the very limit from failing by a rounding error.
		low, high = math.Round(u.least)*(1-tolerance)-0.5, math.Round(u.most)*(1+tolerance)+0.5
		limit = " The tolerance is " + e.Tolerance + "."
	}
	var kind Kind
	switch n := float64(d.Records); {
	case n < low:
		kind = Smaller
	case n > high:
		kind = Larger
	default:
		return nil
	}
	usual := int64(math.Round(u.records))
	return &Fault{Kind: kind, Message: fmt.Sprintf("%s than usual: %s, against about %s%s%s.%s",
		wording.Sentence(string(kind)), records, wording.ThreeDigits(usual), u.when, changeFrom(usual, d.Records), limit)}
}

func changeFrom(usual, records int64) string {
	if usual == 0 {
		return ""
	}
	return " (" + wording.SignedPercent(float64(records)/float64(usual)-1) + ")"
}

// bytesFault finds records that are half or twice their usual length, as when a column has been left blank.
func (e Expect) bytesFault(d Delivery, earlier []Delivery) *Fault {
	const (
		// In fewer records, the header or one long value may be most of the bytes.
		fewestRecords = 100
		factor        = 2
	)
	if d.Records < fewestRecords || d.Bytes == 0 || e.Tolerance != "" {
		return nil
	}
	var lengths []float64
	for _, before := range lastOf(earlier, 2*settleAfter-1) {
		if before.has(FormatChanged) || before.has(ColumnsChanged) {
			lengths = nil
		}
		// Files with a fixed overhead, such as Parquet, compare only at a like number of records.
		if before.Records >= d.Records/factor && before.Records <= d.Records*factor && before.Bytes > 0 {
			lengths = append(lengths, float64(before.Bytes)/float64(before.Records))
		}
	}
	if len(lengths) < 3 {
		return nil
	}
	usual := medianOf(lengths) * float64(d.Records)
	kind := Smaller
	switch bytes := float64(d.Bytes); {
	case bytes < usual/factor && e.MinRecords == nil:
	case bytes > usual*factor && e.MaxRecords == nil:
		kind = Larger
	default:
		return nil
	}
	return &Fault{Kind: kind, Message: fmt.Sprintf("%s than usual: %s, where %s usually take %s.",
		wording.Sentence(string(kind)), wording.Size(d.Bytes), wording.Plural(d.Records, "record"), wording.Size(int64(usual)))}
}

func medianOf(values []float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
