package input

import (
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// missing is the cause for a path that does not exist, with a near match if there is one.
func missing(v volume, path string) error {
	if near := nearMatch(v, filepath.Clean(path)); near != "" {
		return Errorf(StatusMissing, "does not exist; did you mean %s?", near)
	}
	return Errorf(StatusMissing, "does not exist; check the path")
}

// nearMatch mends each name along a path that is not there. It returns "" if one cannot be mended.
func nearMatch(v volume, path string) string {
	if _, err := v.stat(path); !isMissing(err) || path == filepath.Dir(path) {
		if err != nil {
			return ""
		}
		return path
	}
	folder := nearMatch(v, filepath.Dir(path))
	if folder == "" {
		return ""
	}
	h, err := v.open(folder)
	if err != nil {
		return ""
	}
	defer func() { _ = h.close() }()
	names, _ := h.names()

	wanted := loosely(filepath.Base(path))
	best, fewest := "", min(len(wanted)/4, 3)+1
	for _, name := range names {
		// Beside its own name stands a file's compressed or unfinished form.
		edits := min(editDistance(wanted, loosely(name), fewest), 1+editDistance(wanted, loosely(strings.TrimSuffix(name, filepath.Ext(name))), fewest))
		if !isHidden(name) && (edits < fewest || edits == fewest && name < best) {
			best, fewest = name, edits
		}
	}
	if near := filepath.Join(folder, best); best != "" && near != path {
		return near
	}
	return ""
}

// loosely evens out letter case, and the two ways to write an accent.
func loosely(name string) []rune { return []rune(strings.ToLower(norm.NFC.String(name))) }

// editDistance is Levenshtein's, or anything above limit if that is.
func editDistance(a, b []rune, limit int) int {
	if len(a) > len(b)+limit || len(b) > len(a)+limit {
		return limit + 1
	}
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
