package trial

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/postgres"
)

// table is one of the user's tables, as the trial works on it.
type table struct {
	sample *target.Table
	// definition is what the trial makes. It gives way where the server rejects many rows, so that they can be timed.
	// Its columns have names of the trial's own, which can be found in a message of any language.
	definition ddl.Table
	// names matches the names that the trial makes up. Its groups are "index" or "enum", that one's number, and a column's place.
	names *regexp.Regexp
	// null is how the trial spells NULL.
	null  string
	order []int
	files map[*target.File]*file
	// rows are those of the sample, less any that the server rejected.
	rows []*target.Row

	result     plan.TrialTable
	rejections []*rejection
	isScreened bool
	// runs have timed the same rows.
	runs []timing
}

func newTable(sample *target.Table) *table {
	t := &table{sample: sample, result: plan.TrialTable{Name: sample.Name}, files: map[*target.File]*file{}}
	if !sample.SampledTypes {
		t.result.Fingerprint = plan.Fingerprint(&sample.Table)
	}
	return t
}

// prepare does what need not be done for a table that there is no time to try.
func (t *table) prepare(ctx context.Context, s *server) error {
	t.rows = make([]*target.Row, len(t.sample.Rows))
	for i := range t.rows {
		t.rows[i] = &t.sample.Rows[i]
	}
	t.order = copyOrder(t.sample)
	t.null = t.chooseNull()
	t.definition = ddl.Table{FillFactor: t.sample.FillFactor, Unlogged: t.sample.Unlogged, ForeignKeys: t.sample.ForeignKeys}
	t.listOmitted(s)
	t.defineColumns()
	t.defineIndexes()
	thinned := t.thin()
	for _, key := range t.sample.ForeignKeys {
		t.result.ForeignKeys = append(t.result.ForeignKeys, plan.TrialKey{Parent: key.Parent, Jumps: jumps(thinned.Rows, key.Columns)})
	}
	return t.size(ctx, thinned)
}

func (t *table) lack(format string, args ...any) {
	t.result.Lacks = append(t.result.Lacks, fmt.Sprintf(format, args...))
}

// listOmitted names what the schema or the server says of the table, and its definition does not hold.
func (t *table) listOmitted(s *server) {
	t.result.Lacks = slices.Clone(t.sample.Omitted)
	for _, omitted := range t.sample.Omitted {
		isOfKnownIndex := slices.ContainsFunc(t.sample.Indexes, func(i ddl.Index) bool { return strings.HasPrefix(omitted, "index "+i.Name+":") })
		isExclusion := slices.Contains(strings.Fields(strings.ToUpper(omitted)), "EXCLUDE")
		if isExclusion || strings.HasPrefix(omitted, "index ") && !isOfKnownIndex {
			t.result.LacksIndex = true
		}
	}
	for _, trigger := range s.triggers {
		isOnTable := strings.EqualFold(t.sample.Name, trigger.Table) || strings.EqualFold(t.sample.Name, trigger.Schema+"."+trigger.Table)
		if isOnTable && !slices.Contains(t.result.Lacks, "trigger "+trigger.Name) {
			t.lack("trigger %s", trigger.Name)
		}
	}
}

func (t *table) defineColumns() {
	prefix := uniqueName("c")
	t.names = regexp.MustCompile(`(?:(?:"[^"]+"|\w+)\.)?` + scratchPrefix + `[a-z2-7]{12}(?:_(index|enum)(\d+))?|` + prefix + `_(\d+)`)
	for place, column := range t.sample.Columns {
		isImitated := t.isImitated(place)
		switch {
		case column.Generated():
			t.lack("the expression of the generated column %s", column.Name.Text)
		case column.Type.Kind == ddl.Other:
			t.lack("the type %s of %s, which was loaded as text", column.Type.Written, column.Name.Text)
		}
		t.definition.Columns = append(t.definition.Columns, ddl.Column{
			Name: ddl.Name{Text: fmt.Sprintf("%s_%d", prefix, place)}, Type: column.Type, NotNull: column.NotNull && !isImitated,
		})
	}
}

// isImitated reports whether some file lacks a column that the database computes.
func (t *table) isImitated(place int) bool {
	if !isComputed(t.sample.Columns[place]) {
		return false
	}
	return slices.ContainsFunc(t.rows, func(row *target.Row) bool { return row.Record.StartsRun && !slices.Contains(row.File.Columns, place) })
}

func (t *table) defineIndexes() {
	for _, index := range t.sample.Indexes {
		if slices.ContainsFunc(index.Keys, func(key ddl.Key) bool { return key.Column < 0 }) {
			t.lackIndex(index)
			continue
		}
		if index.Where != "" {
			t.lack("the condition of the index %s, which took every row", index.Name)
		}
		// Rows that the real index would leave out, or tell apart, must not be rejected as duplicates.
		if index.Where != "" || slices.ContainsFunc(index.Keys, func(key ddl.Key) bool { return t.isImitated(key.Column) }) {
			index.Unique = false
		}
		index.Where = ""
		t.definition.Indexes = append(t.definition.Indexes, index)
	}
}

func (t *table) lackIndex(index ddl.Index) {
	t.lack("the index %s", index.Name)
	t.result.LacksIndex = true
}

func (t *table) dropIndex(i int) {
	t.lackIndex(t.definition.Indexes[i])
	t.definition.Indexes = slices.Delete(t.definition.Indexes, i, i+1)
}

// dropRefusedIndexes leaves out each index that cannot be made from the definition alone, such as one that needs an
// operator class.
func (t *table) dropRefusedIndexes(s *session, deadline time.Time) error {
	for i, index := range slices.Backward(t.definition.Indexes) {
		if index.Method == "" && !slices.ContainsFunc(index.Keys, func(key ddl.Key) bool { return key.Function != "" }) {
			continue
		}
		own := t.newScratch(s.server)
		create, err := own.createIndex(i)
		if err != nil {
			t.dropIndex(i)
			continue
		}
		err = s.transaction(deadline, func() error { return s.define(append(own.createTable(), create)...) })
		if isRefusal(err) {
			t.dropIndex(i)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// rowsOf is how many of the rows have about that many bytes.
func (t *table) rowsOf(bytes int64) int {
	return int(max(1, int64(len(t.rows))*bytes/max(1, textBytes(t.rows))))
}

// thin is a smaller sample, for what is worked out here and would otherwise take the server's time.
func (t *table) thin() *target.Table {
	const thinBytes, mostRows, leastRows = 256 << 10, 4096, 128
	picked := spread(t.rows, min(max(t.rowsOf(thinBytes), leastRows), mostRows))
	if len(picked) == len(t.rows) {
		return t.sample
	}
	thinned := *t.sample
	thinned.Whole, thinned.Rows = false, make([]target.Row, len(picked))
	var weights float64
	for _, row := range picked {
		weights += row.Weight
	}
	for i, row := range picked {
		record := *row.Record
		record.StartsRun = record.StartsRun || i == 0 || row.Number != picked[i-1].Number+1
		thinned.Rows[i] = *row
		thinned.Rows[i].Record = &record
		thinned.Rows[i].Weight *= float64(thinned.Records) / weights
	}
	return &thinned
}

// size records what a record will take at the table's full size, which a sample's own pages do not show.
func (t *table) size(ctx context.Context, thinned *target.Table) error {
	loaded, err := postgres.Model.Size(ctx, thinned, target.Options{})
	if err != nil {
		return fmt.Errorf("size %s: %w", t.sample.Name, err)
	}
	records := float64(t.sample.Records)
	t.result.RecordBytes = float64(loaded.TableBytes) / records
	for _, index := range loaded.Indexes {
		t.result.Indexes = append(t.result.Indexes, plan.TrialIndex{Name: index.Name, RecordBytes: float64(index.Bytes) / records, Scattered: index.Scattered})
	}
	return nil
}
