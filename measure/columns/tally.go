package columns

import (
	"encoding/json"
	"slices"
)

// family is a set of types whose values are spelled alike. No value is in two families.
type family uint8

const (
	numbers family = iota
	dates
	times
	booleans
	uuids
	documents
	families
	noFamily = families
)

// tally sums up the values of one column.
type tally struct {
	// filled and words are for the values that are not the format's NULL: words for NULL, and the others.
	filled, words widths
	nullWords     []string
	// strangers is how many values are in no family. Past maxStrangers the column is text, and values are only measured.
	strangers, maxStrangers int

	// withPoint and withComma read the numbers with each decimal mark.
	withPoint, withComma numberTally
	// marked is how many numbers have a point or a comma, and nonFinite how many are NaN or infinite.
	marked, nonFinite int
	// compactDates is how many numbers could be dates, as in 20260304.
	compactDates int
	dates, times dateTally
	booleans     [firstWeakBoolean]int
	uuids        int
	braces       bool
	documents    int
}

// widths are in bytes of UTF-8. The sums are by the records' weights.
type widths struct {
	values, longest int
	weight, bytes   float64
}

func (w *widths) add(text string, weight float64) {
	w.values++
	w.longest = max(w.longest, len(text))
	w.weight += weight
	w.bytes += weight * float64(len(text))
}

// dateTally sums up the values that have a date, or those that are only a time of day.
type dateTally struct {
	// settled is how many need no order, and inOrder how many of the others exist in each of dateOrders.
	settled int
	inOrder [len(dateOrders)]int
	// separator is that of the last date that needed an order.
	separator                                 byte
	withTime, withZone, secondDigits          int
	monthName, shortYear, twelveHour, unusual bool
}

// scratch is memory that all the tallies of a table share.
type scratch struct {
	number   number
	dateTime dateTime
	document []byte
}

func (t *tally) add(raw string, weight float64, s *scratch) {
	text := trim(raw)
	if isNullWord(text) {
		t.words.add(raw, weight)
		if !slices.Contains(t.nullWords, text) {
			t.nullWords = append(t.nullWords, text)
		}
		return
	}
	t.filled.add(raw, weight)
	if t.strangers > t.maxStrangers {
		return
	}
	// Dates fail late as numbers, so a column of dates tries them first.
	if t.dates.settled > 0 && t.addDateTime(text, &s.dateTime) {
		return
	}
	if !t.addNumber(text, s) && !t.addUUID(text) && !t.addWord(text) && !t.addDateTime(text, &s.dateTime) && !t.addDocument(text, s) {
		t.strangers++
	}
}

func (t *tally) addNumber(text string, s *scratch) bool {
	n := &s.number
	withPoint := n.read(text, '.')
	if withPoint {
		t.withPoint.add(n)
		if n.fraction == "" && n.thousands != "," {
			t.withComma.add(n)
			if t.compactDates == t.withPoint.values-1 && s.dateTime.readCompact(text) {
				t.compactDates++
			}
			return true
		}
	}
	withComma := n.read(text, ',')
	if withComma {
		t.withComma.add(n)
	}
	if withPoint || withComma {
		t.marked++
	}
	return withPoint || withComma
}

func (t *tally) addWord(text string) bool {
	if len(text) > len("-infinity") {
		return false
	}
	place := findBoolean(text)
	switch {
	case place >= 0 && place < firstWeakBoolean:
		t.booleans[place]++
	case nonFinite(text) != "":
		t.nonFinite++
	default:
		return false
	}
	return true
}

func (t *tally) addUUID(text string) bool {
	uuid, ok := cutUUID(text)
	if ok {
		t.uuids++
		t.braces = t.braces || len(uuid) < len(text)
	}
	return ok
}

func (t *tally) addDocument(text string, s *scratch) bool {
	if text[0] != '{' && text[0] != '[' {
		return false
	}
	s.document = append(s.document[:0], text...)
	ok := json.Valid(s.document)
	if ok {
		t.documents++
	}
	return ok
}

func (t *tally) addDateTime(text string, d *dateTime) bool {
	if !d.read(text) {
		return false
	}
	if d.hasDate {
		return t.dates.add(d)
	}
	return t.times.add(d)
}

func (t *dateTally) add(d *dateTime) bool {
	if d.needsOrder() {
		before := t.inOrder
		for i, order := range dateOrders {
			if d.settle(order) {
				t.inOrder[i]++
			}
		}
		if t.inOrder == before {
			return false
		}
		t.separator = d.separator
		d.shortYear = len(d.open[2]) == 2
	} else {
		t.settled++
	}
	if d.hasTime {
		t.withTime++
	}
	if d.hasZone {
		t.withZone++
	}
	t.secondDigits = max(t.secondDigits, len(d.fraction))
	t.monthName = t.monthName || d.monthName
	t.shortYear = t.shortYear || d.shortYear
	t.twelveHour = t.twelveHour || d.twelveHour
	t.unusual = t.unusual || d.unusual
	return true
}

// booleanPair finds the commonest pair of words, as the place of its word for false.
func (t *tally) booleanPair() (place, values int) {
	for i := 0; i < len(t.booleans); i += 2 {
		// F alone may be a sex, and NO a country.
		isPair := i == 0 || t.booleans[i] > 0 && t.booleans[i+1] > 0
		sum := t.booleans[i] + t.booleans[i+1]
		if isPair && sum > values {
			place, values = i, sum
		}
	}
	return place, values
}
