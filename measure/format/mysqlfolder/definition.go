// Package mysqlfolder reads the MySQL and MariaDB dumps that are a folder: those of mysqldump --tab, and of mydumper.
package mysqlfolder

import (
	"context"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// maxSchemaFileBytes is room for a table with the most columns and partitions, and its triggers.
	maxSchemaFileBytes = 4 << 20
	// schemaReads is how many schema files are read at once.
	schemaReads = 16
)

// definition is a CREATE TABLE statement as the server prints it, with a line for each column.
type definition struct {
	statement, table string
	// An export has all the columns, or leaves out some of those that are invisible or generated.
	minColumns, maxColumns int
	// quotedNames are those of all the columns, as standard SQL quotes them.
	quotedNames []string
}

// findDefinition returns the zero definition if the text has no whole one.
func findDefinition(text string) (d definition) {
	const opening = "CREATE TABLE "
	_, rest, _ := strings.Cut("\n"+strings.ReplaceAll(text, "\r\n", "\n"), "\n"+opening)
	body, _, isWhole := strings.Cut(rest, ";\n")
	if !isWhole {
		return d
	}
	d.statement = opening + body + ";\n"
	d.table, _ = cutName(strings.TrimPrefix(body, "IF NOT EXISTS "))
	for line := range strings.Lines(body) {
		column, isIndented := strings.CutPrefix(line, "  ")
		if !isIndented || !strings.HasPrefix(column, "`") && !strings.HasPrefix(column, `"`) {
			continue
		}
		name, _ := cutName(column)
		d.quotedNames = append(d.quotedNames, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`)
		d.maxColumns++
		if !strings.Contains(column, " INVISIBLE") && !strings.Contains(column, " GENERATED ALWAYS ") {
			d.minColumns++
		}
	}
	return d
}

// cutName takes a name from the start of some text, without its quotes.
func cutName(text string) (name, rest string) {
	if text == "" || text[0] != '`' && text[0] != '"' {
		end := strings.IndexAny(text+" ", " (.")
		return text[:end], text[end:]
	}
	quote := text[:1]
	var parts []string
	for rest = text; strings.HasPrefix(rest, quote); { // A quote in a name is doubled.
		name, rest, _ = strings.Cut(rest[1:], quote)
		parts = append(parts, name)
	}
	return strings.Join(parts, quote), rest
}

// readEach hands the text of each file to use, from several goroutines. It returns the first file's error that there is.
func readEach(ctx context.Context, f *format.Folder, names []string, use func(i int, text string) error) error {
	errs := make([]error, len(names))
	pool.Parallel(ctx, len(names), schemaReads, func(i int) {
		text, err := f.Read(ctx, names[i], maxSchemaFileBytes)
		if err == nil {
			err = use(i, string(text))
		}
		errs[i] = err
	})
	for i, err := range errs {
		if err != nil {
			cause := weight.FailedOutcome("", err)
			return storage.Errorf(cause.Status, "is part of a dump whose file %s cannot be used: %s", names[i], cause.Error)
		}
	}
	return ctx.Err()
}

// setDDL takes what a dump in one file would give of the statements, which leaves out passwords.
func setDDL(ctx context.Context, c *format.Contents, statements []string) error {
	text := strings.NewReader(strings.Join(statements, ""))
	schema, err := dump.ReadFragment(ctx, text, dump.FragmentOptions{Dialect: dump.MySQL, DDL: true})
	if err != nil {
		cause := weight.FailedOutcome("", err)
		return storage.Errorf(cause.Status, "is part of a dump whose CREATE TABLE statements cannot be read: %s", cause.Error)
	}
	c.DDL, c.Findings = schema.DDL, append(c.Findings, schema.Findings...)
	return nil
}
