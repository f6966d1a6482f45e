package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// ddlReader picks tables and keys out of SQL. It needs no grammar, nor the semicolons that SQL Server
// leaves out: a REFERENCES belongs to the CREATE TABLE or ALTER TABLE before it.
type ddlReader struct {
	lexer
	found *draft
	file  string
	lines lineCounter
	// taken has the offset of each CREATE, REFERENCES and string that has reached the schema.
	taken           map[int]bool
	previous, token token
	// namespace is the schema that SET search_path or USE gives to bare names.
	namespace string
	// subject is the table that the statement is about, and constraint the name last given in it.
	subject    Name
	constraint string
	// depth counts the open brackets of the statement about a table that began at subjectAt.
	depth, subjectAt int
	// columns are those of the definition that is being read, and listDepth that of the commas between definitions.
	columns   []string
	listDepth int
	// atAction is set where an action of ALTER TABLE may begin.
	atAction bool
	// isLastBatch is set once it is known that no GO follows.
	isSQL, isLastBatch bool
	nesting            int
}

func newDDLReader(found *draft, file, text string, backslash backslashReading) *ddlReader {
	return &ddlReader{
		lexer: lexer{text: text, backslash: backslash}, found: found, file: file,
		lines: lineCounter{text: text, line: 1}, taken: map[int]bool{},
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

func (d *ddlReader) acceptMark(mark string) bool {
	found := d.token.isMark(mark)
	if found {
		d.advance()
	}
	return found
}

func (d *ddlReader) atStatementEnd() bool {
	return d.token.endsBatch() || d.token.isMark(";")
}

func (d *ddlReader) read() error {
	for d.advance(); d.token.kind != endOfText; {
		atAction := d.atAction
		switch d.atAction = false; {
		case d.token.kind == include:
			d.includeFile()
		case d.token.is("create") && !d.previous.is("show"):
			d.create()
		case d.token.is("alter"):
			d.alter()
		case d.atStatementEnd():
			d.subject, d.depth = Name{}, 0
			d.advance()
		case d.depth == 0 && d.privilegeFollows():
			d.skipPrivileges()
		case atAction && d.subject.Table != "":
			d.change()
		case d.depth == 0 && d.accept("drop"):
			d.drop()
		case d.depth == 0 && d.accept("exec execute"):
			d.executeString()
		case d.accept("sp_rename"):
			d.renameByProcedure()
		case d.subject.Table != "":
			d.clause()
		default:
			d.otherStatement()
		}
		if err := d.found.check(); err != nil {
			return err
		}
	}
	if d.depth > 0 {
		d.fail(d.subjectAt, "the definition of "+d.subject.Table)
	}
	if d.err == nil && (d.isSQL || d.nesting > 0 || len(d.taken) > 0) {
		d.reportLost()
	}
	return cmp.Or(d.err, d.found.check())
}

func (d *ddlReader) reportLost() {
	for _, offset := range findLost(d.text, d.backslash, d.taken) {
		at := lexer{text: d.text, at: offset}
		text := fmt.Sprintf("%.60q did not reach the plan", strings.TrimSpace(at.peekLine()))
		d.found.Unread = append(d.found.Unread, Unread{File: d.file, Line: d.lines.at(offset), Text: text})
	}
}

// privilegeFollows tells GRANT, DENY and AUDIT from a column or a table of that name.
func (d *ddlReader) privilegeFollows() bool {
	if !d.token.is("grant revoke deny") && (d.inStatement || !d.token.is("audit noaudit")) {
		return false
	}
	ahead := d.lexer
	return ahead.next().is("create alter drop select insert update delete references execute exec all usage grant connect resource unlimited")
}

// skipPrivileges passes over a list such as CREATE TABLE, CREATE PROCEDURE, which creates nothing.
func (d *ddlReader) skipPrivileges() {
	d.subject = Name{}
	for !d.atStatementEnd() && !d.token.is("on to from") {
		d.advance()
	}
}

// skipVariable passes over a schema that a client or a migration tool fills in, as in ${schema}.orders
// and &owner..orders. It returns false if the table's own name has such a part.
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
		name = Name{Schema: name.Table, Table: strings.Clone(d.token.text)}
		if d.advance(); !d.token.isMark(".") {
			break
		}
		for d.advance(); d.token.isMark("."); d.advance() {
			name.Table = "" // database..table
		}
	}
	if name.Schema == "" && d.namespace != "" {
		name.Schema, name.Implied = d.namespace, true
	}
	return name
}

func (d *ddlReader) beginTable() {
	if d.accept("if") {
		d.accept("not")
		d.accept("exists")
	}
	d.accept("only")
	d.subjectAt = d.at
	d.subject, d.constraint, d.columns, d.depth = d.name(), "", nil, 0
}

const tableModifiers = "or replace alter unlogged foreign virtual set multiset transient external cached memory column row " +
	"dynamic hybrid iceberg blockchain immutable sharded duplicated"

func (d *ddlReader) create() {
	at, opensBatch := d.token.at, d.previous.endsBatch()
	d.advance()
	d.subject, d.depth = Name{}, 0
	d.isSQL = d.isSQL || d.token.kind == word
	for d.token.is(tableModifiers) {
		d.advance()
	}
	if d.accept("table") {
		d.listDepth = 1
		if d.beginTable(); d.subject.Table != "" {
			d.found.Tables, d.taken[at] = append(d.found.Tables, d.subject), true
		}
		return
	}
	hasDefiner := d.token.is("definer")
	for d.token.is(routineModifiers) || hasDefiner && !d.atStatementEnd() && !d.token.is(routines+" view") {
		d.advance()
	}
	if d.token.is(routines) {
		d.skipRoutine(opensBatch)
	}
}

func (d *ddlReader) alter() {
	opensBatch := d.previous.endsBatch()
	d.advance()
	for d.subject.Table == "" && d.token.is("foreign ignore online") {
		d.advance()
	}
	switch {
	case d.accept("table"):
		d.isSQL, d.atAction, d.listDepth = true, true, 0
		d.beginTable()
	case d.subject.Table != "":
	case d.token.is("publication extension"):
		// Their DROP TABLE leaves the table be.
		for !d.atStatementEnd() {
			d.advance()
		}
	case d.accept("schema"):
		if from := d.part(); d.accept("rename") && d.accept("to") {
			d.renameSchema(from, d.part())
		}
	case d.token.is(routines):
		d.skipRoutine(opensBatch)
	}
}

func (d *ddlReader) clause() {
	switch {
	case d.accept("constraint"):
		d.constraint = ""
		if !d.token.is("foreign") && !d.atStatementEnd() {
			d.constraint = strings.Clone(d.token.text)
			d.advance()
		}
	case d.accept("foreign"):
		d.keyColumns()
	case d.token.is("references"):
		at := d.token.at
		d.advance()
		d.taken[at] = d.addKey(d.name())
	case d.accept("partition"):
		if d.accept("of") {
			d.addPartition(d.subject, d.name())
		}
	case d.accept("attach"):
		if d.accept("partition") {
			d.addPartition(d.name(), d.subject)
		}
	default:
		switch {
		case d.token.isMark("("):
			d.depth++
		case d.token.isMark(")"):
			d.depth--
		case d.token.isMark(","):
			if d.constraint = ""; d.depth <= d.listDepth {
				d.columns, d.atAction = nil, d.listDepth == 0
			}
		case d.columns == nil && d.token.kind != punctuation && !d.token.is("add column if not exists"):
			d.columns = []string{strings.Clone(d.token.text)}
		}
		d.advance()
	}
}

// keyColumns reads what follows FOREIGN. Beside a column, SQL Server gives no list.
func (d *ddlReader) keyColumns() {
	if d.accept("key"); !d.token.is("references") {
		d.part() // MySQL's name for the index
	}
	if d.acceptMark("(") {
		d.columns = []string{d.part()}
		for d.depth++; d.acceptMark(","); {
			d.columns = append(d.columns, d.part())
		}
	}
}

func (d *ddlReader) addKey(parent Name) (added bool) {
	key := Key{Child: d.subject, Parent: parent, Constraint: d.constraint, columns: d.columns}
	if key.Constraint == "" {
		key.postgresName = postgresName(key.Child.Table, key.columns)
	}
	if d.constraint, d.columns = "", nil; parent.Table != "" {
		d.found.Keys = append(d.found.Keys, key)
	}
	return parent.Table != ""
}

func (d *ddlReader) addPartition(part, whole Name) {
	if part.Table != "" && whole.Table != "" {
		d.found.Partitions = append(d.found.Partitions, Key{Child: part, Parent: whole})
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
			d.namespace = d.name().Table
		}
	case d.accept("search_path"):
		if d.accept("to") || d.acceptMark("=") {
			first, _, _ := strings.Cut(d.name().Table, ",")
			d.namespace = strings.TrimPrefix(first, "$user")
		}
	case d.accept("do"):
		d.doBlock()
	default:
		d.advance()
	}
}
