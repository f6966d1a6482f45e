// Package filename tells data files from temporary, hidden and companion files by their names alone.
package filename

import (
	"path/filepath"
	"strings"
)

// IsHidden reports whether a name starts with a dot.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") }

// IsData reports whether a listing includes the file at this relative, slash-separated path.
func IsData(path string) bool {
	names := strings.Split(path, "/")
	for _, folder := range names[:len(names)-1] {
		if folder != ".." && !IsDataFolder(folder) {
			return false
		}
	}
	return IsDataFile(names[len(names)-1])
}

// IsDataFolder reports whether a listing should enter a folder of this name.
func IsDataFolder(name string) bool {
	switch name {
	case "_spark_metadata", "__MACOSX", "lost+found", "$RECYCLE.BIN", "System Volume Information":
		return false
	}
	return !IsHidden(name) && !IsJobFolder(name)
}

// IsDataFile is false for the name of a hidden, temporary or companion file.
func IsDataFile(name string) bool {
	name = strings.ToLower(name)
	return !IsHidden(name) && !IsTemporary(name) && !IsMarker(name) &&
		!IsSplitManifest(name) && !IsChecksum(name) && !isSignature(name) && !IsParquetSummary(name)
}

// IsTemporary reports whether a lower-case name is that of an unfinished transfer, an editor's backup or a
// system's own file. For rsync's names, see [MayBeRsyncTemporary].
func IsTemporary(name string) bool {
	switch filepath.Ext(name) {
	case ".part", ".partial", ".filepart", ".crdownload", ".tmp", ".temp", ".swp", ".inprogress", "._copying_":
		return true
	}
	return IsSplitJournal(name) || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") ||
		IsJobFolder(name) || name == "thumbs.db" || name == "desktop.ini"
}

// FinalName is the name that the temporary file of a transfer gets once it is complete. It is "" for any
// other temporary file, such as an editor's.
func FinalName(name string) string {
	const rcloneSuffix = ".01234567"
	suffix := filepath.Ext(name)
	final := strings.TrimPrefix(strings.TrimSuffix(name, suffix), ".")
	inner := filepath.Ext(final)
	switch strings.ToLower(suffix) {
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
		// rsync's suffix is random, so one of only lower-case letters, as in .env.sample, is taken for a
		// word.
		if IsHidden(name) && len(suffix) == len(rsyncSuffix) && strings.Trim(suffix, ".abcdefghijklmnopqrstuvwxyz") != "" {
			return final
		}
	}
	return ""
}

// IsMarker reports whether a lower-case name is that of a file which signals the state of a delivery.
func IsMarker(name string) bool {
	switch filepath.Ext(name) {
	case ".done", ".ready", ".lock":
		return true
	}
	return name == "_success" || name == "_done" || name == "_ready" ||
		strings.HasPrefix(name, "_started_") || strings.HasPrefix(name, "_committed_")
}

const rsyncSuffix = ".XXXXXX"

// MayBeRsyncTemporary reports whether a name has the form .NAME.XXXXXX, under which rsync writes a file.
func MayBeRsyncTemporary(name string) bool {
	return IsHidden(name) && len(filepath.Ext(name[1:])) == len(rsyncSuffix)
}
