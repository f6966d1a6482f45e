package feed

// Pattern is a location with {date} in it.
type Pattern struct{ location string } // PENDING(pattern): this whole file.

// IsDated reports whether a location has {date} in it, with or without a spelling.
func IsDated(location string) bool { return false }

// ParsePattern refuses a location that is not dated, or whose spelling cannot be read.
func ParsePattern(location string) (Pattern, error) { return Pattern{location}, nil }

// Suggest returns location with {date} in place of the date, if the paths near it have dated names. Where
// the names can be read in several ways, it returns a location for each.
func Suggest(location string, paths []string) []string { return nil }
