package storage

import (
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// RoleOf gives the role of a file that a listing leaves out of the data. The path is relative and
// slash-separated. Data here means that the file has no bearing on a delivery.
func RoleOf(path string) Role {
	start := strings.LastIndexByte(path, '/') + 1
	role := roleOf(path[start:])
	switch {
	case filename.IsUnfinishedJob(path):
		return Temporary
	case role != Temporary && !filename.IsData(path[:start]+"a"):
		return Data
	}
	return role
}

// roleOf is RoleOf for a name with no folder.
func roleOf(name string) Role {
	name = strings.ToLower(name)
	switch {
	case filename.IsTemporary(name), filename.MayBeRsyncTemporary(name):
		return Temporary
	case filename.IsMarker(name):
		return Marker
	case filename.IsHidden(name), filepath.Ext(name) == ".crc":
		return Data
	case filename.IsSplitManifest(name):
		return Manifest
	case filename.IsChecksum(name):
		return Checksums
	case filename.MayBeManifest(name), filename.MayBeChecksums(name):
		return Undecided
	default:
		return Data
	}
}
