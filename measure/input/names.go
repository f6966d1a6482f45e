package input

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
	case "_temporary", "__MACOSX", "lost+found", "$RECYCLE.BIN", "System Volume Information":
		return false
	}
	return !isHidden(name)
}

// isDataFile is false for the files that accompany a delivery without being part of it.
func isDataFile(name string) bool {
	name = strings.ToLower(name)
	return !isHidden(name) && !isTemporary(name) && !isMarker(name) && !isChecksum(name)
}

// RoleOf is the role of the file at this relative, slash-separated path.
func RoleOf(path string) Role {
	if strings.Contains("/"+path, "/_temporary/") {
		return Temporary
	}
	return roleOf(path[strings.LastIndexByte(path, '/')+1:])
}

const rsyncSuffix = ".XXXXXX"

// roleOf also gives Data for the hidden files that have no bearing on a delivery.
func roleOf(name string) Role {
	switch name = strings.ToLower(name); {
	case isTemporary(name), isHidden(name) && len(filepath.Ext(name[1:])) == len(rsyncSuffix):
		return Temporary
	case isMarker(name):
		return Marker
	case isChecksum(name) && !isHidden(name) && filepath.Ext(name) != ".crc":
		return Checksums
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
	return isSplitJournal(name) || strings.HasPrefix(name, "~$") || strings.HasSuffix(name, "~") || name == "_temporary" || name == "thumbs.db" || name == "desktop.ini"
}

const splitJournalSuffix = ".splitting"

// SplitJournal names the file that lies beside the parts of source until all of them are there.
func SplitJournal(source string) string { return "_" + source + splitJournalSuffix }

func isSplitJournal(name string) bool {
	return strings.HasPrefix(name, "_") && strings.HasSuffix(name, splitJournalSuffix)
}

// IsUnfinishedJob reports whether a path is one that a job keeps only until its output is complete.
func IsUnfinishedJob(path string) bool {
	return strings.Contains("/"+filepath.ToSlash(path)+"/", "/_temporary/") || isSplitJournal(filepath.Base(path))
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
		strings.HasPrefix(name, "_") && strings.HasSuffix(name, ".manifest.json") ||
		strings.HasPrefix(name, "_started_") || strings.HasPrefix(name, "_committed_")
}

func isChecksum(name string) bool {
	switch filepath.Ext(name) {
	case ".md5", ".sha1", ".sha256", ".sha512", ".md5sum", ".sha1sum", ".sha256sum", ".sha512sum", ".crc":
		return true
	}
	switch strings.TrimSuffix(strings.TrimSuffix(name, ".txt"), "s") {
	case "md5sum", "sha1sum", "sha256sum", "sha512sum":
		return true
	}
	return false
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
