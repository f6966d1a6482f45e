package measure

import (
	"cmp"
	"context"
	"math"
	"slices"
)

const (
	// However steady a file looks, it gets firstWindows, and thoroughWindows if they come within
	// thoroughBytes: no stretch longer than two strata can then be missed.
	firstWindows    = 256
	thoroughWindows = 1024
	thoroughBytes   = 2 << 20
	// maxWindows ends a survey whose windows cost no bytes, having fallen in counted files.
	maxWindows = 1 << 16
	// minPartWindows is the fewest that show a spread.
	minPartWindows = 2

	// A round grows the sample by at least minGrowth, so that there are few chances to stop on luck.
	minGrowth = 1.1
	maxGrowth = 4
	// A round aims a little short, since a small sample's idea of what is needed can be too high.
	aim = 0.9

	maxOpenFiles = 256
	// maxBufferBytes bounds the windows in flight when rows are very long.
	maxBufferBytes = 16 << 20
)

// sample reads in rounds until the interval is narrow enough or the budget is spent.
func (s *survey) sample(ctx context.Context) {
	opening := s.spent.Load()
	first, most := firstWindows, maxWindows
	if s.remote {
		first, most = firstRemoteWindows, maxRemoteWindows
	}
	reached := s.extend(ctx, first)
	sampled := s.spent.Load()
	s.weighEnds(ctx)
	opening += s.spent.Load() - sampled
	for windows := first; reached && ctx.Err() == nil; reached = s.extend(ctx, windows) {
		var read int
		for _, p := range s.parts {
			read += len(p.windows)
		}
		each := float64(s.spent.Load()-opening) / float64(read)
		next := s.windowsNeeded(windows)
		if thorough := int(min(thoroughBytes/each, thoroughWindows)); float64(thorough) > minGrowth*float64(windows) {
			next = max(next, thorough)
		}
		if s.remote {
			next = min(next, most)
		}
		s.countCheaperParts(ctx, float64(next-windows)*each)
		next = min(next, maxGrowth*windows, most)
		if next <= windows {
			return
		}
		windows = next
	}
}

// windowsNeeded is how many would meet the target, judging by the sample so far.
func (s *survey) windowsNeeded(windows int) int {
	var total partSum
	var seen float64
	for _, f := range s.files {
		if f.sampled() {
			seen += float64(f.seen)
		} else if !f.failed() {
			total.records += float64(f.final.Records)
		}
	}
	for _, p := range s.parts {
		if p.sampled() {
			sum := p.sum()
			total.add(sum.figures, 1)
			total.records -= p.counted().records
			total.spread.Add(sum.spread)
		}
	}
	// More windows do nothing for doubt, so where it is large there is no use in going far below it.
	doubt := (total.doubtBelow + total.doubtAbove) / 2
	goal := max(cmp.Or(s.Within, defaultWithin)*max(total.records, seen)-doubt, doubt, 1)
	excess := total.spread.HalfWidth() / goal
	if excess <= 1 {
		return windows
	}
	return int(min(float64(windows)*max(aim*excess*excess, minGrowth), math.MaxInt32))
}

// countCheaperParts counts each part that is smaller than its share of the bytes still to be read.
func (s *survey) countCheaperParts(ctx context.Context, bytes float64) {
	var files []*sampledFile
	left := s.bytesLeft()
	for _, p := range s.parts {
		var cost int64
		for _, f := range p.files {
			if f.sampled() {
				cost += max(f.size(), openingBytes)
			}
		}
		if cost <= left && float64(cost) <= p.share*bytes {
			left, files = left-cost, append(files, p.files...)
		}
	}
	if !s.deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.deadline)
		defer cancel()
	}
	s.countFiles(ctx, files)
}

// planned is a window still to be read. Reading them by rank keeps the parts level, so that the
// sample is sound wherever it is cut short.
type planned struct {
	*window
	part *part
	// rank is 0 for a part's first windows, which no budget may cut, as it would have no figure.
	rank float64
}

// extend grows the sample to about that many windows, and says whether it got there.
func (s *survey) extend(ctx context.Context, windows int) bool {
	var plan []planned
	for _, p := range s.parts {
		if !p.sampled() {
			continue
		}
		for n := len(p.windows); n < max(int(math.Round(p.share*float64(windows))), p.allowed.windows); n++ {
			plan = append(plan, planned{p.draw(n), p, float64(max(n+1-minPartWindows, 0)) / p.share})
		}
	}
	slices.SortStableFunc(plan, func(a, b planned) int { return cmp.Compare(a.rank, b.rank) })
	for len(plan) > 0 {
		n := s.readBatch(ctx, plan)
		if n == 0 {
			return false
		}
		plan = plan[n:]
	}
	return slices.ContainsFunc(s.parts, (*part).sampled)
}

// affordable returns as many windows as fit the budget even if each reads all that it can.
func (s *survey) affordable(plan []planned) (batch []planned, files []*sampledFile, largest int64) {
	allowed := map[*sampledFile]bool{}
	left := s.bytesLeft()
	for n, p := range plan {
		f := p.file
		var cost int64
		switch {
		case !f.sampled():
			continue
		case f.body == nil:
			cost = p.part.allowed.mostBytes()
		default:
			cost = f.layout.mostBytes()
		}
		if left -= cost; left < 0 && p.rank > 0 || len(files) == maxOpenFiles && !allowed[f] {
			return plan[:n], files, largest
		}
		largest = max(largest, cost)
		if !allowed[f] {
			allowed[f], files = true, append(files, f)
		}
	}
	return plan, files, largest
}

// readBatch reads the first windows of a plan, and returns how many.
func (s *survey) readBatch(ctx context.Context, plan []planned) int {
	batch, files, largest := s.affordable(plan)
	if len(batch) == 0 || s.late(batch[0]) {
		return 0
	}
	// Only a crowd's files can be new here, and the crowd is the last part.
	allowed := s.parts[len(s.parts)-1].allowed
	s.forEach(ctx, files, func(f *sampledFile) {
		if f.body != nil || !s.outOfTime() || len(s.parts[len(s.parts)-1].windows) < minPartWindows {
			s.open(ctx, f, allowed)
		}
	})
	// Not under ctx, since the files must be closed whatever happens.
	defer s.forEach(context.WithoutCancel(ctx), files, (*sampledFile).close)

	inParallel(ctx, len(batch), min(s.readers.threads(), int(maxBufferBytes/max(largest, 1))), func(i int) {
		w := batch[i].window
		if w.done = !w.file.sampled(); w.done || w.file.handle == nil || s.late(batch[i]) {
			return
		}
		w.place()
		w.err, w.done = s.readWindow(ctx, w), true
	})
	for n, p := range batch {
		if !p.done {
			batch = batch[:n]
			break
		}
		p.part.windows, p.file.windows = append(p.part.windows, p.window), append(p.file.windows, p.window)
		p.file.evidence.add(p.evidence)
		if p.file.sampled() {
			p.file.fail(p.err)
		}
	}
	s.settle(ctx, files)
	return len(batch)
}

func (s *survey) late(p planned) bool { return p.rank > 0 && s.outOfTime() }
