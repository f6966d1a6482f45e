package sampling

import (
	"context"
	"slices"

	"github.com/weighbridge/weighbridge/measure/archive"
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
	// isPacked says that the windows are blocks or whole files.
	isPacked bool
	// isRough says that one of the packed files was scaled up from its start, so that the frame has no interval.
	isRough bool
}

// window is one point of a frame's sample.
type window struct {
	file *file
	// fraction is where in the file the point fell.
	fraction float64
	// index is the window's place in its file's sample.
	index int
}

func (e *estimator) ownFrames() int {
	if e.isSlow {
		return fewFiles
	}
	return maxOwnFrames
}

// splitByShare finds the files that are over one part in n of the bytes. If there are at most n files, that is all of them.
func splitByShare(files []*file, n int) (large, others []*file) {
	var bytes int64
	for _, f := range files {
		bytes += f.size()
	}
	for _, f := range files {
		if len(files) <= n || f.size() > bytes/int64(n) {
			large = append(large, f)
		} else {
			others = append(others, f)
		}
	}
	return large, others
}

// plainFiles are those that are left to sample by windows of bytes, as far as is known.
func (e *estimator) plainFiles() []*file {
	return slices.DeleteFunc(stillSampled(e.files), func(f *file) bool { return f.packing != archive.None })
}

// openLarge opens each file that is to be a frame by itself, so that its faults are named.
func (e *estimator) openLarge(ctx context.Context, mayList bool) (large, pooled []*file, budget fileBudget) {
	large, pooled = splitByShare(e.plainFiles(), e.ownFrames())
	budget = e.newFileBudget(max(len(large), 1))
	budget.mayList = mayList
	e.forEach(ctx, large, func(f *file) {
		e.open(ctx, f, budget)
		f.close()
	})
	budget.mayList = false
	return large, pooled, budget
}

// makeFrames returns the packed files, which it leaves out.
func (e *estimator) makeFrames(ctx context.Context) (packed []*file) {
	large, pooled, budget := e.openLarge(ctx, true)
	e.expandArchives(ctx)
	if len(e.archives) > 0 {
		large, pooled, budget = e.openLarge(ctx, false)
	}
	pooledBudget := e.newFileBudget(e.ownFrames())
	e.probeKinds(ctx, pooled, pooledBudget)

	for _, f := range e.files {
		f.setPrefixAside()
		if f.isSampled() && f.packing != archive.None {
			packed = append(packed, f)
		}
	}
	isTaken := func(f *file) bool { return !f.isSampled() || f.packing != archive.None }
	for _, f := range slices.DeleteFunc(large, isTaken) {
		e.addFrame(budget, f)
	}
	pooled = slices.DeleteFunc(pooled, isTaken)
	if len(pooled) > 0 {
		e.addFrame(pooledBudget, pooled...)
	}
	e.allocateWindows()
	return packed
}

func (e *estimator) addFrame(budget fileBudget, files ...*file) *frame {
	sortMembers(files)
	fr := &frame{files: files, budget: budget}
	var bytes int64
	for _, f := range files {
		bytes += f.size()
		fr.ends = append(fr.ends, bytes)
	}
	fr.points = strata.NewPoints(e.seed, uint64(bytes)*(maxOwnFrames+1)+uint64(len(e.frames)))
	e.frames = append(e.frames, fr)
	return fr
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
	if fr.isPacked {
		fr.findPackedSpread(&sum, records)
		fr.addEnds(&sum)
		return sum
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
	fr.addEnds(&sum)
	return sum
}

// addEnds adds what a file that is a frame by itself has at its ends, beyond what the windows show.
func (fr *frame) addEnds(sum *frameSum) {
	only := fr.files[0]
	if len(fr.files) == 1 && only.isSampled() && len(sum.strata) > 0 {
		excess := only.facts().Excess
		sum.addExcess(excess[0], 0, fr.bytes())
		sum.addExcess(excess[1], len(sum.strata)-1, fr.bytes())
	}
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
