package feed_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/feed"
)

func TestParseDate(t *testing.T) {
	for text, want := range map[string]string{
		"2027-01-04": "2027-01-04", " 20270104\n": "2027-01-04", "2027/1/4": "2027-01-04", "4 january 2027": "2027-01-04",
		"Jan 4, 2027": "2027-01-04", "04SEPT2027": "2027-09-04", "13.01.2027": "2027-01-13", "01/13/2027": "2027-01-13",
		"01-01-2027": "2027-01-01", "2027-01": "2027-01", "2027-01-04T06": "2027-01-04T06", "2027-01-04  06:30:59": "2027-01-04T06:30",
		"20270104T063000Z": "2027-01-04T06:30", "2028-02-29": "2028-02-29",
	} {
		if got, err := feed.ParseDate(text); string(got) != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"04/01/2027": "could be 2027-01-04 or 2027-04-01", "2027-02-29": "not in the calendar", "2027-01-04T24": "not in the calendar",
		"": "not a date", "2027": "not a date", "2027-01-04x": "not a date", "2027-01-04T06:00:00+01:00": "with no zone",
	} {
		if got, err := feed.ParseDate(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestParsePatternRefuses(t *testing.T) {
	for location, want := range map[string]string{
		"{dates}": "has no {date}", "a_{date": "never closes", "{{ date }}.csv": "inside other braces",
		"{date:DD.MM}": "no year", "{date:YYYY}": "no month", "{date:YYYY-MM_HH}": "no day", "{date:YYYY-WW}": `"WW"`,
		"{date:%Y%U}": `"%U"`, "{date:%Y%m%}": `"%"`, "{date:2006-01-02}": "names no part", "s3://{date}/a": "bucket",
		strings.Repeat("{date}", 13): "more than 12",
	} {
		if _, err := feed.ParsePattern(location); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", location, err)
		}
	}
}

// Whichever of a feed's files are there, each has its true date or the reading fails; and each choice that a failure
// offers can be pasted.
func TestNamesAreNeverReadAsAnotherDate(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pattern, _ := feed.ParsePattern("{date}.csv")
	for _, layout := range []string{
		"2006-01-02", "20060102", "02-01-2006", "01-02-2006", "2.1.2006", "02012006", "01022006", "060102", "020106", "01_02_06",
		"02Jan2006", "2-Jan-06", "January 2 2006", "2006/01/02", "02/01/2006", "year=2006/month=1/day=2",
	} {
		var settled int
		for range 200 {
			var names []string
			var days []time.Time
			for first, n := r.IntN(12_000), 1+r.IntN(45); n > 0; n-- {
				days = append(days, time.Date(2000, 1, first+n, 0, 0, 0, 0, time.UTC))
				names = append(names, days[len(days)-1].Format(layout)+".csv")
			}
			reading, err := pattern.Read(names)
			if doubt, ok := errors.AsType[*feed.AmbiguousError](err); ok {
				if !slices.ContainsFunc(doubt.Choices, func(choice string) bool {
					spelled, _ := feed.ParsePattern(choice)
					reading, _ = spelled.Read(names)
					return isTrueReading(reading, days)
				}) {
					t.Fatalf("%q: none of %q is right", names, doubt.Choices)
				}
				continue
			}
			settled++
			if !isTrueReading(reading, days) {
				t.Fatalf("%q: got %+v", names, reading)
			}
		}
		if settled == 0 && strings.Contains(layout, "2006") {
			t.Errorf("%s is never settled", layout)
		}
	}
}

func isTrueReading(reading feed.Reading, days []time.Time) bool {
	return len(reading.Dates) == len(days) && !slices.ContainsFunc(reading.Dates, func(d feed.DatedNames) bool {
		return string(d.Date) != days[d.Names[0]].Format(time.DateOnly)
	})
}

func TestSuggest(t *testing.T) {
	for _, c := range []struct{ location, paths, want string }{
		{"in", "in/o_2027-01-03.csv in/o_2027-01-04.csv in/readme.txt", "in/o_{date}.csv"},
		{".", "o_20270103.csv.bz2 o_20270104.csv.bz2 c_20270102.csv c_20270103.csv c_20270104.csv", "c_{date}.csv o_{date}.csv.bz2"},
		{"/in/*.csv", "/in/o_20270103_061122.csv /in/o_20270104_060907.csv", "/in/o_{date}_*.csv"},
		{"in/", "in/o_2027-01-04T06.csv in/o_2027-01-04T07.csv", "in/o_{date}T*.csv in/o_{date}.csv"},
		{"s3://b/t", "s3://b/t/dt=2027-01-03/p-0.csv s3://b/t/dt=2027-01-04/p-1.csv", "s3://b/t/dt={date}/"},
		{"t/dt=*/p-*.csv", "t/dt=2027-01-03/p-0.csv t/dt=2027-01-04/p-0.csv", "t/dt={date}/p-*.csv"},
		{"t/*/*/*/*.csv", "t/year=2027/month=1/day=3/a.csv t/year=2027/month=1/day=4/a.csv", "t/{date}/*.csv"},
		{"t", "t/2026/2026-12/o_2026-12-31.csv t/2027/2027-01/o_2027-01-01.csv", "t/*/*/o_{date}.csv"},
		{"*/o_*.csv", "eu/o_2027-01.csv us/o_2027-02.csv", "*/o_{date}.csv"},
		{"t/**/*.csv", "t/a/b/o_03Jan2027.csv t/o_04Jan2027.csv", "t/**/o_{date}.csv"},
		{"in", "in/[a]_2027-01-03.csv in/[a]_2027-01-04.csv", "in/?a?_{date}.csv"},
		{"x_2020-01-01/o_2027-01-04.csv", "x_2020-01-01/o_2027-01-04.csv", "x_2020-01-01/o_{date}.csv"},
		{"2027-01-04/o_20270104.csv", "", "{date}/o_{date}.csv"},
		{"dt=2026-12-21/part-*.csv", "dt=2026-12-21/part-0.csv", "dt={date}/part-*.csv"},
		{"dt=2026-12-21/part-0001.csv", "", "dt={date}/part-*.csv"},
		{"in", "in/p-000001.csv in/p-100102.csv in/v1.2.30.csv in/r_2027_1.csv in/id_12345678.csv", ""},
		{"in", "in/a.csv in/b_2027-01-04.csv", ""},
		{"o_{date}.csv", "o_2027-01-04.csv", ""},
	} {
		if got := strings.Join(feed.Suggest(c.location, strings.Fields(c.paths)), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.location, got, c.want)
		}
	}
}

func TestDefaultName(t *testing.T) {
	for location, want := range map[string]string{
		"/in/a.csv": "a.csv", "/in/o_{date}.csv": "o_{date}.csv", "/in/o/dt={date}/p-*.csv": "o/dt={date}/p-*.csv",
		"in/o/{date:YYYY/MM/DD}.csv": "o/{date:YYYY/MM/DD}.csv", "{date}/a": "{date}/a",
	} {
		if got := feed.DefaultName(location); got != want {
			t.Errorf("%s: got %s", location, got)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a/*{date}/**/x_{date:%d.%m.%y}*", "2027-01-04/x_04.01.27.csv")
	f.Fuzz(func(t *testing.T, location, name string) {
		feed.Suggest(location, []string{name})
		pattern, err := feed.ParsePattern(location)
		if err != nil {
			return
		}
		reading, _ := pattern.Read([]string{name, pattern.Name("", pattern.Glob())})
		for _, d := range reading.Dates {
			if d.Date.Start(time.UTC).IsZero() {
				t.Errorf("read %q", d.Date)
			}
		}
	})
}
