package dump

import (
	"cmp"
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var (
	// A schema says nothing of how many rows its tables have, so it is not given a count of 0.
	errOnlySchema = &storage.Error{Status: storage.StatusUnsupported,
		Message: "is a SQL schema with no data; dump the data too, or leave this file out and give it to plan as the schema"}
	errNoTables = &storage.Error{Status: storage.StatusUnsupported,
		Message: "is a SQL dump or script with no tables; check what was dumped, or set kind to text to count its lines"}
)

func (c *catalog) members() []*table {
	return slices.DeleteFunc(slices.Clone(c.tables), func(t *table) bool { return !t.isMember() })
}

// checkHasData fails for a text that has been parsed and turns out to be no dump of any rows.
func (p *parser) checkHasData() error {
	switch {
	case p.Offset() == 0:
		return storage.Errorf(storage.StatusCutOff, "is empty; %s", checkFinished)
	case !slices.ContainsFunc(p.tables, (*table).isMember):
		return errNoTables
	case !p.hasData:
		return errOnlySchema
	default:
		return nil
	}
}

// format describes a table, or the whole dump if t is nil.
func (p *parser) format(t *table) dialect.Format {
	f := dialect.Format{Kind: dialect.Inserts, Dump: p.marks.firstTool}
	if f.Dump == "" {
		f.Dump = toolScript
		if p.Dialect == lex.SQLServer {
			f.Dump = toolSQLServer
		}
	}
	if p.hasCopy {
		f.Kind = dialect.CopyText
	}
	if t != nil {
		f.Kind, f.Columns = cmp.Or(t.kind, f.Kind), len(t.columns)
		f.Schema, f.Table = t.name.schema, t.name.table
		if p.namesDatabases() {
			f.Database = t.name.database
		}
	}
	return f
}

// dumpFindings are those that belong to no one table.
func (p *parser) dumpFindings() findings {
	all := slices.Clone(p.findings)
	if p.GuessedLine != 0 {
		all.add(weight.Ambiguous, "Nothing says whether a backslash escapes a quote. It is read as standard SQL does, where it does not; "+
			"start the script with SET sql_mode='' if it is for MySQL.", p.GuessedLine)
	}
	if p.ddl.isTooLarge {
		all.add("schema_too_large", "The dump's schema is too large for a plan to read.", 0)
	}
	for _, t := range p.tables {
		if t.isInternal && !t.isSchemaTable() && t.records > 0 {
			all.add("internal_tables", "The tables that SQLite keeps for itself, such as sqlite_sequence, are left out.", 0)
		}
	}
	return all
}

// marksEmptyTables reports whether the dump has a COPY or a comment even for a table with no rows.
func (p *parser) marksEmptyTables() bool {
	return slices.Contains([]string{toolPgDump, toolPgDumpAll, toolMySQL}, p.marks.tool) && (p.hasCopy || p.hasAnnounced)
}

// namesDatabases reports whether the dump has, or may have, several databases.
func (p *parser) namesDatabases() bool { return p.hasDatabases || p.marks.firstTool == toolPgDumpAll }

func (p *parser) memberName(t *table) string {
	if t.name.database != "" && p.namesDatabases() {
		return t.name.database + "/" + t.name.String()
	}
	return t.name.String()
}

// results has one result for each member of a dump of size bytes, with its name as Member.
func (p *parser) results(size int64, withNames bool) []format.Result {
	members := p.members()
	results := make([]format.Result, len(members))
	for i, t := range members {
		member := p.memberName(t)
		if t.failure != nil {
			results[i] = format.Failure(member, t.failure, t.bytes)
			results[i].Format = p.format(t)
			continue
		}
		outcome := weight.Outcome{Member: member, Format: p.format(t), Findings: t.allFindings(p.marksEmptyTables())}
		if withNames {
			outcome.Format.Names = t.columns
		}
		results[i] = format.NewResult(outcome, &weight.Weight{Bytes: t.bytes, Records: t.records})
	}
	i := slices.IndexFunc(results, func(r format.Result) bool { return r.Weight != nil })
	if i >= 0 {
		all := p.dumpFindings()
		if !p.marks.hasClosed {
			all.add("no_end_mark", noEndMarkMessage, 0)
		}
		results[i].Findings = append(results[i].Findings, all...)
		p.shareDDL(results[i:])
	}
	return format.ShareBytes(results, size)
}

// shareDDL gives the DDL of each database to the first of its tables, since two databases may have the same names.
func (p *parser) shareDDL(results []format.Result) {
	if !p.namesDatabases() {
		results[0].DDL = p.ddl.String()
		return
	}
	texts := p.ddl.byDatabase()
	results[0].DDL = string(texts[""])
	delete(texts, "")
	for i := range results {
		database := results[i].Format.Database
		results[i].DDL += string(texts[database])
		delete(texts, database)
	}
}

const noEndMarkMessage = "The script has no mark at its end, so a cut between two statements would not show."
