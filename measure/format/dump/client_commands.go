package dump

import (
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const includesMessage = "The script runs another file, whose rows are not counted."

// clientCommand reads a line that is meant for the client and not for the server, if one comes next.
func (p *parser) clientCommand() bool {
	switch {
	case p.Is(`\`):
		p.psqlCommand()
	case p.Is("DELIMITER"):
		p.Suggest(lex.MySQL)
		fields := strings.Fields(string(p.TakeLine()))
		if len(fields) < 2 || len(fields[1]) > 16 {
			p.failUnexpected("a delimiter")
		} else {
			p.Delimiter = fields[1]
		}
	case p.Is("SOURCE") || p.startsWith(".read ", ".import ", ":r ", "@"):
		p.doubt(nil, includesMessage)
		p.TakeLine()
	case p.Is("REM", "PROMPT", "SPOOL", "WHENEVER", "CONNECT", "EXIT", "QUIT", ".", ":", "/"):
		p.TakeLine()
	case p.startsWith("mysqldump: ", "mariadb-dump: ", "pg_dump: ", "pg_dumpall: ", "Warning: ", "Enter password: "):
		// The tool's messages were sent to the same file as its output.
		line := string(p.TakeLine())
		lower := strings.ToLower(line)
		if strings.Contains(lower, ": error") || strings.Contains(lower, "got error") || strings.Contains(lower, "couldn't") {
			p.Fail(storage.Errorf(storage.StatusCutOff, "line %d is an error of the tool that wrote it: %s", p.line, format.PreviewValue([]byte(line))))
		}
	default:
		return false
	}
	return true
}

func (p *parser) psqlCommand() {
	command, arguments, _ := strings.Cut(string(p.TakeLine()), " ")
	switch command {
	case `\connect`, `\c`:
		p.Suggest(lex.PostgreSQL)
		p.settleAnnounced()
		p.database, p.schema = connectedDatabase(arguments), ""
		p.ddl.keepLine(p.Lexer)
	case `\restrict`, `\unrestrict`:
		p.restrict(command == `\restrict`, strings.TrimSpace(arguments))
	case `\i`, `\ir`, `\include`, `\include_relative`, `\.`:
		p.doubt(nil, includesMessage)
	case `\gexec`, `\if`, `\!`, `\q`, `\quit`:
		p.doubt(nil, runsCodeMessage)
	case `\copy`, `\COPY`:
		p.psqlCopy(arguments)
	}
}

// psqlCopy takes the arguments of \copy, which are those of COPY.
func (p *parser) psqlCopy(arguments string) {
	line := newParser(strings.NewReader(arguments+"\n"), make([]byte, 2*lex.MaxValueBytes))
	line.Dialect, line.database, line.schema = lex.PostgreSQL, p.database, p.schema
	n := line.name()
	var options copyOptions
	if line.Accept("(") {
		options.columns = line.columnList(new(table))
	}
	if !line.Accept("FROM") {
		return
	}
	t := p.fill(n, dialect.CopyText)
	if t == nil || !line.Accept("STDIN") {
		p.cannotCount(t, `\copy from a file`)
		return
	}
	p.ddl.discard(p.Lexer)
	line.line = p.line
	line.finishWith(func() bool { return line.copyOption(t, &options) })
	p.skipLineEnding()
	p.copyRows(t, options)
	t.bytes += p.Offset() - p.start
}

// connectedDatabase reads the arguments of \connect: a name, or -reuse-previous=on "dbname='name'".
func connectedDatabase(arguments string) string {
	arguments = strings.TrimSpace(strings.TrimPrefix(arguments, "-reuse-previous=on"))
	if !strings.HasPrefix(arguments, `"`) {
		database, _, _ := strings.Cut(arguments, " ")
		return strings.TrimSuffix(database, ";")
	}
	database := strings.ReplaceAll(arguments[1:max(strings.LastIndexByte(arguments, '"'), 1)], `""`, `"`)
	quoted, ok := strings.CutPrefix(database, "dbname='")
	if ok {
		return strings.NewReplacer(`\'`, `'`, `\\`, `\`).Replace(strings.TrimSuffix(quoted, "'"))
	}
	return strings.TrimPrefix(database, "dbname=")
}
