package sourceform

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

const (
	dueTimesShown = 3
	// dueLayout has the zone's own abbreviation, so that a change of the clocks shows.
	dueLayout = "Mon 2 Jan, 15:04 MST"
	// itemsShown limits the names and days in a line of text.
	itemsShown = 12
)

// expectField describes the input of one of [feed.ExpectFields].
type expectField struct {
	name, label, unset, help string
	// isWide gives it a row of its own.
	isWide bool
}

var expectFields = []expectField{
	{"due", "Due", "learnt", "Days and a time, such as “weekdays by 06:00”, or five cron fields for any other schedule.", true},
	{"zone", "Time zone", "UTC", "Due times follow its daylight saving.", true},
	{"min_records", "Least records", "learnt", "Fewer is a fault.", false},
	{"max_records", "Most records", "learnt", "More is a fault.", false},
	{"tolerance", "Tolerance", "learnt", "How far the records may be from usual, such as 20%.", false},
	{"days_behind", "Days behind", "learnt", "1 if each delivery has the date of the day before.", false},
	{"columns", "Required columns", "none", "Names that the header must have, or JSON keys, between commas. You can paste a header.", true},
	{"skip", "Days to skip", "none", "Days on which nothing is due, such as 2027-12-25, 2028-01-01.", true},
}

var dueExamples = []string{
	"every day by 06:00", "weekdays by 06:00", "Monday to Saturday by 06:00", "Monday by 09:00", "the 5th of each month by 12:00", "hourly",
}

// ExpectInput is the name of a field's input, and the [app.InvalidError.Field] of its errors.
func ExpectInput(name string) string { return "expect." + name }

// ExpectText fills a form with stored expectations.
func ExpectText(e feed.Expect) feed.ExpectText {
	text := e.Text()
	text["due"] = e.DueText()
	return text
}

func hasAny(text feed.ExpectText) bool {
	return slices.ContainsFunc(feed.ExpectFields, func(name string) bool { return text[name] != "" })
}

// describeDueTimes returns the next due times of what a form holds, or why there are none. Both are "" if it has no due time.
func describeDueTimes(text feed.ExpectText, now time.Time) (times, problem string) {
	e, err := feed.Expect{}.With(feed.ExpectText{"due": text["due"], "zone": text["zone"]})
	if invalid, ok := errors.AsType[*feed.FieldError](err); ok {
		return "", wording.Sentence(invalid.Err.Error()) + "."
	}
	// Days that are half typed must not hide the times.
	if withSkip, err := e.With(feed.ExpectText{"skip": text["skip"]}); err == nil {
		e = withSkip
	}
	return nextDueTimes(e, now), ""
}

func nextDueTimes(e feed.Expect, now time.Time) string {
	var times []string
	for _, due := range e.DueTimes(now, dueTimesShown) {
		times = append(times, wording.NonBreaking(due.Format(dueLayout)))
	}
	return strings.Join(times, " · ")
}

// fact is a line of the panel on a source's page.
type fact struct{ label, text, note string }

func expectFacts(e feed.Expect, now time.Time) (facts []fact) {
	if schedule, err := feed.ParseSchedule(e.Due, e.Zone); err == nil {
		facts = append(facts, fact{"Due", wording.Sentence(schedule.Text("by")) + ", " + schedule.Zone().String(), "Next: " + nextDueTimes(e, now)})
	} else if e.Zone != "" {
		facts = append(facts, fact{label: "Time zone", text: e.Zone})
	}
	if len(e.Skip) > 0 {
		passed, _ := slices.BinarySearch(e.Skip, now.AddDate(0, 0, -1).Format(time.DateOnly))
		facts = append(facts, fact{label: "Skipped", text: cmp.Or(shortList(e.Skip[passed:]), wording.Plural(passed, "day")+", all past")})
	}
	if e.DaysBehind != nil {
		facts = append(facts, fact{label: "Dated", text: describeDaysBehind(*e.DaysBehind)})
	}
	if records := describeRecords(e); records != "" {
		facts = append(facts, fact{label: "Records", text: wording.Sentence(records)})
	}
	if len(e.Columns) > 0 {
		facts = append(facts, fact{label: "Columns", text: shortList(e.Columns)})
	}
	return facts
}

func describeDaysBehind(days int) string {
	switch {
	case days > 0:
		return wording.Plural(days, "day") + " before it is due"
	case days < 0:
		return wording.Plural(-days, "day") + " after it is due"
	default:
		return "The day that it is due"
	}
}

func describeRecords(e feed.Expect) string {
	var parts []string
	if e.MinRecords != nil {
		parts = append(parts, "at least "+wording.Number(*e.MinRecords))
	}
	if e.MaxRecords != nil {
		parts = append(parts, "at most "+wording.Number(*e.MaxRecords))
	}
	if e.Tolerance != "" {
		parts = append(parts, "within "+e.Tolerance+" of the usual number")
	}
	return strings.Join(parts, ", ")
}

func shortList(items []string) string {
	text := feed.JoinList(items[:min(len(items), itemsShown)])
	if more := len(items) - itemsShown; more > 0 {
		text += " and " + wording.Number(more) + " more"
	}
	return text
}

// ManyForm is the data of the form that changes the expectations of several sources.
type ManyForm struct {
	Sources []app.Source
	Expect  feed.ExpectText
	Watch   bool
	// BackURL is the list that the sources were ticked in.
	Action, BackURL string
	web.Form
}

// ids names each source, so that saving cannot reach one that has come to match the list's filter since.
func (f ManyForm) ids() string {
	ids := make([]string, len(f.Sources))
	for i, source := range f.Sources {
		ids[i] = strconv.FormatInt(source.ID, 10)
	}
	return strings.Join(ids, " ")
}

func (f ManyForm) names() string {
	names := make([]string, len(f.Sources))
	for i, source := range f.Sources {
		names[i] = source.Name
	}
	return shortList(names)
}

// hasSchedules reports whether any source has a zone or a due time, which the browser's zone must not move unasked.
func (f ManyForm) hasSchedules() bool {
	return slices.ContainsFunc(f.Sources, func(s app.Source) bool { return s.Expect.Zone != "" || s.Expect.Due != "" })
}

func (f ManyForm) unwatched() (n int) {
	for _, source := range f.Sources {
		if !source.Watch {
			n++
		}
	}
	return n
}

// inUse says, for each field that some of the sources have, what they have.
func (f ManyForm) inUse() map[string]string {
	counts := map[string]map[string]int{}
	for _, source := range f.Sources {
		for name, text := range source.Expect.Text() {
			if text == "" {
				continue
			}
			if counts[name] == nil {
				counts[name] = map[string]int{}
			}
			counts[name][text]++
		}
	}
	uses := map[string]string{}
	for name, values := range counts {
		sources, value := 0, ""
		for text, n := range values {
			sources, value = sources+n, text
		}
		if len(values) > 1 {
			value = wording.Number(len(values)) + " different values"
		} else if name == "due" {
			value = feed.Expect{Due: value}.DueText()
		}
		uses[name] = value + ", in " + wording.Plural(sources, "source")
	}
	return uses
}

// ExpectNotice says what a change to many sources did.
func ExpectNotice(outcome app.ExpectOutcome) string {
	text := "Nothing was changed."
	if outcome.Changed > 0 {
		text = "Changed " + wording.Plural(outcome.Changed, "source") + "."
	}
	if outcome.Unwatched > 0 {
		text += " Not watched, and so checked only when due or weighed: " + wording.Plural(outcome.Unwatched, "source") + "."
	}
	return text
}
