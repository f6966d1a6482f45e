package storage

import (
	"context"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// maxNearNames is the largest folder that is searched for a near match. Each of thousands of missing
// files in a larger one would cost as much as listing them all.
const maxNearNames = 2000

type noHintsKey struct{}

// WithoutHints has listings spend no time on why a path is missing, for a caller that tells nobody.
func WithoutHints(ctx context.Context) context.Context {
	return context.WithValue(ctx, noHintsKey{}, true)
}

// missing is the cause for a path that does not exist, with a near match if there is one.
func missing(ctx context.Context, v volume, path string) error {
	if ctx.Value(noHintsKey{}) == nil {
		if near := nearMatch(v, filepath.Clean(path)); near != "" {
			return Errorf(StatusMissing, "does not exist; did you mean %s?", near)
		}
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
	names, _ := h.names(maxNearNames + 1)
	if len(names) > maxNearNames {
		return ""
	}

	wanted := loosely(filepath.Base(path))
	best, fewest := "", min(len(wanted)/4, 3)+1
	for _, name := range names {
		// Beside its own name stands a file's compressed or unfinished form.
		edits := min(editDistance(wanted, loosely(name), fewest), 1+editDistance(wanted, loosely(strings.TrimSuffix(name, filepath.Ext(name))), fewest))
		if !filename.IsHidden(name) && (edits < fewest || edits == fewest && name < best) {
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
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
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
