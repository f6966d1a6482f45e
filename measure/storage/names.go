package storage

import (
	"path/filepath"
	"strings"
)

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// IsData reports whether a listing would take the file at this relative, slash-separated path.
func IsData(path string) bool {
	names := strings.Split(path, "/")
	for _, folder := range names[:len(names)-1] {
		if folder != ".." && !isDataFolder(folder) {
			return false
		}
	}
	return isDataFile(names[len(names)-1])
}

// isDataFolder reports whether a listing should enter a folder of this name.
func isDataFolder(name string) bool {
	switch name {
	case "_spark_metadata", "__MACOSX", "lost+found", "$RECYCLE.BIN", "System Volume Information":
		return false
	}
	return !isHidden(name) && !isJobFolder(name)
}

// isDataFile is false for the files that accompany a delivery without being part of it.
func isDataFile(name string) bool {
	name = strings.ToLower(name)
	return !isHidden(name) && !isTemporary(name) && !isMarker(name) && !IsSplitManifest(name) && !isChecksum(name) && !isSignature(name)
}

// RoleOf is the role of the file at this relative, slash-separated path, if a listing does not take it.
func RoleOf(path string) Role {
	start := strings.LastIndexByte(path, '/') + 1
	role := roleOf(path[start:])
	switch {
	case IsUnfinishedJob(path):
		return Temporary
	case role != Temporary && !IsData(path[:start]+"a"):
		return Data
	}
	return role
}

const rsyncSuffix = ".XXXXXX"

// roleOf is for a file that a listing does not take. It gives Data if that has no bearing on a delivery.
func roleOf(name string) Role {
	switch name = strings.ToLower(name); {
	case isTemporary(name), isHidden(name) && len(filepath.Ext(name[1:])) == len(rsyncSuffix):
		return Temporary
	case isMarker(name):
		return Marker
	case isHidden(name), filepath.Ext(name) == ".crc":
		return Data
	case IsSplitManifest(name):
		return Manifest
	case isChecksum(name):
		return Checksums
	case MayBeManifest(name), MayBeChecksums(name):
		return Undecided
	default:
		return Data
	}
}

// isTemporary leaves rsync's files to isHidden: their names start with a dot.
func isTemporary(name string) bool {
	switch filepath.Ext(name) {
	case ".part", ".partial", ".filepart", ".crdownload", ".tmp", ".temp", ".swp", ".inprogress", "._copying_":
		return true
	}
	return IsSplitJournal(name) || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") || isJobFolder(name) || name == "thumbs.db" || name == "desktop.ini"
}

// FinalName is the name that the temporary file of a transfer takes once it is whole. It is "" for
// any other, such as an editor's.
func FinalName(name string) string {
	const rcloneSuffix = ".01234567"
	suffix := filepath.Ext(name)
	final := strings.TrimPrefix(strings.TrimSuffix(name, suffix), ".")
	switch inner := filepath.Ext(final); strings.ToLower(suffix) {
	case ".partial":
		if len(inner) == len(rcloneSuffix) && strings.Trim(inner, ".0123456789abcdef") == "" {
			return strings.TrimSuffix(final, inner)
		}
		return final
	case ".part", ".filepart", ".crdownload", ".inprogress", "._copying_":
		return final
	case ".tmp", ".temp":
		if inner != "" {
			return final
		}
	default:
		// Unlike the end of .env.sample, rsync's is random.
		if isHidden(name) && len(suffix) == len(rsyncSuffix) && strings.Trim(suffix, ".abcdefghijklmnopqrstuvwxyz") != "" {
			return final
		}
	}
	return ""
}

func isMarker(name string) bool {
	switch filepath.Ext(name) {
	case ".done", ".ready", ".lock":
		return true
	}
	return name == "_success" || name == "_done" || name == "_ready" ||
		strings.HasPrefix(name, "_started_") || strings.HasPrefix(name, "_committed_")
}

// CommonFolder is the deepest folder that holds all of some files. It ends with a separator, or is "".
func CommonFolder(paths []string) (folder string) {
	for i, path := range paths {
		if i == 0 {
			folder, _ = filepath.Split(path)
		}
		for !strings.HasPrefix(path, folder) {
			folder, _ = filepath.Split(folder[:len(folder)-1])
		}
	}
	return folder
}
