package app

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/landing"
)

// LandingField is one field of a landing policy as text, for forms and the API. "" is its default.
type LandingField struct {
	Name, Label, Help, Example string

	text func(landing.Policy) string
	set  func(p *landing.Policy, text string) error
}

// LandingFields lists the fields in the order to show them.
var LandingFields = []LandingField{
	{
		"quiet_for", "Quiet for", "how long the files must stay the same; 70 s on NFS and SMB", "10s",
		func(p landing.Policy) string { return periodText(p.QuietFor) },
		func(p *landing.Policy, text string) (err error) {
			p.QuietFor, err = landing.ParsePeriod(text)
			return err
		},
	},
	{
		"marker", "Marker", "a file that the sender writes last, such as _SUCCESS or {name}.done", "none",
		func(p landing.Policy) string { return p.Marker },
		func(p *landing.Policy, text string) error {
			p.Marker = text
			return checkText("marker", text, MaxPathLength)
		},
	},
	{
		"checksums", "Checksums", "a list such as SHA256SUMS, auto to require any, or none to ignore them", "if present",
		func(p landing.Policy) string { return p.Checksums },
		func(p *landing.Policy, text string) error {
			p.Checksums = text
			return checkText("name", text, MaxPathLength)
		},
	},
	{
		"max_age", "No older than", "a period such as 20h, so that yesterday's files do not pass", "any age",
		func(p landing.Policy) string { return periodText(p.MaxAge) },
		func(p *landing.Policy, text string) (err error) {
			p.MaxAge, err = landing.ParsePeriod(text)
			return err
		},
	},
	{
		"newer_than", "Newer than", "a fixed time, such as 2026-03-31 06:00, in the server's zone", "any time",
		func(p landing.Policy) string {
			if p.NewerThan.IsZero() {
				return ""
			}
			return p.NewerThan.Format(time.RFC3339Nano)
		},
		func(p *landing.Policy, text string) (err error) {
			p.NewerThan, err = landing.ParseTime(text)
			return err
		},
	},
	{
		"expect_files", "Expected files", "how many files make a delivery", "any",
		func(p landing.Policy) string {
			if p.ExpectFiles == 0 {
				return ""
			}
			return strconv.Itoa(p.ExpectFiles)
		},
		func(p *landing.Policy, text string) error {
			n, err := parseCount(text)
			p.ExpectFiles = int(n)
			return err
		},
	},
	{
		"expect_records", "Expected records", "how many records make a delivery", "any",
		func(p landing.Policy) string {
			if p.ExpectRecords == nil {
				return ""
			}
			return strconv.FormatInt(*p.ExpectRecords, 10)
		},
		func(p *landing.Policy, text string) error {
			n, err := parseCount(text)
			p.ExpectRecords = &n
			return err
		},
	},
}

// LandingText returns the fields of a policy that are set, as text by name.
func LandingText(policy landing.Policy) map[string]string {
	texts := map[string]string{}
	for _, field := range LandingFields {
		text := field.text(policy)
		if text != "" {
			texts[field.Name] = text
		}
	}
	return texts
}

// ParseLanding is the reverse of LandingText.
func ParseLanding(texts map[string]string) (policy landing.Policy, err error) {
	known := map[string]bool{}
	for _, field := range LandingFields {
		known[field.Name] = true
		text := strings.TrimSpace(texts[field.Name])
		if text != "" {
			if err := field.set(&policy, text); err != nil {
				return policy, invalidf("landing", "%s: %v", field.Label, err)
			}
		}
	}
	for name := range texts {
		if !known[name] {
			return policy, invalidf("landing", "landing has no field %q", name)
		}
	}
	return policy, nil
}

// periodText formats a period without its zero parts: 20h, and not 20h0m0s.
func periodText(period time.Duration) string {
	if period == 0 {
		return ""
	}
	return strings.Replace(strings.Replace(period.String(), "m0s", "m", 1), "h0m", "h", 1)
}

func parseCount(text string) (int64, error) {
	n, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "", " ", "").Replace(text), 10, 64)
	if err != nil {
		return 0, errors.New("give a whole number")
	}
	return n, nil
}

func samePolicy(a, b landing.Policy) bool {
	a.NewerThan, b.NewerThan = a.NewerThan.UTC(), b.NewerThan.UTC()
	return reflect.DeepEqual(a, b)
}
