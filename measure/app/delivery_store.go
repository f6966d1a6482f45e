package app

import (
	"context"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// DeliveryReader reads deliveries. They are in order of date, or else of arrival. Only Deliveries gives those
// of an earlier path.
type DeliveryReader interface {
	// Deliveries returns a page, newest first, without their Layouts.
	Deliveries(ctx context.Context, sourceID int64, page Page) (List[Delivery], error)
	// DeliveryOn takes "" for the latest delivery.
	DeliveryOn(ctx context.Context, sourceID int64, date feed.Date) (Delivery, error)
	// LatestDeliveries returns, by source ID, the last n of each source, oldest first, without their Layouts.
	LatestDeliveries(ctx context.Context, sourceIDs []int64, n int) (map[int64][]Delivery, error)
	// RecentDeliveries returns the last n that have figures, oldest first, without their Layouts.
	RecentDeliveries(ctx context.Context, sourceID int64, n int) ([]feed.Delivery, error)
	// DeliveriesBefore is [DeliveryWriter.DeliveriesBefore].
	DeliveriesBefore(ctx context.Context, sourceID int64, d Delivery) ([]Delivery, error)
	// FailedDeliveries returns the last n that have a Failure, newest first.
	FailedDeliveries(ctx context.Context, sourceID int64, n int) ([]Delivery, error)
	// DateVersions returns the Version of each date.
	DateVersions(ctx context.Context, sourceID int64) (map[feed.Date]string, error)
	// DeliveryDates returns the dates that have a delivery, oldest first.
	DeliveryDates(ctx context.Context, sourceID int64) ([]feed.Date, error)
	DeliverySum(ctx context.Context, sourceID int64) (DeliverySum, error)
	Delivered(ctx context.Context, sourceID int64) (Delivered, error)
}

// DeliveryWriter stores deliveries.
type DeliveryWriter interface {
	// SaveDelivery adds a delivery, or replaces the one with its ID. It returns the ID.
	SaveDelivery(sourceID int64, d Delivery) (int64, error)
	Delivery(id int64) (Delivery, error)
	// LatestDelivery is the last one of a source's present path.
	LatestDelivery(sourceID int64) (Delivery, error)
	// RecentDeliveries is [DeliveryReader.RecentDeliveries].
	RecentDeliveries(sourceID int64, n int) ([]feed.Delivery, error)
	// DeliveriesBefore returns those with figures that come before d, oldest first, as many and with as many
	// Layouts as [feed.Expect.Judge] needs. d need not be stored.
	DeliveriesBefore(sourceID int64, d Delivery) ([]Delivery, error)
	// ShowLatestWarnings gives a source the warnings of its latest delivery.
	ShowLatestWarnings(sourceID int64) error
	// SetEarlierPath marks all of a source's deliveries as [Delivery.EarlierPath].
	SetEarlierPath(sourceID int64) error
	SaveDelivered(sourceID int64, delivered Delivered) error
	// SetTouched replaces [Source.Touched].
	SetTouched(sourceID int64, touched map[string]measure.Touch) error
}

// DeliverySum adds up the deliveries of a source's present path.
type DeliverySum struct {
	// Counted is how many are in Bytes and Records, which leave out the Failed ones.
	Counted, Failed int
	Bytes, Records  int64
}

// Delivered is what a source's deliveries have covered so far.
type Delivered struct {
	// Path and Newest are those under which the files were last taken in. Path is "" if they never were.
	Path   string
	Newest bool
	// Files is empty for a dated source, whose dates say which files are known.
	Files []DeliveredFile
	// PathSetAt is when the source was added or, if Edited, when its path or a format setting last changed.
	// SaveDelivered ignores both.
	PathSetAt time.Time
	Edited    bool
}

func (d Delivered) byPath() map[uint64]DeliveredFile {
	files := make(map[uint64]DeliveredFile, len(d.Files))
	for _, file := range d.Files {
		files[file.PathKey] = file
	}
	return files
}

// DeliveredFile is a file of an undated source, as it was last seen. Its fields are of fixed size, so that a
// folder of many files is quick to store.
type DeliveredFile struct {
	// PathKey and NameKey are hashes of its path and of the path's last part.
	PathKey, NameKey      uint64
	SizeBytes, ModifiedNS int64
	// Content is a hash of its bytes, or 0 if they were not read.
	Content uint64
	// DeliveryID is 0 for a file that is in no delivery.
	DeliveryID int64
}
