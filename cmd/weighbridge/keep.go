package main

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// parseKeep reads the age of --keep, and gives 0 for none. It is stricter than other periods, where 90 and 6m
// are seconds and minutes: taken that way, they would delete nearly everything.
func parseKeep(text string) (time.Duration, error) {
	const (
		day  = 24 * time.Hour
		year = 366 * day
	)
	if text == "" {
		return 0, nil
	}
	age := strings.ToLower(strings.TrimSpace(text))
	number := strings.TrimRightFunc(age, unicode.IsLetter)
	// A month and a year are the longest that there are, so that nothing goes early.
	unit := map[string]time.Duration{
		"h": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
		"mo": 31 * day, "month": 31 * day, "y": year, "year": year,
	}[strings.TrimSuffix(age[len(number):], "s")]
	count, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	keep := count * float64(unit)
	switch {
	case err != nil || unit == 0 || math.IsNaN(count):
		return 0, usageErrorf("--keep %q is not an age with a clear unit, such as 90d, 12w, \"6 months\" or 2y", text)
	case keep < float64(day) || keep > float64(100*year):
		return 0, usageErrorf("--keep %q is not between a day and 100 years; to keep everything, leave the flag out", text)
	}
	return time.Duration(keep), nil
}
