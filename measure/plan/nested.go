package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
)

// maxNesting limits how deep included files and SQL strings may nest.
const maxNesting = 16

// doBlock reads the body of a DO. Unlike a function's body it runs at once, and migration tools use
// such blocks to add foreign keys.
func (d *ddlReader) doBlock() {
	if d.accept("language") {
		d.advance()
	}
	d.accept("e")
	line := d.lines.at(d.token.at)
	if err := d.readString(); err != nil {
		d.err = cmp.Or(d.err, fmt.Errorf("in the DO block that begins on line %d: %w", line, err))
	}
}

// executeString reads what follows EXEC or EXECUTE, if that is a whole statement in one string.
func (d *ddlReader) executeString() {
	for d.token.is("immediate sys dbo sp_executesql statement stmt n") ||
		d.token.kind == punctuation && strings.ContainsAny(d.token.text, "(.@=") {
		d.advance()
	}
	ahead := d.lexer
	after := ahead.next()
	if !after.isPunct("+") && !after.isPunct("|") {
		_ = d.readString() // After an error, findMissedDDL reports any table or key in the string.
	}
}

// readString reads the token as SQL, if it is a string.
func (d *ddlReader) readString() error {
	text := d.token.text
	switch {
	case d.nesting == maxNesting:
		return nil
	case d.token.kind == literal:
		text = strings.ReplaceAll(text, "''", "'")
	case d.token.kind != dollarBody:
		return nil
	}
	inner := d.nested(d.file, text, d.lines.at(d.token.at))
	err := inner.read()
	d.used[d.token.at] = err == nil
	d.isSQL = d.isSQL || inner.isSQL
	d.advance()
	return err
}

func (d *ddlReader) nested(file, text string, firstLine int) *ddlReader {
	inner := newDDLReader(d.schema, file, text, d.backslash)
	inner.lines.line = firstLine
	inner.namespace = d.namespace
	inner.nesting = d.nesting + 1
	return inner
}

// includeFile reads the file that a command such as \i names, unless it was read before.
func (d *ddlReader) includeFile() {
	name := d.token.text
	line := d.lines.at(d.token.at)
	d.isSQL, d.table = true, Name{}
	d.advance()
	path, text, err := d.openIncluded(filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")))
	if err != nil {
		d.schema.Unread = append(d.schema.Unread, Unread{
			File: d.file, Line: line, Includes: strings.Clone(name), Text: fmt.Sprintf("includes %s, which %v", name, err),
		})
		return
	}
	inner := d.nested(path, text, 1)
	if err := inner.read(); err != nil {
		d.err = cmp.Or(d.err, fmt.Errorf("%s: %w", path, err))
	}
	d.namespace = inner.namespace
}

// openIncluded looks beside the including file and then in the working directory, since some database
// clients do the one and some the other.
func (d *ddlReader) openIncluded(name string) (path, text string, err error) {
	if d.schema.Open == nil || d.nesting == maxNesting {
		return "", "", errors.New("is not among the schema files")
	}
	beside := filepath.Join(filepath.Dir(d.file), name)
	for _, path := range []string{beside, beside + ".sql", filepath.Clean(name), filepath.Clean(name) + ".sql"} {
		if slices.Contains(d.schema.Files, path) {
			return path, "", nil
		}
		file, err := d.schema.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", "", fmt.Errorf("cannot be read: %w", err)
		}
		d.schema.Files = append(d.schema.Files, path)
		text, err = readText(file, MaxSchemaBytes)
		return path, text, cmp.Or(err, file.Close())
	}
	return "", "", errors.New("was not found")
}
