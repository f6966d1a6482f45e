package feed

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Reading is the dates in some names. It knows a name by its index.
type Reading struct {
	// Dates has the oldest first.
	Dates   []DatedNames
	Misfits []Misfit
	// Spelled is the location with its spelling written out. It is set only if other names of the same shape could
	// leave the order of day and month in doubt.
	Spelled string
}

// DatedNames is the names of one date, and a location with no {date} that matches them.
type DatedNames struct {
	Date     Date
	Location string
	Names    []int
}

// Misfit is a name that nearly matches.
type Misfit struct {
	Name int
	// Reason completes a sentence that starts with the name.
	Reason string
	// IsOtherSpelling says that the location spells its date out, and the name is not of that shape.
	IsOtherSpelling bool
}

// AmbiguousError says that names can be read in several ways.
type AmbiguousError struct {
	// Choices has a location for each way, with its spelling written out.
	Choices []string
	doubt   string
}

func (e *AmbiguousError) Error() string {
	return e.doubt + "; write " + english.WordSeries(e.Choices, "or")
}

// Unwrap gives the error its status.
func (e *AmbiguousError) Unwrap() error { return storage.Errorf(storage.StatusUnclearDate, "%v", e) }

// candidate is a name with the ways to read it that give a real date.
type candidate struct {
	index int
	name  string
	valid []match
}

func (c candidate) readAs(spellings []string) (m match, found bool) {
	i := slices.IndexFunc(c.valid, func(m match) bool { return slices.Equal(m.spellings, spellings) })
	if i < 0 {
		return match{}, false
	}
	return c.valid[i], true
}

// Read finds the date in each name that [Pattern.Name] gave. All names of one shape are read in one way, and only if
// no other way fits them too. So a new name can raise a doubt or settle one, and can never change another's date.
// The error is an *AmbiguousError.
func (p Pattern) Read(names []string) (Reading, error) {
	var r Reading
	byShape := map[string][]candidate{}
	for i, name := range names {
		matches := p.matches(name, p.scanDate)
		c := candidate{i, name, slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return m.date == "" })}
		if misfit, isMisfit := p.misfit(c, matches); isMisfit {
			r.Misfits = append(r.Misfits, misfit)
		} else if len(matches) > 0 {
			shape := shapeOf(matches)
			byShape[shape] = append(byShape[shape], c)
		}
	}
	byDate := map[Date][]match{}
	indexes := map[Date][]int{}
	// examples has one name of each precision.
	examples := map[int]candidate{}
	for _, shape := range slices.Sorted(maps.Keys(byShape)) {
		group := byShape[shape]
		spellings, err := p.settle(group)
		if err != nil {
			return Reading{}, err
		}
		for _, c := range group {
			m, _ := c.readAs(spellings)
			indexes[m.date] = append(indexes[m.date], c.index)
			if !slices.ContainsFunc(byDate[m.date], func(other match) bool { return slices.Equal(other.texts, m.texts) }) {
				byDate[m.date] = append(byDate[m.date], m)
				examples[len(m.date)] = candidate{c.index, c.name, []match{m}}
			}
		}
		if p.hasUsualSpelling() && slices.ContainsFunc(spellings, needsSettling) {
			r.Spelled = p.spelledAs(spellings)
		}
	}
	if len(examples) > 1 {
		precisions := slices.Sorted(maps.Keys(examples))
		a, b := examples[precisions[0]], examples[precisions[1]]
		return Reading{}, p.ambiguous(a.valid[0], b.valid[0], "%s is for %s, and %s for %s",
			a.name, a.valid[0].date.period(), b.name, b.valid[0].date.period())
	}
	for _, date := range slices.Sorted(maps.Keys(byDate)) {
		location, err := p.locationOf(byDate[date])
		if err != nil {
			return Reading{}, err
		}
		slices.Sort(indexes[date])
		r.Dates = append(r.Dates, DatedNames{date, location, indexes[date]})
	}
	return r, nil
}

func (d Date) period() string {
	return []string{"a month", "a day", "an hour", "a minute"}[slices.Index(dateLayouts, d.layout())]
}

// needsSettling reports whether a usual spelling has the shape of another, so that only the numbers tell them apart.
func needsSettling(text string) bool {
	return !strings.Contains(text, "MMM") && strings.Contains(text, "DD") && strings.Index(text, "YYYY") != strings.IndexAny(text, "YMD")
}

func shapeOf(matches []match) string {
	var shape strings.Builder
	for _, m := range matches {
		for _, text := range m.spellings {
			shape.WriteString(text)
			shape.WriteString(mark)
		}
	}
	return shape.String()
}

func (p Pattern) misfit(c candidate, matches []match) (_ Misfit, isMisfit bool) {
	found := func(m match) string { return english.WordSeries(slices.Compact(m.texts), "and") }
	if len(matches) == 0 {
		near := p.matches(c.name, p.scanNearDate)
		switch {
		case len(near) == 0:
			return Misfit{}, false
		case p.hasUsualSpelling():
			return Misfit{Name: c.index, Reason: "has " + found(near[0]) + " in place of a date"}, true
		default:
			return Misfit{c.index, "has " + found(near[0]) + ", which is not in the spelling of the path", true}, true
		}
	}
	if len(c.valid) == 0 {
		reason := ", which is not in the calendar"
		if matches[0].disagree {
			reason = ", which are not the same date"
		}
		return Misfit{Name: c.index, Reason: "has " + found(matches[0]) + reason}, true
	}
	for _, m := range c.valid {
		if first, _ := c.readAs(m.spellings); first.date != m.date {
			return Misfit{Name: c.index, Reason: fmt.Sprintf("has both %s and %s where the date could be", first.date, m.date)}, true
		}
	}
	return Misfit{}, false
}

// settle finds the one way to read all the names of a shape.
func (p Pattern) settle(group []candidate) (spellings []string, err error) {
	example := group[0]
	fitting := slices.Clone(example.valid)
	for _, c := range group {
		rival := fitting[0]
		fitting = slices.DeleteFunc(fitting, func(m match) bool {
			_, fits := c.readAs(m.spellings)
			return !fits
		})
		if len(fitting) == 0 {
			i := slices.IndexFunc(group, func(other candidate) bool {
				_, fits := other.readAs(c.valid[0].spellings)
				return !fits
			})
			return nil, p.ambiguous(rival, c.valid[0], "%s and %s have their dates in different orders", group[max(i, 0)].name, c.name)
		}
	}
	e := &AmbiguousError{}
	for _, m := range fitting {
		if choice := p.spelledAs(m.spellings); !slices.Contains(e.Choices, choice) {
			e.Choices = append(e.Choices, choice)
		}
	}
	if len(e.Choices) == 1 {
		return fitting[0].spellings, nil
	}
	e.doubt = example.name + " does not show whether the day or the month comes first"
	for _, c := range group {
		var dates []string
		for _, m := range fitting {
			if own, _ := c.readAs(m.spellings); !slices.Contains(dates, string(own.date)) {
				dates = append(dates, string(own.date))
			}
		}
		if len(dates) > 1 {
			e.doubt = fmt.Sprintf("the date of %s could be %s", c.name, english.WordSeries(dates, "or"))
			break
		}
	}
	return nil, e
}

func (p Pattern) ambiguous(a, b match, format string, args ...any) error {
	return &AmbiguousError{[]string{p.spelledAs(a.spellings), p.spelledAs(b.spellings)}, fmt.Sprintf(format, args...)}
}

// locationOf takes the ways in which one date is written, such as 04Jan2027 and 04JAN2027, or with other seconds.
func (p Pattern) locationOf(matches []match) (location string, err error) {
	location = p.with(func(i int) string {
		var texts []string
		for _, m := range matches {
			texts = append(texts, m.texts[i])
		}
		slices.Sort(texts)
		texts = slices.Compact(texts)
		text := texts[0]
		if len(texts) > 1 {
			// A glob's list of names cannot hold a slash.
			folder := text[:strings.LastIndexByte(text, '/')+1]
			for j := range texts {
				name, isInFolder := strings.CutPrefix(texts[j], folder)
				if !isInFolder || strings.Contains(name, "/") {
					err = cmp.Or(err, p.ambiguous(matches[0], matches[1], "one date is written both as %s and as %s", text, texts[j]))
				}
				texts[j] = name
			}
			text = folder + "{" + strings.Join(texts, ",") + "}"
		}
		if slices.ContainsFunc(texts, startsShort) {
			text = mark + text
		}
		if slices.ContainsFunc(texts, endsShort) {
			text += mark
		}
		return text
	})
	if strings.Contains(location, mark) {
		// A star must not take a digit, or 2027-1-1* would match 2027-1-10 too.
		location = strings.NewReplacer("*"+mark, "{,*[!0-9]}", mark+"*", "{,[!0-9]*}", mark, "").Replace(location)
	}
	return location, err
}
