package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// ddlReader picks tables and keys out of SQL. It needs no grammar, nor the semicolons that SQL Server
// leaves out: a REFERENCES belongs to the CREATE TABLE or ALTER TABLE before it.
type ddlReader struct {
	lexer
	schema *draft
	file   string
	lines  lineCounter
	// used has the offset of each CREATE, REFERENCES and SQL string that was added to the schema.
	used            map[int]bool
	previous, token token
	// namespace is the schema that SET search_path or USE gives to bare names.
	namespace ddl.Name
	// table is the table that the current statement creates or alters, and constraint the last
	// constraint name in that statement.
	table      Name
	constraint ddl.Name
	// depth counts the open brackets since tableAt, the offset of the table's name.
	depth, tableAt int
	// columns are the columns of the column or key definition that is being read.
	columns []ddl.Name
	// hasKey is set while the words of the schema's last key may go on.
	hasKey bool
	// lookahead is the memory that restOfStatement uses again.
	lookahead []token
	// listDepth is the bracket depth of the commas between definitions.
	listDepth int
	// atAction is set where an action of ALTER TABLE may begin.
	atAction bool
	// isSQL is set once the text has shown itself to be SQL, and not a child,parent list.
	isSQL bool
	// isLastBatch is set once a search has found no further GO.
	isLastBatch bool
	// nesting counts the included files and SQL strings that enclose this text.
	nesting int
}

func newDDLReader(found *draft, file, text string, backslash backslashMode) *ddlReader {
	return &ddlReader{
		lexer: lexer{text: text, backslash: backslash}, schema: found, file: file,
		lines: lineCounter{text: text, line: 1}, used: map[int]bool{},
	}
}

func (d *ddlReader) advance() { d.previous, d.token = d.token, d.next() }

func (d *ddlReader) accept(keywords string) bool {
	found := d.token.is(keywords)
	if found {
		d.advance()
	}
	return found
}

func (d *ddlReader) acceptPunct(mark string) bool {
	found := d.token.isPunct(mark)
	if found {
		d.advance()
	}
	return found
}

func (d *ddlReader) atStatementEnd() bool {
	return d.token.endsBatch() || d.token.isPunct(";")
}

func (d *ddlReader) read() error {
	for d.advance(); d.token.kind != endOfText; {
		atAction := d.atAction
		d.atAction = false
		switch {
		case d.token.kind == include:
			d.includeFile()
		case d.token.is("create") && !d.previous.is("show"):
			d.create()
		case d.token.is("alter"):
			d.alter()
		case d.atStatementEnd():
			d.table, d.depth = Name{}, 0
			d.advance()
		case d.depth == 0 && d.privilegeFollows():
			d.skipPrivileges()
		case atAction && d.table.Table != "":
			d.alterAction()
		case d.depth == 0 && d.accept("drop"):
			d.drop()
		case d.depth == 0 && d.accept("exec execute"):
			d.executeString()
		case d.accept("sp_rename"):
			d.renameByProcedure()
		case d.table.Table != "":
			d.clause()
		default:
			d.otherStatement()
		}
		if err := d.schema.check(); err != nil {
			return err
		}
	}
	if d.depth > 0 {
		d.fail(d.tableAt, "the definition of "+d.table.Table)
	}
	if d.err == nil && (d.isSQL || d.nesting > 0 || len(d.used) > 0) {
		d.reportMissed()
	}
	return cmp.Or(d.err, d.schema.check())
}

func (d *ddlReader) reportMissed() {
	for _, offset := range findMissedDDL(d.text, d.backslash, d.used) {
		at := lexer{text: d.text, at: offset}
		text := fmt.Sprintf("%.60q did not reach the plan", strings.TrimSpace(at.peekLine()))
		d.schema.Unread = append(d.schema.Unread, Unread{File: d.file, Line: d.lines.at(offset), Text: text})
	}
}

// privilegeFollows tells GRANT, DENY and AUDIT from a column or a table of that name.
func (d *ddlReader) privilegeFollows() bool {
	if !d.token.is("grant revoke deny") && (d.inStatement || !d.token.is("audit noaudit")) {
		return false
	}
	ahead := d.lexer
	return ahead.next().is("create alter drop select insert update delete references " +
		"execute exec all usage grant connect resource unlimited")
}

// skipPrivileges skips the list in GRANT CREATE TABLE, CREATE PROCEDURE, which creates nothing.
func (d *ddlReader) skipPrivileges() {
	d.table = Name{}
	for !d.atStatementEnd() && !d.token.is("on to from") {
		d.advance()
	}
}

// skipVariable skips a placeholder for a schema, as in ${schema}.orders and &owner..orders. It returns
// false if the table's own name has a placeholder.
func (d *ddlReader) skipVariable() (ok bool) {
	start := d.token.at
	rest := d.text[start:min(len(d.text), start+maxNameBytes)]
	if d.token.kind != punctuation && !strings.HasPrefix(d.text[d.token.end:], "{") {
		return true
	}
	schema := variableSchema().FindString(rest)
	for d.token.kind != endOfText && d.token.at < start+len(schema) {
		d.advance()
	}
	return schema != "" && !strings.HasPrefix(d.text[d.token.end:], "{")
}

var variableSchema = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\w*\$?\{+[^{}]*\}+\w*|\$\(\w+\)|&&?\w+|:"?\w+"?|@\w+@)\.+`)
})

func (d *ddlReader) name() Name {
	name := Name{}
	if !d.skipVariable() {
		return name
	}
	for d.token.kind == word || d.token.kind == quotedName || d.token.kind == literal {
		name = name.followedBy(d.token.identifier())
		d.advance()
		if !d.token.isPunct(".") {
			break
		}
		for d.advance(); d.token.isPunct("."); d.advance() {
			name.Table = "" // database..table
		}
	}
	return name.in(d.namespace)
}

func (d *ddlReader) beginTable() {
	if d.accept("if") {
		d.accept("not")
		d.accept("exists")
	}
	d.accept("only")
	d.tableAt = d.at
	d.table = d.name()
	d.constraint, d.hasKey = ddl.Name{}, false
	d.columns = nil
	d.depth = 0
}

const tableModifiers = "or replace alter unlogged foreign virtual set multiset transient external cached memory column row " +
	"dynamic hybrid iceberg blockchain immutable sharded duplicated"

func (d *ddlReader) create() {
	at := d.token.at
	opensBatch := d.previous.endsBatch()
	d.advance()
	d.table, d.depth = Name{}, 0
	d.isSQL = d.isSQL || d.token.kind == word
	var unlogged, replaces bool
	for d.token.is(tableModifiers) {
		unlogged, replaces = unlogged || d.token.is("unlogged"), replaces || d.token.is("replace")
		d.advance()
	}
	if d.accept("table") {
		d.listDepth = 1
		d.beginTable()
		if d.table.Table != "" {
			if replaces {
				d.schema.dropTable(d.table, false)
			}
			d.schema.create(d.table, d.restOfStatement(), unlogged)
			d.used[at] = true
		}
		return
	}
	switch {
	case d.token.is(indexModifiers + " index"):
		d.schema.createIndex(d.restOfStatement())
	case d.accept("type domain"):
		d.schema.createType(d.restOfStatement(), d.previous.is("domain"))
	}
	hasDefiner := d.token.is("definer")
	for d.token.is(routineModifiers) || hasDefiner && !d.atStatementEnd() && !d.token.is(routines+" view") {
		d.advance()
	}
	if d.token.is("trigger") {
		d.schema.noteTrigger(d.restOfStatement())
	}
	if d.token.is(routines) {
		d.skipRoutine(opensBatch)
	}
}

func (d *ddlReader) alter() {
	opensBatch := d.previous.endsBatch()
	d.advance()
	for d.table.Table == "" && d.token.is("foreign ignore online") {
		d.advance()
	}
	switch {
	case d.accept("table"):
		d.isSQL = true
		d.atAction = true
		d.listDepth = 0
		d.beginTable()
		if !d.token.is("owner") {
			d.schema.change(d.table, d.restOfStatement(), (*tableEditor).alterTable)
		}
	case d.table.Table != "":
	case d.accept("index"):
		d.schema.alterIndex(d.restOfStatement())
	case d.accept("type"):
		d.schema.alterType(d.restOfStatement())
	case d.token.is("publication extension"):
		// ALTER PUBLICATION p DROP TABLE t does not drop the table.
		for !d.atStatementEnd() {
			d.advance()
		}
	case d.accept("schema"):
		from := d.bareName()
		if d.accept("rename") && d.accept("to") {
			d.renameSchema(from, d.name())
		}
	case d.token.is(routines):
		d.skipRoutine(opensBatch)
	}
}

func (d *ddlReader) clause() {
	switch {
	case d.accept("constraint"):
		d.constraint, d.hasKey = ddl.Name{}, false
		if !d.token.is("foreign") && !d.atStatementEnd() {
			d.constraint = d.token.identifier()
			d.advance()
		}
	case d.accept("foreign"):
		d.keyColumns()
	case d.token.is("references"):
		at := d.token.at
		d.advance()
		d.used[at] = d.addKey(d.name())
	case d.token.is("deferrable deferred") && (d.hasKey || d.constraint.Text != ""):
		d.setDeferrable(!d.previous.is("not"))
		d.advance()
	case d.accept("partition"):
		if d.accept("of") {
			d.addPartition(d.table, d.name())
		}
	case d.accept("attach"):
		if d.accept("partition") {
			d.addPartition(d.name(), d.table)
		}
	default:
		switch {
		case d.token.isPunct("("):
			d.depth++
		case d.token.isPunct(")"):
			d.depth--
		case d.token.isPunct(","):
			d.constraint, d.hasKey = ddl.Name{}, false
			if d.depth <= d.listDepth {
				d.columns, d.atAction = nil, d.listDepth == 0
			}
		case d.token.is("unique primary check") && d.columns != nil:
			d.constraint, d.hasKey = ddl.Name{}, false
		case d.columns == nil && d.token.kind != punctuation && !d.token.is("add column if not exists"):
			d.columns = []ddl.Name{d.token.identifier()}
		}
		d.advance()
	}
}

// keyColumns reads the column list of a FOREIGN KEY. SQL Server omits it in a column's definition.
func (d *ddlReader) keyColumns() {
	d.accept("key")
	if !d.token.is("references") {
		d.bareName() // MySQL's name for the index
	}
	if d.token.isPunct("(") {
		d.columns = d.columnList()
	}
}

// columnList reads names in brackets, up to the closing one.
func (d *ddlReader) columnList() (columns []ddl.Name) {
	for more := d.acceptPunct("("); more; more = d.acceptPunct(",") {
		columns = append(columns, d.name().table())
	}
	if columns != nil {
		d.depth++
	}
	return columns
}

// setDeferrable applies to the key before it, or to the one that ALTER CONSTRAINT names.
func (d *ddlReader) setDeferrable(deferrable bool) {
	if d.hasKey {
		d.schema.Keys[len(d.schema.Keys)-1].Deferrable = deferrable
	} else if d.constraint.Text != "" && d.listDepth == 0 && d.columns == nil {
		for _, key := range d.schema.keysCalled(d.table, d.constraint.Text) {
			key.Deferrable, d.schema.changed = deferrable, true
		}
	}
}

func (d *ddlReader) addKey(parent Name) (added bool) {
	key := Key{Child: d.table, Parent: parent, Constraint: d.constraint.Text, Name: d.constraint, Columns: d.columns}
	if key.Constraint == "" {
		key.Name = postgresName(key.Child, key.Columns)
	}
	key.ParentColumns = d.columnList()
	d.constraint, d.hasKey = ddl.Name{}, parent.Table != ""
	if parent.Table != "" {
		d.schema.Keys = append(d.schema.Keys, key)
	}
	return parent.Table != ""
}

func (d *ddlReader) addPartition(part, whole Name) {
	if part.Table != "" && whole.Table != "" {
		d.schema.Partitions = append(d.schema.Partitions, Key{Child: part, Parent: whole})
	}
}

func (d *ddlReader) otherStatement() {
	switch {
	case d.accept("rename"):
		if d.accept("table tables") {
			d.renameTables()
		}
	case d.accept("use"):
		if !d.token.is("index key") {
			d.namespace = d.name().table()
		}
	case d.accept("search_path"):
		if d.accept("to") || d.acceptPunct("=") {
			d.namespace = d.name().table()
			first, _, _ := strings.Cut(d.namespace.Text, ",")
			d.namespace.Text = strings.TrimPrefix(first, "$user")
		}
	case d.accept("do"):
		d.doBlock()
	default:
		d.advance()
	}
}
