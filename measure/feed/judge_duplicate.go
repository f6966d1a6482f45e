package feed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// JoinDigest makes a [Delivery.Digest] from the hash of a sample of the content, and that of all of it, which may be "".
func JoinDigest(sample, whole string) string { return sample + ":" + whole }

// SplitDigest undoes [JoinDigest].
func SplitDigest(digest string) (sample, whole string) {
	sample, whole, _ = strings.Cut(digest, ":")
	return sample, whole
}

// mayRepeat reports whether nothing that is known tells the content of two deliveries apart.
func (d Delivery) mayRepeat(other Delivery) bool {
	if d.Records != other.Records || d.Bytes != other.Bytes {
		return false
	}
	sample, whole := SplitDigest(d.Digest)
	otherSample, otherWhole := SplitDigest(other.Digest)
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(sample, otherSample) && agree(whole, otherWhole)
}

// duplicateFault finds an earlier delivery with the same content. Deliveries with no records are all alike, so they are left out.
func duplicateFault(d Delivery, earlier []Delivery, r rhythm) *Fault {
	if d.Digest == "" {
		return nil
	}
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(e Delivery) bool { return e.Records == 0 })
	for _, original := range slices.Backward(earlier) {
		if original.Digest == "" || !d.mayRepeat(original) {
			continue
		}
		if usuallyRepeats(d, earlier, r) {
			return nil
		}
		name := string(original.Date)
		if name == "" {
			name = original.ModifiedAt.UTC().Format(wording.TimeLayout)
		}
		fault := &Fault{Kind: Duplicate, Message: fmt.Sprintf("The content is the same as in the delivery of %s: %s, %s.",
			name, wording.Plural(d.Records, "record"), wording.Size(d.Bytes))}
		if strings.HasSuffix(original.Digest, ":") {
			fault.Message += " That one's files have gone, so only samples were compared."
		}
		return fault
	}
	return nil
}

// usuallyRepeats reports whether the same content is normal for a feed, as for a table of countries, or for its
// weekday, as for exchange rates on a Sunday.
func usuallyRepeats(d Delivery, earlier []Delivery, r rhythm) bool {
	isRepeat := make([]bool, len(earlier))
	// streak is how many times running each slot has had a repeat, leaving out a feed that is stuck at present.
	streak := map[int]int{}
	lastChange := 0
	for i, e := range earlier {
		isRepeat[i] = slices.ContainsFunc(earlier[:i], e.mayRepeat)
		if !isRepeat[i] {
			lastChange = i
		}
	}
	for i, e := range earlier[:lastChange] {
		slot := r.slotsOf(e)[0]
		streak[slot]++
		if !isRepeat[i] {
			streak[slot] = 0
		}
	}
	// One weekend shows the habit. On a working day it may have been a fault.
	isHabit := func(e Delivery) bool {
		times := streak[r.slotsOf(e)[0]]
		return r.period != 0 && (times >= 2 || times == 1 && r.isWeekend(e))
	}
	if isHabit(d) {
		return true
	}
	var changes, repeats, spells int
	for i := 1; i < len(earlier); i++ {
		switch {
		case !isRepeat[i]:
			changes++
		case !isHabit(earlier[i]):
			repeats++
			if !isRepeat[i-1] {
				spells++
			}
		}
	}
	return repeats >= changes || spells >= 4 && spells*6 >= changes+repeats
}
