package storage

import (
	"context"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// maxSuggestionNames is the size of the largest folder that is searched for a similar name. In a larger
// one, each of thousands of missing files would cost as much as listing them all.
const maxSuggestionNames = 2000

type noHintsKey struct{}

// WithoutHints makes listings skip the search for a similar name when a path is missing. It is for callers
// that never show the error.
func WithoutHints(ctx context.Context) context.Context {
	return context.WithValue(ctx, noHintsKey{}, true)
}

// missingError reports a path that does not exist, and suggests a similar one if there is any.
func missingError(ctx context.Context, v volume, path string) error {
	if ctx.Value(noHintsKey{}) == nil {
		near := suggestPath(v, filepath.Clean(path))
		if near != "" {
			return Errorf(StatusMissing, "does not exist; did you mean %s?", near)
		}
	}
	return Errorf(StatusMissing, "does not exist; check the path")
}

// suggestPath replaces each missing name in a path with the most similar name in its folder. It returns ""
// if some name has nothing similar.
func suggestPath(v volume, path string) string {
	_, err := v.stat(path)
	if err == nil {
		return path
	}
	if !isMissing(err) || path == filepath.Dir(path) {
		return ""
	}
	folder := suggestPath(v, filepath.Dir(path))
	if folder == "" {
		return ""
	}
	h, err := v.open(folder)
	if err != nil {
		return ""
	}
	defer func() { _ = h.Close() }()
	names, _ := h.Names(maxSuggestionNames + 1)
	if len(names) > maxSuggestionNames {
		return ""
	}

	wanted := foldName(filepath.Base(path))
	var best string
	fewest := min(len(wanted)/4, 3) + 1
	for _, name := range names {
		// One more suffix, as in a.csv.gz or a.csv.part, counts as a single edit.
		stem := strings.TrimSuffix(name, filepath.Ext(name))
		edits := min(editDistance(wanted, foldName(name), fewest), 1+editDistance(wanted, foldName(stem), fewest))
		if !filename.IsHidden(name) && (edits < fewest || edits == fewest && name < best) {
			best, fewest = name, edits
		}
	}
	near := filepath.Join(folder, best)
	if best != "" && near != path {
		return near
	}
	return ""
}

// foldName removes differences of letter case and of Unicode normalization.
func foldName(name string) []rune { return []rune(strings.ToLower(norm.NFC.String(name))) }

// editDistance is the Levenshtein distance. For a distance above limit it may return any number above
// limit.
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
