package storage

import (
	"path/filepath"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// RoleOf is the role of the file at this relative, slash-separated path, if a listing does not take it.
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

// roleOf is for a file that a listing does not take. It gives Data if that has no bearing on a delivery.
func roleOf(name string) Role {
	switch name = strings.ToLower(name); {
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
