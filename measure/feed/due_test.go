package feed

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

// arrived reads deliveries such as "2027-01-04@2027-01-04 05:00", or "@2027-01-04 05:00" with no date, each seen as it came.
func arrived(texts ...string) (history []Delivery) {
	for _, text := range texts {
		date, at, _ := strings.Cut(text, "@")
		history = append(history, Delivery{Date: Date(date), ModifiedAt: utc(at), SeenAt: utc(at)})
	}
	return history
}

// deliveredOn has a delivery for each of some weekdays from one day to another, which comes a delay after its day starts.
func deliveredOn(days weekdaySet, from, to string, delay time.Duration) (history []Delivery) {
	for d := utc(from + " 00:00"); !d.After(utc(to + " 00:00")); d = d.Add(day) {
		if days.has(d.Weekday()) {
			history = append(history, Delivery{Date: anyDay.At(d), ModifiedAt: d.Add(delay), SeenAt: d.Add(delay)})
		}
	}
	return history
}

// foundAt is a history that was there when the source was added. Copying it in also sets its modification times.
func foundAt(at string, isCopied bool, history []Delivery) []Delivery {
	history = slices.Clone(history)
	for i := range history {
		history[i].SeenAt = utc(at).Add(time.Duration(i) * time.Second)
		history[i].AlreadyThere = true
		if isCopied {
			history[i].ModifiedAt = utc(at).Add(-time.Minute)
		}
	}
	return history
}

func withoutDates(history []Delivery) []Delivery {
	history = slices.Clone(history)
	for i := range history {
		history[i].Date = ""
	}
	return history
}

// 4 January 2027 is a Monday.
func TestNextDue(t *testing.T) {
	const longAgo = "2026-01-01 00:00"
	bySix, daily := Expect{Due: "0 6 * * 1-5"}, Expect{Due: "0 6 * * *"}
	toTuesday := deliveredOn(weekdays, "2026-12-07", "2027-01-05", 5*time.Hour)
	toFriday := deliveredOn(weekdays, "2026-12-07", "2027-01-08", 5*time.Hour)
	and := func(history []Delivery, more ...string) []Delivery { return slices.Concat(history, arrived(more...)) }
	lastWorkingDay := deliveredOn(weekdays, "2026-12-07", "2027-01-07", 29*time.Hour)
	for i, d := range lastWorkingDay {
		if d.SeenAt.Weekday() == time.Saturday {
			lastWorkingDay[i].SeenAt, lastWorkingDay[i].ModifiedAt = d.SeenAt.Add(2*day), d.SeenAt.Add(2*day)
		}
	}
	for _, c := range []struct {
		name        string
		expect      Expect
		history     []Delivery
		since, want string
	}{
		{"Wednesday", bySix, toTuesday, longAgo, "01-06 06:00 2027-01-06"},
		{"no weekend", bySix, toFriday, longAgo, "01-11 06:00 2027-01-11"},
		{"Thursday after a missed Wednesday", bySix, and(toTuesday, "2027-01-07@2027-01-07 05:00"), longAgo, "01-08 06:00 2027-01-08"},
		{"Wednesday's, a day late", bySix, and(toTuesday, "2027-01-06@2027-01-07 05:00"), longAgo, "01-07 06:00 2027-01-07"},
		{"early", bySix, and(toTuesday, "2027-01-06@2027-01-05 22:00"), longAgo, "01-07 06:00 2027-01-07"},
		{"a date far ahead", bySix, and(toTuesday, "2072-01-06@2027-01-06 05:00"), longAgo, "01-06 06:00 2027-01-06"},
		{"an extra Saturday", bySix, and(toFriday, "2027-01-09@2027-01-09 05:00"), longAgo, "01-11 06:00 2027-01-11"},
		{"always late", bySix, deliveredOn(weekdays, "2026-12-07", "2027-01-05", 9*time.Hour), longAgo, "01-06 06:00 2027-01-06"},
		{"skipped", Expect{Due: bySix.Due, Skip: []string{"2027-01-06", "2027-01-07"}}, toTuesday, longAgo, "01-08 06:00 2027-01-08"},
		{"set after the time", bySix, toTuesday, "2027-01-06 12:00", "01-07 06:00 2027-01-07"},
		{"nothing yet", bySix, nil, "2027-01-06 05:00", "01-06 06:00 2027-01-06"},
		{"a zone", Expect{Due: bySix.Due, Zone: "Pacific/Auckland"}, nil, "2027-01-05 12:00", "01-05 17:00 2027-01-06"},
		{"dated yesterday", daily, deliveredOn(everyDay, "2026-12-20", "2027-01-05", 29*time.Hour), longAgo, "01-07 06:00 2027-01-06"},
		{"sent the evening before", daily, deliveredOn(everyDay, "2026-12-20", "2027-01-05", 22*time.Hour), longAgo, "01-07 06:00 2027-01-06"},
		{"dated tomorrow", daily, deliveredOn(everyDay, "2026-12-20", "2027-01-05", -19*time.Hour), longAgo, "01-05 06:00 2027-01-06"},
		{"due late in the day", Expect{Due: "0 23 * * 1-5"}, toTuesday, longAgo, "01-06 23:00 2027-01-06"},
		{"Monday's is dated Friday", bySix, lastWorkingDay, longAgo, "01-11 06:00 2027-01-08"},
		{"told that it is behind", Expect{Due: daily.Due, DaysBehind: new(1)}, nil, "2027-01-06 05:00", "01-06 06:00 2027-01-05"},
		{"copied in", bySix, foundAt("2027-01-06 05:00", true, toTuesday), "2027-01-06 05:00", "01-06 06:00 2027-01-06"},
		{"one file copied in", bySix, arrived("2027-01-05@2027-01-06 05:00"), "2027-01-06 04:59", "01-06 06:00 2027-01-06"},
		{
			"copied in, then one dated yesterday", bySix,
			and(foundAt("2027-01-06 12:00", true, toTuesday), "2027-01-06@2027-01-07 05:00"), "2027-01-06 12:00", "01-08 06:00 2027-01-07",
		},
		{
			"copied in, then a date far ahead", bySix,
			and(foundAt("2027-01-05 12:00", true, toTuesday), "9999-12-31@2027-01-06 05:00"), "2027-01-05 12:00", "01-06 06:00 2027-01-06",
		},
		{
			"last month's", Expect{Due: "0 6 5 * *"},
			arrived("2026-10@2026-11-03 10:00", "2026-11@2026-12-04 10:00", "2026-12@2027-01-02 10:00"), longAgo, "02-05 06:00 2027-01",
		},
		{
			"last hour's", Expect{Due: "15 * * * *"},
			arrived("2027-01-05T03@2027-01-05 04:05", "2027-01-05T04@2027-01-05 05:06", "2027-01-05T05@2027-01-05 06:04"), longAgo, "01-05 07:15 2027-01-05T06",
		},
		{
			"the minute of export", daily,
			arrived("2027-01-03T04:58@2027-01-03 05:00", "2027-01-04T05:11@2027-01-04 05:12", "2027-01-05T04:31@2027-01-05 04:33"), longAgo, "01-06 06:00 ",
		},

		{"undated", bySix, withoutDates(toTuesday), longAgo, "01-06 06:00 "},
		{"undated and late", bySix, and(withoutDates(toTuesday), "@2027-01-06 09:00"), longAgo, "01-07 06:00 "},
		{"undated and corrected", bySix, and(withoutDates(toTuesday), "@2027-01-05 11:00"), longAgo, "01-06 06:00 "},
		{"undated and early", bySix, and(withoutDates(toTuesday), "@2027-01-05 22:00"), longAgo, "01-07 06:00 "},
		{"undated after a missed day", bySix, and(withoutDates(toTuesday), "@2027-01-07 05:00"), longAgo, "01-08 06:00 "},
		{"undated and due late in the day", Expect{Due: "0 23 * * 1-5"}, withoutDates(toTuesday), longAgo, "01-06 23:00 "},
		{
			"undated and seen only when due", Expect{Due: "0 * * * *"}, []Delivery{
				{ModifiedAt: utc("2027-01-05 04:40"), SeenAt: utc("2027-01-05 05:01")},
				{ModifiedAt: utc("2027-01-05 05:40"), SeenAt: utc("2027-01-05 06:01")},
			}, longAgo, "01-05 07:00 ",
		},
		{"an old file, first seen when due", bySix, foundAt("2027-01-06 06:01", false, arrived("@2027-01-04 05:00")), "2027-01-05 12:00", "01-06 06:00 "},
		{
			"a late copy that keeps an old time", bySix,
			[]Delivery{{ModifiedAt: utc("2026-12-01 05:00"), SeenAt: utc("2027-01-06 09:00")}}, "2027-01-05 12:00", "01-07 06:00 ",
		},
		{"an old file is not today's", bySix, foundAt("2027-01-06 05:00", false, arrived("@2027-01-05 05:00")), "2027-01-06 05:00", "01-06 06:00 "},
		{
			"undated, monthly and days late", Expect{Due: "0 6 5 * *"},
			arrived("@2026-11-03 10:00", "@2026-12-04 10:00", "@2027-01-08 10:00"), longAgo, "02-05 06:00 ",
		},

		{"learnt Wednesday", Expect{}, toTuesday, longAgo, "01-06 08:00 2027-01-06"},
		{"learnt weekend", Expect{}, toFriday, longAgo, "01-11 08:00 2027-01-11"},
		{"learnt from modification times", Expect{}, foundAt("2027-01-05 12:00", false, toTuesday), "2027-01-05 12:00", "01-06 08:00 2027-01-06"},
		{"learnt from a copy", Expect{}, foundAt("2027-01-05 12:00", true, toTuesday), "2027-01-05 12:00", "01-06 23:59 2027-01-06"},
		{"learnt from a copy that may be behind", Expect{}, foundAt("2027-01-06 12:00", true, toTuesday), "2027-01-06 12:00", "01-07 23:59 2027-01-06"},
		{"learnt with a date far ahead", Expect{}, and(toTuesday, "2072-01-06@2027-01-06 05:00"), longAgo, "01-06 08:00 2027-01-06"},
		{"learnt and skipped", Expect{Skip: []string{"2027-01-06"}}, toTuesday, longAgo, "01-07 08:00 2027-01-07"},
		{"learnt Monday for Friday's", Expect{}, lastWorkingDay, longAgo, "01-11 08:00 2027-01-08"},
		{"learnt undated Wednesday", Expect{}, withoutDates(toTuesday), longAgo, "01-06 08:00 "},
		{"learnt undated weekend", Expect{}, withoutDates(toFriday), longAgo, "01-11 08:00 "},
		{"too few to learn", Expect{}, toTuesday[:3], longAgo, "01-01 00:00 "},
	} {
		dated := len(c.history) == 0 || c.history[0].Date != ""
		due := c.expect.NextDue(c.history, dated, utc(c.since))
		got := fmt.Sprint(due.At.UTC().Format("01-02 15:04"), " ", due.Date)
		if got != c.want || due.Learnt != (c.expect.Due == "" && !due.At.IsZero()) {
			t.Errorf("%s: got %s (learnt: %v), want %s", c.name, got, due.Learnt, c.want)
		}
	}
}

func TestAnHourlyFeedIsOnTimeAcrossDaylightSaving(t *testing.T) {
	e := Expect{Due: "30 * * * *", Zone: "Europe/London"}
	london, _ := ParseZone(e.Zone)
	for _, start := range []time.Time{utc("2027-03-27 00:00"), utc("2027-10-30 00:00")} {
		for _, namedIn := range []*time.Location{time.UTC, london} {
			var history []Delivery
			for hour := range 60 {
				at := start.Add(time.Duration(hour)*time.Hour + 10*time.Minute)
				if due := e.NextDue(history, true, start); hour > 3 && (due.At.Before(at) || due.At.After(at.Add(150*time.Minute))) {
					t.Errorf("named in %v: the delivery at %v was due at %v", namedIn, at, due)
				}
				date := Date("2027-01-01T00").At(at.In(namedIn))
				history = slices.DeleteFunc(history, func(d Delivery) bool { return d.Date == date })
				history = append(history, Delivery{Date: date, ModifiedAt: at, SeenAt: at})
			}
		}
	}
}

func TestAnyHistoryGivesATimeAfterItsStartAndDatesWithinIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	since := utc("2027-03-20 12:00")
	dues := []string{"", "", "0 6 * * 1-5", "*/10 * * * *", "30 1 * * 0", "0 6 5 * *", "0 6 29 2 *"}
	for range 300 {
		e := Expect{Due: dues[random.IntN(len(dues))], Zone: "Europe/London", Skip: []string{"2027-03-22", "2027-03-28"}}
		if random.IntN(4) == 0 {
			e.DaysBehind = new(random.IntN(30) - 3)
		}
		like := []Date{"", "2027-01", anyDay, "2027-01-01T00", "2027-01-01T00:00"}[random.IntN(5)]
		step := []time.Duration{time.Minute, time.Hour, day, month}[random.IntN(4)]
		var history []Delivery
		var dates []Date
		for i := range random.IntN(12) {
			at := since.Add(time.Duration(i+random.IntN(3)-8) * step)
			d := Delivery{ModifiedAt: at.Add(-time.Duration(random.IntN(2)) * 900 * day), SeenAt: at}
			if like != "" {
				d.Date = like.At(at)
			}
			history, dates = append(history, d), append(dates, d.Date)
		}
		if due := e.NextDue(history, like != "", since); due.At.Before(since) && (e.Due != "" || !due.At.IsZero()) {
			t.Errorf("%+v with %v: due %v", e, history, due)
		}
		slices.Sort(dates)
		for _, date := range e.Missing(dates) {
			if date <= dates[0] || date >= dates[len(dates)-1] || slices.Contains(dates, date) {
				t.Fatalf("%+v with %v: %s is missing", e, dates, date)
			}
		}
	}
}

func TestMissing(t *testing.T) {
	but := func(days weekdaySet, absent ...Date) (dates []Date) {
		for _, d := range deliveredOn(days, "2026-12-07", "2027-01-08", 0) {
			if !slices.Contains(absent, d.Date) {
				dates = append(dates, d.Date)
			}
		}
		return dates
	}
	bySix := Expect{Due: "0 6 * * 1-5"}
	christmas := []string{"2026-12-25"}
	for _, c := range []struct {
		name   string
		expect Expect
		dates  []Date
		want   string
	}{
		{"a Wednesday", bySix, but(weekdays, "2027-01-06"), "[2027-01-06]"},
		{"a Friday and a Monday", bySix, but(weekdays, "2027-01-01", "2027-01-04"), "[2027-01-01 2027-01-04]"},
		{"skipped", Expect{Due: bySix.Due, Skip: christmas}, but(weekdays, "2026-12-25"), "[]"},
		{"dated yesterday", Expect{Due: "0 6 * * 2-6"}, but(weekdays, "2027-01-04"), "[2027-01-04]"},
		{"dated yesterday and skipped", Expect{Due: "0 6 * * *", Skip: christmas}, but(everyDay, "2026-12-24"), "[]"},
		{"due more often than dated", Expect{Due: "* * * * *"}, but(everyDay, "2026-12-24"), "[2026-12-24]"},
		{"last month's", Expect{Due: "0 6 5 * *"}, []Date{"2026-09", "2026-10", "2027-01"}, "[2026-11 2026-12]"},
		{"quarters", Expect{Due: "0 6 1 1,4,7,10 *"}, []Date{"2026-03", "2026-06", "2026-12"}, "[2026-09]"},
		{"hours", Expect{Due: "15 * * * *"}, []Date{"2027-01-04T22", "2027-01-04T23", "2027-01-05T01"}, "[2027-01-05T00]"},
		{"an hour that the clocks skip", Expect{Due: "15 * * * *", Zone: "Europe/London"}, []Date{"2027-03-28T00", "2027-03-28T02"}, "[]"},
		{"the minute of export", bySix, []Date{"2027-01-04T04:58", "2027-01-05T05:11", "2027-01-07T04:31"}, "[2027-01-06]"},
		{"learnt weekdays", Expect{}, but(weekdays, "2026-12-23", "2027-01-06"), "[2026-12-23 2027-01-06]"},
		{"learnt every day", Expect{}, but(everyDay, "2026-12-26", "2027-01-06"), "[2026-12-26 2027-01-06]"},
		{"learnt twice a week", Expect{}, but(1<<time.Monday|1<<time.Thursday, "2026-12-24"), "[2026-12-24]"},
		{"learnt from few", Expect{}, []Date{"2027-01-04", "2027-01-05", "2027-01-07"}, "[2027-01-06]"},
		{"learnt months", Expect{}, []Date{"2026-07", "2026-08", "2026-09", "2026-11", "2026-12"}, "[2026-10]"},
		{"learnt month ends", Expect{}, []Date{"2026-07-31", "2026-08-31", "2026-09-30", "2026-11-30", "2026-12-31"}, "[2026-10-31]"},
		{"learnt hours", Expect{}, []Date{"2027-01-04T01", "2027-01-04T02", "2027-01-04T03", "2027-01-04T05", "2027-01-04T06"}, "[2027-01-04T04]"},
		{"no rhythm", Expect{}, []Date{"2026-01-07", "2026-01-20", "2026-03-02", "2026-03-05", "2026-07-19", "2026-08-08"}, "[]"},
	} {
		if got := fmt.Sprint(c.expect.Missing(c.dates)); got != c.want {
			t.Errorf("%s: got %.200s, want %s", c.name, got, c.want)
		}
	}
	stray := Expect{Due: "* * * * *"}.Missing([]Date{"1970-01-01T00:00", "2027-01-04T00:00", "2027-01-04T00:02"})
	if len(stray) != maxDatesBack || stray[len(stray)-1] != "2027-01-04T00:01" {
		t.Errorf("a stray date gave %d", len(stray))
	}
}
