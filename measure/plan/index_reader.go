package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// indexModifiers may stand between CREATE and INDEX.
const indexModifiers = "unique clustered nonclustered columnstore fulltext spatial bitmap vector"

// indexKind reads the words before an index's name.
func (p *phrase) indexKind(index *ddl.Index) {
	for p.at(indexModifiers) || p.at("index key") {
		switch {
		case p.at("unique"):
			index.Unique = true
		case !p.at("clustered nonclustered index key"):
			index.Method = strings.Clone(strings.ToLower(p.peek(0).text))
		}
		isLast := p.at("index key")
		p.skip()
		if isLast {
			return
		}
	}
}

func (p *phrase) indexName(name ddl.Name) string {
	if p.mysql || p.sqlServer {
		return name.Text
	}
	return name.Folded()
}

func (p *phrase) indexMethod(index *ddl.Index) (found bool) {
	found = !p.at("using", "index") && p.accept("using")
	if found {
		index.Method = strings.TrimPrefix(strings.ToLower(p.identifier().Text), "btree")
	}
	return found
}

// createIndex reads what follows CREATE.
func (d *draft) createIndex(p phrase) {
	var index ddl.Index
	p.indexKind(&index)
	p.accept("concurrently")
	p.accept("if", "not", "exists")
	if !p.at("on") {
		index.Name = p.indexName(p.name().table())
	}
	p.indexMethod(&index)
	if !p.accept("on") {
		return
	}
	p.accept("only")
	table := p.name()
	d.change(table, p, func(e *tableEditor, p phrase) { e.index(p, index, "idx") })
}

// atIndex tells MySQL's KEY and INDEX from columns of those names.
func (p *phrase) atIndex() bool {
	switch {
	case p.at("fulltext spatial vector", "key index"), p.at("key index", "if using"):
		return true
	case !p.at("key index fulltext spatial"):
		return false
	case p.peek(1).isPunct("("), p.peek(2).is("using clustered nonclustered"):
		return true
	}
	first := p.peek(3)
	isColumn := first.kind == quotedName || first.isPunct("(") || first.kind == word && first.text[0] > '9' && !first.is("max")
	return p.peek(2).isPunct("(") && isColumn && !p.peek(1).is("geometry geography check as default")
}

// tableIndex reads a PRIMARY KEY, UNIQUE, KEY or INDEX among a table's columns.
func (e *tableEditor) tableIndex(p phrase, constraint ddl.Name) {
	index := ddl.Index{Name: p.indexName(constraint), Primary: p.accept("primary")}
	index.Unique = index.Primary
	p.indexKind(&index)
	p.accept("if", "not", "exists")
	if !p.at("using nulls clustered nonclustered") && !p.atBracket() {
		index.Name = p.indexName(p.identifier())
	}
	p.indexKind(&index)
	if p.accept("using", "index") {
		if i := e.findIndex(p.identifier().Text); i >= 0 {
			existing := e.Indexes[i]
			e.dropIndex(i)
			existing.Name, existing.Primary = cmp.Or(index.Name, existing.Name), index.Primary
			e.addIndex(existing)
		}
		return
	}
	label := "idx"
	if index.Unique {
		label = "key"
	}
	e.index(p, index, label)
}

// inlineIndex adds the PRIMARY KEY or UNIQUE of one column.
func (e *tableEditor) inlineIndex(p *phrase, place int, index ddl.Index) {
	index.Keys = []ddl.Key{{Column: place}}
	if p.at("with") && p.peek(1).isPunct("(") {
		p.skip()
		index.FillFactor, _ = p.storageParameters()
	}
	e.addNamed(index, "key")
}

// index reads an index from its method or its keys on.
func (e *tableEditor) index(p phrase, index ddl.Index, label string) {
	whole := p
	var omitted []string
	hasColumns := true
	for !p.done() {
		start := p
		switch {
		case p.indexMethod(&index):
		case p.atBracket() && index.Keys == nil:
			for _, item := range p.list() {
				key, rest, ok := e.key(item)
				index.Keys, omitted, hasColumns = append(index.Keys, key), append(omitted, rest), hasColumns && ok
			}
		case p.accept("include"):
			for _, item := range p.list() {
				index.Include = append(index.Include, e.find(item.identifier()))
			}
		case p.accept("with"):
			var others string
			index.FillFactor, others = p.storageParameters()
			omitted = append(omitted, others)
		case p.accept("where"):
			index.Where = p.source()
			p.tokens = nil
		case p.accept("nulls", "not", "distinct"):
			skipped := p.since(start)
			omitted = append(omitted, skipped.source())
		default:
			p.skip()
		}
	}
	if !hasColumns || len(index.Keys) == 0 || len(index.Keys) > maxIndexKeys || slices.Contains(index.Include, -1) {
		e.omit("index " + cmp.Or(index.Name, "with no name") + ": its columns are not known: " + whole.source())
		return
	}
	name := e.addNamed(index, label)
	omitted = slices.DeleteFunc(omitted, func(what string) bool { return what == "" })
	if len(omitted) > 0 {
		e.omit("index " + name + ": " + strings.Join(omitted, ", "))
	}
}

// addNamed adds an index, and returns its name.
func (e *tableEditor) addNamed(index ddl.Index, label string) string {
	e.draft.charge(indexCost * len(e.Indexes))
	if index.Name == "" && label == "key" && e.mergesKeys {
		// Within one CREATE TABLE, PostgreSQL makes one index for constraints that are the same.
		same := slices.IndexFunc(e.Indexes, func(other ddl.Index) bool {
			return other.Unique && slices.Equal(other.Keys, index.Keys) && slices.Equal(other.Include, index.Include)
		})
		if same >= 0 && !index.Primary {
			return e.Indexes[same].Name
		} else if same >= 0 {
			e.dropIndex(same)
		}
	}
	if index.Name == "" {
		index.Name = e.nameIndex(e.name, index, label)
	}
	e.addIndex(index)
	return index.Name
}

// key reads one part of an index's key. It also returns what a [ddl.Key] cannot hold of it, such as an operator class.
func (e *tableEditor) key(p phrase) (key ddl.Key, omitted string, ok bool) {
	start := p
	for p.skip(); !p.done() && (p.peek(0).kind == punctuation || p.since(start).endsInOperator()); {
		p.skip()
	}
	expression := p.since(start)
	key, ok = e.keyExpression(expression)
	var rest []string
	if key.Column < 0 {
		rest = append(rest, expression.source())
	}
	for !p.done() {
		switch {
		case p.accept("desc"):
			key.Descending = true
		case p.accept("asc"), p.accept("nulls", "first last"):
		default:
			start := p
			for p.skip(); !p.done() && !p.at("asc desc nulls"); {
				p.skip()
			}
			skipped := p.since(start)
			rest = append(rest, skipped.source())
		}
	}
	return key, strings.Join(rest, " "), ok
}

func (p phrase) endsInOperator() bool {
	last := p.tokens[len(p.tokens)-1]
	return last.kind == punctuation && last.text != ")" && last.text != "]"
}

func (e *tableEditor) keyExpression(p phrase) (key ddl.Key, ok bool) {
	p.unwrap()
	name := p.identifier()
	if p.done() {
		key.Column = e.find(name)
		return key, key.Column >= 0
	}
	argument := p.bracketed()
	argument.unwrap()
	argument.dropCast()
	argument.unwrap()
	key.Column = -1
	if !p.done() || len(argument.tokens) != 1 {
		return key, true
	}
	if digits := argument; digits.number() > 0 {
		key.Column, key.Prefix = e.find(name), argument.number()
	} else if oneOf(name.Text, "lower upper") {
		key.Column = e.find(argument.identifier())
		if key.Column >= 0 {
			key.Function = strings.ToLower(name.Text)
		}
	}
	return key, true
}

// storageParameters reads the brackets after WITH. It returns the fill factor, and the others that bear on size.
func (p *phrase) storageParameters() (fillFactor int, others string) {
	var rest []string
	for _, item := range p.list() {
		switch {
		case item.accept("fillfactor"):
			item.acceptPunct("=")
			fillFactor = min(max(item.number(), 0), 100)
		case item.at("deduplicate_items toast_tuple_target data_compression pages_per_range"):
			rest = append(rest, item.source())
		}
	}
	return fillFactor, strings.Join(rest, ", ")
}

// dropIndexes reads what follows DROP INDEX.
func (d *draft) dropIndexes(p phrase) {
	p.accept("concurrently")
	p.accept("if", "exists")
	for _, item := range p.items() {
		index := item.name()
		drop := func(e *tableEditor, _ phrase) { e.dropIndexCalled(index.Table) }
		if item.accept("on") {
			d.changeExisting(item.name(), item, drop)
		} else {
			d.changeOwner(index, item, drop)
		}
	}
}

// alterIndex reads what follows ALTER INDEX.
func (d *draft) alterIndex(p phrase) {
	p.accept("if", "exists")
	index := p.name()
	if !p.at("rename set") {
		return
	}
	d.changeOwner(index, p, func(e *tableEditor, p phrase) {
		if p.accept("rename", "to") {
			e.renameIndex(index.Table, p.indexName(p.identifier()))
		} else if p.accept("set") {
			changed := &e.Indexes[e.findIndex(index.Table)]
			fillFactor, _ := p.storageParameters()
			changed.FillFactor = cmp.Or(fillFactor, changed.FillFactor)
		}
	})
}

// indexCalled also knows the name that MySQL gives to an index that has none, which is that of its first column.
func (e *tableEditor) indexCalled(name string) int {
	if i := e.findIndex(name); i >= 0 {
		return i
	}
	if strings.EqualFold(name, "primary") {
		return e.primaryKey()
	}
	column := e.find(ddl.Name{Text: name})
	return slices.IndexFunc(e.Indexes, func(index ddl.Index) bool {
		isMadeUp := strings.HasSuffix(index.Name, "_key") || strings.HasSuffix(index.Name, "_idx")
		return column >= 0 && isMadeUp && index.Keys[0].Column == column
	})
}

func (e *tableEditor) dropIndexCalled(name string) {
	if i := e.indexCalled(name); i >= 0 {
		e.dropIndex(i)
	}
}

func (e *tableEditor) renameIndex(name, to string) {
	if i := e.indexCalled(name); i >= 0 && to != "" {
		e.Indexes[i].Name = to
	}
}
