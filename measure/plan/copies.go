package plan

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// fileMatch is a file and the tables or partitions that its name fits.
type fileMatch struct {
	File
	tables []int
	// isCopy is set if the file is left out because another file has the same records.
	isCopy bool
}

func (m *fileMatch) isPlanned() bool { return len(m.tables) == 1 && m.Size != nil && !m.isCopy }

// unpackedName is the same for orders.csv, orders.csv.gz and orders.zip/orders.csv.
func (f File) unpackedName() string {
	name := filepath.ToSlash(f.Path)
	if f.outcome != nil && f.outcome.Member != "" {
		archive := filepath.ToSlash(f.outcome.File())
		if stem(path.Base(archive)) == stem(path.Base(name)) {
			name = archive
		}
	}
	return withoutExtensions(name)
}

func withoutExtensions(name string) string {
	for oneOf(strings.TrimPrefix(path.Ext(name), "."), extensions) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// markCopies leaves out a file such as orders.csv.gz if it has the same content as orders.csv. If the two
// differ, one may be an old copy or a further part, so both stay and the plan gets a note.
func (p *Plan) markCopies(matches []fileMatch, digest func(weight.Outcome) (string, error)) {
	earlier := map[string][]File{}
	for i := range matches {
		m := &matches[i]
		if !m.isPlanned() || m.isDumpedTable() {
			continue
		}
		name := m.unpackedName()
		note := ""
		for _, other := range earlier[name] {
			same, err := sameContent(other, m.File, digest)
			if same {
				m.isCopy = true
				note = fmt.Sprintf("%s is left out as a copy of %s, which has the same content", m.Path, other.Path)
				break
			}
			note = fmt.Sprintf("%s and %s are both in the plan; if one is a copy, leave it out", other.Path, m.Path)
			if err != nil {
				note += fmt.Sprintf(" (they could not be compared: %v)", err)
			}
		}
		if note != "" {
			p.Notes = append(p.Notes, note)
		}
		if !m.isCopy {
			earlier[name] = append(earlier[name], m.File)
		}
	}
}

func sameContent(a, b File, digest func(weight.Outcome) (string, error)) (bool, error) {
	if a.Records != b.Records || a.Estimated || b.Estimated || digest == nil || a.outcome == nil || b.outcome == nil {
		return false, nil
	}
	first, err := digest(*a.outcome)
	if err != nil {
		return false, err
	}
	second, err := digest(*b.outcome)
	return err == nil && first == second, err
}

// withoutCopiedDumps is markCopies for dumps, such as shop.sql and shop.sql.gz, which stay or go as a whole.
func withoutCopiedDumps(files []File, digest func(weight.Outcome) (string, error)) (kept []File, notes []string) {
	tables := map[string][]File{}
	var dumps []string
	for _, file := range files {
		if file.isDumpedTable() {
			dump := file.outcome.File()
			if tables[dump] == nil {
				dumps = append(dumps, dump)
			}
			tables[dump] = append(tables[dump], file)
		}
	}
	earlier := map[string][]string{}
	isCopy := map[string]bool{}
	for _, dump := range dumps {
		name := withoutExtensions(dump)
		i := slices.IndexFunc(earlier[name], func(other string) bool { return sameDump(tables[other], tables[dump], digest) })
		if i < 0 {
			earlier[name] = append(earlier[name], dump)
			continue
		}
		isCopy[dump] = true
		notes = append(notes, fmt.Sprintf(
			"%s is left out as a copy of %s, which has the same tables and counts, and the same rows in its largest table", dump, earlier[name][i]))
	}
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.isDumpedTable() && isCopy[f.outcome.File()] }), notes
}

// sameDump hashes only the largest table, since the hash of each would take a pass over the whole dump.
func sameDump(a, b []File, digest func(weight.Outcome) (string, error)) bool {
	if !slices.EqualFunc(a, b, func(x, y File) bool {
		return x.Size != nil && y.Size != nil && x.Records == y.Records && x.dumpName() == y.dumpName() && x.ddl == y.ddl
	}) {
		return false
	}
	largest := 0
	for i := range a {
		if a[i].Records > a[largest].Records {
			largest = i
		}
	}
	same, _ := sameContent(a[largest], b[largest], digest) // If they cannot be compared, both stay, and readDumps notes it.
	return same
}

// markPartitionCopies keeps an export of a whole partitioned table from being added to those of its
// partitions. It works from the leaves upwards, since a partition may have partitions of its own.
func (p *Plan) markPartitionCopies(matches []fileMatch, c *catalog) {
	files := make([][]*fileMatch, len(c.names))
	for i := range matches {
		m := &matches[i]
		if m.isPlanned() {
			files[m.tables[0]] = append(files[m.tables[0]], m)
		}
	}
	// under has the planned files of each table's partitions.
	under := make([][]*fileMatch, len(c.names))
	// waiting counts each table's partitions that have not been visited yet.
	waiting := make([]int, len(c.names))
	for _, whole := range c.partOf {
		waiting[whole]++
	}
	for leaf := range c.names {
		for table, isPart := leaf, true; isPart && waiting[table] == 0; {
			waiting[table] = -1
			kept := p.chooseExport(c, table, files[table], under[table])
			table, isPart = c.partOf[table]
			if isPart {
				if len(kept) > len(under[table]) {
					kept, under[table] = under[table], kept // Appending the shorter list keeps a deep tree quick.
				}
				under[table] = append(under[table], kept...)
				waiting[table]--
			}
		}
	}
}

// chooseExport returns the files to keep, given a table's own files and the files of its partitions.
func (p *Plan) chooseExport(c *catalog, table int, own, parts []*fileMatch) []*fileMatch {
	if len(own) == 0 {
		return parts
	}
	ownRecords := sumRecords(own)
	partRecords := sumRecords(parts)
	if ownRecords == 0 || partRecords == 0 || !exportsWhole(c, own, parts) {
		return append(parts, own...)
	}
	kept, dropped := parts, own
	note := fmt.Sprintf("%s is left out, since the files of the partitions of %s have as many records", own[0].Path, c.label(table))
	if ownRecords != partRecords {
		if ownRecords > partRecords {
			kept, dropped = own, parts
		}
		note = fmt.Sprintf("%s has %s and the files of its partitions have %s, "+
			"so only the larger export is in the plan; leave one out",
			own[0].Path, wording.Plural(ownRecords, "record"), number(partRecords))
		kept[0].Doubt = cmp.Or(kept[0].Doubt, note)
	}
	for _, m := range dropped {
		m.isCopy = true
	}
	p.Notes = append(p.Notes, note)
	return kept
}

// exportsWhole tells an export of a whole table, such as payments.csv, from a partition that the schema
// lacks, such as payments_2026_03.csv. A whole export's name adds nothing to the table's name, or only
// what the partitions' files add to theirs.
func exportsWhole(c *catalog, own, parts []*fileMatch) bool {
	affix := func(m *fileMatch) string {
		name := c.names[m.tables[0]]
		before, after, found := strings.Cut(normalizeName(stem(filepath.Base(m.Path))), normalizeName(name.Table))
		// A file that was matched by its folder or source, or whose name adds no number, is no partition.
		if !found || !strings.ContainsAny(before+after, "0123456789") {
			return ""
		}
		return before + after
	}
	usual := map[string]bool{"": true}
	for _, m := range parts {
		usual[affix(m)] = true
	}
	return slices.ContainsFunc(own, func(m *fileMatch) bool { return usual[affix(m)] })
}

func sumRecords(files []*fileMatch) (records int64) {
	for _, m := range files {
		records += m.Records
	}
	return records
}
