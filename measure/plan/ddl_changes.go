package plan

import (
	"slices"
	"strings"
)

// actions are the words with which a part of an ALTER TABLE begins.
const actions = "add drop alter rename modify change set attach detach validate owner enable disable"

// part reads a name that has no schema.
func (d *ddlReader) part() string { return d.name().Table }

func (d *ddlReader) ifExists() bool { return d.accept("if") && d.accept("exists") }

func (d *ddlReader) drop() {
	switch {
	case d.accept("table tables"), d.accept("foreign") && d.accept("table"):
		d.dropTables()
	case d.accept("database"):
		d.dropSchemas(true)
	case d.accept("schema"):
		d.dropSchemas(false)
	}
}

// dropSchemas leaves the tables where the database would: outside MySQL, they go only with CASCADE.
func (d *ddlReader) dropSchemas(isDatabase bool) {
	d.ifExists()
	schemas := []string{d.part()}
	for d.acceptMark(",") {
		schemas = append(schemas, d.part())
	}
	if !isDatabase && !d.mysql && !d.accept("cascade") {
		return
	}
	for _, schema := range schemas {
		for _, table := range d.found.tablesIn(schema) {
			d.found.dropTable(table, true)
		}
	}
}

func (d *ddlReader) renameSchema(from, to string) {
	for _, table := range d.found.tablesIn(from) {
		d.found.renameTable(table, Name{Schema: to, Table: table.Table})
	}
}

func (d *ddlReader) dropTables() {
	d.isSQL, d.subject = true, Name{}
	optional := d.ifExists()
	tables := []Name{d.name()}
	for d.acceptMark(",") {
		tables = append(tables, d.name())
	}
	cascade := d.accept("cascade")
	for _, table := range tables {
		if d.found.check() != nil {
			return
		}
		if !d.found.dropTable(table, cascade) && !optional && len(d.found.namesakes(asTable, table.Table)) > 0 {
			d.cannotFollow("DROP TABLE " + table.String())
		}
	}
}

// renameTables reads MySQL's RENAME TABLE.
func (d *ddlReader) renameTables() {
	for more := true; more && d.found.check() == nil; more = d.acceptMark(",") {
		if table := d.name(); d.accept("to") {
			d.renameTable(table, d.name())
		}
	}
}

// renameByProcedure reads the arguments of SQL Server's sp_rename.
func (d *ddlReader) renameByProcedure() {
	var arguments []string
	for len(arguments) < 3 && (d.token.kind == literal || d.token.is("n objname newname objtype") || d.token.kind == punctuation && !d.atStatementEnd()) {
		if d.token.kind == literal {
			arguments = append(arguments, strings.Clone(d.token.text))
		}
		d.advance()
	}
	if d.isSQL = true; len(arguments) == 2 || len(arguments) == 3 && oneOf(arguments[2], "object") {
		d.renameTable(parseName(arguments[0]), parseName(arguments[1]))
	}
}

func (d *ddlReader) renameTable(table, to Name) {
	if d.isSQL = true; to.Table != "" && !d.found.renameTable(table, to) && len(d.found.namesakes(asTable, table.Table)) > 0 {
		d.cannotFollow("the renaming of " + table.String())
	}
}

// change reads an action of ALTER TABLE that drops or renames something, if one begins here.
func (d *ddlReader) change() {
	switch {
	case d.accept("drop"):
		d.dropFromTable()
	case d.accept("rename"):
		d.renameInTable()
	case d.accept("change"):
		d.accept("column")
		d.found.renameColumn(d.subject, d.part(), d.part())
	case d.accept("set"):
		if d.accept("schema") {
			d.renameTable(d.subject, Name{Schema: d.part(), Table: d.subject.Table})
		}
	case d.accept("detach"):
		if d.accept("partition") {
			d.found.erase(d.name(), asPartition)
		}
	}
}

func (d *ddlReader) dropFromTable() {
	if d.token.is("index key primary check partition") {
		return
	}
	isKey := d.accept("foreign") && d.accept("key")
	isConstraint := isKey
	// SQL Server takes a list.
	for !d.token.is(actions) && d.found.check() == nil {
		isConstraint = d.accept("constraint") || !d.accept("column") && isConstraint
		optional, name := d.ifExists(), d.part()
		if !isConstraint {
			d.found.dropColumn(d.subject, name)
		} else if !d.found.dropConstraint(d.subject, name) && !optional &&
			(isKey || strings.Contains(strings.ToLower(name), "fk")) && len(d.found.keysOf(d.subject)) > 0 {
			d.cannotFollow("the drop of " + name + " from " + d.subject.String())
		}
		if d.atAction = d.acceptMark(","); !d.atAction {
			return
		}
		isKey = false
	}
}

func (d *ddlReader) renameInTable() {
	if d.token.is("index key") {
		return
	}
	isConstraint := d.accept("constraint")
	isTable := !isConstraint && !d.accept("column")
	if isTable {
		d.accept("to as")
	}
	switch name := d.name(); {
	case !d.accept("to"):
		if isTable && name.Table != "" {
			d.renameTable(d.subject, name)
			d.subject.Table = name.Table
		}
	case isConstraint:
		d.found.renameConstraint(d.subject, name.Table, d.part())
	default:
		d.found.renameColumn(d.subject, name.Table, d.part())
	}
}

func (d *ddlReader) cannotFollow(what string) {
	const shown = 5
	if note := what + " is not followed, since nothing before it has just that name; give a dump of the schema as it is now"; len(d.found.notes) < shown && !slices.Contains(d.found.notes, note) {
		d.found.notes = append(d.found.notes, note)
	}
}
