package filename

import (
	"path/filepath"
	"slices"
	"strings"
)

// This file recognises the names of companions. A MayBe function matches names that a data file could have
// too, so the content has to decide.

const (
	splitJournalSuffix  = ".splitting"
	splitManifestSuffix = ".manifest.json"
)

// SplitJournal names the file that lies beside the parts of source until all of them are there.
func SplitJournal(source string) string { return "_" + source + splitJournalSuffix }

// SplitManifest names the file that lists the parts of source.
func SplitManifest(source string) string { return "_" + source + splitManifestSuffix }

// IsSplitJournal reports whether a name is one that [SplitJournal] gives.
func IsSplitJournal(name string) bool {
	return strings.HasPrefix(name, "_") && strings.HasSuffix(name, splitJournalSuffix)
}

// IsSplitManifest reports whether a name is one that [SplitManifest] gives.
func IsSplitManifest(name string) bool {
	return strings.HasPrefix(name, "_") && strings.HasSuffix(name, splitManifestSuffix)
}

// MayBeManifest matches a name that ends in manifest or manifest.json. Redshift's UNLOAD allows any
// prefix.
func MayBeManifest(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(name), ".json"), "manifest")
}

// AnyIsPartOf reports whether any of names could be a part of list, going by a shared prefix. list is the
// name of a manifest or a split journal.
func AnyIsPartOf(names []string, list string) bool {
	prefix := strings.TrimRight(list[:max(0, strings.LastIndex(list, "manifest"))], "._-")
	if IsSplitManifest(list) || IsSplitJournal(list) {
		prefix, _, _ = strings.Cut(list[1:], ".")
	}
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
}

// ListsParts reports whether a file of this name may show that the files beside it are incomplete.
func ListsParts(name string) bool { return MayBeManifest(name) || IsSplitJournal(name) }

// MayBeCompanion reports whether a file of this name may be evidence about the data beside it.
func MayBeCompanion(name string) bool {
	name = strings.ToLower(name)
	return ListsParts(name) || IsMarker(name) || IsChecksum(name) || MayBeChecksums(name) ||
		isSignature(name) || MayBeSignature(name) || IsParquetSummary(name)
}

// IsJobFolder matches the folders where Hadoop's file committer and S3A's magic committer keep uncommitted
// output.
func IsJobFolder(name string) bool { return name == "_temporary" || strings.HasPrefix(name, "__magic") }

// IsUnfinishedJob reports whether a path is one that a job keeps only until its output is complete.
func IsUnfinishedJob(path string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(path), "/"), IsJobFolder) || IsSplitJournal(filepath.Base(path))
}

func isAlgorithm(word string) bool {
	switch word {
	case "md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3", "sha3-224", "sha3-256", "sha3-384", "sha3-512", "blake2b":
		return true
	}
	return false
}

// isListWord matches words such as sha256sums, md5sum, b2sums and shasums256.
func isListWord(word string) bool {
	algorithm, rest, found := strings.Cut(word, "sum")
	return found && (isAlgorithm(algorithm) || algorithm == "sha" || algorithm == "b2") && strings.Trim(rest, "s0123456789") == ""
}

// ChecksumStem is the name of a list of checksums without the suffixes that say how it is encoded or signed.
func ChecksumStem(name string) string {
	for {
		suffix := filepath.Ext(name)
		switch strings.ToLower(suffix) {
		case ".txt", ".asc", ".b64", ".base64":
			name = strings.TrimSuffix(name, suffix)
		default:
			return name
		}
	}
}

// IsChecksum reports whether a lower-case name can only be that of a checksum list.
func IsChecksum(name string) bool {
	switch filepath.Ext(name) {
	case ".crc", ".crc32", ".sfv":
		return true
	}
	name = ChecksumStem(name)
	suffix := strings.TrimPrefix(filepath.Ext(name), ".")
	if isAlgorithm(suffix) || isListWord(suffix) {
		return true
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	return last == "checksum" || last == "checksums" || isListWord(name[strings.LastIndexAny(name, "_- ")+1:])
}

// MayBeChecksums matches names such as hashes.csv and orders_md5.txt.
func MayBeChecksums(name string) bool {
	name = strings.ToLower(name)
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '_' || r == '-' || r == ' ' }) {
		switch strings.TrimPrefix(word, "file") {
		case "hash", "hashes", "sums", "checksum", "checksums", "digest", "digests":
			return true
		}
		if isAlgorithm(word) || isListWord(word) {
			return true
		}
	}
	return false
}

// isSignature reports whether a lower-case name can only be that of a signature. A bare .sig may be a
// table, and .gpg is more often encrypted data, so both need another suffix before them.
func isSignature(name string) bool {
	suffix := filepath.Ext(name)
	signed := strings.TrimSuffix(name, suffix)
	switch suffix {
	case ".minisig", ".p7s", ".sigstore":
		return true
	case ".sig", ".sign":
		return IsChecksum(signed) || strings.Trim(filepath.Ext(signed), ".0123456789") != ""
	case ".gpg", ".pem":
		return IsChecksum(signed)
	}
	return false
}

// MayBeSignature matches the suffixes that signatures share with tables and with encrypted data.
func MayBeSignature(name string) bool {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".asc", ".gpg", ".pgp", ".sig", ".sign":
		return true
	}
	return false
}
