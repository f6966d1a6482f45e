package archive

import "time"

// Work is about how long one thread takes to unpack and count some text. It depends on nothing but its arguments, so
// that an estimate which goes by it can be repeated. The rates are in nanoseconds for a byte, and were fitted to
// counts of CSV on one core.
func Work(p Packing, storedBytes, expandedBytes int64) time.Duration {
	perStored, perExpanded := 0.0, 0.4
	switch p {
	case Gzip, Zip:
		perStored, perExpanded = 4, 0.7
	case Zstd, Lz4:
		perStored = 2.5
	case Xz:
		perStored, perExpanded = 55, 1.5
	case Bzip2:
		perStored, perExpanded = 50, 17
	default:
	}
	return time.Duration(min(perStored*float64(storedBytes)+perExpanded*float64(expandedBytes), 1<<50))
}
