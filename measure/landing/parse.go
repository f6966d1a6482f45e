package landing

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// ParsePeriod reads a period as people type it: 90s, 1h30m, "2 days", or a bare number of seconds.
func ParsePeriod(text string) (time.Duration, error) {
	text = strings.NewReplacer(" ", "", "seconds", "s", "second", "s", "secs", "s", "sec", "s", "minutes", "m", "minute", "m",
		"mins", "m", "min", "m", "hours", "h", "hour", "h", "days", "d", "day", "d").Replace(strings.ToLower(text))
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	var days time.Duration
	var daysErr error
	if before, after, found := strings.Cut(text, "d"); found {
		days, daysErr = time.ParseDuration(before + "h")
		text = "0s" + after
	}
	period, err := time.ParseDuration(text)
	period += 24 * days
	if err != nil || daysErr != nil || period < 0 {
		return 0, errors.New("give a period such as 90s, 10m, 2h or 1d")
	}
	return period, nil
}

// ParseTime reads "today", or a date with the year first and perhaps a time. With no zone it is local.
func ParseTime(text string) (time.Time, error) {
	text = strings.NewReplacer(" ", "T", "/", "-").Replace(strings.ToUpper(strings.TrimSpace(text)))
	if text == "TODAY" {
		text = time.Now().Format(time.DateOnly)
	}
	for _, layout := range []string{
		"2006-1-2", "2006-1-2T15:04", "2006-1-2T15:04:05", "2006-1-2T15:04Z07:00", "2006-1-2T15:04:05Z07:00", "20060102",
	} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("give today, or a time with the year first, such as 2026-03-31 or 2026-03-31T06:00")
}
