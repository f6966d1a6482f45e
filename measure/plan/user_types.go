package plan

import (
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// typeName is the key of a type in [Schema.Types].
func typeName(name Name) string {
	if oneOf(name.Schema, defaultSchemas) {
		name.Schema = ""
	}
	return strings.ToLower(name.String())
}

// createType reads what follows CREATE TYPE or CREATE DOMAIN. It keeps enums, domains and SQL Server's aliases.
func (d *draft) createType(p phrase, isDomain bool) {
	p.accept("if", "not", "exists")
	name := typeName(p.name())
	isKept := p.accept("from") || p.accept("as") && p.at("enum") || isDomain
	if !isKept || len(d.Types) >= MaxTables {
		return
	}
	column := ddl.Column{Type: p.columnType()}
	for !p.done() {
		if !p.columnOption(&column) {
			p.skip()
		}
	}
	d.Types[name], d.changed = column, true
}

// alterType reads what follows ALTER TYPE.
func (d *draft) alterType(p phrase) {
	name := p.name()
	key, ok := findType(d.Types, typeName(name))
	if !ok || d.isExhausted() {
		return
	}
	column := d.Types[key]
	d.charge(len(column.Type.Labels) * indexCost)
	labels := slices.Clone(column.Type.Labels)
	switch {
	case p.accept("add", "value"):
		p.accept("if", "not", "exists")
		label := p.peek(0).value()
		place := slices.Index(labels, p.peek(2).value())
		if place < 0 || !p.peek(1).is("before after") {
			place = len(labels)
		} else if p.peek(1).is("after") {
			place++
		}
		if !slices.Contains(labels, label) {
			labels = slices.Insert(labels, place, label)
		}
	case p.accept("rename", "value"):
		if i := slices.Index(labels, p.peek(0).value()); i >= 0 {
			labels[i] = p.peek(2).value()
		}
	case p.accept("rename", "to"):
		name.Table = p.identifier().Text
		d.renameType(key, name)
		return
	}
	column.Type.Labels = labels
	d.Types[key], d.changed = column, true
}

func (d *draft) renameType(from string, to Name) {
	for position, t := range d.Definitions {
		for i := 0; t != nil && i < len(t.Columns); i++ {
			d.charge(1)
			if key, ok := findType(d.Types, t.Columns[i].Type.Name); ok && key == from {
				renamed := &d.editor(position).Columns[i].Type
				renamed.Name, renamed.Written = typeName(to), to.Table
			}
		}
	}
	column := d.Types[from]
	delete(d.Types, from)
	d.Types[typeName(to)], d.changed = column, true
}

// findType also tries a name without its schema, which may be only the first of a search path.
func findType(types map[string]ddl.Column, name string) (key string, ok bool) {
	if name == "" {
		return "", false
	}
	if _, ok := types[name]; ok {
		return name, true
	}
	key = name[strings.LastIndexByte(name, '.')+1:]
	_, ok = types[key]
	return key, ok
}

// withBaseTypes copies the columns only if some have to change.
func withBaseTypes(columns []ddl.Column, types map[string]ddl.Column) []ddl.Column {
	if !slices.ContainsFunc(columns, func(c ddl.Column) bool { return c.Type.Name != "" }) {
		return slices.Clip(columns)
	}
	based := make([]ddl.Column, len(columns))
	for i, column := range columns {
		based[i] = withBaseType(column, types)
	}
	return based
}

// withBaseType gives a column what its enum or its domain says, through any domains of domains.
func withBaseType(c ddl.Column, types map[string]ddl.Column) ddl.Column {
	for range maxNesting {
		key, ok := findType(types, c.Type.Name)
		if !ok {
			break
		}
		base := types[key]
		if !c.Type.Array {
			c.NotNull = c.NotNull || base.NotNull
			if c.Fill == "" {
				c.Fill, c.Default = base.Fill, base.Default
			}
		}
		base.Type.Written, base.Type.Array = c.Type.Written, c.Type.Array || base.Type.Array
		c.Type = base.Type
	}
	return c
}
