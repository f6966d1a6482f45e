package feed

import (
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ExpectText is expectations as a form, a list or a request gives them, by the names that JSON has. As a change,
// it leaves alone a field that it does not have, and clears one that is "". A list is joined by [JoinList].
type ExpectText map[string]string

// ExpectFields names the fields of an [Expect], in the order in which they are shown.
var ExpectFields = []string{"due", "zone", "skip", "days_behind", "min_records", "max_records", "tolerance", "columns"}

// IsListField reports whether a field holds several values.
func IsListField(name string) bool { return name == "skip" || name == "columns" }

// Text has every field, so as a change it replaces all that was expected.
func (e Expect) Text() ExpectText {
	return ExpectText{
		"due": e.Due, "zone": e.Zone, "skip": JoinList(e.Skip), "days_behind": numberText(e.DaysBehind),
		"min_records": numberText(e.MinRecords), "max_records": numberText(e.MaxRecords),
		"tolerance": e.Tolerance, "columns": JoinList(e.Columns),
	}
}

// With returns the expectations after a change, normalized, or a [*FieldError].
func (e Expect) With(change ExpectText) (Expect, error) {
	// A zone that is named in the new due time replaces the old one.
	if _, zone, _ := toCron(change["due"]); zone != "" {
		e.Zone = ""
	}
	for _, name := range slices.Sorted(maps.Keys(change)) {
		if err := e.set(name, strings.TrimSpace(change[name])); err != nil {
			return e, &FieldError{name, err}
		}
	}
	return e.Normalize()
}

func (e *Expect) set(name, text string) (err error) {
	switch name {
	case "due":
		e.Due = text
	case "zone":
		e.Zone = text
	case "skip":
		e.Skip, err = SplitList(text)
	case "days_behind":
		e.DaysBehind, err = optionalNumber[int](text)
	case "min_records":
		e.MinRecords, err = optionalNumber[int64](text)
	case "max_records":
		e.MaxRecords, err = optionalNumber[int64](text)
	case "tolerance":
		e.Tolerance = text
	case "columns":
		e.Columns, err = SplitList(text)
	default:
		err = fmt.Errorf("there is no such expectation; there are %s", strings.Join(ExpectFields, ", "))
	}
	return err
}

func numberText[N int | int64](n *N) string {
	if n == nil {
		return ""
	}
	return strconv.FormatInt(int64(*n), 10)
}

func optionalNumber[N int | int64](text string) (*N, error) {
	if text == "" {
		return nil, nil
	}
	n, err := ParseNumber(text)
	return new(N(n)), err
}

// JoinList writes values as a line of CSV, which [SplitList] reads back.
func JoinList(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = value
		if strings.ContainsAny(value, listSeparators+"\"\r\n") {
			quoted[i] = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, ", ")
}

const listSeparators = ",;\t|"

// SplitList reads values that are on lines of their own or between commas. A header can be pasted as it is, since
// a semicolon, a tab or a bar serves too if it comes before any comma.
func SplitList(text string) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF")))
	reader.FieldsPerRecord, reader.TrimLeadingSpace = -1, true
	isQuoted := false
	for _, r := range text {
		isQuoted = isQuoted != (r == '"')
		if !isQuoted && strings.ContainsRune(listSeparators, r) {
			reader.Comma = r
			break
		}
	}
	lines, err := reader.ReadAll()
	if err != nil {
		return nil, errors.New(`a quote is out of place; write a name with a comma or a quote as in CSV: "Width, 5"" model"`)
	}
	return slices.Concat(lines...), nil
}

// DueText is Due in words, if those read back as the same cron fields.
func (e Expect) DueText() string {
	schedule, err := ParseSchedule(e.Due, "")
	if err != nil {
		return e.Due
	}
	if expression, _, _ := toCron(schedule.Text("by")); expression != e.Due {
		return e.Due
	}
	return schedule.Text("by")
}
