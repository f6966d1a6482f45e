package weight

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// TableID is equal for two paths that lead to the same table of the same version of a file.
type TableID struct {
	// file is the storage's node, or the path where the storage has no nodes. A node alone is not
	// enough, since a filesystem gives the node of a deleted file to the next new one.
	file                  string
	sizeBytes, modifiedNS int64
	member, jsonKey       string
}

// IdentifyTable names a table of the file at path. The member is an archive member or a sheet; with
// no member and no JSON key, the table is the whole file.
func IdentifyTable(path string, identity storage.Identity, member, jsonKey string) TableID {
	return TableID{cmp.Or(identity.Node, path), identity.SizeBytes, identity.ModifiedNS, member, jsonKey}
}

// Table is a weighed table in the compact form that [FindOverlap] compares. The server stores this
// form, so its JSON and its keys must not change.
type Table struct {
	// PathKey is a digest of the file's path, and VersionKey a digest of the file in its [TableID].
	PathKey    int64 `json:"p"`
	VersionKey int64 `json:"i"`
	// Part is the member, sheet or JSON key, "$" for the outermost records of JSON, or "" for the whole file.
	Part      string `json:"part,omitempty"`
	FileBytes int64  `json:"f"`
	Bytes     int64  `json:"b"`
	Records   int64  `json:"r"`
	// ExpandedBytes is not stored, so a sum of stored tables has no unpacked size.
	ExpandedBytes int64 `json:"-"`
}

// NewTable describes a file, member or sheet that has a weight.
func NewTable(file *Outcome, figures *Figures) Table {
	path := file.File()
	id := IdentifyTable(path, file.Identity, file.Member, file.Format.JSONKey)
	part := id.member + id.jsonKey
	// The outermost records of JSON do not cover those under a key, as a whole archive covers its members.
	isJSON := file.Format.Kind == dialect.JSON || file.Format.Kind == dialect.JSONLines
	if part == "" && isJSON && !strings.Contains(file.Format.Packing, "tar") {
		part = "$"
	}
	return Table{
		PathKey:       digest(path),
		VersionKey:    digest(id.file, id.sizeBytes, id.modifiedNS),
		Part:          part,
		FileBytes:     id.sizeBytes,
		Bytes:         figures.Bytes,
		Records:       figures.Records,
		ExpandedBytes: figures.ExpandedBytes,
	}
}

func digest(name string, numbers ...int64) int64 {
	text := append(make([]byte, 0, 256), name...)
	for _, n := range numbers {
		text = strconv.AppendInt(append(text, ' '), n, 10)
	}
	sum := sha256.Sum256(append(text, '\n'))
	return int64(binary.BigEndian.Uint64(sum[:]))
}
