package plan

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// match is a file and the tables or partitions that its name fits.
type match struct {
	File
	tables []int
	// repeats is set when the plan has its records from another file.
	repeats bool
}

func (m *match) isPlanned() bool { return len(m.tables) == 1 && m.Size != nil && !m.repeats }

// unpackedName is the same for orders.csv, orders.csv.gz and orders.zip/orders.csv.
func (f File) unpackedName() string {
	name := filepath.ToSlash(f.Path)
	if f.outcome != nil && f.outcome.Member != "" {
		if archive := filepath.ToSlash(f.outcome.File()); stem(path.Base(archive)) == stem(path.Base(name)) {
			name = archive
		}
	}
	for oneOf(strings.TrimPrefix(path.Ext(name), "."), extensions) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// markCopies finds each orders.csv.gz that holds just what an orders.csv does. If they differ,
// nothing tells a stale copy from a part, so both stay, with a note.
func (p *Plan) markCopies(matches []match, digest func(weight.Outcome) (string, error)) {
	earlier := map[string][]File{}
	for i := range matches {
		m := &matches[i]
		if !m.isPlanned() {
			continue
		}
		name, note := m.unpackedName(), ""
		for _, other := range earlier[name] {
			same, err := sameContent(other, m.File, digest)
			if same {
				m.repeats, note = true, fmt.Sprintf("%s is left out as a copy of %s, which has the same content", m.Path, other.Path)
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
		if !m.repeats {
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

// markPartitionCopies keeps an export of a whole partitioned table from being added to those of its
// partitions. It works upwards, since a partition may have partitions.
func (p *Plan) markPartitionCopies(matches []match, c *catalog) {
	files := make([][]*match, len(c.names))
	for i := range matches {
		if m := &matches[i]; m.isPlanned() {
			files[m.tables[0]] = append(files[m.tables[0]], m)
		}
	}
	// under has the planned files of each table's partitions, and waiting the partitions yet to give theirs.
	under, waiting := make([][]*match, len(c.names)), make([]int, len(c.names))
	for _, whole := range c.partOf {
		waiting[whole]++
	}
	for leaf := range c.names {
		for table, isPart := leaf, true; isPart && waiting[table] == 0; {
			waiting[table] = -1
			kept := p.chooseExport(c, table, files[table], under[table])
			if table, isPart = c.partOf[table]; isPart {
				if len(kept) > len(under[table]) {
					kept, under[table] = under[table], kept // Appending the shorter list keeps a deep tree quick.
				}
				under[table] = append(under[table], kept...)
				waiting[table]--
			}
		}
	}
}

// chooseExport returns the files that stay, of a table's own and those of its partitions.
func (p *Plan) chooseExport(c *catalog, table int, own, parts []*match) []*match {
	if len(own) == 0 {
		return parts
	}
	ownRecords, partRecords := sumRecords(own), sumRecords(parts)
	if ownRecords == 0 || partRecords == 0 || !exportsWhole(c, own, parts) {
		return append(parts, own...)
	}
	kept, dropped := parts, own
	note := fmt.Sprintf("%s is left out, since the files of the partitions of %s have as many records", own[0].Path, c.label(table))
	if ownRecords != partRecords {
		if ownRecords > partRecords {
			kept, dropped = own, parts
		}
		note = fmt.Sprintf("%s has %s records and the files of its partitions have %s, so only the larger export is in the plan; leave one out",
			own[0].Path, number(ownRecords), number(partRecords))
		kept[0].Doubt = cmp.Or(kept[0].Doubt, note)
	}
	for _, m := range dropped {
		m.repeats = true
	}
	p.Notes = append(p.Notes, note)
	return kept
}

// exportsWhole tells payments.csv from payments_2026_03.csv, a partition that the schema lacks: the
// first has no more round its table's name than the files of the partitions have round theirs.
func exportsWhole(c *catalog, own, parts []*match) bool {
	affix := func(m *match) string {
		name := c.names[m.tables[0]]
		before, after, found := strings.Cut(squash(stem(filepath.Base(m.Path))), squash(name.Table))
		// Without the name, its folder or its source gave it the table. Without a number, it is no part.
		if !found || !strings.ContainsAny(before+after, "0123456789") {
			return ""
		}
		return before + after
	}
	usual := map[string]bool{"": true}
	for _, m := range parts {
		usual[affix(m)] = true
	}
	return slices.ContainsFunc(own, func(m *match) bool { return usual[affix(m)] })
}

func sumRecords(files []*match) (records int64) {
	for _, m := range files {
		records += m.Records
	}
	return records
}
