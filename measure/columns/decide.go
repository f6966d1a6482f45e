package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// habits is what a table as a whole says of its spelling, for the columns that leave it open.
type habits struct {
	// points and commas count the columns that can only have that decimal mark.
	points, commas int
	// orders counts the columns that can only be in each of dateOrders.
	orders [len(dateOrders)]int
	// semicolons part the fields where the comma marks decimals, and there the day comes first.
	semicolons bool
}

func findHabits(tallies []tally, delimiter string) habits {
	h := habits{semicolons: delimiter == ";"}
	for i := range tallies {
		t := &tallies[i]
		point, comma := t.withPoint.values, t.withComma.values
		if point > comma && t.isNearly(point) {
			h.points++
		} else if comma > point && t.isNearly(comma) {
			h.commas++
		}
		orders := t.dates.bestOrders()
		if len(orders) == 1 && t.isNearly(t.dates.inOrder[orders[0]]) {
			h.orders[orders[0]]++
		}
	}
	return h
}

// A column is nearly of a type if no more than one value in nearlyOneIn breaks it, or one alone among at least minNearly.
const nearlyOneIn, minNearly = 10, 4

func (t *tally) isNearly(fitting int) bool {
	return fitting >= t.filled.values-t.filled.values/nearlyOneIn || fitting >= minNearly && fitting == t.filled.values-1
}

// bestOrders lists the places in dateOrders that fit the most values. It is empty if no date needs an order.
func (t *dateTally) bestOrders() (places []int) {
	most := slices.Max(t.inOrder[:])
	for i, order := range dateOrders {
		// These are too rare to be rivals: a short year first with no dashes, and the month first with points.
		isRare := order == YearFirst && t.separator != '-' && len(places) > 0 ||
			order == MonthFirst && t.separator == '.' && t.inOrder[i+1] == most
		if most > 0 && t.inOrder[i] == most && !isRare {
			places = append(places, i)
		}
	}
	return places
}

// chooseSpelling settles the decimal mark and the order of dates whatever the type, since a schema may give another.
func (c *Column) chooseSpelling(t *tally, h habits) {
	c.eitherMark = t.marked > 0 && t.withPoint.values == t.withComma.values
	// With no other evidence, 1.234 has decimals everywhere, and 1,234 only among semicolons.
	leansToComma := h.commas > h.points || h.commas == h.points && h.semicolons && t.withComma.fractions > 0
	c.decimalMark = '.'
	if t.withComma.values > t.withPoint.values || t.withComma.values == t.withPoint.values && leansToComma {
		c.decimalMark = ','
	}

	orders := t.dates.bestOrders()
	if len(orders) == 0 {
		return
	}
	leaning := func(place int) int {
		score := 2 * h.orders[place]
		if dateOrders[place] == DayFirst && (h.semicolons || h.commas > h.points || t.dates.separator != '/') {
			score++
		}
		return score
	}
	c.dateOrder = dateOrders[slices.MaxFunc(orders, func(a, b int) int { return cmp.Compare(leaning(a), leaning(b)) })]
}

func (c *Column) numberTally(t *tally) *numberTally {
	if c.decimalMark == ',' {
		return &t.withComma
	}
	return &t.withPoint
}

// likeliestFamily also says how many values are in it.
func (c *Column) likeliestFamily(t *tally) (best family, fitting int) {
	var counts [families]int
	if c.numberTally(t).values > 0 {
		counts[numbers] = c.numberTally(t).values + t.nonFinite
	}
	counts[dates] = t.dates.settled + slices.Max(t.dates.inOrder[:])
	counts[times] = t.times.settled
	_, counts[booleans] = t.booleanPair()
	counts[uuids] = t.uuids
	counts[documents] = t.documents
	fitting = slices.Max(counts[:])
	return family(slices.Index(counts[:], fitting)), fitting
}

// chooseType leaves the column as text unless every value fits one type.
func (c *Column) chooseType(t *tally, h habits, whole bool) {
	c.Type = ddl.Type{Kind: ddl.Text}
	if t.filled.values == 0 {
		c.Notes = append(c.Notes, noValuesNote(t))
		return
	}
	best, fitting := c.likeliestFamily(t)
	if fitting < t.filled.values {
		c.explainText(t, best, fitting)
		return
	}
	switch best {
	case numbers:
		c.chooseNumber(t, h, whole)
	case dates:
		c.chooseDateTime(&t.dates, ddl.Date, fitting)
	case times:
		c.chooseDateTime(&t.times, ddl.Time, fitting)
	case booleans:
		place, _ := t.booleanPair()
		c.Type.Kind = ddl.Boolean
		c.Spelling.Booleans = booleanWords[place+1] + "/" + booleanWords[place]
	case uuids:
		c.Type.Kind = ddl.UUID
		c.Spelling.Braces = t.braces
	default:
		c.Type.Kind = ddl.JSON
	}
	if c.Type.Kind != ddl.Text {
		c.Spelling.NullWords = slices.Sorted(slices.Values(t.nullWords))
	}
}

func noValuesNote(t *tally) Note {
	if t.isAllNA() {
		return Note{Code: Ambiguous, Message: "every value is NA, which could be a code or a word for NULL; it is taken as a code"}
	}
	return Note{Code: NoValues, Message: "no value was seen, so the type is not known"}
}

func (t *tally) isAllNA() bool { return t.filled.values == 0 && slices.Contains(t.nullWords, "NA") }

var familyNouns = [families]string{"numbers", "dates", "times", "booleans", "UUIDs", "JSON documents"}

// explainText says what kept a column from being of the type that most of its values have.
func (c *Column) explainText(t *tally, best family, fitting int) {
	others := t.filled.values - fitting
	var note *Note
	switch {
	case best == numbers && t.strangers == 0 && t.marked > 0 && t.withPoint.fractions > 0 && t.withComma.fractions > 0 &&
		t.withPoint.values < t.filled.values && t.withComma.values+t.withPoint.values >= t.filled.values:
		note = countedNote(MixedTypes, others, "text only because of %s with another decimal mark")
	case best == dates && t.strangers == 0 && t.dates.settled+t.dates.inOrder[0]+t.dates.inOrder[1] >= t.filled.values:
		note = countedNote(MixedTypes, others, "text only because of %s with the day and the month in another order")
	case t.isNearly(fitting):
		note = countedNote(MixedTypes, others, "text only because of %s among "+familyNouns[best])
	default:
		return
	}
	c.nearly = best
	c.Notes = append(c.Notes, *note)
}

// fits reports whether a value is of the family that the column nearly is.
func (c *Column) fits(text string, t *tally, s *scratch) bool {
	var one tally
	one.add(text, 1, s)
	switch c.nearly {
	case numbers:
		return one.words.values+c.numberTally(&one).values+one.nonFinite > 0
	case dates:
		return one.words.values+one.dates.settled+one.dates.inOrder[max(0, slices.Index(dateOrders[:], c.dateOrder))] > 0
	case booleans:
		place, _ := t.booleanPair()
		return one.words.values+one.booleans[place]+one.booleans[place+1] > 0
	default:
		best, fitting := c.likeliestFamily(&one)
		return one.words.values > 0 || fitting > 0 && best == c.nearly
	}
}

func (c *Column) chooseNumber(t *tally, h habits, whole bool) {
	n := c.numberTally(t)
	if note := n.code(); note != nil {
		c.Notes = append(c.Notes, *note)
		return
	}
	if t.compactDates == t.filled.values && namesDate(c.Name) {
		c.Type.Kind = ddl.Date
		return
	}
	c.Type = n.sqlType(whole)
	if t.nonFinite > 0 {
		c.Type = ddl.Type{Kind: ddl.Double}
	}
	c.Spelling.NonFinite = t.nonFinite > 0
	c.Spelling.DecimalComma = c.decimalMark == ',' && n.fractions > 0
	c.Spelling.ThousandsMarks = n.thousands
	c.Spelling.UnicodeMinus = n.unicodeMinus
	hasComma := t.withComma.fractions > 0
	if !c.eitherMark || !hasComma && h.commas == 0 && !h.semicolons {
		return
	}
	mark, meaning := "point", "thousands"
	if hasComma {
		mark = "comma"
	}
	if n.fractions > 0 {
		meaning = "decimals"
	}
	c.Notes = append(c.Notes, Note{Code: Ambiguous, Message: fmt.Sprintf(
		"three digits follow every %s, so it could mark thousands or decimals; it is taken to mark %s", mark, meaning)})
}

// namesDate reports whether a name such as order_date, shipDate or DT says that it holds dates.
func namesDate(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return isAnyOf(word, "date", "day", "dt", "dob", "datum", "fecha") || strings.HasSuffix(word, "Date")
	}) && !isAnyOf(words[len(words)-1], "id", "key", "sk")
}

func (c *Column) chooseDateTime(t *dateTally, kind ddl.Kind, values int) {
	switch {
	case kind == ddl.Time && t.withZone > 0:
		kind = ddl.TimeTZ
	case t.withZone > 0:
		kind = ddl.TimestampTZ
	case kind == ddl.Date && t.withTime > 0:
		kind = ddl.Timestamp
	}
	c.Type.Kind = kind
	if t.secondDigits > 0 {
		c.Type.Length = maxSecondDigits
	}
	c.Spelling = Spelling{
		DateOrder: c.dateOrder, MonthNames: t.monthName, ShortYears: t.shortYear, TwelveHour: t.twelveHour, OtherMarks: t.unusual,
	}
	if t.withZone > 0 && t.withZone < values {
		c.Notes = append(c.Notes, *countedNote(Ambiguous, values-t.withZone, "there is no time zone in %s, though the others have one"))
	}
	orders := t.bestOrders()
	if len(orders) < 2 {
		return
	}
	var rivals []string
	for _, place := range orders {
		rivals = append(rivals, "the "+dateOrders[place].first())
	}
	c.Notes = append(c.Notes, Note{Code: Ambiguous, Message: fmt.Sprintf(
		"every date exists whether %s comes first; it is read with the %s first", strings.Join(rivals, " or "), c.dateOrder.first())})
}
