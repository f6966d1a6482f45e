package storage

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// Driver describes one kind of storage that is named by URL. A storage's package passes its Driver to
// [Register] from an init function, so a program adds the storage by importing that package.
type Driver struct {
	// Name is what messages call the storage, such as "S3".
	Name string
	// HostName is what a redacted report calls the host part of a URL, such as "S3 bucket".
	HostName string
	Traits   Traits
	// New makes a Backend when the first of its locations is used. A Backend that follows a redirect or
	// a link must pass the target to allow, and fail with any error that allow returns.
	New func(allow func(location string) error) Backend
}

// Traits are what callers may assume of a storage. The zero value describes local files.
type Traits struct {
	// Slow says that each read is a request, so reads should be large and many should run at once.
	Slow bool
	// AtomicWrites says that a file appears whole or not at all, so it needs no quiet period.
	AtomicWrites bool
	// StableVersion says that every machine sees the same Identity.Version for a file.
	StableVersion bool
}

// Backend reads one kind of storage, and may be called from many goroutines. Its other methods get only
// locations that Normalize returned and that the caller is allowed to read.
type Backend interface {
	FS
	// Normalize takes a location that starts with scheme://, and gives the one spelling under which it is
	// listed and compared with served prefixes. It fails for a malformed location, and makes no request.
	Normalize(location string) (string, error)
	// Browse lists the data files and subfolders of one folder, in any order.
	Browse(ctx context.Context, folder string) ([]Child, error)
}

// drivers is keyed by scheme, and is written only while the program starts.
var drivers = map[string]Driver{}

// Register adds a storage under a URL scheme, given in lower case. Call it from an init function.
func Register(scheme string, driver Driver) {
	if _, taken := drivers[scheme]; taken {
		panic("storage: scheme " + scheme + " is registered twice")
	}
	drivers[scheme] = driver
}

// Schemes lists the registered URL schemes in alphabetical order.
func Schemes() []string { return slices.Sorted(maps.Keys(drivers)) }

// DriverOf finds the registered storage that a location is in. Any other location is a local path.
func DriverOf(location string) (driver Driver, found bool) {
	driver, found = drivers[schemeOf(location)]
	return driver, found
}

// TraitsOf gives the traits of the storage that a location is in.
func TraitsOf(location string) Traits { return drivers[schemeOf(location)].Traits }

// IsURL reports whether a location starts with scheme://, whatever the scheme. A registered scheme
// needs only one slash, since that is what cleaning a path leaves.
func IsURL(location string) bool {
	scheme := schemeOf(location)
	_, registered := drivers[scheme]
	return registered || scheme != "" && strings.HasPrefix(location[len(scheme):], "://")
}

// schemeOf gives the scheme before ":/" in lower case, or "". One letter is a Windows drive.
func schemeOf(location string) string {
	for i := range len(location) {
		c := location[i]
		isLetter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
		switch {
		case isLetter, i > 0 && strings.IndexByte("0123456789+-.", c) >= 0:
		case i > 1 && strings.HasPrefix(location[i:], ":/"):
			return strings.ToLower(location[:i])
		default:
			return ""
		}
	}
	return ""
}

// DescribeHost gives the HostName of a URL's storage if name is the host of that URL, and otherwise "".
func DescribeHost(url, name string) string {
	driver, _ := DriverOf(url)
	_, rest, _ := strings.Cut(url, "://")
	if !strings.HasPrefix(rest+"/", name+"/") {
		return ""
	}
	return driver.HostName
}
