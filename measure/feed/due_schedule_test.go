package feed

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// utc reads "2027-01-04 06:00".
func utc(text string) time.Time {
	moment, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return moment
}

func TestSchedulesAreReadAsTyped(t *testing.T) {
	for text, want := range map[string]string{
		"weekdays by 06:00, Europe/London":    "0 6 * * 1-5 | weekdays by 06:00 | Europe/London",
		"  Every  Weekday at 6AM":             "0 6 * * 1-5 | weekdays by 06:00 | UTC",
		"mon to fri 6.30 (america/new york)":  "30 6 * * 1-5 | weekdays by 06:30 | America/New_York",
		"06:00":                               "0 6 * * * | every day by 06:00 | UTC",
		"by 6 pm utc":                         "0 18 * * * | every day by 18:00 | UTC",
		"daily by 12:15 am":                   "15 0 * * * | every day by 00:15 | UTC",
		"Tues, Thursdays and Sun by noon":     "0 12 * * 0,2,4 | Tuesday, Thursday, Sunday by 12:00 | UTC",
		"Sun-Thu by 23:59:00":                 "59 23 * * 0-4 | Monday to Thursday, Sunday by 23:59 | UTC",
		"the 2nd of each month by 09:00":      "0 9 2 * * | the 2nd of each month by 09:00 | UTC",
		"Hourly":                              "0 * * * * | 0 * * * * | UTC",
		"@daily":                              "0 0 * * * | every day by 00:00 | UTC",
		"0 6 * * 7":                           "0 6 * * 7 | Sunday by 06:00 | UTC",
		"0 6 * * 5-7":                         "0 6 * * 5-7 | Friday to Sunday by 06:00 | UTC",
		"0 6 * * 1-7/2":                       "0 6 * * 1-7/2 | Monday, Wednesday, Friday, Sunday by 06:00 | UTC",
		"0 6 * * SAT-SUN":                     "0 6 * * sat-sun | weekends by 06:00 | UTC",
		"CRON_TZ=Asia/Tokyo 0\t6 * * MON-FRI": "0 6 * * mon-fri | weekdays by 06:00 | Asia/Tokyo",
		"0 6 29 2 *":                          "0 6 29 2 * | 0 6 29 2 * | UTC",
		"0 6 1 * 1":                           "0 6 1 * 1 | 0 6 1 * 1 | UTC",
	} {
		s, err := ParseSchedule(text, "")
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := s.Cron() + " | " + s.Text("by") + " | " + s.Zone().String(); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestABadScheduleNamesItsCause(t *testing.T) {
	for _, c := range []struct{ text, zone, want string }{
		{"", "", "due: give days and a time"},
		{"weekdays", "", "due: give days and a time"},
		{"wekdays by 06:00", "", `"wekdays" is not a day`},
		{"daily by 24:00", "", "not a time of day"},
		{"daily by 13pm", "", "not a time of day"},
		{"daily by 06:00 and 18:00", "", "is not a day"},
		{"the 31st by 06:00", "", "some months have no day 31"},
		{"the 0th by 06:00", "", "day of the month"},
		{"@every 1h", "", "no fixed times"},
		{"TZ=UTC", "", "give days and a time"},
		{"TZ=Mars/Olympus 0 6 * * *", "", "not a time zone"},
		{"TZ=Asia/Tokyo 0 6 * * *", "Europe/London", "give only one"},
		{"0 0 6 * * *", "", "this has 6"},
		{"0 25 * * *", "", `"25" is not a cron hour`},
		{"*-5 6 * * *", "", "cron minute"},
		{", 6 * * *", "", "cron minute"},
		{"*/0 6 * * *", "", "cron minute"},
		{"0 6 * * 8", "", "day of the week"},
		{"0 6 L * *", "", "day of the month"},
		{"0 6 30 2 *", "", "never comes"},
		{"0 6 * * *", "Local", "zone: "},
		{"0 6 * * *", "localtime", "zone: "},
		{"0 6 * * *", "BST", "zone: "},
		{"0 6 * * *", "Europe", "zone: "},
		{strings.Repeat("1,", 300) + "1 6 * * *", "", "longer than"},
	} {
		_, err := ParseSchedule(c.text, c.zone)
		if _, isField := errors.AsType[*FieldError](err); !isField || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q in %q: got %v, want %q", c.text, c.zone, err, c.want)
		}
	}
}

func TestEachTimeComesOnceAcrossDaylightSaving(t *testing.T) {
	for _, c := range []struct{ name, text, after, want string }{
		{"spring keeps the hour", "daily by 06:00, Europe/London", "2027-03-27 00:00", "03-27 06:00, 03-28 05:00, 03-29 05:00"},
		{"the skipped hour", "daily by 01:30, Europe/London", "2027-03-27 00:00", "03-27 01:30, 03-28 01:00, 03-29 00:30"},
		{"the repeated hour", "daily by 01:30, Europe/London", "2027-10-30 00:00", "10-30 00:30, 10-31 01:30, 11-01 01:30"},
		{"from within the repeated hour", "daily by 01:30, Europe/London", "2027-10-31 00:45", "10-31 01:30, 11-01 01:30, 11-02 01:30"},
		{"west of Greenwich", "daily by 02:30, America/New_York", "2027-03-13 00:00", "03-13 07:30, 03-14 07:00, 03-15 06:30"},
		{"a day with no midnight", "daily by 00:00, America/Havana", "2027-03-13 00:00", "03-13 05:00, 03-14 05:00, 03-15 04:00"},
		{"half an hour", "daily by 02:15, Australia/Lord_Howe", "2027-10-01 00:00", "10-01 15:45, 10-02 15:30, 10-03 15:15"},
		{"hourly in spring", "TZ=Europe/London 0 * * * *", "2027-03-27 23:30", "03-28 00:00, 03-28 01:00, 03-28 02:00"},
	} {
		s, err := ParseSchedule(c.text, "")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for moment := s.Next(utc(c.after)); len(got) < 3; moment = s.Next(moment) {
			got = append(got, moment.UTC().Format("01-02 15:04"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, want %s", c.name, got, c.want)
		}
	}
}

func TestADailyScheduleHasEachDayOnceInAnyZone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, zone := range []string{"Europe/London", "America/Santiago", "Asia/Beirut", "Africa/Casablanca", "Pacific/Chatham", "Antarctica/Troll"} {
		for hour := range 5 {
			clock := time.Date(2027, 1, 1, hour, random.IntN(60), 0, 0, time.UTC)
			s, err := ParseSchedule(clock.Format("15:04"), zone)
			if err != nil {
				t.Fatal(err)
			}
			moment := momentOf(clock, s.Zone())
			for n := 1; n <= 366; n++ {
				moment = s.Next(moment)
				if want := clock.AddDate(0, 0, n).Format(time.DateOnly); moment.Format(time.DateOnly) != want {
					t.Fatalf("%s in %s: got %v, want %s", s.Cron(), zone, moment, want)
				}
			}
		}
	}
}
