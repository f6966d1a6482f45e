package emit

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// runner has the functions that every script shares. They call those that [script.write] adds.
//
//go:embed runner.sh
var runner string

type script struct {
	inputs     []*input
	steps      []*step
	ignoreKeys bool
	text       strings.Builder
}

// quote makes one word of any text, which the shell leaves as it is.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// shown is a name for a message, which must not act on a terminal.
func shown(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

func (s *script) function(name string, lines []string) {
	if len(lines) == 0 {
		lines = []string{":"}
	}
	fmt.Fprintf(&s.text, "\n%s() {\n\t%s\n}\n", name, strings.Join(lines, "\n\t"))
}

func (s *script) write() string {
	s.text.WriteString(runner)
	s.function("check_files", s.fileChecks())
	totals := s.totals()
	s.function("check_tables", ask(s.tableChecks(totals)))
	s.function("compare_counts", ask(countChecks(totals)))
	s.function("advance_sequences", sequenceUpdates(s.inputs))

	var titles, starts []string
	work := map[int][]string{}
	for _, step := range s.steps {
		titles = append(titles, fmt.Sprintf(`"$1" %d %s`, step.number, quote(step.title())))
		s.function("data_"+strconv.Itoa(step.number), step.data())
		work[step.worker] = append(work[step.worker], step.commands()...)
	}
	for _, worker := range slices.Sorted(maps.Keys(work)) {
		name := "worker_" + strconv.Itoa(worker)
		s.function(name, work[worker])
		starts = append(starts, "start "+name)
	}
	s.function("start_workers", starts)
	s.function("each_step", titles)

	var records int64
	for _, total := range totals {
		records += total.Records
	}
	done := fmt.Sprintf("Loaded %s into %s, and the counts match.", wording.Plural(records, "record"), wording.Plural(len(totals), "table"))
	// Nothing runs before the last line, so a script that is cut short does nothing.
	fmt.Fprintf(&s.text, "\nmain %s </dev/null\n", quote(done))
	return s.text.String()
}

func (s *script) fileChecks() []string {
	lines := []string{"need_program psql"}
	isListed := map[string]bool{}
	add := func(line string) {
		if !isListed[line] {
			isListed[line], lines = true, append(lines, line)
		}
	}
	for _, in := range s.inputs {
		if in.unpacker != "" {
			add("need_program " + in.unpacker)
		}
		if in.iconv != "" {
			add("need_program iconv")
		}
		if in.path != "" {
			add(fmt.Sprintf("need_file %s %d %d", quote(in.path), in.sizeBytes, in.checksum))
		}
		if in.spellings.ambiguous != "" && in.spellings.dateOrder() == "" {
			add("need_date_order " + quote(shown(in.Path)) + " " + quote(in.spellings.ambiguous))
		}
	}
	return lines
}

// totals lists the tables that have files.
func (s *script) totals() (tables []*plan.Table) {
	for _, in := range s.inputs {
		tables = append(tables, in.table)
	}
	return slices.Compact(tables)
}

func ask(queries []string) []string { return []string{"ask " + quote(strings.Join(queries, "\n"))} }

// ownRows selects a table's rows and those of its partitions, but not those of tables that inherit from it.
func ownRows(t *plan.Table) string {
	return fmt.Sprintf("FROM %s WHERE tableoid = %[2]s OR (SELECT relkind = 'p' FROM pg_class WHERE oid = %[2]s)", sqlName(t), regclass(t))
}

func regclass(t *plan.Table) string { return ddl.Postgres.Literal(sqlName(t)) + "::regclass" }

func complaint(t *plan.Table, text string) string {
	return "SELECT " + ddl.Postgres.Literal(shown(t.Name)+" "+text)
}

func (s *script) tableChecks(tables []*plan.Table) (queries []string) {
	for _, t := range tables {
		queries = append(queries, complaint(t, "has rows already, and a second load would add to them.")+" "+ownRows(t)+" LIMIT 1;")
		if s.ignoreKeys {
			queries = append(queries, complaint(t, "has a foreign key. This script is for adding the keys afterwards.")+
				" FROM pg_constraint WHERE contype = 'f' AND coalesce(pg_partition_root(conrelid), conrelid::regclass) = "+regclass(t)+" LIMIT 1;")
		}
	}
	for _, in := range s.inputs {
		if in.columns != nil {
			queries = append(queries, "SELECT "+columnList(in.columns)+" FROM "+sqlName(in.table)+" LIMIT 0;")
		}
	}
	return slices.Compact(queries)
}

func countChecks(tables []*plan.Table) (queries []string) {
	for _, t := range tables {
		queries = append(queries, fmt.Sprintf("%s || count(*) || ' rows, and its files %d records.' %s HAVING count(*) <> %[2]d;",
			complaint(t, "has "), t.Records, ownRows(t)))
	}
	return queries
}

func (s *step) records() (records int64) {
	for _, p := range s.parts {
		records += p.block().Records
	}
	return records
}

func (s *step) title() string {
	first := s.parts[0]
	name, what := first.table.Name, shown(first.Path)
	switch {
	case len(s.parts) > 1:
		what = wording.Plural(len(s.parts), "file")
		if first.table.Cycle != "" {
			name = first.table.Cycle
		}
	case len(first.blocks) > 1:
		what += fmt.Sprintf(", block %d of %d", first.index+1, len(first.blocks))
	}
	return fmt.Sprintf("%s: %s (%s)", shown(name), what, wording.Plural(s.records(), "record"))
}

func (s *step) commands() (lines []string) {
	if len(s.after) > 0 {
		lines = append(lines, "after "+strings.Trim(fmt.Sprint(s.after), "[]"))
	}
	var statements []string
	for _, b := range s.batches() {
		statements = append(statements, b.statement)
	}
	if len(statements) == 1 {
		statements = []string{"BEGIN", statements[0]}
	} else {
		deferral := plan.DeferByCatalog(s.tables())
		// The runner commits.
		statements = slices.Concat(deferral.Before, statements, deferral.After[:len(deferral.After)-1])
	}
	load := []string{fmt.Sprintf("load %d %d %s", s.number, s.records(), quote(s.title()))}
	for _, statement := range statements {
		load = append(load, "-c "+quote(statement))
	}
	return append(lines, strings.Join(load, " \\\n\t\t"))
}

// data is the commands that print the step's records.
func (s *step) data() (lines []string) {
	batches := s.batches()
	for i, b := range batches {
		for _, p := range b.parts {
			lines = append(lines, p.pipeline())
		}
		if i < len(batches)-1 {
			lines = append(lines, "end_copy "+spelled(b.ending))
		}
	}
	return lines
}

// spelled is a line ending for printf.
func spelled(ending string) string { return quote(strings.Trim(strconv.Quote(ending), `"`)) }

func (p part) pipeline() string {
	b, path := p.block(), quote(p.path)
	span := fmt.Sprintf("%d %d", b.Offset, b.Bytes)
	var stages []string
	switch p.unpacker {
	case "":
		stages = []string{"slice " + span + " <" + path}
	case "unzip":
		stages = []string{"checked unzip_member " + path + " " + quote(p.member), "slice_unpacked " + span}
	default:
		stages = []string{"checked " + p.unpacker + " -dc <" + path, "slice_unpacked " + span}
	}
	if p.iconv != "" {
		stages = append(stages, "checked iconv -f "+p.iconv+" -t UTF-8")
	}
	if b.addsEnding {
		stages = append(stages, "checked add_ending "+spelled(b.ending))
	}
	lines := "all"
	if b.isFlat {
		stages, lines = append(stages, `checked tr '\r' '\n'`), "filled"
	} else if b.dropsCR {
		stages = append(stages, `checked tr -d '\r'`)
	}
	if b.keep != nil {
		numbers := make([]string, 0, 2*len(b.keep))
		for _, r := range b.keep {
			numbers = append(numbers, strconv.FormatInt(r[0], 10), strconv.FormatInt(r[1], 10))
		}
		stages = append(stages, "checked keep_lines "+lines+" "+quote(strings.Join(numbers, " ")))
	}
	return strings.Join(stages, " | ")
}
