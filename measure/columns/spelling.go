package columns

import "strings"

// Spelling is how the values of a column that is not text are written, where a loader may need to be told.
type Spelling struct {
	// NullWords has "" for a value that is only quotes or spaces.
	NullWords      []string  `json:"null_words,omitempty"`
	DecimalComma   bool      `json:"decimal_comma,omitempty"`
	ThousandsMarks []string  `json:"thousands_marks,omitempty"`
	UnicodeMinus   bool      `json:"unicode_minus,omitempty"`
	NonFinite      bool      `json:"non_finite,omitempty"`
	DateOrder      DateOrder `json:"date_order,omitempty"`
	MonthNames     bool      `json:"month_names,omitempty"`
	ShortYears     bool      `json:"short_years,omitempty"`
	TwelveHour     bool      `json:"twelve_hour,omitempty"`
	// OtherMarks is set if the parts of dates or times have other marks between them than in ISO 8601.
	OtherMarks bool `json:"other_marks,omitempty"`
	// Booleans is the pair of words, as in "yes/no".
	Booleans string `json:"booleans,omitempty"`
	Braces   bool   `json:"braces,omitempty"`
}

// first names the part of a date that comes first.
func (o DateOrder) first() string {
	switch o {
	case MonthFirst:
		return "month"
	case DayFirst:
		return "day"
	}
	return "year"
}

// String lists what is worth a reader's notice, and is "" for a column in the standard spelling.
func (s Spelling) String() string {
	var parts []string
	add := func(applies bool, phrase string) {
		if applies {
			parts = append(parts, phrase)
		}
	}
	add(s.DecimalComma, "decimal comma")
	add(len(s.ThousandsMarks) > 0, "thousands marks")
	add(s.DateOrder != "", s.DateOrder.first()+" first")
	add(s.MonthNames, "month names")
	add(s.ShortYears, "two-digit years")
	add(s.TwelveHour, "AM/PM")
	add(s.Booleans != "" && s.Booleans != "true/false", s.Booleans)
	words := s.visibleNullWords()
	add(len(words) > 0, "NULL as "+strings.Join(words, " or "))
	return strings.Join(parts, ", ")
}

// visibleNullWords leaves out "", which sorts first.
func (s Spelling) visibleNullWords() []string {
	if len(s.NullWords) > 0 && s.NullWords[0] == "" {
		return s.NullWords[1:]
	}
	return s.NullWords
}
