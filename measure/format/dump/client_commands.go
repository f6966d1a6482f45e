package dump

import (
	"bytes"
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const includesMessage = "The script runs another file, whose rows are not counted."

// toolMessages start the lines that a dump has if its tool's messages were sent to the same file.
var toolMessages = []string{
	"mysqldump: ", "mariadb-dump: ", "pg_dump: ", "pg_dumpall: ", "Warning: ", "Enter password: ", "In order to ensure a consistent backup",
}

func startsToolMessage(text []byte) bool {
	return slices.ContainsFunc(toolMessages, func(start string) bool { return bytes.HasPrefix(text, []byte(start)) })
}

func afterToolMessages(text []byte) []byte {
	for startsToolMessage(text) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}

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
	case p.startsWith(toolMessages...):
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
		p.ddl.connect(p.database)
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

// dbnameSetting finds the database in a connection string, with or without quotes.
var dbnameSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)dbname\s*=\s*(?:'((?:\\.|[^'\\])*)'|(\S+))`)
})

// connectedDatabase reads the arguments of \connect: a name, or a URI or a connection string, which may have a password too.
func connectedDatabase(arguments string) string {
	arguments = strings.TrimSpace(strings.TrimPrefix(arguments, "-reuse-previous=on"))
	target, _, _ := strings.Cut(arguments, " ")
	target = strings.TrimSuffix(target, ";")
	if strings.HasPrefix(arguments, `"`) || strings.HasPrefix(arguments, "'") {
		quote := arguments[:1]
		target = strings.ReplaceAll(arguments[1:max(strings.LastIndex(arguments, quote), 1)], quote+quote, quote)
	}
	if strings.HasPrefix(target, "postgres://") || strings.HasPrefix(target, "postgresql://") {
		uri, err := url.Parse(target)
		if err != nil {
			return ""
		}
		return strings.TrimPrefix(uri.Path, "/")
	}
	if !strings.Contains(target, "=") {
		return target
	}
	match := dbnameSetting().FindStringSubmatch(target)
	if match == nil {
		return ""
	}
	return strings.NewReplacer(`\'`, `'`, `\\`, `\`).Replace(cmp.Or(match[1], match[2]))
}
