package weight

import (
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// Current is a source's best figure, and how far that figure can be trusted. [Decide] makes one.
type Current struct {
	// Figures is nil if the source has no weight; Failures then says why.
	*Figures
	// Counted is set if Figures come from a count. An estimate of small files is Exact but not Counted.
	Counted bool
	TakenAt time.Time
	// Estimate is the sampled estimate of the same files as a count, if there is one.
	Estimate *Figures

	// Files includes the FailedFiles, which Figures leave out.
	Files, FailedFiles int
	// FilesInDoubt have an ambiguous finding.
	FilesInDoubt int
	// UnopenedFiles are in an estimate without having been opened.
	UnopenedFiles int
	// Failures say why the source, or some of its files, have no weight.
	Failures []Failure

	// Stale is why Figures may be out of date, or "".
	Stale Staleness
	// Unchecked is set if the files could not be listed, so a change to them would have gone unnoticed.
	Unchecked bool
}

// Partial reports whether the source has a weight that leaves out some of its files.
func (c Current) Partial() bool { return c.Figures != nil && c.FailedFiles > 0 }

// InDoubt reports whether another plausible reading of a file would give another figure.
func (c Current) InDoubt() bool { return c.FilesInDoubt > 0 }

// Cause is the first reason why a source has no weight.
func (c Current) Cause() Failure {
	if len(c.Failures) == 0 {
		return Failure{Status: StatusNotWeighed}
	}
	return c.Failures[0]
}

// UncheckedReason says what [Current.Unchecked] means for a source.
const UncheckedReason = "its files could not be listed in time, so they may have changed since it was weighed"

// Staleness is why a weight may be out of date.
type Staleness string

// The kinds of staleness, as they appear in JSON.
const (
	FilesChanged  Staleness = "files_changed"
	Overdue       Staleness = "overdue"
	LastRunFailed Staleness = "last_run_failed"
)

// Reason explains a staleness in a clause about the source. It is "" for a weight that is not stale.
func (s Staleness) Reason() string {
	switch s {
	case FilesChanged:
		return "its files have changed since it was weighed, or are gone; weigh it again"
	case Overdue:
		return "a new delivery is overdue, so its figures are those of an older one"
	case LastRunFailed:
		return "its last run failed, so its figures may be out of date"
	default:
		return ""
	}
}

// Failure is why a file or a source has no weight. Path and Message may be empty.
type Failure struct {
	Path    string
	Status  storage.Status
	Message string
}

// The statuses of a [Failure] that belongs to a whole source. A file's failure has the file's status.
const (
	StatusNotWeighed  storage.Status = "not_weighed"
	StatusFailed      storage.Status = "failed"
	StatusNotLanded   storage.Status = "not_landed"
	StatusUnfinished  storage.Status = "unfinished"
	StatusCancelled   storage.Status = "cancelled"
	StatusInterrupted storage.Status = "interrupted"
)

// Facts is what a caller knows about a source. Any field may be left out: a page lists no files,
// for example, so it gives no Listing and relies on ChangeSeen.
type Facts struct {
	Count       *CountTotal
	CountedAt   time.Time
	Estimate    *EstimateTotal
	EstimatedAt time.Time
	// SameFiles is set if Count and Estimate read the same versions of the same files.
	SameFiles bool
	// Outcomes are those of the files in Count or, if there is no count, in Estimate.
	Outcomes []Outcome

	LastRun RunResult
	// Overdue is set if a newer delivery should have been weighed by now.
	Overdue bool
	// Listing is the source's files as they are now. It is compared with Outcomes.
	Listing *Listing
	// ChangeSeen is set if an earlier listing differed from the weighed files. A Listing overrules it.
	ChangeSeen bool
}

// RunResult is how a source's last run went. The zero value is a run that succeeded, or no run.
type RunResult struct {
	// Status is why the run has not weighed all the files, and Error is the run's own message.
	Status storage.Status
	Error  string
	// Failed is set if the run ended in an error, and not if it is under way or was stopped.
	Failed bool
}

// Listing is the result of listing a source's files.
type Listing struct {
	Entries []storage.Entry
	Err     error
}

// Decide chooses a source's current weight. A count outranks an estimate even if every file of the
// count failed, because the count read what the estimate only sampled.
func Decide(facts Facts) Current {
	var c Current
	switch {
	case facts.Count != nil:
		count := facts.Count
		c = Current{
			Figures: count.Figures(), Counted: count.Weight != nil, TakenAt: facts.CountedAt,
			Files: count.Files, FailedFiles: count.Failed, FilesInDoubt: count.InDoubt,
			Estimate: facts.testedEstimate(),
		}
	case facts.Estimate != nil:
		estimate := facts.Estimate
		c = Current{
			Figures: estimate.Figures(), TakenAt: facts.EstimatedAt,
			Files: estimate.Files, FailedFiles: estimate.Failed, FilesInDoubt: estimate.InDoubt,
			UnopenedFiles: estimate.Unopened,
		}
	}
	c.Failures = facts.failures(c)
	if c.Figures != nil {
		c.Stale = facts.staleness(c)
		c.Unchecked = facts.Listing != nil && facts.Listing.Err != nil
	}
	return c
}

// testedEstimate returns the estimate if it was sampled and covers just what the count does. An
// archive can be the same file in both and still have a broken member that only the count found.
func (f *Facts) testedEstimate() *Figures {
	if !f.SameFiles || f.Count.Weight == nil || f.Estimate == nil || f.Estimate.Approximation == nil {
		return nil
	}
	if f.Estimate.Exact || f.Estimate.Failed != f.Count.Failed {
		return nil
	}
	return f.Estimate.Figures()
}

func (f *Facts) failures(c Current) []Failure {
	var failures []Failure
	for i := range f.Outcomes {
		file := &f.Outcomes[i]
		if file.Status != storage.StatusOK {
			failures = append(failures, Failure{file.Path, file.Status, file.Error})
		}
	}
	switch {
	case failures != nil:
		return failures
	case c.Figures == nil && f.LastRun.Status != "":
		return []Failure{{Status: f.LastRun.Status, Message: f.LastRun.Error}}
	case c.FailedFiles > 0:
		return []Failure{{Status: StatusFailed}}
	case c.Figures == nil:
		return []Failure{{Status: StatusNotWeighed}}
	default:
		return nil
	}
}

func (f *Facts) staleness(c Current) Staleness {
	switch {
	// A run also fails when only some of its files do, and the figures are then that run's own.
	case f.LastRun.Failed && c.FailedFiles == 0:
		return LastRunFailed
	case f.filesChanged():
		return FilesChanged
	case f.Overdue:
		return Overdue
	default:
		return ""
	}
}

func (f *Facts) filesChanged() bool {
	if f.Listing == nil || f.Listing.Err != nil {
		return f.ChangeSeen
	}
	return ListingDiffers(f.Outcomes, f.Listing.Entries)
}

// ListingDiffers reports whether a weighed file has changed or gone, a failed file has changed, or a
// new file has come.
func ListingDiffers(outcomes []Outcome, entries []storage.Entry) bool {
	tried := make(map[string]storage.Identity, len(outcomes))
	folderVersions := map[string]string{}
	for i := range outcomes {
		tried[outcomes[i].File()] = outcomes[i].Identity
		if outcomes[i].FolderVersion != "" {
			folderVersions[outcomes[i].File()] = outcomes[i].FolderVersion
		}
	}
	listed := make(map[string]storage.Identity, len(entries))
	for _, entry := range entries {
		identity, wasTried := tried[entry.Path]
		if !wasTried || folderVersions[entry.Path] != entry.FolderVersion {
			return true
		}
		if entry.Err != nil {
			continue
		}
		// A file that could not be opened has no identity to compare.
		if identity != (storage.Identity{}) && identity != entry.Identity {
			return true
		}
		listed[entry.Path] = entry.Identity
	}
	return slices.ContainsFunc(WeighedFiles(outcomes), func(file FileVersion) bool {
		identity, ok := listed[file.Path]
		return !ok || identity != file.Identity
	})
}

// FileVersion is a file as it was when it was weighed.
type FileVersion struct {
	Path     string
	Identity storage.Identity
}

// WeighedFiles lists the files that have a weight. An archive is listed once, since an estimate may
// give one outcome for it where a count gives one for each member.
func WeighedFiles(outcomes []Outcome) []FileVersion {
	files := make([]FileVersion, 0, len(outcomes))
	previous := ""
	for i := range outcomes {
		outcome := &outcomes[i]
		path := outcome.File()
		if outcome.Status == storage.StatusOK && path != previous {
			files = append(files, FileVersion{path, outcome.Identity})
			previous = path
		}
	}
	return files
}
