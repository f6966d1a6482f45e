package plan

import (
	"github.com/weighbridge/weighbridge/measure/ddl"
)

// alterTable reads what follows the name in an ALTER TABLE.
func (e *tableEditor) alterTable(p phrase) {
	p.acceptPunct("*")
	p.accept("with", "check nocheck")
	// SQL Server says ADD or DROP once for a whole list.
	var verb, noun token
	for _, action := range p.items() {
		if action.at(actions) || !p.sqlServer && action.peek(1).isPunct("=") {
			verb, noun = action.peek(0), token{}
			action.skip()
		}
		if e.Unknown != "" || e.draft.isExhausted() {
			return
		}
		switch {
		case verb.is("add"):
			e.add(action)
		case verb.is("alter"):
			e.alterColumn(action)
		case e.addsOnly:
		case verb.is("drop"):
			if action.at("column constraint index key primary foreign check partition") {
				noun = action.peek(0)
				action.skip()
			}
			e.drop(action, noun)
		case verb.is("rename"):
			e.rename(action)
		case verb.is("modify change"):
			e.modify(action, verb.is("change"))
		case verb.is("set") && action.at("logged unlogged"):
			e.Unlogged = action.at("unlogged")
		case verb.is("set"):
			e.setStorage(&action)
		}
	}
}

// elements are the items of Oracle's ADD (a, b), or else the one item.
func (p *phrase) elements() []phrase {
	if p.atBracket() {
		return p.list()
	}
	return []phrase{*p}
}

func (e *tableEditor) add(p phrase) {
	isColumn := p.accept("column")
	if !isColumn && (p.at("partition") && (p.peek(1).isPunct("(") || p.peek(2).is("values")) || p.at("system", "versioning")) {
		return
	}
	p.accept("if", "not", "exists")
	for _, element := range p.elements() {
		switch {
		case e.Unknown != "":
		case !isColumn && element.atConstraint():
			e.constraint(element)
		case !e.hasColumn(element.peek(0).identifier()): // Otherwise the statement is under an IF.
			e.newColumn(element)
			e.forHeirs(func(heir *tableEditor) { heir.inheritColumn(e, element.peek(0).identifier()) })
		}
	}
}

func (e *tableEditor) hasColumn(name ddl.Name) bool {
	i := e.find(name)
	return i >= 0 && (e.Columns[i].Name.Folded() == name.Folded() || !name.Quoted)
}

func (e *tableEditor) inheritColumn(parent *tableEditor, name ddl.Name) {
	if i := parent.find(name); i >= 0 && len(e.Columns) < maxColumns {
		e.draft.charge(copyCost + len(e.Columns))
		e.addColumn(parent.Columns[i])
	}
}

// changeColumn changes a column here and in the tables that inherit it.
func (e *tableEditor) changeColumn(name ddl.Name, change func(e *tableEditor, place int)) {
	apply := func(e *tableEditor) {
		if place := e.find(name); place >= 0 {
			change(e, place)
		}
	}
	apply(e)
	e.forHeirs(apply)
}

func (e *tableEditor) drop(p phrase, noun token) {
	switch {
	case noun.is("foreign partition"):
		return
	case noun.is("primary"):
		e.dropIndexCalled("primary")
		return
	}
	p.accept("if", "exists")
	for _, element := range p.elements() {
		name := element.identifier()
		switch {
		case noun.is("index key"):
			e.dropIndexCalled(name.Text)
		case noun.is("constraint check"):
			e.forget("CONSTRAINT " + name.Text + " ")
			if i := e.findIndex(name.Text); i >= 0 && (e.Indexes[i].Unique || e.Indexes[i].Method != "") {
				e.dropIndex(i)
			}
		default:
			e.changeColumn(name, func(e *tableEditor, place int) { e.dropColumn(place, p.mysql) })
		}
	}
}

func (e *tableEditor) rename(p phrase) {
	isIndex := !p.peek(1).is("to") && p.accept("index key constraint")
	p.accept("column")
	from := p.identifier()
	if !p.accept("to") {
		return
	}
	to := p.identifier()
	if isIndex {
		e.renameIndex(from.Text, p.indexName(to))
	} else {
		e.renameColumn(from, to)
	}
}

func (e *tableEditor) renameColumn(from, to ddl.Name) {
	e.changeColumn(from, func(e *tableEditor, place int) { e.Columns[place].Name = to })
}

// modify reads MODIFY, or CHANGE, which also renames. MySQL defines the column anew, and Oracle gives only what changes.
func (e *tableEditor) modify(p phrase, renames bool) {
	p.accept("column")
	p.accept("if", "exists")
	isAnew := !p.atBracket() && !p.oracle
	for _, element := range p.elements() {
		place := e.find(element.identifier())
		if place < 0 {
			continue
		}
		c := &e.Columns[place]
		if renames {
			c.Name = element.identifier()
		}
		if isAnew && !element.at(columnOptions) {
			*c = ddl.Column{Name: c.Name, NotNull: e.isInPrimaryKey(place)}
		}
		e.column(element, place)
	}
}

func (e *tableEditor) isInPrimaryKey(place int) bool {
	if i := e.primaryKey(); i >= 0 {
		for _, key := range e.Indexes[i].Keys {
			if key.Column == place {
				return true
			}
		}
	}
	return false
}

func (e *tableEditor) alterColumn(action phrase) {
	if !action.accept("column") && (action.at("constraint") || action.mysql && action.at("index check")) {
		return
	}
	e.changeColumn(action.identifier(), func(e *tableEditor, place int) {
		p, c := action, &e.Columns[place]
		switch {
		case p.accept("set", "not", "null"):
			c.NotNull = true
		case p.accept("set", "default"):
			p.columnDefault(c)
		case p.accept("add"):
			e.column(p, place)
		case p.at("set", "storage compression"):
			e.omit("column " + c.Name.Text + ": " + p.source())
		case e.addsOnly:
		case p.accept("type"), p.accept("set", "data", "type"):
			c.Type = p.columnType()
		case p.accept("drop", "not", "null"):
			c.NotNull = false
		case p.accept("drop", "default identity expression"):
			c.Fill, c.Default = "", ""
		case !p.at("set drop reset restart options"): // SQL Server gives the type with no keyword.
			c.NotNull = false
			e.column(p, place)
		}
	})
}

// noteTrigger reads a CREATE TRIGGER from that word on. One that fires on INSERT adds to the time of a load.
func (d *draft) noteTrigger(p phrase) {
	p.accept("trigger")
	p.accept("if", "not", "exists")
	what := "trigger " + p.name().Table
	var table Name
	onInsert := false
	for !p.done() && !p.at("as begin execute when") && !p.at("for", "each") {
		onInsert = onInsert || p.at("insert")
		if p.accept("on") {
			table = p.name()
		} else {
			p.skip()
		}
	}
	if onInsert {
		d.change(table, phrase{statement: new(statement)}, func(e *tableEditor, _ phrase) { e.omit(what) })
	}
}
