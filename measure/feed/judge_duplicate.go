package feed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// Hashes are the parts of a [Delivery.Digest].
type Hashes struct {
	// Sample is of parts of the content, and Whole of all of it. Whole is "" for a large delivery whose Sample was new.
	Sample, Whole string
	// First is the Whole that the first delivery with this Sample lacks, or "" if its files could not be read again.
	First string
}

// HashesOf undoes [Hashes.Digest].
func HashesOf(digest string) (h Hashes) {
	h.Sample, digest, _ = strings.Cut(digest, ":")
	h.Whole, h.First, _ = strings.Cut(digest, ":")
	return h
}

// Digest is the form in which they are stored.
func (h Hashes) Digest() string { return h.Sample + ":" + h.Whole + ":" + h.First }

// mayRepeat reports whether nothing that is known tells a delivery's content from that of an earlier one.
func (d Delivery) mayRepeat(earlier Delivery) bool {
	if d.Records != earlier.Records || d.Bytes != earlier.Bytes {
		return false
	}
	now, was := HashesOf(d.Digest), HashesOf(earlier.Digest)
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(now.Sample, was.Sample) && agree(now.Whole, cmp.Or(was.Whole, now.First))
}

// duplicateFault finds an earlier delivery with the same content. Deliveries with no records are all alike, so they are left out.
func duplicateFault(d Delivery, earlier []Delivery, r slotting) *Fault {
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
		if HashesOf(original.Digest).Whole == "" && HashesOf(d.Digest).First == "" {
			fault.Message += " Of files this large, only samples could be compared."
		}
		return fault
	}
	return nil
}

// usuallyRepeats reports whether the same content is normal for a feed, as for a table of countries, or for its
// weekday, as for exchange rates on a Sunday.
func usuallyRepeats(d Delivery, earlier []Delivery, r slotting) bool {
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
