package app

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/database"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// The longest name and path that a source may have, in characters.
const (
	MaxNameLength = 200
	MaxPathLength = 4096
)

// Source is a name for a file, a folder or a glob, with optional format settings.
type Source struct {
	ID   int64
	Name string
	Path string
	// Newest weighs only the newest of the files that Path names.
	Newest bool
	Format dialect.Settings
	Group  string
	// Watch starts a run at each new delivery.
	Watch   bool
	Landing landing.Policy
	Expect  feed.Expect
	// Mount is the mount point of Path when the path was set, or at the last successful run.
	Mount string
	// ManagedFile is the sample or upload, relative to the data folder, that is deleted with the source.
	ManagedFile string
	CreatedAt   time.Time
	// LastRunID is 0 until the source is weighed with its present path and settings.
	LastRunID int64
	// ListingDigest is that of the last run that tried to count the source or, if the files did not
	// land, that run's LandingDigest.
	ListingDigest string
	// BaseVersion, if set, makes an edit fail with [ErrOutdated] unless the stored source has that [Source.Version].
	BaseVersion string
	// WeightRunID is the run that took the source's current weight, or 0 if it has none.
	WeightRunID int64
	// FilesChanged is set while the latest listing differs from the files of that weight.
	FilesChanged bool
	// Touched has, by path, the files that would pass for the Newest only because they were touched.
	Touched map[string]measure.Touch
}

// SourceStatus is a source with what is known of it under its present path and settings.
type SourceStatus struct {
	Source
	// LastRun has an empty Weights, since the source's estimate and count may come from two runs.
	LastRun *Run
	Weights
	DeliveryHealth
}

func (s Source) validate() error {
	if strings.TrimSpace(s.Path) == "" {
		return invalidf("path", "give the path of a file, a folder or a glob")
	}
	if _, isStorage := storage.DriverOf(s.Path); !isStorage && storage.IsURL(s.Path) && database.HasPassword(s.Path) {
		return invalidf("path", "this is a URL with a password, and a source is files; a database is named at the server's start, with --database")
	}
	if err := checkText("path", s.Path, MaxPathLength); err != nil {
		return err
	}
	if err := checkText("name", s.Name, MaxNameLength); err != nil {
		return err
	}
	return s.validateSettings()
}

func (s Source) validateSettings() error {
	if err := checkText("group", s.Group, MaxNameLength); err != nil {
		return err
	}
	if err := s.Landing.Validate(); err != nil {
		return invalidf("landing", "%v", err)
	}
	if err := s.Format.Validate(); err != nil {
		return invalidf("format", "%v", err)
	}
	_, err := ChangeExpect(s.Expect, nil)
	return err
}

func checkText(field, text string, maxLength int) error {
	switch {
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return invalidf(field, "the %s must be one line of UTF-8 text", field)
	case utf8.RuneCountInString(text) > maxLength:
		return invalidf(field, "the %s is longer than %d characters", field, maxLength)
	}
	return nil
}
