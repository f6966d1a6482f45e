package postgres

import (
	"math"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// clausesOf has what the SQL says of a column or an index and the definition leaves out, in lower case with no spaces.
func clausesOf(t *ddl.Table, kind, name string) (clauses []string) {
	for _, omitted := range t.Omitted {
		if clause, ok := strings.CutPrefix(omitted, kind+" "+name+": "); ok {
			clauses = append(clauses, strings.NewReplacer(" ", "", "'", "").Replace(strings.ToLower(clause)))
		}
	}
	return clauses
}

// applyStorage follows STORAGE and SET STORAGE.
func (c *columnType) applyStorage(clauses []string) {
	for _, clause := range clauses {
		for name, s := range map[string]storage{"plain": plain, "extended": extended, "external": external, "main": main} {
			if c.length == 0 && strings.Contains(clause, "storage"+name) {
				c.storage = s
			}
		}
	}
}

func turnsOffDeduplication(clause string) bool {
	_, setting, ok := strings.Cut(clause, "deduplicate_items=")
	return ok && slices.ContainsFunc([]string{"of", "f", "n", "0"}, func(off string) bool { return strings.HasPrefix(setting, off) })
}

// maxPartitions is how many partitions the range allows for.
const maxPartitions = 100

// withOmitted names the clauses that bear on size and that the model does not follow, and widens the range for them.
func (l *load) withOmitted(table, indexes estimate) estimate {
	total := table.plus(indexes)
	for _, omitted := range l.Omitted {
		words := " " + strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(omitted, "(", " "))), " ")
		has := func(phrases ...string) bool {
			return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
		}
		switch {
		case has(" check ") && !strings.HasPrefix(words, " column "):
		case has(" compression lz4", " toast_tuple_target"):
			l.note("The table is sized without %s, with the default compression and threshold.", omitted)
			total = total.widen(0.5*table.likely, 0.5*table.likely)
		case strings.HasPrefix(words, " partition by"):
			l.note("The table has %s, and is sized as one table.", omitted)
			// Each has its own maps, meta pages and last pages.
			overhead := math.Min(maxPartitions, float64(l.Records)) * float64(5+2*len(l.Indexes))
			total = total.widen(0.3*indexes.likely, 0.3*indexes.likely+overhead)
		case strings.HasPrefix(words, " using "):
			l.note("The table has %s, and is sized as an ordinary one.", omitted)
			total = total.widen(0.95*table.likely, 0.5*table.likely)
		case has("its columns are not known", "only some partitions", " indexes past") || omitted == "and more":
			l.note("An index may be missing from the size (%s).", omitted)
			total = total.widen(0, 2*table.likely)
		}
	}
	return total
}
