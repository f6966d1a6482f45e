package sampling

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/strata"
)

// maxOwnFrames is how many files can have a frame of their own.
const maxOwnFrames = 256

// frame is a sampling frame: bytes that have a stratified sample of their own. It is one file, or many
// small files laid end to end, of which only those that a window falls in are opened.
type frame struct {
	files []*file
	// ends are the offsets in the frame at which the files end.
	ends    []int64
	budget  fileBudget
	points  *strata.Points
	windows []*window
	// share is the frame's fraction of all windows.
	share float64
}

// window is one point of a frame's sample.
type window struct {
	file *file
	// fraction is where in the file the point fell.
	fraction float64
	// index is the window's place in its file's sample.
	index int
}

// makeFrames also opens each file that is a frame by itself, so that its faults are named.
func (e *estimator) makeFrames(ctx context.Context, files []*file) {
	var bytes int64
	for _, f := range files {
		bytes += f.size()
	}
	ownFrames := maxOwnFrames
	if e.isSlow {
		ownFrames = fewFiles
	}
	var large, pooled []*file
	for _, f := range files {
		if len(files) <= ownFrames || f.size() > bytes/int64(ownFrames) {
			large = append(large, f)
		} else {
			pooled = append(pooled, f)
		}
	}
	if len(large) > 0 {
		budget := e.newFileBudget(len(large))
		e.forEach(ctx, large, func(f *file) {
			e.open(ctx, f, budget)
			f.close()
		})
		for _, f := range large {
			if f.isSampled() {
				e.addFrame(budget, f)
			}
		}
	}
	pooled = e.countQuickFiles(ctx, pooled, e.newFileBudget(ownFrames))
	if len(pooled) > 0 {
		e.addFrame(e.newFileBudget(ownFrames), pooled...)
	}
	e.allocateWindows()
}

func (e *estimator) addFrame(budget fileBudget, files ...*file) {
	fr := &frame{files: files, budget: budget}
	var bytes int64
	for _, f := range files {
		bytes += f.size()
		fr.ends = append(fr.ends, bytes)
	}
	fr.points = strata.NewPoints(e.seed, uint64(bytes)*(maxOwnFrames+1)+uint64(len(e.frames)))
	e.frames = append(e.frames, fr)
}

// allocateWindows sets the frames' shares, half by bytes and half by the records that the first rows suggest.
// Going by the sample itself would bias it, since a frame that drew low would get no chance to recover.
func (e *estimator) allocateWindows() {
	var bytes, openedBytes, records float64
	for _, fr := range e.frames {
		bytes += fr.bytes()
		if len(fr.files) == 1 {
			openedBytes += fr.bytes()
			records += fr.bytes() * fr.files[0].facts().HeadDensity
		}
	}
	for _, fr := range e.frames {
		fr.share = fr.bytes() / bytes
		if len(fr.files) == 1 && records > 0 {
			fr.share = (fr.share + fr.bytes()*fr.files[0].facts().HeadDensity/records*openedBytes/bytes) / 2
		}
	}
}

func (fr *frame) bytes() float64 { return float64(fr.ends[len(fr.ends)-1]) }

// bounds are the fractions of the frame between which its file number i lies.
func (fr *frame) bounds(i int) (from, to float64) {
	return float64(fr.ends[i]-fr.files[i].size()) / fr.bytes(), float64(fr.ends[i]) / fr.bytes()
}

// isSampled says whether any of the frame's files still rests on the sample.
func (fr *frame) isSampled() bool { return slices.ContainsFunc(fr.files, (*file).isSampled) }

// draw makes the frame's window number n.
func (fr *frame) draw(n int) *window {
	at := fr.points.At(n) * fr.bytes()
	i, _ := slices.BinarySearch(fr.ends, int64(at)+1)
	i = min(i, len(fr.files)-1)
	f := fr.files[i]
	return &window{file: f, fraction: (at - float64(fr.ends[i]-f.size())) / float64(f.size())}
}

// counted is the weight of the frame's files that have been counted.
func (fr *frame) counted() (sum format.Figures) {
	for _, f := range fr.files {
		if f.sum != nil {
			sum.Add(f.counted(), 1)
		}
	}
	return sum
}

// frameSum is a frame's estimate, with the density and the variance of each stratum, from left to right.
type frameSum struct {
	format.Figures
	spread    strata.Spread
	strata    []strata.Stratum
	densities []format.Figures
	variances []float64
}

func (fr *frame) sum() frameSum {
	sum := frameSum{strata: fr.points.Strata(len(fr.windows))}
	sum.densities = make([]format.Figures, len(sum.strata))
	records := make([]float64, len(sum.strata))
	densitiesOf := map[*file][]format.Figures{}
	for i, stratum := range sum.strata {
		w := fr.windows[stratum.Point]
		f := w.file
		switch {
		case f.isSampled():
			if densitiesOf[f] == nil {
				densitiesOf[f] = f.sample.Densities()
			}
			sum.densities[i] = densitiesOf[f][w.index]
		case !f.hasFailed():
			sum.densities[i].Add(f.counted(), 1/float64(f.size()))
		}
		sum.Add(sum.densities[i], stratum.Width*fr.bytes())
		records[i] = sum.densities[i].Records * fr.bytes()
	}
	sum.variances = strata.Variances(sum.strata, records)
	for _, variance := range sum.variances {
		sum.spread.Observe(variance)
	}

	// Windows that all agree prove nothing of the gaps between them, so allow for one stratum's worth
	// of records, or for one window's having found the end of a very long row.
	only := fr.files[0]
	reach := fr.budget.MaxRowBytes
	if len(fr.files) == 1 && only.sample != nil {
		reach = only.facts().Window.Reach
	}
	unseen := max(max(sum.Records, fr.bytes()/float64(reach))/float64(max(len(fr.windows), 1)), 1)
	sum.spread.Allow(unseen * unseen)
	if len(fr.files) == 1 && only.isSampled() && len(sum.strata) > 0 {
		excess := only.facts().Excess
		sum.addExcess(excess[0], 0, fr.bytes())
		sum.addExcess(excess[1], len(sum.strata)-1, fr.bytes())
	}
	return sum
}

// addExcess puts the excess of one end of a file into the stratum at that end.
func (sum *frameSum) addExcess(excess format.Excess, stratum int, frameBytes float64) {
	sum.Add(excess.Figures, 1)
	sum.densities[stratum].Add(excess.Figures, 1/(sum.strata[stratum].Width*frameBytes))
	var spread strata.Spread
	for _, variance := range excess.Variances {
		spread.Observe(variance)
	}
	sum.spread.Add(spread)
}
