package plan

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// nameIndex finds tables by name, from the strictest spelling to the loosest.
type nameIndex struct {
	names   []Name
	keys    [3]map[string][]int
	schemas map[string]bool
}

func spellings(name string) [3]string {
	return [3]string{name, strings.ToLower(name), normalizeName(name)}
}

func newNameIndex(names []Name) *nameIndex {
	x := &nameIndex{names: names, keys: [3]map[string][]int{{}, {}, {}}, schemas: map[string]bool{}}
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
func (x *nameIndex) find(text string) []int {
	for qualifier := ""; text != ""; qualifier, text, _ = strings.Cut(text, ".") {
		for level, key := range spellings(text) {
			found := x.keys[level][key]
			// If audit is a known schema, audit.area must not match public.area.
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

const extensions = "csv tsv tab psv txt text dat data del out unl tbl copy dump bcp json jsonl ndjson " +
	"xlsx xlsm xls parquet avro orc gz gzip zst zstd bz2 xz lz4 zip tar tgz tbz2 txz"

// stem is a file's name without its extensions, and without a number after them as in orders.csv.001.
func stem(name string) string {
	for rest := name; ; {
		dot := strings.LastIndexByte(rest, '.')
		if dot <= 0 {
			return name
		}
		extension := rest[dot+1:]
		rest = rest[:dot]
		if oneOf(extension, extensions) {
			name = rest
		} else if !isDigits(extension) {
			return name
		}
	}
}

// namePatterns match the dates, part numbers and words that exports add to a table's name.
var namePatterns = sync.OnceValue(func() (p struct{ suffix, prefix, part, plainSuffix *regexp.Regexp }) {
	const parts = `part|chunk|split|shard|batch|block|file|page|sheet`
	const months = `jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|` +
		`january|february|march|april|june|july|august|september|october|november|december`
	p.suffix = regexp.MustCompile(`(?i)(?:[-_. ]+(?:\(?\d+\)?|\d+t\d+z?|\d+z|\d+of\d+|` +
		`(?:` + parts + `|p|v|q|c)\d+|(?:` + parts + `)[-_ ]?(?:\d+|a[a-z])|` +
		`\d+[-_ ]of[-_ ]\d+|\d{0,2}(?:` + months + `)[-_ ]?\d+|export|extract|dump|full|data_table)|\d{4,})$`)
	p.prefix = regexp.MustCompile(`(?i)^(?:\d+|\d+t\d+z?|export|extract|dump)[-_. ]+`)
	p.part = regexp.MustCompile(`(?i)^(?:(?:` + parts + `|data)(?:[-_. ]*\d.*|-[mr]-\d+)?|[\d\-_. tz]*\d[\d\-_. tz]*|x[a-c][a-z]|.+=.*)$`)
	p.plainSuffix = regexp.MustCompile(`(?i)[-_. ]+(?:(?:` + parts + `)[-_ ]?\d+|(?:19|20)\d\d[-_]?[01]\d[-_]?[0-3]\d|` +
		`[0-3]?\d[-_.]?(?:[0-3]\d|` + months + `)[-_.]?(?:19|20)\d\d).*$`)
	return p
})

// maxAffixes is the most prefixes or suffixes to strip from a file's name: enough for the pieces of a
// date, a time and a part number.
const maxAffixes = 12

// findFile finds the tables for a file's name. It strips dates and part numbers one at a time, so the
// longest matching table name wins.
func (x *nameIndex) findFile(name string) []int {
	found := x.keys[1][strings.ToLower(name)]
	if len(found) > 0 {
		return x.find(name)
	}
	name = stem(name)
	for range maxAffixes {
		for text, tries := name, 0; tries < maxAffixes; tries++ {
			found := x.find(text)
			if len(found) > 0 {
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

// findByFolder finds the tables that are named by the folder, archive or workbook above a file. It skips
// folders with names such as part-001.
func (x *nameIndex) findByFolder(file string) (folder string, found []int) {
	for folder = path.Dir(file); ; folder = path.Dir(folder) {
		name := path.Base(folder)
		found = x.findFile(name)
		if len(found) > 0 || folder == path.Dir(folder) || !namePatterns().part.MatchString(stem(name)) {
			return folder, found
		}
	}
}

// match gives the tables that each file could belong to. It tries the source's name, then the file's,
// then the folder's. The name of a source or folder that holds files of several tables is ignored.
func (c *catalog) match(files []File) [][]int {
	x := newNameIndex(c.names)
	matches := make([][]int, len(files))
	inFolder := map[string][]int{}
	inSource := map[string][]int{}
	// remember keeps at most two tables, which is enough to tell one from several.
	remember := func(tables []int, more []int) []int {
		for _, i := range more {
			if len(tables) < 2 && !slices.Contains(tables, c.root(i)) {
				tables = append(tables, c.root(i))
			}
		}
		return tables
	}
	for i, file := range files {
		if file.isDumpedTable() {
			matches[i] = c.findDumped(x, file.dumpName())
			continue
		}
		name := filepath.ToSlash(file.Path)
		folder := path.Dir(name)
		matches[i] = c.preferSchema(x.findFile(path.Base(name)), path.Base(folder))
		inFolder[folder] = remember(inFolder[folder], matches[i])
		inSource[file.Source] = remember(inSource[file.Source], matches[i])
	}
	for i, file := range files {
		if file.isDumpedTable() {
			continue
		}
		bySource := x.find(file.Source)
		if len(bySource) > 0 && len(inSource[file.Source]) < 2 && (len(bySource) == 1 || len(matches[i]) != 1) {
			matches[i] = bySource
		} else if len(matches[i]) == 0 {
			name := filepath.ToSlash(file.Path)
			folder, found := x.findByFolder(name)
			found = c.preferSchema(found, path.Base(path.Dir(folder)))
			others := inFolder[path.Dir(name)]
			if len(others) == 0 || len(others) == 1 && slices.Contains(found, others[0]) {
				matches[i] = found
			}
		}
	}
	for i, found := range matches {
		if len(found) < 2 {
			continue
		}
		// A file that fits several partitions of one table still belongs to that table.
		roots := make([]int, len(found))
		for j, table := range found {
			roots[j] = c.root(table)
		}
		slices.Sort(roots)
		matches[i] = slices.Compact(roots)
	}
	return matches
}

// inferTables makes tables from the files' names when there is no schema, without dates and part numbers.
func (c *catalog) inferTables(files []File) [][]int {
	matches := make([][]int, len(files))
	for i, file := range files {
		name := filepath.ToSlash(file.Path)
		for namePatterns().part.MatchString(stem(path.Base(name))) && strings.Contains(strings.TrimLeft(name, "./"), "/") {
			name = path.Dir(name)
		}
		table := stem(path.Base(name))
		shorter := namePatterns().plainSuffix.ReplaceAllString(table, "")
		if shorter != "" {
			table = shorter
		}
		// A glob that matched no file names no table.
		if file.Source != "" && (file.namedBySource || file.Size == nil && strings.ContainsAny(table, "*?[{")) {
			table = file.Source
		}
		matches[i] = c.findOrAdd(table)
	}
	return matches
}

func (c *catalog) findOrAdd(table string) []int {
	if found := c.byTable[strings.ToLower(table)]; found != nil {
		return found
	}
	return []int{c.add(Name{Table: table})}
}

// inferTheRest gives a table of its own to each file that fits none of the catalog's, or several.
func (c *catalog) inferTheRest(files []File, matches [][]int) {
	for i := range files {
		if len(matches[i]) == 0 {
			matches[i] = c.inferTables(files[i : i+1])[0]
		}
		if len(matches[i]) > 1 {
			matches[i] = c.findOrAdd(c.names[matches[i][0]].Table + " (of no single schema)")
		}
	}
}
