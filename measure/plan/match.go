package plan

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// index finds tables by name, from the strictest spelling to the loosest.
type index struct {
	names   []Name
	keys    [3]map[string][]int
	schemas map[string]bool
}

func spellings(name string) [3]string { return [3]string{name, strings.ToLower(name), squash(name)} }

func newIndex(names []Name) *index {
	x := &index{names: names, keys: [3]map[string][]int{{}, {}, {}}, schemas: map[string]bool{}}
	for i, name := range names {
		for _, text := range slices.Compact([]string{name.Table, name.String()}) {
			for level, key := range spellings(text) {
				x.keys[level][key] = append(x.keys[level][key], i)
			}
		}
		x.schemas[strings.ToLower(name.Schema)] = true
	}
	return x
}

// find gives every table that a name could mean, with or without a schema or database in front.
func (x *index) find(text string) []int {
	for qualifier := ""; text != ""; qualifier, text, _ = strings.Cut(text, ".") {
		for level, key := range spellings(text) {
			found := x.keys[level][key]
			// audit.area is not public.area, where audit is a schema too.
			if qualifier != "" && x.schemas[strings.ToLower(qualifier)] {
				found = filter(found, func(i int) bool { return !x.names[i].isQualified() })
			}
			if key != "" && len(found) > 0 {
				return found
			}
		}
	}
	return nil
}

const extensions = "csv tsv tab psv txt text dat data del out unl tbl copy dump bcp json jsonl ndjson xlsx xlsm xls parquet avro orc " +
	"gz gzip zst zstd bz2 xz zip tar tgz tbz2 txz"

// stem leaves out extensions, and the numbers that follow them in orders.csv.001.
func stem(name string) string {
	for rest := name; ; {
		dot := strings.LastIndexByte(rest, '.')
		if dot <= 0 {
			return name
		}
		extension := rest[dot+1:]
		if rest = rest[:dot]; oneOf(extension, extensions) {
			name = rest
		} else if !isDigits(extension) {
			return name
		}
	}
}

// namePatterns match what exports put round a table's name.
var namePatterns = sync.OnceValue(func() (p struct{ suffix, prefix, part, plainSuffix *regexp.Regexp }) {
	const parts = `part|chunk|split|shard|batch|block|file|page|sheet`
	const months = `jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|january|february|march|april|june|july|august|september|october|november|december`
	p.suffix = regexp.MustCompile(`(?i)(?:[-_. ]+(?:\(?\d+\)?|\d+t\d+z?|\d+z|\d+of\d+|(?:` + parts + `|p|v|q|c)\d+|(?:` + parts + `)[-_ ]?(?:\d+|a[a-z])|` +
		`\d+[-_ ]of[-_ ]\d+|(?:` + months + `)[-_ ]?\d+|export|extract|dump|full|data_table)|\d{4,})$`)
	p.prefix = regexp.MustCompile(`(?i)^(?:\d+|\d+t\d+z?|export|extract|dump)[-_. ]+`)
	p.part = regexp.MustCompile(`(?i)^(?:(?:` + parts + `|data)(?:[-_. ]*\d.*|-[mr]-\d+)?|[\d\-_. tz]*\d[\d\-_. tz]*|x[a-c][a-z]|.+=.*)$`)
	p.plainSuffix = regexp.MustCompile(`(?i)[-_. ]+(?:(?:` + parts + `)[-_ ]?\d+|(?:19|20)\d\d[-_]?[01]\d[-_]?[0-3]\d).*$`)
	return p
})

// maxAffixes is enough for a date, a time and a part number, each in pieces.
const maxAffixes = 12

// findFile takes dates and part numbers off a name, one at a time, so that the longest name wins.
func (x *index) findFile(name string) []int {
	if found := x.keys[1][strings.ToLower(name)]; len(found) > 0 {
		return x.find(name)
	}
	name = stem(name)
	for range maxAffixes {
		for text, tries := name, 0; tries < maxAffixes; tries++ {
			if found := x.find(text); len(found) > 0 {
				return found
			}
			shorter := namePatterns().suffix.ReplaceAllString(text, "")
			if shorter == text {
				break
			}
			text = shorter
		}
		shorter := namePatterns().prefix.ReplaceAllString(name, "")
		if shorter == name {
			break
		}
		name = shorter
	}
	return nil
}

// holder is the nearest folder, archive or workbook above a file whose name is not that of a part.
func (x *index) holder(file string) (folder string, found []int) {
	for folder = path.Dir(file); ; folder = path.Dir(folder) {
		name := path.Base(folder)
		if found = x.findFile(name); len(found) > 0 || folder == path.Dir(folder) || !namePatterns().part.MatchString(stem(name)) {
			return folder, found
		}
	}
}

// match gives the tables that each file could belong to. A source's name counts first, then the
// file's, then its folder's; a source or folder that holds files of several tables names none.
func (c *catalog) match(files []File) [][]int {
	x := newIndex(c.names)
	matches := make([][]int, len(files))
	inFolder, inSource := map[string][]int{}, map[string][]int{}
	remember := func(tables []int, more []int) []int {
		for _, i := range more {
			if len(tables) < 2 && !slices.Contains(tables, c.root(i)) {
				tables = append(tables, c.root(i))
			}
		}
		return tables
	}
	for i, file := range files {
		name := filepath.ToSlash(file.Path)
		folder := path.Dir(name)
		matches[i] = prefer(x.findFile(path.Base(name)), func(t int) bool { return strings.EqualFold(c.names[t].Schema, path.Base(folder)) })
		inFolder[folder], inSource[file.Source] = remember(inFolder[folder], matches[i]), remember(inSource[file.Source], matches[i])
	}
	for i, file := range files {
		if found := x.find(file.Source); len(found) > 0 && len(inSource[file.Source]) < 2 && (len(found) == 1 || len(matches[i]) != 1) {
			matches[i] = found
		} else if len(matches[i]) == 0 {
			name := filepath.ToSlash(file.Path)
			folder, found := x.holder(name)
			found = prefer(found, func(t int) bool { return strings.EqualFold(c.names[t].Schema, path.Base(path.Dir(folder))) })
			if others := inFolder[path.Dir(name)]; len(others) == 0 || len(others) == 1 && slices.Contains(found, others[0]) {
				matches[i] = found
			}
		}
	}
	for i, found := range matches {
		if len(found) < 2 {
			continue
		}
		// Partitions of one table leave no doubt about the table.
		roots := make([]int, len(found))
		for j, table := range found {
			roots[j] = c.root(table)
		}
		slices.Sort(roots)
		matches[i] = slices.Compact(roots)
	}
	return matches
}

// inferTables stands in for a schema: each name is a table, less what is plainly a date or a part.
func (c *catalog) inferTables(files []File) [][]int {
	matches := make([][]int, len(files))
	for i, file := range files {
		name := filepath.ToSlash(file.Path)
		for namePatterns().part.MatchString(stem(path.Base(name))) && strings.Contains(strings.TrimLeft(name, "./"), "/") {
			name = path.Dir(name)
		}
		table := stem(path.Base(name))
		if shorter := namePatterns().plainSuffix.ReplaceAllString(table, ""); shorter != "" {
			table = shorter
		}
		if file.Source != "" {
			table = file.Source
		}
		if matches[i] = c.byTable[strings.ToLower(table)]; matches[i] == nil {
			matches[i] = []int{c.add(Name{Table: table})}
		}
	}
	return matches
}
