package runs

import (
	"bytes"
	"math/rand/v2"

	"github.com/weighbridge/weighbridge/measure/format"
)

// Picker draws a sample from records that come in order, in bounded memory and with no knowledge of how many will.
// It draws one cell from each stratum. The strata widen if the table outgrows what was expected of it.
type Picker struct {
	cell             Cell
	budget, expected int64
	random           *rand.Rand
	// The present stratum has stride cells and ends at stratumEnd. drawn is the offset of its cell.
	stride, stratumEnd, drawn int64

	short, long reservoir
	// run has the short records of the cell at runCell.
	run     []Row
	runCell int64
	// last is the latest record if it is kept. Its length is open until the next one starts.
	last     Row
	lastCell int64
	// start is the offset of the first record, or -1.
	start int64
}

// NewPicker is for a table whose offsets count from 0.
func NewPicker(request *format.RowRequest) *Picker {
	p := &Picker{cell: NewCell(request, false), random: request.Random(), start: -1}
	p.budget = max(request.SampleBytes, int64(p.cell))
	p.expected = request.UnpackedBytes
	p.short = reservoir{random: p.random, budget: p.budget, fewest: fewestRuns}
	p.long = reservoir{random: p.random, budget: p.budget, fewest: MinLongRecords}
	p.nextStratum()
	return p
}

func (p *Picker) nextStratum() {
	cell := int64(p.cell)
	// The expected size may be far too high, so all of the start is drawn, and of the rest more than the budget.
	p.stride = 1
	if float64(p.stratumEnd-p.start) > finalSlack*float64(p.budget) {
		p.stride = max(1, max(p.expected, p.stratumEnd)/(2*p.budget))
	}
	p.drawn = p.stratumEnd + p.random.Int64N(p.stride)*cell
	p.stratumEnd += p.stride * cell
}

func (p *Picker) moveTo(offset int64) {
	for p.drawn+int64(p.cell) <= offset {
		p.nextStratum()
	}
}

// Skippable is how many bytes from an offset on are of no interest. Records that lie wholly within them need not be added.
func (p *Picker) Skippable(offset int64) int64 {
	if p.last.Weight > 0 || p.start < 0 {
		return 0
	}
	p.moveTo(offset)
	return max(0, p.drawn-offset)
}

// Add offers the next record. Its text is copied if it is kept.
func (p *Picker) Add(offset, line int64, text []byte, decode Decoder) {
	if p.start < 0 {
		p.start = offset
	}
	p.closeLast(offset)
	p.moveTo(offset)
	size, cell := int64(len(text)), int64(p.cell)
	p.lastCell = p.drawn
	var weight float64
	for p.drawn < offset+size {
		weight += float64(p.stride) * p.cell.Share(offset, size, p.drawn, p.drawn+cell)
		if p.drawn+cell > offset+size {
			break
		}
		p.nextStratum()
	}
	if weight > 0 {
		p.last = Row{Offset: offset, Line: line, Weight: weight, Text: bytes.Clone(text), Decode: decode}
	}
}

func (p *Picker) closeLast(end int64) {
	row := p.last
	if row.Weight == 0 {
		return
	}
	p.last, row.Bytes = Row{}, end-row.Offset
	if p.cell.IsLong(int64(len(row.Text))) {
		p.long.add([]Row{row})
		return
	}
	if p.lastCell != p.runCell {
		p.short.add(p.run)
		p.run, p.runCell = nil, p.lastCell
	}
	p.run = append(p.run, row)
}

// Finish takes the offset at which the last record ends, and how many there were.
func (p *Picker) Finish(end, records int64) format.RowSample {
	p.closeLast(end)
	p.short.add(p.run)
	rows := append(p.short.finish(), p.long.finish()...)
	sample := NewSample(rows)
	sample.Whole, sample.TotalRecords = int64(len(rows)) == records, records
	if sample.Whole {
		for i := range sample.Records {
			sample.Records[i].Weight = 1
		}
	}
	if p.start >= 0 {
		sample.TotalBytes = end - p.start
	}
	return sample
}
