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
	found *Schema
	token token
	// namespace is the schema that SET search_path or USE gives to bare names.
	namespace string
	// subject is the table that the statement is about, and constraint the name last given in it.
	subject    Name
	constraint string
	// depth counts the open brackets of the statement about a table that began at subjectAt.
	depth, subjectAt      int
	isSQL, renames, drops bool
	inDoBlock             bool
}

func (d *ddlReader) advance() { d.token = d.next() }

func (d *ddlReader) accept(keywords string) bool {
	found := d.token.is(keywords)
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
		switch {
		case d.accept("create"):
			d.create()
		case d.accept("alter"):
			d.alter()
		case d.atStatementEnd(), d.token.is("grant revoke deny") && d.depth == 0:
			d.subject, d.depth = Name{}, 0
			d.advance()
		case d.subject.Table != "":
			d.clause()
		default:
			d.otherStatement()
		}
		if err := d.found.checkSize(); err != nil {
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
	d.subject, d.constraint, d.depth = d.name(), "", 0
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
		d.isSQL = true
		d.beginTable()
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
	case d.accept("references"):
		if parent := d.name(); parent.Table != "" {
			d.found.Keys = append(d.found.Keys, Key{Child: d.subject, Parent: parent, Constraint: d.constraint})
		}
		d.constraint = ""
	case d.accept("partition"):
		if d.accept("of") {
			d.addPartition(d.subject, d.name())
		}
	case d.accept("attach"):
		if d.accept("partition") {
			d.addPartition(d.name(), d.subject)
		}
	case d.accept("drop"):
		// Dumps drop what they are about to make, before any key.
		d.drops = d.drops || len(d.found.Keys) > 0 && (d.token.is("constraint") || d.token.is("foreign"))
	case d.accept("rename"):
		d.renames = d.renames || d.token.is("to")
	default:
		switch {
		case d.token.isMark("("):
			d.depth++
		case d.token.isMark(")"):
			d.depth--
		case d.token.isMark(","):
			d.constraint = ""
		}
		d.advance()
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
	case d.accept("use"):
		if !d.token.is("index key") {
			d.namespace = d.name().Table
		}
	case d.accept("search_path"):
		if d.accept("to") || d.token.isMark("=") {
			if d.token.isMark("=") {
				d.advance()
			}
			first, _, _ := strings.Cut(d.name().Table, ",")
			d.namespace = strings.TrimPrefix(first, "$user")
		}
	case d.accept("standard_conforming_strings"):
		d.advance()
		d.backslashEscapes = strings.EqualFold(d.token.text, "off")
	case d.accept("do"):
		// Unlike a function, a DO block runs at once. Migration tools add their keys in one.
		if d.token.kind == dollarBody && !d.inDoBlock {
			block := ddlReader{lexer: lexer{text: d.token.text}, found: d.found, namespace: d.namespace, inDoBlock: true}
			if err := block.read(); err != nil {
				d.err = cmp.Or(d.err, fmt.Errorf("in a DO block: %w", err))
			}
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
