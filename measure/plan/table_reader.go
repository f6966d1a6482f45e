package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// tableEditor applies the phrases of one statement to a table's definition.
type tableEditor struct {
	*Definition
	name  Name
	draft *draft
	// mergesKeys is set in a CREATE TABLE that is not MySQL's.
	mergesKeys bool
	// addsOnly is set for a statement that came before its table was created, and so can have dropped nothing of it.
	addsOnly bool
}

func (e *tableEditor) find(column ddl.Name) int {
	e.draft.charge(len(e.Columns))
	return findColumn(e.Columns, column)
}

// createTable reads what follows the name in a CREATE TABLE.
func (e *tableEditor) createTable(p phrase) {
	e.mergesKeys = !p.mysql
	switch {
	case p.accept("partition", "of"):
		e.inherit(p.name())
	case p.accept("like"):
		e.like(p, true)
		return
	case !p.atBracket():
		e.giveUp("its CREATE TABLE does not list them")
		return
	}
	elements := p.list()
	// The parents' columns come first, and constraints can name columns that follow them.
	e.tableOptions(p)
	e.Columns = slices.Grow(e.Columns, min(len(elements), maxColumns))
	var constraints []phrase
	for _, element := range elements {
		switch {
		case e.Unknown != "":
		case element.accept("like"):
			e.like(element, p.mysql)
		case element.atConstraint():
			constraints = append(constraints, element)
		default:
			e.newColumn(element)
		}
	}
	for _, constraint := range constraints {
		if e.Unknown == "" && !e.draft.isExhausted() {
			e.constraint(constraint)
		}
	}
}

func (p *phrase) atConstraint() bool {
	return p.at("constraint unique") || p.at("primary foreign", "key") || p.at("period", "for") || p.at("supplemental", "log") ||
		p.at("check exclude default") && (p.peek(1).isPunct("(") || p.peek(1).is("using not") || p.at("default")) || p.atIndex()
}

func (e *tableEditor) newColumn(p phrase) {
	whole := p
	name := p.identifier()
	e.draft.charge(len(e.Columns))
	switch {
	case whole.done(): // SQL Server allows a comma after the last column.
	case name.Text == "" || p.peek(0).kind == punctuation, p.at("from") || whole.at("select"):
		e.giveUp(fmt.Sprintf("%.60q is not understood", whole.source()))
	case len(e.Columns) == maxColumns:
		e.giveUp("it has more than " + number(maxColumns))
	default:
		e.column(p, e.addColumn(ddl.Column{Name: name}))
	}
}

func (e *tableEditor) constraint(p phrase) {
	whole := p
	var name ddl.Name
	if p.accept("constraint") && !p.at("primary foreign unique check") {
		p.accept("if", "not", "exists")
		name = p.identifier()
	}
	switch {
	case p.at("foreign"): // The reader of keys has it.
	case p.at("primary unique") || p.atIndex():
		e.tableIndex(p, name)
	case p.accept("exclude"):
		e.index(p, ddl.Index{Name: p.indexName(name)}, "excl")
	case p.accept("default"): // SQL Server's DEFAULT 0 FOR total
		var c ddl.Column
		p.columnDefault(&c)
		p.accept("for")
		if i := e.find(p.identifier()); i >= 0 {
			e.Columns[i].Fill, e.Columns[i].Default = c.Fill, c.Default
		}
	case name.Text != "":
		e.omit("CONSTRAINT " + name.Text + " " + p.source())
	default:
		e.omit(whole.source())
	}
}

// tableOptions reads what follows a table's columns. Of the many options, it notes those that bear on size.
func (e *tableEditor) tableOptions(p phrase) {
	for !p.done() {
		start := p
		switch {
		case p.accept("inherits"):
			for _, parent := range p.list() {
				e.inherit(parent.name())
			}
		case p.accept("with"):
			e.setStorage(&p)
		case p.at("select"), p.at("as", "select with table values"), p.at("as") && p.peek(1).isPunct("("):
			e.giveUp("they come from a query")
			return
		case p.accept("partition", "by"):
			p.skip()
			p.bracketed()
			skipped := p.since(start)
			e.omit(skipped.source())
		case p.accept("engine row_format key_block_size page_compressed charset using without"), p.accept("character", "set"):
			p.acceptPunct("=")
			isUsual := p.at("innodb dynamic default heap oids utf8 utf8mb3 utf8mb4 index")
			p.skip()
			if !isUsual {
				skipped := p.since(start)
				e.omit(skipped.source())
			}
		default:
			p.skip()
		}
	}
}

func (e *tableEditor) setStorage(p *phrase) {
	fillFactor, others := p.storageParameters()
	if fillFactor > 0 {
		e.FillFactor = fillFactor
	}
	if others != "" {
		e.omit(others)
	}
}

// copyColumns adds the columns of another table. It returns that table's position, or -1 if they are not known.
func (e *tableEditor) copyColumns(from Name, adjust func(*ddl.Column)) int {
	position := e.draft.locate(from)
	source := e.draft.definition(position)
	if source == nil || source == e.Definition || source.Unknown != "" {
		e.giveUp("they come from " + from.String() + ", whose own are not known by then")
		return -1
	}
	e.draft.charge(len(source.Columns) * (copyCost + len(e.Columns)))
	if e.draft.isExhausted() || len(e.Columns)+len(source.Columns) > 2*maxColumns {
		e.giveUp("it has more than " + number(maxColumns))
		return -1
	}
	isFirst := len(e.Columns) == 0
	for _, c := range source.Columns {
		adjust(&c)
		if isFirst {
			e.Columns = append(e.Columns, c)
		} else {
			e.addColumn(c)
		}
	}
	return position
}

func (e *tableEditor) inherit(parent Name) {
	if position := e.copyColumns(parent, func(*ddl.Column) {}); position >= 0 {
		e.parents = append(slices.Clip(e.parents), e.draft.idOf(position))
	}
}

// like reads what follows LIKE. MySQL copies everything, and PostgreSQL what INCLUDING names.
func (e *tableEditor) like(p phrase, copiesAll bool) {
	from := p.name()
	copies := map[string]bool{}
	for p.at("including excluding") {
		includes := p.at("including")
		p.skip()
		for part := range strings.FieldsSeq("defaults generated indexes") {
			if p.at(part + " all") {
				copies[part] = includes
			}
		}
		copies["defaults"] = copies["defaults"] || includes && p.at("identity")
		p.skip()
	}
	position := e.copyColumns(from, func(c *ddl.Column) {
		if !copiesAll && (c.Generated() && !copies["generated"] || !c.Generated() && !copies["defaults"]) {
			c.Fill, c.Default = "", ""
		}
	})
	if position < 0 || !copiesAll && !copies["indexes"] {
		return
	}
	source := e.draft.Definitions[position]
	copied := Definition{Table: ddl.Table{Indexes: cloneIndexes(source.Indexes)}}
	copied.renumber(func(i int) int { return e.find(source.Columns[i].Name) })
	for _, index := range copied.Indexes {
		e.draft.charge(copyCost)
		label := "idx"
		if suffix := index.Name[strings.LastIndexByte(index.Name, '_')+1:]; oneOf(suffix, "key excl") {
			label = suffix
		}
		if !copiesAll {
			index.Name = ""
		}
		e.addNamed(index, label)
	}
}
