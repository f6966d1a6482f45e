package measure

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/internal/strata"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// maxOwnParts is how many files can have a sample of their own.
const maxOwnParts = 256

// part is a body of bytes with a stratified sample of its own: one file, or a crowd of files laid
// end to end, of which only those that a window falls in are opened.
type part struct {
	files []*sampledFile
	// ends are the offsets in the part at which the files end.
	ends    []int64
	allowed allowance
	points  *strata.Points
	windows []*window
	// share is its fraction of all windows.
	share float64
}

// divide makes the parts, and opens each file that is one, so that its faults are named.
func (s *survey) divide(ctx context.Context, files []*sampledFile) {
	if len(files) == 0 {
		return
	}
	var bytes int64
	for _, f := range files {
		bytes += f.size()
	}
	ownParts := maxOwnParts
	if s.remote {
		ownParts = fewFiles
	}
	var own, crowd []*sampledFile
	for _, f := range files {
		if len(files) <= ownParts || f.size() > bytes/int64(ownParts) {
			own = append(own, f)
		} else {
			crowd = append(crowd, f)
		}
	}
	if len(own) > 0 {
		allowed := s.newAllowance(len(own))
		s.forEach(ctx, own, func(f *sampledFile) {
			s.open(ctx, f, allowed)
			f.close()
		})
		for _, f := range own {
			if f.sampled() {
				s.addPart(allowed, f)
			}
		}
	}
	if len(crowd) > 0 {
		s.addPart(s.newAllowance(ownParts), crowd...)
	}
	s.shareOut()
}

func (s *survey) addPart(allowed allowance, files ...*sampledFile) {
	p := &part{files: files, allowed: allowed}
	var bytes int64
	for _, f := range files {
		bytes += f.size()
		p.ends = append(p.ends, bytes)
	}
	p.points = strata.NewPoints(s.seed, uint64(bytes)*(maxOwnParts+1)+uint64(len(s.parts)))
	s.parts = append(s.parts, p)
}

// shareOut goes half by bytes and half by the records that the first rows suggest. Going by the
// sample itself would bias it, since a part that drew low would get no chance to recover.
func (s *survey) shareOut() {
	var bytes, knownBytes, records float64
	for _, p := range s.parts {
		bytes += p.bytes()
		if len(p.files) == 1 {
			knownBytes += p.bytes()
			records += p.bytes() * p.files[0].headDensity
		}
	}
	for _, p := range s.parts {
		p.share = p.bytes() / bytes
		if len(p.files) == 1 && records > 0 {
			p.share = (p.share + p.bytes()*p.files[0].headDensity/records*knownBytes/bytes) / 2
		}
	}
}

func (p *part) bytes() float64 { return float64(p.ends[len(p.ends)-1]) }

// sampled says whether any of its files still rests on the sample.
func (p *part) sampled() bool { return slices.ContainsFunc(p.files, (*sampledFile).sampled) }

// draw makes the part's window number n.
func (p *part) draw(n int) *window {
	at := p.points.At(n) * p.bytes()
	i, _ := slices.BinarySearch(p.ends, int64(at)+1)
	i = min(i, len(p.files)-1)
	f := p.files[i]
	return &window{file: f, fraction: (at - float64(p.ends[i]-f.size())) / float64(f.size())}
}

// figures are a weight and the doubt about it.
type figures struct{ records, lines, doubtBelow, doubtAbove float64 }

func (a *figures) add(b figures, times float64) {
	a.records += b.records * times
	a.lines += b.lines * times
	a.doubtBelow += b.doubtBelow * times
	a.doubtAbove += b.doubtAbove * times
}

// perByte is the weight of the window's file, over its size, if all of it is like the window.
func (w *window) perByte(others *[foreign + 1]answers) (density figures) {
	f := w.file
	switch {
	case f.failed():
		return figures{}
	case !f.sampled():
		density.add(figuresOf(f.final), 1/float64(f.size()))
		return density
	}
	odds, in, out := w.odds(others[w.standing]), w.inside, w.outside
	mix := func(outside float64) float64 { return in.records + outside*(out.records-in.records) }
	cell := figures{records: mix(odds.likeliest), lines: in.lines + odds.likeliest*(out.lines-in.lines)}
	if w.standing == presumed {
		cell.lines = out.lines
	}
	cell.doubtBelow = cell.records - min(mix(odds.low), mix(odds.high)) + out.shaky*odds.low
	cell.doubtAbove = max(mix(odds.low), mix(odds.high)) - cell.records + out.shaky*odds.low
	if f.evidence.swallows {
		cell = figures{records: cell.lines, lines: cell.lines}
	}
	for i := range f.runs {
		if f.runs[i].holds(w) {
			cell = figures{}
			cell.add(f.runs[i].usual, float64(w.to-w.from))
		}
	}
	density.add(cell, float64(f.cells())/float64(f.size()))
	density.lines += float64(f.reading.Head.Sum()+f.tail.Lines.Sum()) / float64(f.size())
	return density
}

// counted is the weight of the part's files that have been counted.
func (p *part) counted() (sum figures) {
	for _, f := range p.files {
		if !f.sampled() && !f.failed() {
			sum.add(figuresOf(f.final), 1)
		}
	}
	return sum
}

func figuresOf(c *weight.FileCount) figures {
	return figures{records: float64(c.Records), lines: float64(linesOf(c))}
}

func linesOf(c *weight.FileCount) int64 {
	if c.LineCount == nil {
		return 0
	}
	return c.Lines
}

// partSum is a part's estimate, with what each stratum adds to it, from left to right.
type partSum struct {
	figures
	spread    strata.Spread
	strata    []strata.Stratum
	densities []figures
	variances []float64
}

// addRun books a run's excess to the stratum at its end of the part.
func (sum *partSum) addRun(run *endRun, stratum int, partBytes float64) {
	sum.add(run.excess, 1)
	sum.densities[stratum].add(run.excess, 1/(sum.strata[stratum].Width*partBytes))
	sum.spread.Add(run.spread)
}

func (p *part) sum() partSum {
	sum := partSum{strata: p.points.Strata(len(p.windows))}
	answered := map[*sampledFile]*[foreign + 1]answers{}
	records := make([]float64, len(sum.strata))
	sum.densities = make([]figures, len(sum.strata))
	for i, stratum := range sum.strata {
		w := p.windows[stratum.Point]
		if answered[w.file] == nil {
			answered[w.file] = new(w.file.answers())
		}
		sum.densities[i] = w.perByte(answered[w.file])
		sum.add(sum.densities[i], stratum.Width*p.bytes())
		records[i] = sum.densities[i].records * p.bytes()
	}
	sum.variances = strata.Variances(sum.strata, records)
	for _, variance := range sum.variances {
		sum.spread.Observe(variance)
	}
	// Windows that all agree prove nothing of the gaps between them, so allow for one stratum's worth
	// of records, or for one window's having found the end of a very long row.
	reach := p.allowed.reach
	if len(p.files) == 1 && p.files[0].body != nil {
		reach = p.files[0].layout.reach
	}
	unseen := max(max(sum.records, p.bytes()/float64(reach))/float64(max(len(p.windows), 1)), 1)
	sum.spread.Allow(unseen * unseen)
	if len(p.files) == 1 && p.files[0].sampled() && len(sum.strata) > 0 {
		sum.addRun(&p.files[0].runs[0], 0, p.bytes())
		sum.addRun(&p.files[0].runs[1], len(sum.strata)-1, p.bytes())
	}
	return sum
}
