package feed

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

// Normalize returns the expectations in their standard spelling, or says which field is wrong and why.
func (e Expect) Normalize() (Expect, error) { return e, nil } // PENDING(expect)
