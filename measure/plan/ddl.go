package plan

import (
	"cmp"
	"fmt"
	"strings"
)

// ddlReader picks tables and keys out of SQL. It needs no grammar, nor the semicolons that SQL Server
// leaves out: a REFERENCES belongs to the CREATE TABLE or ALTER TABLE before it.
type ddlReader struct {
	lexer
	found *draft
	token token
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
	atAction         bool
	isSQL, inDoBlock bool
	notes            []string
}

func (d *ddlReader) advance() { d.token = d.next() }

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
	return d.token.kind == endOfText || d.token.kind == endOfBatch || d.token.isMark(";")
}

func (d *ddlReader) read() error {
	for d.advance(); d.token.kind != endOfText; {
		atAction := d.atAction
		switch d.atAction = false; {
		case d.accept("create"):
			d.create()
		case d.accept("alter"):
			d.alter()
		case d.atStatementEnd(), d.token.is("grant revoke deny") && d.depth == 0:
			d.subject, d.depth = Name{}, 0
			d.advance()
		case atAction && d.subject.Table != "":
			d.change()
		case d.depth == 0 && d.accept("drop"):
			if d.accept("table") {
				d.dropTables()
			}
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
	return d.err
}

func (d *ddlReader) name() Name {
	name := Name{}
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

const routines = "procedure proc function trigger event"

func (d *ddlReader) create() {
	d.subject, d.depth = Name{}, 0
	d.isSQL = d.isSQL || d.token.kind == word
	for d.token.is("or replace alter unlogged foreign virtual set multiset transient external") {
		d.advance()
	}
	switch {
	case d.accept("table"):
		d.listDepth = 1
		if d.beginTable(); d.subject.Table != "" {
			d.found.Tables = append(d.found.Tables, d.subject)
		}
	case d.token.is(routines), d.token.is("definer") && d.delimiter != "":
		d.skipRoutine()
	}
}

func (d *ddlReader) alter() {
	switch {
	case d.accept("table"):
		d.isSQL, d.atAction, d.listDepth = true, true, 0
		d.beginTable()
	case d.token.is("publication extension") && d.subject.Table == "":
		// Their DROP TABLE leaves the table be.
		for !d.atStatementEnd() {
			d.advance()
		}
	case d.token.is(routines) && d.subject.Table == "":
		d.skipRoutine()
	}
}

// skipRoutine passes over a body, whose tables exist only while it runs.
func (d *ddlReader) skipRoutine() {
	for d.token.kind != endOfText && d.token.kind != endOfBatch {
		if d.token.isMark(";") && d.delimiter == "" && !d.sqlServer {
			return
		}
		afterAs := d.token.is("as")
		if d.advance(); afterAs && d.token.is("begin") && !d.mysql {
			d.sqlServer = true
		}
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
	case d.accept("references"):
		d.addKey(d.name())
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

func (d *ddlReader) addKey(parent Name) {
	key := Key{Child: d.subject, Parent: parent, Constraint: d.constraint, columns: d.columns}
	if key.Constraint == "" {
		key.postgresName = postgresName(key.Child.Table, key.columns)
	}
	if d.constraint, d.columns = "", nil; parent.Table != "" {
		d.found.Keys = append(d.found.Keys, key)
	}
}

func (d *ddlReader) addPartition(part, whole Name) {
	if part.Table != "" && whole.Table != "" {
		d.found.Partitions = append(d.found.Partitions, Key{Child: part, Parent: whole})
	}
}

func (d *ddlReader) otherStatement() {
	switch {
	case d.accept("copy"):
		d.skipCopy()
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
	case d.accept("standard_conforming_strings"):
		d.advance()
		d.backslashEscapes = strings.EqualFold(d.token.text, "off")
	case d.accept("do"):
		// Unlike a function, a DO block runs at once. Migration tools add their keys in one.
		if d.token.kind == dollarBody && !d.inDoBlock {
			block := ddlReader{lexer: lexer{text: d.token.text}, found: d.found, namespace: d.namespace, inDoBlock: true, notes: d.notes}
			if err := block.read(); err != nil {
				d.err = cmp.Or(d.err, fmt.Errorf("in a DO block: %w", err))
			}
			d.notes = block.notes
		}
	default:
		d.advance()
	}
}

func (d *ddlReader) skipCopy() {
	hasData := false
	for !d.atStatementEnd() && !d.token.is("create alter") {
		afterFrom := d.token.is("from")
		d.advance()
		hasData = hasData || afterFrom && d.token.is("stdin")
	}
	if hasData {
		d.skipCopyData()
	}
}
