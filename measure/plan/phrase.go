package plan

import (
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
)

// phrase is a cursor on some tokens of one statement, such as a column's definition.
type phrase struct {
	tokens []token
	*statement
}

// statement is what the phrases of one statement share.
type statement struct {
	text                     string
	namespace                ddl.Name
	mysql, sqlServer, oracle bool
	// isCut is set if the statement had more than maxStatementTokens.
	isCut bool
}

// maxStatementTokens is room for the most columns that a table can have.
const maxStatementTokens = 1 << 18

// restOfStatement looks ahead from the current token, and leaves the reader where it is. SQL Server needs no
// semicolon, so the next statement also ends it.
func (d *ddlReader) restOfStatement() phrase {
	ahead := d.lexer
	s := &statement{text: d.text, namespace: d.namespace}
	tokens := d.lookahead[:0]
	for t := d.token; !t.endsBatch() && !t.isPunct(";") && !t.isPunct(`\`) && t.kind != include; {
		after := ahead.next()
		atAction := d.atAction && (len(tokens) == 0 || tokens[len(tokens)-1].isPunct(","))
		if s.isCut || startsStatement(t, after, ahead.parenDepth > 0, atAction) {
			break
		}
		s.oracle = s.oracle || t.is("varchar2 nvarchar2") || t.is("number") && after.isPunct("(")
		tokens = append(tokens, t)
		s.isCut = len(tokens) > maxStatementTokens
		t = after
	}
	d.lookahead = tokens
	s.mysql, s.sqlServer = ahead.mysql, ahead.sqlServer
	return phrase{tokens, s}
}

// startsStatement needs atAction, since ALTER TABLE has its own DROP INDEX, and can alter a column called type.
func startsStatement(t, after token, inBrackets, atAction bool) bool {
	switch {
	case t.kind != word:
		return false
	case t.is("create"):
		return true
	case t.is("alter"):
		return after.is("table") || after.is("index type") && !atAction
	case t.is("drop"):
		return after.is("table") || after.is("index") && !atAction
	}
	return !inBrackets && (t.is("grant") || t.is("insert") && after.is("into") || t.is("exec execute print") && after.is("sys n sp_rename"))
}

func (p *phrase) done() bool { return len(p.tokens) == 0 }

// peek returns a token ahead of the cursor, or the end of the text.
func (p *phrase) peek(i int) token {
	if i >= len(p.tokens) {
		return token{}
	}
	return p.tokens[i]
}

// at reports whether the next tokens are keywords, with one list of choices for each.
func (p *phrase) at(keywords ...string) bool {
	for i, choices := range keywords {
		if !p.peek(i).is(choices) {
			return false
		}
	}
	return true
}

func (p *phrase) accept(keywords ...string) bool {
	found := p.at(keywords...)
	if found {
		p.tokens = p.tokens[len(keywords):]
	}
	return found
}

func (p *phrase) acceptPunct(mark string) bool {
	found := p.peek(0).isPunct(mark)
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *phrase) atBracket() bool { return p.peek(0).isPunct("(") }

// skip passes one token, or a pair of brackets and all that is between them.
func (p *phrase) skip() {
	for depth := 0; !p.done(); {
		t := p.tokens[0]
		p.tokens = p.tokens[1:]
		if t.isPunct("(") || t.isPunct("[") {
			depth++
		} else if t.isPunct(")") || t.isPunct("]") {
			depth--
		}
		if depth <= 0 {
			return
		}
	}
}

// since is what the cursor has passed since it was at start.
func (p *phrase) since(start phrase) phrase {
	return phrase{start.tokens[:len(start.tokens)-len(p.tokens)], p.statement}
}

// bracketed reads what is between the brackets at the cursor. It is empty if there are none.
func (p *phrase) bracketed() phrase {
	if !p.atBracket() {
		return phrase{nil, p.statement}
	}
	start := *p
	p.skip()
	inside := p.since(start)
	inside.tokens = inside.tokens[1:max(1, len(inside.tokens)-1)]
	return inside
}

// unwrap takes off the brackets that enclose the whole phrase.
func (p *phrase) unwrap() {
	const deepest = 8
	for range deepest {
		rest := *p
		inside := rest.bracketed()
		if inside.done() || !rest.done() {
			return
		}
		*p = inside
	}
}

// items reads the rest as a list with commas.
func (p *phrase) items() (items []phrase) {
	for !p.done() {
		start := *p
		for !p.done() && !p.peek(0).isPunct(",") {
			p.skip()
		}
		items = append(items, p.since(start))
		p.acceptPunct(",")
	}
	return items
}

// list reads a list in brackets.
func (p *phrase) list() []phrase {
	inside := p.bracketed()
	return inside.items()
}

func (t token) isName() bool { return t.kind == word || t.kind == quotedName }

func (t token) identifier() ddl.Name {
	return ddl.Name{Text: strings.Clone(t.text), Quoted: t.kind != word}
}

// identifier reads a name with no schema. SQLite takes a string for one.
func (p *phrase) identifier() (name ddl.Name) {
	if t := p.peek(0); t.isName() || t.kind == literal {
		name = t.identifier()
		p.skip()
	}
	return name
}

// name reads the name of a table, an index or a type, which may have a schema.
func (p *phrase) name() (name Name) {
	p.skipPlaceholder()
	for more := true; more; more = p.acceptPunct(".") {
		name = name.followedBy(p.identifier())
	}
	return name.in(p.namespace)
}

// skipPlaceholder passes a variable that stands for a schema, as in ${schema}.orders.
func (p *phrase) skipPlaceholder() {
	start := p.peek(0).at
	if p.done() || p.peek(0).kind != punctuation && !p.peek(1).isPunct("{") {
		return
	}
	end := start + len(variableSchema().FindString(p.text[start:min(len(p.text), start+maxNameBytes)]))
	for !p.done() && p.peek(0).at < end {
		p.tokens = p.tokens[1:]
	}
}

// number reads a whole number. It is 0 if there is none.
func (p *phrase) number() int {
	isNegative := p.acceptPunct("-")
	n, err := strconv.ParseInt(p.peek(0).text, 10, 32)
	p.skip()
	switch {
	case err != nil:
		return 0
	case isNegative:
		return -int(n)
	}
	return int(n)
}

// source is the rest of the phrase as it was written, on one line and cut short if it is long.
func (p *phrase) source() string {
	const longest = 200
	var text strings.Builder
	for i, t := range p.tokens {
		if i > 0 && t.at > p.tokens[i-1].end {
			text.WriteByte(' ')
		}
		text.WriteString(p.text[t.at:min(t.end, t.at+longest+1)])
		if text.Len() > longest {
			return strings.ToValidUTF8(text.String()[:longest], "") + "…"
		}
	}
	return text.String()
}

// value is the text of a string.
func (t token) value() string { return strings.Clone(strings.ReplaceAll(t.text, "''", "'")) }

// values reads a list of strings in brackets.
func (p *phrase) values() (values []string) {
	for _, t := range p.bracketed().tokens {
		if t.kind == literal {
			values = append(values, t.value())
		}
	}
	return values
}
