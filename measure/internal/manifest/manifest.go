// Package manifest reads the lists of parts that Redshift's UNLOAD and our own split write, and
// compares them with the files that are there.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

const (
	// MaxBytes is room for some 400,000 parts.
	MaxBytes = 64 << 20
	// HeadBytes is how much of a file [MayBe] examines.
	HeadBytes = 4 << 10
)

// errTable says that a file is data, although it has the name of a manifest.
var errTable = errors.New("it is not the JSON that UNLOAD writes")

// Part is a file that a manifest lists.
type Part struct {
	// URL is where the part was written, or just its name.
	URL string
	// SizeBytes and Records are nil unless they are stated. Records may include a header.
	SizeBytes, Records *int64
	Optional           bool
}

// MayBe reports whether a file with the name of a manifest also starts like one.
func MayBe(name string, head []byte) bool {
	const start = `{"entries"`
	head = bytes.Join(bytes.Fields(head[:min(len(head), HeadBytes)]), nil)
	isCutShort := len(head) > 0 && strings.HasPrefix(start, string(head))
	return filename.IsSplitManifest(name) || isCutShort ||
		bytes.HasPrefix(head, []byte("{")) && bytes.Contains(head, []byte(start[1:]))
}

func parse(name string, text []byte) ([]Part, error) {
	switch {
	case filename.IsSplitManifest(name):
		return parseSplit(text)
	case !MayBe(name, text):
		return nil, errTable
	}
	parts, err := parseUnload(text)
	// A JSON table may have an "entries" key too. It is a manifest only if it mentions S3 URLs.
	if strings.EqualFold(path.Ext(name), ".json") && !bytes.Contains(text, []byte(`"s3:`)) {
		return nil, errTable
	}
	return parts, err
}

func parseUnload(text []byte) (parts []Part, err error) {
	var m struct {
		Entries []struct {
			URL       string
			Mandatory *bool
			Meta      struct {
				ContentLength *int64 `json:"content_length"`
				RecordCount   *int64 `json:"record_count"`
			}
		}
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, err
	}
	for i, e := range m.Entries {
		if e.URL == "" {
			return nil, fmt.Errorf("entry %d has no url", i+1)
		}
		parts = append(parts, Part{
			URL:       e.URL,
			SizeBytes: e.Meta.ContentLength,
			Records:   e.Meta.RecordCount,
			Optional:  e.Mandatory != nil && !*e.Mandatory,
		})
	}
	return parts, nil
}

func parseSplit(text []byte) (parts []Part, err error) {
	var m struct {
		Blocks []struct {
			Path    string
			Records *int64
		}
		FileBytes []int64 `json:"file_bytes"`
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, err
	}
	if m.Blocks == nil {
		return nil, errors.New("it lists no blocks")
	}
	for i, b := range m.Blocks {
		part := Part{URL: b.Path, Records: b.Records}
		// The size is the better check, since a small part may be detected as another format than its
		// source was.
		if i < len(m.FileBytes) {
			part.SizeBytes = &m.FileBytes[i]
			part.Records = nil
		}
		parts = append(parts, part)
	}
	return parts, nil
}

// IsUnloadPart reports whether a name is one that UNLOAD gives to the parts of this manifest: the same
// prefix and then 0000_part_00, or 000 if it does not write in parallel.
func IsUnloadPart(name, manifestName string) bool {
	prefix, isUnload := strings.CutSuffix(manifestName, "manifest")
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	rest, _, _ = strings.Cut(rest, ".")
	slice, part, _ := strings.Cut(rest, "_part_")
	return isUnload && hasPrefix && (rest == "000" || slice != "" && part != "" && strings.Trim(slice+part, "0123456789") == "")
}
