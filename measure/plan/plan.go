// Package plan turns weights into a plan for loading them: the order that foreign keys allow, a
// schedule on several workers, a forecast of the time, and a check of what arrived. It opens no files.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// DefaultWorkers is the number of workers when [Options] gives none.
const DefaultWorkers = 4

// Options adjust [New]. The zero value is ready to use.
type Options struct {
	Workers int
	// Rates give the plan a forecast. A load rate in bytes also makes the schedule balance bytes, not records.
	Rates Rates
	// Digest hashes a file's rows, as [measure.Digest] does. It is called only for files that may be
	// copies of one another. If it is nil, no file is taken for a copy.
	Digest func(weight.Outcome) (string, error)
	// KeepCopies plans every file, as a report's total has them: also a copy of another file, the export of a whole
	// table beside those of its partitions, and, as a table of its own, a file that fits no single table.
	KeepCopies bool
}

// Plan is the order, the schedule and the forecast for loading some files.
type Plan struct {
	ForeignKeys int `json:"foreign_keys"`
	// SchemaFrom has the dumps that gave the tables and keys, if no schema was given.
	SchemaFrom []string `json:"schema_from,omitempty"`
	// Waves has every table, each in the first wave after those of its parents.
	Waves [][]string `json:"waves"`
	// Tables are in the order of their waves, and then heaviest by movement first.
	Tables []Table `json:"tables"`
	Cycles []Cycle `json:"cycles"`
	// CriticalPath is the chain of tables and cycles that takes longest, parents first.
	CriticalPath []string `json:"critical_path"`
	Schedule     Schedule `json:"schedule"`
	// WithoutKeys is the schedule if the foreign keys are added after the load.
	WithoutKeys Schedule `json:"without_keys"`
	// Total sums the files in the schedule, and is nil if there are none.
	Total *Size `json:"total,omitempty"`

	// Failed, UnmatchedFiles and Ambiguous are the files that every figure leaves out.
	Failed         []File      `json:"failed"`
	UnmatchedFiles []File      `json:"unmatched_files"`
	Ambiguous      []Ambiguity `json:"ambiguous"`
	// UnmatchedTables have no file. They keep their place in the order.
	UnmatchedTables []string `json:"unmatched_tables"`
	Notes           []string `json:"notes"`
	// Unread lists schema statements that were not understood, and so may make the order wrong.
	Unread []Unread `json:"unread"`
	// Forecast is nil if there is no rate, or no file to load.
	Forecast *Forecast `json:"forecast,omitempty"`
	// Trial is [Rates.Trial].
	Trial *Trial `json:"trial,omitempty"`
	// Target is set once a target has sized the tables.
	Target *Target `json:"target,omitempty"`

	// inferredFrom has the files that gave the tables their names, and is nil if a schema did.
	inferredFrom []File
	groups       []group
}

// Table is a table's place in a plan.
type Table struct {
	Name   string `json:"name"`
	Schema string `json:"schema,omitempty"`
	// Size is nil if the table has no file, or if one of its files could not be weighed.
	*Size
	Failed bool `json:"failed,omitempty"`
	// MovementWeight is the table's records plus those of every table that depends on it, each counted once.
	MovementWeight int64 `json:"movement_weight"`
	// MovementEstimated is set if MovementWeight includes an estimate.
	MovementEstimated bool `json:"movement_estimated,omitempty"`
	// Incomplete is set when MovementWeight lacks a file that failed, and so is only a lower bound.
	Incomplete bool `json:"incomplete,omitempty"`
	// Wave counts from 1.
	Wave          int      `json:"wave"`
	Parents       []string `json:"parents,omitempty"`
	SelfReference bool     `json:"self_reference,omitempty"`
	Cycle         string   `json:"cycle,omitempty"`
	Files         []string `json:"files,omitempty"`
	Partitions    []Name   `json:"partitions,omitempty"`
	// Doubt is the first [File.Doubt] among the table's files.
	Doubt string `json:"doubt,omitempty"`
	// Definition is nil unless a schema gave the table's columns.
	Definition *ddl.Table `json:"-"`
	// UnknownColumns says why a table that the schema creates has no Definition.
	UnknownColumns string `json:"unknown_columns,omitempty"`
	// PartitionsDiffer is set if a partition has its columns in another order than Definition.
	PartitionsDiffer bool `json:"-"`
	// SQLName is the name as the schema spells it. Its Parts give it to [ddl.Dialect.Quote].
	SQLName Name `json:"-"`
	// Weighed are the Files that have a size.
	Weighed []File `json:"-"`
	// Unsized says why a target could not size a table that has files.
	Unsized string `json:"unsized,omitempty"`

	// partOf has, for each of Partitions, the index of its parent partition, or -1.
	partOf  []int
	skipped weight.OtherLines
	keys    []tableKey
}

// Cycle is a set of tables that depend on one another, to be loaded as one unit.
type Cycle struct {
	Name   string   `json:"name"`
	Tables []string `json:"tables"`
	// Postgres has the statements with which that database can load them.
	Postgres Deferral `json:"postgres"`
}

// Ambiguity is a file whose name fits several tables.
type Ambiguity struct {
	Path   string   `json:"path"`
	Tables []string `json:"tables"`
}

// CheckWorkers refuses a number of workers that a schedule cannot have.
func CheckWorkers(workers int) error {
	if workers < 1 || workers > MaxWorkers {
		return fmt.Errorf("the number of workers must be from 1 to %d", MaxWorkers)
	}
	return nil
}

// New plans the load of the files. With a nil or empty schema, dumps give their own, and the names of
// other files are their tables.
func New(files []File, schema *Schema, opts Options) (*Plan, error) {
	workers := cmp.Or(opts.Workers, DefaultWorkers)
	if err := cmp.Or(CheckWorkers(workers), opts.Rates.validate()); err != nil {
		return nil, err
	}
	schema = cmp.Or(schema, &Schema{})
	var schemaFrom, notes []string
	if !opts.KeepCopies {
		files, notes = withoutCopiedDumps(files, opts.Digest)
	}
	usesDumps := schema.Empty() && slices.ContainsFunc(files, File.isInDump)
	if usesDumps {
		var repeats []string
		schema, schemaFrom, repeats = readDumps(files)
		notes = append(notes, repeats...)
	}
	if workers > 1 && slices.ContainsFunc(files, File.isDumpedTable) {
		notes = append(notes, parallelDumpNote)
	}
	c, err := newCatalog(schema)
	if err != nil {
		return nil, err
	}
	var candidates [][]int
	isInferred := len(c.names) == 0 && !usesDumps
	switch {
	case usesDumps:
		candidates = c.matchWithDumps(files)
	case isInferred:
		candidates = c.inferTables(files)
	default:
		candidates = c.match(files)
	}
	if opts.KeepCopies {
		c.inferTheRest(files, candidates)
	}
	p := &Plan{
		ForeignKeys: len(c.edges), Waves: [][]string{}, Cycles: []Cycle{}, Failed: []File{}, UnmatchedFiles: []File{},
		Ambiguous: []Ambiguity{}, UnmatchedTables: []string{}, Notes: append([]string{}, notes...), Unread: schema.stillUnread(),
		SchemaFrom: schemaFrom,
	}
	tableIndex, parents := p.listTables(c)
	p.defineTables(c, schema, tableIndex)
	groups, groupOf := groupTables(parents)
	matches := make([]fileMatch, len(files))
	for i, file := range files {
		matches[i] = fileMatch{File: file, tables: candidates[i]}
	}
	if !opts.KeepCopies {
		p.markCopies(matches, opts.Digest)
		p.markPartitionCopies(matches, c)
	}
	for _, m := range matches {
		if m.isCopy {
			continue
		}
		if isInferred {
			p.inferredFrom = append(p.inferredFrom, m.File)
		}
		table, ok := p.assign(m.File, m.tables, tableIndex)
		if !ok {
			continue
		}
		g := &groups[groupOf[table]]
		if m.Size == nil {
			g.incomplete = true
			continue
		}
		g.files = append(g.files, m.File)
		g.owners = append(g.owners, p.Tables[table].Name)
		g.records += m.Records
		g.estimated = g.estimated || m.Estimated
	}
	weighMovement(groups)
	p.order(groups)
	p.noteUnknownColumns()
	p.groups = groups
	p.schedule(workers, opts.Rates)
	return p, nil
}

// listTables fills p.Tables. It returns the index in p.Tables of each table of the catalog, and the
// parents of each of p.Tables.
func (p *Plan) listTables(c *catalog) (tableIndex []int, parents [][]int) {
	p.Tables = make([]Table, 0, len(c.names))
	tableIndex = make([]int, len(c.names))
	for i, name := range c.names {
		if c.root(i) == i {
			tableIndex[i] = len(p.Tables)
			p.Tables = append(p.Tables, Table{Name: c.label(i), Schema: name.Schema, SQLName: name})
		}
	}
	p.listPartitions(c, tableIndex)
	parents = make([][]int, len(p.Tables))
	for _, edge := range c.edges {
		parents[tableIndex[edge[0]]] = append(parents[tableIndex[edge[0]]], tableIndex[edge[1]])
	}
	for i := range parents {
		slices.Sort(parents[i])
		parents[i] = slices.Compact(parents[i])
		for _, parent := range parents[i] {
			if parent == i {
				p.Tables[i].SelfReference = true
			} else {
				p.Tables[i].Parents = append(p.Tables[i].Parents, p.Tables[parent].Name)
			}
		}
	}
	return tableIndex, parents
}

// listPartitions adds each partition to its table, and maps the partition to that table's index.
func (p *Plan) listPartitions(c *catalog, tableIndex []int) {
	partitionIndex := make([]int, len(c.names))
	for i, name := range c.names {
		tableIndex[i] = tableIndex[c.root(i)]
		partitionIndex[i] = -1
		if c.root(i) != i {
			whole := &p.Tables[tableIndex[i]]
			partitionIndex[i] = len(whole.Partitions)
			whole.Partitions = append(whole.Partitions, name)
		}
	}
	for i := range c.names {
		if above, isPart := c.partOf[i]; isPart {
			whole := &p.Tables[tableIndex[i]]
			whole.partOf = append(whole.partOf, partitionIndex[above])
		}
	}
}

// assign gives a file to its table, or lists it as left out.
func (p *Plan) assign(file File, candidates, tableIndex []int) (table int, ok bool) {
	if file.Size == nil {
		p.Failed = append(p.Failed, file)
	} else if len(candidates) == 0 {
		p.UnmatchedFiles = append(p.UnmatchedFiles, file)
	}
	if len(candidates) > 1 {
		ambiguity := Ambiguity{Path: file.Path}
		for _, candidate := range candidates {
			ambiguity.Tables = append(ambiguity.Tables, p.Tables[tableIndex[candidate]].Name)
		}
		p.Ambiguous = append(p.Ambiguous, ambiguity)
	}
	if len(candidates) != 1 {
		return 0, false
	}
	t := &p.Tables[tableIndex[candidates[0]]]
	t.Files = append(t.Files, file.Path)
	if file.Size == nil {
		t.Failed, t.Size = true, nil
		return tableIndex[candidates[0]], true
	}
	t.Weighed = append(t.Weighed, file)
	t.Doubt = cmp.Or(t.Doubt, file.Doubt)
	t.skipped = t.skipped.Plus(file.skipped)
	p.Total = cmp.Or(p.Total, &Size{})
	p.Total.add(*file.Size)
	if !t.Failed {
		t.Size = cmp.Or(t.Size, &Size{})
		t.add(*file.Size)
	}
	return tableIndex[candidates[0]], true
}

// order names the groups and sorts the tables into waves.
func (p *Plan) order(groups []group) {
	for i := range groups {
		g := &groups[i]
		names := make([]string, len(g.tables))
		members := make([]*Table, len(g.tables))
		for j, table := range g.tables {
			names[j], members[j] = p.Tables[table].Name, &p.Tables[table]
		}
		slices.Sort(names)
		cycle := ""
		g.name = names[0]
		if len(names) > 1 {
			cycle = cycleName(names)
			g.name = cycle
			p.Cycles = append(p.Cycles, Cycle{Name: cycle, Tables: names, Postgres: deferKeys(members)})
		}
		for _, table := range g.tables {
			t := &p.Tables[table]
			t.MovementWeight = g.movement
			t.MovementEstimated = g.estimated
			t.Incomplete = g.incomplete
			t.Wave = g.wave + 1
			t.Cycle = cycle
		}
	}
	slices.SortFunc(p.Tables, func(a, b Table) int {
		return cmp.Or(cmp.Compare(a.Wave, b.Wave), cmp.Compare(b.MovementWeight, a.MovementWeight), strings.Compare(a.Name, b.Name))
	})
	for _, t := range p.Tables {
		if t.Wave > len(p.Waves) {
			p.Waves = append(p.Waves, nil)
		}
		p.Waves[t.Wave-1] = append(p.Waves[t.Wave-1], t.Name)
		if len(t.Files) == 0 {
			p.UnmatchedTables = append(p.UnmatchedTables, t.Name)
		}
	}
}

func cycleName(tables []string) string {
	const shown = 3
	if len(tables) > shown {
		return fmt.Sprintf("cycle(%s and %d more)", strings.Join(tables[:shown-1], ", "), len(tables)-shown+1)
	}
	return "cycle(" + strings.Join(tables, ", ") + ")"
}

func withoutKeys(groups []group) []group {
	free := make([]group, len(groups))
	for i, g := range groups {
		free[i] = group{name: g.name, files: g.files, owners: g.owners}
	}
	return free
}

func number(n int64) string { return wording.Number(n) }
