package columns

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// nameRule is what a database allows as a name.
type nameRule struct {
	maxBytes, maxCharacters int
	maxRune                 rune
	// reserved are the columns that the database adds to every table.
	reserved []string
}

var (
	postgresNames = nameRule{63, 63, unicode.MaxRune, []string{"tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"}}
	mysqlNames    = nameRule{3 * 64, 64, 0xffff, []string{"db_row_id", "db_trx_id", "db_roll_ptr", "fts_doc_id"}}
	// tableNames suits both.
	tableNames = nameRule{63, 63, 0xffff, nil}
)

// fit cuts a name to leave room for an ASCII suffix. Line breaks and other characters that do not show become spaces.
func (r nameRule) fit(name, suffix string) string {
	name = strings.TrimSpace(strings.Map(func(c rune) rune {
		switch {
		case !unicode.IsGraphic(c):
			return ' '
		case c > r.maxRune:
			return '_'
		}
		return c
	}, name))
	characters := 0
	for i, c := range name {
		characters++
		if characters+len(suffix) > r.maxCharacters || i+utf8.RuneLen(c)+len(suffix) > r.maxBytes {
			return strings.TrimSpace(name[:i])
		}
	}
	return cmp.Or(name, "_")
}

// uniqueNames numbers the names that repeat in any letter case. A name that needs no change is never given to another.
func uniqueNames(wanted []string, rules ...nameRule) []string {
	taken := map[string]bool{}
	for _, rule := range rules {
		for _, name := range rule.reserved {
			taken[name] = true
		}
	}
	fit := func(name, suffix string) string {
		for _, rule := range rules {
			name = rule.fit(name, suffix)
		}
		return name + suffix
	}
	take := func(name string) bool {
		key := strings.ToLower(name)
		isFree := !taken[key]
		taken[key] = true
		return isFree
	}
	names := make([]string, len(wanted))
	for i, name := range wanted {
		if name == fit(name, "") && take(name) {
			names[i] = name
		}
	}
	repeats := map[string]int{}
	for i := range wanted {
		if names[i] != "" {
			continue
		}
		base := fit(wanted[i], "")
		names[i] = base
		for !take(names[i]) {
			repeats[base]++
			names[i] = fit(base, "_"+strconv.Itoa(repeats[base]+1))
		}
	}
	return names
}
