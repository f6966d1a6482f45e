package feed

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// Expect is what a user expects of a source's deliveries. What it leaves unset is learnt from the earlier ones.
type Expect struct {
	// Due is a cron expression of five fields: a delivery must have landed by each of its times.
	Due string `json:"due,omitempty"`
	// Zone is the IANA name of Due's zone. "" is UTC.
	Zone string `json:"zone,omitempty"`
	// Skip has the days on which nothing is due, as 2027-12-25.
	Skip []string `json:"skip,omitempty"`
	// DaysBehind is how many days before its due time a delivery is dated. If nil, it is learnt.
	DaysBehind *int `json:"days_behind,omitempty"`

	MinRecords *int64 `json:"min_records,omitempty"`
	MaxRecords *int64 `json:"max_records,omitempty"`
	// Tolerance is how far the records may be from the usual number, as "20%".
	Tolerance string `json:"tolerance,omitempty"`
	// Columns are the names that a delivery's header must have.
	Columns []string `json:"columns,omitempty"`
}

// FieldError says what is wrong with one field, which it names as JSON does.
type FieldError struct {
	Field string
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }
func (e *FieldError) Unwrap() error { return e.Err }

// IsZero reports whether nothing is set.
func (e Expect) IsZero() bool { return e.Equal(Expect{}) }

// Equal reports whether two normalized expectations are the same.
func (e Expect) Equal(other Expect) bool { return reflect.DeepEqual(e, other) }

// Normalize returns the expectations in their standard spelling, or a [*FieldError]. Due may be anything
// that [ParseSchedule] reads.
func (e Expect) Normalize() (Expect, error) {
	clean := e
	if err := clean.normalizeSchedule(); err != nil {
		return e, err
	}
	var err error
	if clean.Skip, err = normalizeSkip(e.Skip); err != nil {
		return e, &FieldError{"skip", err}
	}
	if clean.Columns, err = normalizeColumns(e.Columns); err != nil {
		return e, &FieldError{"columns", err}
	}
	clean.Tolerance = strings.TrimSpace(e.Tolerance)
	if clean.Tolerance != "" {
		percent, err := parseTolerance(e.Tolerance)
		if err != nil {
			return e, &FieldError{"tolerance", err}
		}
		clean.Tolerance = strconv.FormatFloat(percent, 'f', -1, 64) + "%"
	}
	return clean, clean.checkNumbers()
}

func (e *Expect) normalizeSchedule() error {
	e.Due, e.Zone = strings.TrimSpace(e.Due), strings.TrimSpace(e.Zone)
	if e.Due != "" {
		schedule, err := ParseSchedule(e.Due, e.Zone)
		if err != nil {
			return err
		}
		e.Due = schedule.Cron()
		if name := schedule.Zone().String(); name != "UTC" {
			e.Zone = name
		}
	}
	if e.Zone != "" {
		zone, err := ParseZone(e.Zone)
		if err != nil {
			return &FieldError{"zone", err}
		}
		e.Zone = zone.String()
	}
	return nil
}

// HasLimitsOf reports whether two expectations ask the same of a delivery's content.
func (e Expect) HasLimitsOf(other Expect) bool {
	e.Due, e.Zone, e.Skip, e.DaysBehind = other.Due, other.Zone, other.Skip, other.DaysBehind
	return e.Equal(other)
}

func (e Expect) checkNumbers() error {
	switch {
	case e.DaysBehind != nil && (*e.DaysBehind < -MaxDaysBehind || *e.DaysBehind > MaxDaysBehind):
		return &FieldError{"days_behind", fmt.Errorf("give at most %d days", MaxDaysBehind)}
	case e.MinRecords != nil && *e.MinRecords < 0:
		return &FieldError{"min_records", errors.New("give 0 or more")}
	case e.MaxRecords != nil && *e.MaxRecords < 0:
		return &FieldError{"max_records", errors.New("give 0 or more")}
	case e.MinRecords != nil && e.MaxRecords != nil && *e.MinRecords > *e.MaxRecords:
		return &FieldError{"min_records", fmt.Errorf("the least records, %d, is above the most, %d", *e.MinRecords, *e.MaxRecords)}
	}
	return nil
}
