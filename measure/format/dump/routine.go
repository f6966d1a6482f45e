package dump

import "github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"

// routine skips a function, a procedure, a trigger or a rule, whose body may have statements of its own.
func (p *parser) routine(kind string) {
	p.ddl.discard(p.Lexer)
	body := routineBody{runsToGo: p.Dialect == lex.SQLServer}
	var target *table
	for hasTarget := kind != "TRIGGER"; !body.endsAt(p); {
		if !hasTarget && p.Accept("ON") {
			target, hasTarget = p.find(p.name()), true
			continue
		}
		body.consume(p)
	}
	if body.blocks > 0 && !body.runsToGo {
		p.failCutOff("a routine")
	}
	p.checkEnd()
	if target != nil && body.changesRows {
		target.hasTrigger = true
	}
}

// routineBody finds where a routine ends.
type routineBody struct {
	// runsToGo is set if the body is all the rest of the batch.
	runsToGo bool
	// blocks counts each BEGIN that has had no END.
	blocks int
	// startsStatement is set where a statement of the body can start. Only there does END close a block, and not a CASE.
	startsStatement bool
	afterDot        bool
	changesRows     bool
}

func (b *routineBody) endsAt(p *parser) bool {
	if p.Peek() == lex.Terminator {
		return p.Delimiter != ";" || !b.runsToGo && b.blocks == 0 && p.Depth == 0
	}
	// Oracle's scripts have a slash in the place of GO.
	return p.AtEnd() || b.runsToGo && p.StartsLine && p.Dialect == lex.Unknown && p.startsWith("/\n", "/\r")
}

func (b *routineBody) consume(p *parser) {
	startsStatement, isKeyword := b.startsStatement, !b.afterDot && p.Depth == 0
	b.startsStatement, b.afterDot = p.Peek() == lex.Terminator || p.Is("ROW", "THEN", "AS"), p.Is(".")
	b.changesRows = b.changesRows || startsStatement && p.Is("INSERT", "DELETE", "REPLACE")
	switch {
	case !isKeyword || p.Delimiter != ";":
		b.startsStatement = b.startsStatement || p.Is("BEGIN")
		p.Skip()
	case p.Accept("BEGIN"):
		isAtomic := p.Accept("ATOMIC")
		if isAtomic || p.Dialect != lex.PostgreSQL && (b.blocks == 0 || p.Dialect != lex.SQLite) {
			b.blocks++
			b.startsStatement = true
		}
	case startsStatement && p.Accept("END"):
		if !p.Accept("IF", "LOOP", "WHILE", "REPEAT", "CASE", "FOR") {
			b.blocks = max(b.blocks-1, 0)
		}
	case p.Accept("AS"):
		b.runsToGo = b.runsToGo || p.Dialect == lex.Unknown && b.blocks == 0 && p.Peek() == lex.Word && !p.Is("ON")
	default:
		p.Skip()
	}
}
