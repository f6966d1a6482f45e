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

// maxNesting bounds blocks and files within one another.
const maxNesting = 16

// doBlock reads what follows DO. Unlike a function it runs at once, and migration tools add their keys in one.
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
	for d.token.is("immediate sys dbo sp_executesql statement stmt n") || d.token.kind == punctuation && strings.ContainsAny(d.token.text, "(.@=") {
		d.advance()
	}
	ahead := d.lexer
	if after := ahead.next(); !after.isMark("+") && !after.isMark("|") {
		_ = d.readString() // It is then not taken, and so is reported if it has a table or a key.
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
	d.taken[d.token.at], d.isSQL = err == nil, d.isSQL || inner.isSQL
	d.advance()
	return err
}

func (d *ddlReader) nested(file, text string, firstLine int) *ddlReader {
	inner := newDDLReader(d.found, file, text, d.backslash)
	inner.lines.line, inner.namespace, inner.nesting = firstLine, d.namespace, d.nesting+1
	return inner
}

// includeFile reads the file that a command such as \i names, unless that has been read.
func (d *ddlReader) includeFile() {
	name, line := d.token.text, d.lines.at(d.token.at)
	d.isSQL, d.subject = true, Name{}
	d.advance()
	path, text, err := d.openIncluded(filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")))
	if err != nil {
		d.found.Unread = append(d.found.Unread, Unread{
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

// openIncluded looks beside the including file and then in the working directory, as the clients do between them.
func (d *ddlReader) openIncluded(name string) (path, text string, err error) {
	if d.found.Open == nil || d.nesting == maxNesting {
		return "", "", errors.New("is not among the schema files")
	}
	beside := filepath.Join(filepath.Dir(d.file), name)
	for _, path := range []string{beside, beside + ".sql", filepath.Clean(name), filepath.Clean(name) + ".sql"} {
		if slices.Contains(d.found.Files, path) {
			return path, "", nil
		}
		file, err := d.found.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return "", "", fmt.Errorf("cannot be read: %w", err)
		}
		d.found.Files = append(d.found.Files, path)
		text, err = readText(file, MaxSchemaBytes)
		return path, text, cmp.Or(err, file.Close())
	}
	return "", "", errors.New("was not found")
}
