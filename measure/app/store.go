package app

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Store is the database of a [Service]. A method that asks for one item that does not exist returns
// [ErrNotFound], and a write that finds no room returns [ErrDiskFull].
type Store interface {
	SourceReader
	SummaryStore
	RunReader
	DeliveryReader
	ReportReader
	ScheduleReader
	MetricsReader
	LoadSettingsReader
	EventReader
	ChannelStore
	IncidentReader
	// SignedIn reports whether a sign-in has that digest and expires after now.
	SignedIn(ctx context.Context, digest []byte, now time.Time) (bool, error)

	// Update runs change in a transaction, appends the events that change returns to the log, and returns
	// once all of it is on the disk. After an error nothing is stored, and returning no event is an error.
	// One change runs at a time, so a change that reads through the Store sees the state before itself.
	Update(ctx context.Context, change func(Tx) ([]Event, error)) error
	// UpdateProgress stores the progress of an active run, or what a listing showed. It appends no event
	// and does not wait for the disk, since a restart ends the run and the files can be listed again.
	UpdateProgress(ctx context.Context, change func(ProgressWriter) error) error
	// Prepare starts to encode files in the background, so that saving them later takes less time.
	Prepare(files Files) Files
}

// SourceReader reads sources and their current weights.
type SourceReader interface {
	Source(ctx context.Context, id int64) (Source, error)
	// Sources returns the sources that match, in order of name.
	Sources(ctx context.Context, filter Filter) ([]Source, error)
	SourceIDs(ctx context.Context, filter Filter) ([]int64, error)
	Groups(ctx context.Context) ([]Group, error)
	// CountedListings returns, by source ID, the ListingDigest of each source whose last run is a whole count.
	CountedListings(ctx context.Context) (map[int64]string, error)

	SourceStatus(ctx context.Context, id int64) (SourceStatus, error)
	SourceStatuses(ctx context.Context, filter Filter, sort string, page Page) ([]SourceStatus, error)
	SourceFiles(ctx context.Context, filter Filter) ([]SourceFiles, error)
	Inventory(ctx context.Context, filter Filter) (Inventory, error)
}

// RunReader reads runs and their files.
type RunReader interface {
	Run(ctx context.Context, id int64) (Run, error)
	// Runs lists those of one source, newest first.
	Runs(ctx context.Context, sourceID int64, page Page) (List[Run], error)
	// ActiveRuns returns the runs that have not ended, oldest first.
	ActiveRuns(ctx context.Context) ([]Run, error)
	// CountedFiles and EstimatedFiles list failures first, then files with findings, then the rest.
	CountedFiles(ctx context.Context, runID int64, page Page) ([]weight.FileCount, error)
	EstimatedFiles(ctx context.Context, runID int64, page Page) ([]weight.FileEstimate, error)
	// CurrentCountedFiles returns all the files of a source's current count, if it has one. What they point
	// to is shared, and must not be changed.
	CurrentCountedFiles(ctx context.Context, sourceID int64) ([]weight.FileCount, error)
}

// ReportReader reads reports.
type ReportReader interface {
	// ReportEntries lists the reports, newest first.
	ReportEntries(ctx context.Context, page Page) (List[ReportEntry], error)
	ReportEntry(ctx context.Context, id int64) (ReportEntry, error)
	Report(ctx context.Context, id int64) (report.Report, error)
	LastReport(ctx context.Context, scopeKey string) (report.Report, error)
	ReportByShareCode(ctx context.Context, code string) (report.Report, error)
}

// LoadSettingsReader reads what was saved for a group, or under "" for all sources together.
type LoadSettingsReader interface {
	// Rates is nil if none was saved.
	Rates(ctx context.Context, group string) (*RateSettings, error)
	// Schema is empty if none was saved.
	Schema(ctx context.Context, group string) (Schema, error)
	// Trial is nil if none was saved.
	Trial(ctx context.Context, group string) (*SavedTrial, error)
}

// EventReader reads the event log.
type EventReader interface {
	Events(ctx context.Context, query EventQuery) ([]Event, error)
	// LastEventID is 0 while the log is empty.
	LastEventID(ctx context.Context) (int64, error)
}

// Tx is a transaction of [Store.Update].
type Tx interface {
	SourceWriter
	RunWriter
	DeliveryWriter
	IncidentWriter
	ReportWriter
	ScheduleWriter
	SaveRates(group string, rates RateSettings) error
	SaveSchema(group string, schema Schema) error
	// SaveTrial takes nil to remove it.
	SaveTrial(group string, trial *SavedTrial) error
	// DeleteLoadSettings deletes a group's rates, schema and trial.
	DeleteLoadSettings(group string) error
	SignInWriter
	Pruner
	ChannelWriter
}

// SourceWriter changes sources. AddSource and UpdateSource may return [ErrNameTaken].
type SourceWriter interface {
	AddSource(source Source) (id int64, err error)
	// UpdateSource stores the fields that a user sets, and Mount.
	UpdateSource(source Source) error
	// ClearWeights takes from a source its last run, weights, ListingDigest and warnings. Its history stays.
	ClearWeights(sourceID int64) error
	// DeleteSources also deletes their runs and deliveries.
	DeleteSources(ids []int64) error
}

// ProgressWriter stores a run and its weights.
type ProgressWriter interface {
	// UpdateRun stores a run's state, error, details and times.
	UpdateRun(run Run) error
	AddEstimate(sourceID int64, estimate Estimate, files Files) error
	DeleteEstimate(runID int64) error
	AddCount(sourceID int64, count Count, files Files) error

	// CurrentWeights returns a source's estimate and count.
	CurrentWeights(sourceID int64) (Weights, error)
	// SetCurrentWeights takes 0 for a weight that the source is not to have. It clears [Source.FilesChanged].
	SetCurrentWeights(sourceID, estimateRunID, countRunID int64) error
	// SetFilesChanged does nothing unless weightRunID is still the [Source.WeightRunID].
	SetFilesChanged(sourceID, weightRunID int64, changed bool) error
	// SetDue stores when a source's next delivery is due, and when the clock is to check it. Either may be zero.
	SetDue(sourceID int64, dueAt, checkAt time.Time) error
	// SetCurrentTables stores which files a source's weight covers, so that a sum can count each once.
	SetCurrentTables(sourceID int64, files Files) error
}

// RunWriter starts and ends runs.
type RunWriter interface {
	ProgressWriter
	// AddRun also makes the run the last one of its source.
	AddRun(run Run) (id int64, err error)
	// EndActiveRuns gives that final state to every run that has not ended.
	EndActiveRuns(state State, at time.Time) error
	// SetLastSeen changes the source whose last run is runID, if there is one. A nil value stays as it is.
	SetLastSeen(runID int64, listingDigest, mount *string) error
}

// ReportWriter changes reports.
type ReportWriter interface {
	AddReport(r report.Report, scope, scopeKey string) (id int64, err error)
	SetCaption(reportID int64, caption Caption) error
	// SetShareCode takes "" for no share link.
	SetShareCode(reportID int64, code string) error
	DeleteReport(id int64) error
}

// SignInWriter changes the list of signed-in browsers.
type SignInWriter interface {
	AddSignIn(digest []byte, expires time.Time) error
	DeleteSignIn(digest []byte) error
	DeleteExpiredSignIns(now time.Time) error
}

// Files holds the per-file results behind an estimate or a count. At most one of its lists is set.
type Files struct {
	Estimated []weight.FileEstimate
	Counted   []weight.FileCount
	// Reused says that some of the results are the previous count's, which the Store has encoded already.
	Reused bool
	// Prepared is the encoded form that [Store.Prepare] made, or nil.
	Prepared any
}
