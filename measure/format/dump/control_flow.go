package dump

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
)

// guard follows SQL Server's IF and WHILE, under which a statement may run never or often.
type guard struct {
	// isNext is set if the next statement is guarded. depth counts the open BEGIN blocks from a guarded one on.
	isNext bool
	depth  int
}

func (g *guard) isActive() bool { return g.isNext || g.depth > 0 }

func (g *guard) endStatement() { g.isNext = false }

// controlFlow reads a condition or either end of a block, if one comes next.
func (p *parser) controlFlow() bool {
	if !p.Allows(lex.SQLServer) {
		return false
	}
	switch {
	case p.Accept("IF", "WHILE", "ELSE"):
		p.Dialect, p.guard.isNext = lex.SQLServer, true
		for !p.AtEnd() && (p.Depth > 0 || !p.Is("BEGIN", "INSERT", "CREATE", "ALTER", "DROP", "DELETE", "TRUNCATE", "MERGE", "BULK", "EXEC",
			"EXECUTE", "SET", "PRINT", "SELECT", "UPDATE", "RAISERROR", "THROW", "COMMIT", "ROLLBACK", "USE", "IF", "WHILE")) {
			p.Skip()
		}
		p.checkEnd()
	case p.startsWith("BEGIN TRAN", "BEGIN DISTRIBUTED"):
		return false
	case p.startsWith("BEGIN CATCH") || p.Is("BEGIN") && p.guard.isActive():
		p.Skip()
		p.Accept("TRY", "CATCH")
		p.guard = guard{depth: p.guard.depth + 1}
	case p.startsWith("BEGIN TRY") || p.Dialect == lex.SQLServer && p.Is("BEGIN", "END"):
		p.Dialect, p.guard.depth = lex.SQLServer, max(p.guard.depth-1, 0)
		p.Skip()
		p.Accept("TRY", "CATCH")
	default:
		return false
	}
	return true
}

// endBatch reads a GO line.
func (p *parser) endBatch() {
	p.Skip()
	p.guard = guard{}
	repeats, _, _ := strings.Cut(string(p.TakeLine()), "--")
	repeats = strings.Trim(repeats, " \t;")
	if repeats != "" && repeats != "1" {
		p.statements++
		p.doubt(nil, "GO with a number runs its batch that many times. The rows are counted once each.")
	}
}
