package plan

import (
	"slices"
	"strings"
)

// actions are the words that start an action of ALTER TABLE.
const actions = "add drop alter rename modify change set attach detach validate owner enable disable"

// bareName reads a name that has no schema.
func (d *ddlReader) bareName() string { return d.name().Table }

func (d *ddlReader) ifExists() bool { return d.accept("if") && d.accept("exists") }

func (d *ddlReader) drop() {
	switch {
	case d.accept("table tables"), d.accept("foreign") && d.accept("table"):
		d.dropTables()
	case d.accept("index"):
		d.schema.dropIndexes(d.restOfStatement())
	case d.accept("database"):
		d.dropSchemas(true)
	case d.accept("schema"):
		d.dropSchemas(false)
	}
}

// dropSchemas reads DROP SCHEMA or DROP DATABASE. Outside MySQL, a schema's tables go only with CASCADE.
func (d *ddlReader) dropSchemas(isDatabase bool) {
	d.ifExists()
	schemas := []string{d.bareName()}
	for d.acceptPunct(",") {
		schemas = append(schemas, d.bareName())
	}
	if !isDatabase && !d.mysql && !d.accept("cascade") {
		return
	}
	for _, schema := range schemas {
		for _, table := range d.schema.tablesIn(schema) {
			d.schema.dropTable(table, true)
		}
	}
}

func (d *ddlReader) renameSchema(from string, to Name) {
	for _, table := range d.schema.tablesIn(from) {
		d.schema.renameTable(table, to.followedBy(table.table()))
	}
}

func (d *ddlReader) dropTables() {
	d.isSQL, d.table = true, Name{}
	optional := d.ifExists()
	tables := []Name{d.name()}
	for d.acceptPunct(",") {
		tables = append(tables, d.name())
	}
	cascade := d.accept("cascade")
	for _, table := range tables {
		if d.schema.check() != nil {
			return
		}
		if !d.schema.dropTable(table, cascade) && !optional && len(d.schema.withName(asTable, table.Table)) > 0 {
			d.cannotFollow("DROP TABLE " + table.String())
		}
	}
}

// renameTables reads MySQL's RENAME TABLE.
func (d *ddlReader) renameTables() {
	for more := true; more && d.schema.check() == nil; more = d.acceptPunct(",") {
		table := d.name()
		if d.accept("to") {
			d.renameTable(table, d.name())
		}
	}
}

// renameByProcedure reads the arguments of SQL Server's sp_rename.
func (d *ddlReader) renameByProcedure() {
	var arguments []string
	inArguments := func() bool {
		return d.token.kind == literal || d.token.is("n objname newname objtype") ||
			d.token.kind == punctuation && !d.atStatementEnd()
	}
	for len(arguments) < 3 && inArguments() {
		if d.token.kind == literal {
			arguments = append(arguments, strings.Clone(d.token.text))
		}
		d.advance()
	}
	d.isSQL = true
	if len(arguments) < 2 {
		return
	}
	from, to := parseName(arguments[0]), parseName(arguments[1])
	if len(arguments) == 2 || oneOf(arguments[2], "object") {
		d.renameTable(from, to)
		return
	}
	table := parseName(arguments[0][:max(0, strings.LastIndexByte(arguments[0], '.'))])
	d.schema.changeExisting(table, phrase{statement: new(statement)}, func(e *tableEditor, _ phrase) {
		if oneOf(arguments[2], "index") {
			e.renameIndex(from.Table, to.Table)
		} else if oneOf(arguments[2], "column") {
			e.renameColumn(from.table(), to.table())
			d.schema.renameColumn(table, from.Table, to.table())
		}
	})
}

func (d *ddlReader) renameTable(table, to Name) {
	d.isSQL = true
	if to.Table != "" && !d.schema.renameTable(table, to) && len(d.schema.withName(asTable, table.Table)) > 0 {
		d.cannotFollow("the renaming of " + table.String())
	}
}

// alterAction reads the next action of an ALTER TABLE if that action drops or renames something.
func (d *ddlReader) alterAction() {
	switch {
	case d.accept("drop"):
		d.dropFromTable()
	case d.accept("rename"):
		d.renameInTable()
	case d.accept("change"):
		d.accept("column")
		d.schema.renameColumn(d.table, d.bareName(), d.name().table())
	case d.accept("set"):
		if d.accept("schema") {
			d.renameTable(d.table, d.name().followedBy(d.table.table()))
		}
	case d.accept("detach"):
		if d.accept("partition") {
			d.schema.erase(d.name(), asPartition)
		}
	}
}

func (d *ddlReader) dropFromTable() {
	if d.token.is("index key primary check partition") {
		return
	}
	isKey := d.accept("foreign") && d.accept("key")
	isConstraint := isKey
	// SQL Server can drop several columns or constraints in one action.
	for !d.token.is(actions) && d.schema.check() == nil {
		isConstraint = d.accept("constraint") || !d.accept("column") && isConstraint
		optional := d.ifExists()
		name := d.bareName()
		if !isConstraint {
			d.schema.dropColumn(d.table, name)
		} else if !d.schema.dropConstraint(d.table, name) && !optional &&
			(isKey || strings.Contains(strings.ToLower(name), "fk")) && len(d.schema.keysOf(d.table)) > 0 {
			d.cannotFollow("the drop of " + name + " from " + d.table.String())
		}
		d.atAction = d.acceptPunct(",")
		if !d.atAction {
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
	name := d.name()
	switch {
	case !d.accept("to"):
		if isTable && name.Table != "" {
			d.renameTable(d.table, name)
			d.table.Table, d.table.TableQuoted = name.Table, name.TableQuoted
		}
	case isConstraint:
		d.schema.renameConstraint(d.table, name.Table, d.name().table())
	default:
		d.schema.renameColumn(d.table, name.Table, d.name().table())
	}
}

// cannotFollow adds a note about a drop or a rename whose object is not in the schema.
func (d *ddlReader) cannotFollow(what string) {
	const shown = 5
	note := what + " is not followed, since nothing before it has just that name; " +
		"give a dump of the schema as it is now"
	if len(d.schema.notes) < shown && !slices.Contains(d.schema.notes, note) {
		d.schema.notes = append(d.schema.notes, note)
	}
}
