package plan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// columnOptions are the words that can start what follows a column's type or default.
const columnOptions = "not null default constraint primary unique references foreign check collate generated as identity " +
	"auto_increment autoincrement comment on first after for enable invisible storage compression"

// column reads the type and the options of the column at a place.
func (e *tableEditor) column(p phrase, place int) {
	c := &e.Columns[place]
	if p.at(serials) {
		c.Fill, c.NotNull = ddl.FillSequence, true
		if p.mysql {
			e.inlineIndex(&p, place, ddl.Index{Unique: true})
		}
	}
	columnType := p.columnType()
	if columnType.Written != "" || c.Type.Kind == "" {
		c.Type = columnType
	}
	var constraint ddl.Name
	var unknown []string
	for !p.done() && !e.draft.isExhausted() {
		start := p
		switch {
		case p.accept("constraint"):
			constraint = p.identifier()
			continue
		case p.accept("primary", "key"), p.accept("key"):
			e.inlineIndex(&p, place, ddl.Index{Name: p.indexName(constraint), Primary: true, Unique: true})
		case p.accept("unique", "key"), p.accept("unique"):
			e.inlineIndex(&p, place, ddl.Index{Name: p.indexName(constraint), Unique: true})
		case p.accept("first"):
			e.draft.charge(len(e.Columns) + indexCost*len(e.Indexes))
			e.moveColumn(place, 0)
			place = 0
		case p.accept("after"):
			place = e.moveAfter(place, p.identifier())
		case p.columnOption(&e.Columns[place]), p.skipHarmlessOption():
		default:
			p.skip()
			p.bracketed()
			skipped := p.since(start)
			if constraint.Text == "" {
				unknown = append(unknown, skipped.source())
			} else {
				e.omit("CONSTRAINT " + constraint.Text + " " + skipped.source())
			}
		}
		constraint = ddl.Name{}
	}
	if len(unknown) > 0 {
		const shown = 10
		e.omit("column " + e.Columns[place].Name.Text + ": " + strings.Join(unknown[:min(len(unknown), shown)], " "))
	}
}

func (e *tableEditor) moveAfter(place int, name ddl.Name) int {
	e.draft.charge(indexCost * len(e.Indexes))
	to := e.find(name)
	if to < 0 {
		return place
	}
	if to < place {
		to++
	}
	e.moveColumn(place, to)
	return to
}

// columnOption reads one option that a [ddl.Column] holds, if one is next.
func (p *phrase) columnOption(c *ddl.Column) (found bool) {
	switch {
	case p.accept("not", "null"):
		c.NotNull = true
	case p.accept("null"):
		c.NotNull = false
	case p.accept("generated", "always"), p.accept("generated", "by", "default", "on", "null"), p.accept("generated", "by", "default"):
	case p.accept("as", "identity"), p.accept("identity auto_increment autoincrement"):
		p.bracketed()
		c.Fill, c.Default, c.NotNull = ddl.FillSequence, "", true
	case p.accept("as"):
		p.skipExpression()
		c.Fill = ddl.FillVirtual
	case p.accept("stored persistent persisted"):
		c.Fill = ddl.FillStored
	case p.accept("default"):
		p.accept("on", "null")
		p.columnDefault(c)
	default:
		return false
	}
	return true
}

// skipHarmlessOption passes an option that changes nothing in a load, or belongs to a foreign key.
func (p *phrase) skipHarmlessOption() (found bool) {
	switch {
	case p.accept("references"):
		p.name()
		p.bracketed()
	case p.accept("on", "delete update"):
		if p.accept("no set") || !p.at("cascade restrict") {
			p.skip()
			p.bracketed()
		}
	case p.accept("character", "set", "utf8 utf8mb3 utf8mb4"), p.accept("charset", "utf8 utf8mb3 utf8mb4"):
	case p.mysql && p.accept("collate"), p.accept("comment match initially"), p.accept("on", "conflict"):
		p.skip()
	case p.accept("foreign", "key"), p.accept("not", "deferrable"), p.accept("not", "for", "replication"), p.accept("with", "options values"):
	case p.accept("deferrable cascade restrict virtual enable asc desc clustered nonclustered rowguidcol"):
	default:
		return false
	}
	return true
}

func (p *phrase) skipExpression() {
	for p.skip(); !p.done() && !p.at(columnOptions) && !p.at("stored persistent persisted virtual"); {
		p.skip()
	}
}

var plainNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?(?:\d+\.?\d*|\.\d+)$`) })

func (p *phrase) columnDefault(c *ddl.Column) {
	start := *p
	if !p.accept("next", "value", "for") {
		p.skipExpression()
	} else {
		p.name()
	}
	value := p.since(start)
	value.unwrap()
	value.dropCast()
	value.unwrap()
	value.accept("n")
	first, isAlone := value.peek(0), len(value.tokens) == 1
	c.Fill, c.Default = ddl.FillLiteral, ""
	switch {
	case slices.ContainsFunc(value.tokens, func(t token) bool { return t.isName() && oneOf(t.text, "nextval next") }):
		c.Fill = ddl.FillSequence
	case isAlone && first.is("null"):
		c.Fill = ""
	case isAlone && first.is("true false") && c.Type.Kind == ddl.Boolean:
		c.Default = strings.Clone(strings.ToLower(first.text))
	// The databases differ on a backslash, and only MySQL has a date of zeros.
	case isAlone && first.kind == literal && !strings.Contains(first.text, `\`) && !strings.HasPrefix(first.text, "0000-00-00"):
		c.Default = first.value()
	case plainNumber().MatchString(value.source()):
		c.Default = value.source()
	default:
		c.Fill = ddl.FillExpression
	}
}

// dropCast takes ::type off the end of a value.
func (p *phrase) dropCast() {
	rest := *p
	for !rest.done() && !rest.peek(0).isPunct(":") {
		rest.skip()
	}
	value := rest.since(*p)
	if rest.acceptPunct(":") && rest.peek(0).isPunct(":") {
		rest.skip()
		rest.columnType()
		if rest.done() {
			*p = value
		}
	}
}
