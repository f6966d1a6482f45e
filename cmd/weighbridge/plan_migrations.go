package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/weighbridge/weighbridge/measure/input"
)

// listMigrations finds the SQL files below a folder, other than those that undo one, in the order of
// their numbers: V2__a.sql, V2.1__b.sql, V10__c.sql.
func listMigrations(folder string) ([]string, error) {
	names, err := doublestar.Glob(os.DirFS(folder), "**/*.[sS][qQ][lL]", doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors(), doublestar.WithNoFollow())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	undoes, digits := regexp.MustCompile(`(^|/)U\d[\d._]*__|(?i:(^|[/.]|\d[_-])(down|undo|rollback)\.sql$)`), regexp.MustCompile(`[._]?\d+`)
	if names = slices.DeleteFunc(names, func(name string) bool { return !input.IsData(name) || undoes.MatchString(name) }); len(names) == 0 {
		return nil, fmt.Errorf("%s holds no .sql files", folder)
	}
	order := map[string]string{}
	for _, name := range names {
		// The ~ puts a further number after any other text.
		order[name] = digits.ReplaceAllStringFunc(name, func(n string) string { return fmt.Sprintf("~%030s", strings.TrimLeft(n, "._")) })
	}
	slices.SortStableFunc(names, func(a, b string) int { return strings.Compare(order[a], order[b]) })
	for i, name := range names {
		names[i] = filepath.Join(folder, name)
	}
	return names, nil
}
