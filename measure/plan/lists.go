package plan

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// listRow is a line of a small CSV-like list, cut into cells.
type listRow struct {
	line      int
	cells     []string
	separator rune
}

// readRows reads a small table, whose separator is whichever is on the most lines.
func readRows(text string) ([]listRow, error) {
	if len(text) > MaxListBytes {
		return nil, tooLargeError{MaxListBytes}
	}
	text = withLineFeeds(text)
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	reader.Comment = '#'
	most := 0
	for _, separator := range "\t;|," {
		lines := 0
		for line := range strings.Lines(text) {
			if strings.ContainsRune(line, separator) {
				lines++
			}
		}
		if lines > most {
			most, reader.Comma = lines, separator
		}
	}
	var rows []listRow
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		joined := strings.Join(cells, "")
		if !isBorder(joined) && !isFooter(joined) && !strings.HasPrefix(cells[0], "sep=") {
			line, _ := reader.FieldPos(0)
			rows = append(rows, listRow{line, cells, reader.Comma})
		}
	}
}

// isBorder reports whether a line is empty, or is a table border such as SQL clients print.
func isBorder(line string) bool { return !strings.ContainsFunc(line, isAlphanumeric) }

// isFooter is true of "(3 rows)", "(3 rows affected)" and "3 rows in set (0.00 sec)".
func isFooter(line string) bool {
	words := strings.Fields(strings.Trim(line, "() "))
	return len(words) >= 2 && isDigits(words[0]) && oneOf(words[1], "row rows")
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func (r listRow) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// column tries each of the space-separated headings in turn, and returns the index of the first that
// the row has, or -1.
func (r listRow) column(headings string) int {
	for heading := range strings.FieldsSeq(headings) {
		i := slices.IndexFunc(r.cells, func(cell string) bool { return normalizeName(cell) == heading })
		if i >= 0 {
			return i
		}
	}
	return -1
}

// headerSearchRows is how many rows are searched for a list's header, which may lie below a title.
const headerSearchRows = 5

// keyColumns has the column indexes of a list of foreign keys; -1 means that a column is absent.
type keyColumns struct{ child, parent, childSchema, parentSchema, constraint int }

func findKeyColumns(header listRow) (keyColumns, bool) {
	const parents = "parent parenttable parenttablename parentname "
	columns := keyColumns{
		// SQL Server's catalog calls the referencing table the parent, so "parent" is tried last for both.
		child: header.column("child childtable childtablename childname referencing referencingtable fktable fktablename " +
			"fromtable sourcetable from source tablename table " + parents),
		parent: header.column("referenced referencedtable referencedtablename references reftable foreigntable foreigntablename " +
			"pktable pktablename totable targettable to target dependson " + parents),
		childSchema:  header.column("childschema tableschema schema"),
		parentSchema: header.column("parentschema referencedschema referencedtableschema foreigntableschema"),
		constraint:   header.column("constraint constraintname"),
	}
	return columns, columns.child >= 0 && columns.parent >= 0 && columns.child != columns.parent
}

func (s *Schema) readKeyList(text string) error {
	rows, err := readRows(text)
	if err != nil {
		return err
	}
	columns, hasHeader := keyColumns{0, 1, -1, -1, -1}, false
	for i, r := range rows[:min(len(rows), headerSearchRows)] {
		if found, ok := findKeyColumns(r); ok {
			columns = found
			hasHeader = true
			rows = rows[i+1:]
			break
		}
	}
	if !hasHeader && !slices.ContainsFunc(rows, func(r listRow) bool { return r.cell(1) != "" }) {
		return errors.New("has neither CREATE TABLE, ALTER TABLE nor child,parent rows")
	}
	for _, r := range rows {
		child := r.name(columns.childSchema, columns.child)
		parent := r.name(columns.parentSchema, columns.parent)
		switch {
		case child.Table == "" || strings.ContainsAny(child.Table+parent.Table, "()\n"):
			return lineError(r.line, "this is neither SQL that creates or alters a table nor a child,parent row")
		case !hasHeader && len(r.cells) > 2 && strings.Join(r.cells[2:], "") != "":
			return lineError(r.line, "there are more than two columns; add a header that names the child and the parent")
		case parent.Table == "" || oneOf(parent.Table, `null \N`):
			s.Mentioned = append(s.Mentioned, child)
		default:
			s.Keys = append(s.Keys, Key{Child: child, Parent: parent, Constraint: r.cell(columns.constraint)})
		}
	}
	return s.checkSize()
}

func (r listRow) name(schemaColumn, tableColumn int) Name {
	name := parseName(r.cell(tableColumn))
	if name.Schema == "" {
		name.Schema = r.cell(schemaColumn)
	}
	return name
}
