package dump

import (
	"bytes"

	"github.com/weighbridge/weighbridge/measure/format/dump/internal/lex"
)

// maxDDLBytes is the most that package plan reads of a schema.
const maxDDLBytes = 256 << 20

// ddl collects the statements that define tables. Each statement is copied until it turns out to be another kind.
type ddl struct {
	// limit is 0 if no DDL is wanted.
	limit int
	text  []byte
	// kept is the length of the statements that are to stay.
	kept int
	// sections says where in text the statements for each database start. Those before the first name none.
	sections []ddlSection
	// overflows is set if the current statement has passed the limit, and isTooLarge if one that was to stay has.
	overflows, isTooLarge bool
}

type ddlSection struct {
	database string
	start    int
}

// connect has the current statement, and those after it, belong to a database.
func (d *ddl) connect(database string) {
	if d.limit > 0 && !d.isTooLarge {
		d.sections = append(d.sections, ddlSection{database, d.kept})
	}
}

// byDatabase divides the statements among the databases that they are for.
func (d *ddl) byDatabase() map[string][]byte {
	texts := map[string][]byte{}
	var section ddlSection
	for _, next := range append(d.sections, ddlSection{start: d.kept}) {
		texts[section.database] = append(texts[section.database], d.text[section.start:next.start]...)
		section = next
	}
	return texts
}

func (d *ddl) start(l *lex.Lexer) {
	if d.limit > 0 && !d.isTooLarge {
		l.Tee(d.write)
	}
}

func (d *ddl) write(text []byte) {
	d.overflows = d.overflows || len(d.text)+len(text) > d.limit-len("\n;\nGO\n")
	if !d.overflows {
		d.text = append(d.text, text...)
	}
}

func (d *ddl) discard(l *lex.Lexer) {
	l.Tee(nil)
	d.text, d.overflows = d.text[:d.kept], false
}

// skipBlanked consumes the next token, and copies an empty string in its place.
func (d *ddl) skipBlanked(l *lex.Lexer) {
	l.Tee(nil)
	l.Skip()
	if d.limit > 0 && !d.isTooLarge {
		d.write([]byte("''"))
	}
	d.start(l)
}

// keep takes a statement that has been read up to its terminator.
func (d *ddl) keep(l *lex.Lexer) {
	l.Tee(nil)
	statement := bytes.TrimSpace(d.text[d.kept:])
	ending := ";\n"
	lastLine := statement[bytes.LastIndexByte(statement, '\n')+1:]
	if bytes.Contains(lastLine, []byte("--")) || bytes.Contains(lastLine, []byte("#")) {
		ending = "\n;\n" // The line may end in a comment.
	}
	if l.Dialect == lex.SQLServer {
		ending += "GO\n"
	}
	switch {
	case d.overflows:
		*d = ddl{limit: d.limit, isTooLarge: true}
	case len(statement) > 0:
		d.text = append(append(d.text[:d.kept], statement...), ending...)
		d.kept = len(d.text)
	}
}

func (d *ddl) String() string { return string(d.text[:d.kept]) }
