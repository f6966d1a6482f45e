// Package landing tells whether a delivery has arrived whole.
package landing

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	// DefaultQuiet is how long files must stay the same, unless a Policy says otherwise.
	DefaultQuiet = 10 * time.Second
	// NetworkQuiet outlasts the minute for which NFS and SMB clients may cache a size.
	NetworkQuiet = 70 * time.Second
)

// The values of Policy.Checksums that name no file.
const (
	// AnyChecksums requires checksums for every file, wherever the sender puts them.
	AnyChecksums = "auto"
	// NoChecksums ignores checksums even when the sender gave some.
	NoChecksums = "none"
)

// Policy says what evidence a delivery needs. The zero value needs only a quiet period, but a checksum
// that does not match still stops the delivery.
type Policy struct {
	// QuietFor is how long the files must stay unchanged. If it is 0, the period depends on the
	// filesystem, and a required marker or required checksums can replace it.
	QuietFor time.Duration `json:"quiet_for_ns,omitempty"`
	// Marker names a file that the sender writes last. {name} stands for each data file's name,
	// {stem} for the name without its extension, and {date} for the last date in its path.
	Marker string `json:"marker,omitempty"`
	// Checksums names a list of checksums, or is AnyChecksums or NoChecksums.
	Checksums string `json:"checksums,omitempty"`
	// Every file must have been modified after NewerThan, and within MaxAge.
	NewerThan time.Time     `json:"newer_than,omitzero"`
	MaxAge    time.Duration `json:"max_age_ns,omitempty"`

	ExpectFiles   int    `json:"expect_files,omitempty"`
	ExpectRecords *int64 `json:"expect_records,omitempty"`
	// MinRecords and MaxRecords bound the records of all the files together.
	MinRecords *int64 `json:"min_records,omitempty"`
	MaxRecords *int64 `json:"max_records,omitempty"`
}

// Validate reports the first field with an invalid value.
func (p Policy) Validate() error {
	least, most := p.recordRange()
	switch {
	case p.QuietFor < 0 || p.MaxAge < 0:
		return errors.New("a period cannot be negative")
	case p.ExpectFiles < 0 || most < 0 || p.MinRecords != nil && *p.MinRecords < 0:
		return errors.New("an expected number cannot be negative")
	case least > most:
		return fmt.Errorf("no delivery can have at least %s and at most %s", wording.Plural(least, "record"), wording.Number(most))
	case strings.ContainsAny(markerFor(p.Marker, "2000-01-01"), "{}*?"):
		return errors.New("a marker is a name such as _SUCCESS, {name}.done or {date}.done, with no other braces or wildcards")
	}
	return nil
}

func (p Policy) needsRecords() bool {
	return p.ExpectRecords != nil || p.MinRecords != nil || p.MaxRecords != nil
}

// recordRange is the least and most records that all the settings allow.
func (p Policy) recordRange() (least, most int64) {
	least, most = *cmp.Or(p.MinRecords, new(int64)), *cmp.Or(p.MaxRecords, new(int64(math.MaxInt64)))
	if p.ExpectRecords != nil {
		return max(least, *p.ExpectRecords), min(most, *p.ExpectRecords)
	}
	return least, most
}

func (p Policy) ignoresChecksums() bool { return strings.EqualFold(p.Checksums, NoChecksums) }

func (p Policy) needsChecksums() bool { return p.Checksums != "" && !p.ignoresChecksums() }

// checksumFile is "" unless a particular file was named.
func (p Policy) checksumFile() string {
	if !p.needsChecksums() || strings.EqualFold(p.Checksums, AnyChecksums) {
		return ""
	}
	return p.Checksums
}

func (p Policy) oldestAllowed(now time.Time) time.Time {
	limit := now.Add(-p.MaxAge)
	if p.MaxAge > 0 && limit.After(p.NewerThan) {
		return limit
	}
	return p.NewerThan
}
