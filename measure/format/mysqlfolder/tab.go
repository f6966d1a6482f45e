package mysqlfolder

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

const (
	// headerBytes holds the comments and settings that a schema file starts with.
	headerBytes = format.FolderHeadBytes
	// maxTries is how many SQL files of a folder may turn out to be something else before it is taken for an ordinary one.
	maxTries = 8
	// maxTabSchemaBytes spares a dump that is one large SQL text from being looked at.
	maxTabSchemaBytes = 1 << 20
)

// TabFormat is what mysqldump --tab writes: for each table t, its definition in t.sql and its rows in t.txt.
var TabFormat = format.FolderFormat{
	Name: "mysqldump",
	Clues: func(name string) []string {
		plain := format.PlainName(name)
		if !strings.HasSuffix(plain, ".sql") && !strings.HasSuffix(plain, ".txt") {
			return nil
		}
		stem, compression := plain[:len(plain)-len(".sql")], name[len(plain):]
		return slices.Compact([]string{stem + ".txt" + compression, stem + ".sql" + compression, stem + ".sql"})
	},
	MayRead: func(name string, sizeBytes int64, head []byte) bool {
		isCompressed := format.PlainName(name) != name
		return mayBeTabSchema(name, sizeBytes) && (isTabSchema(string(head), true) || isCompressed && sizeBytes <= maxTabSchemaBytes/64)
	},
	Describe: describeTab,
	Open:     openOutfile,
}

func mayBeTabSchema(name string, sizeBytes int64) bool {
	return strings.HasSuffix(format.PlainName(name), ".sql") && sizeBytes <= maxTabSchemaBytes
}

// isTabSchema tells the schema file of --tab from other dumps, which turn off checks for the rows that they may hold.
// With --compact there is no header, so mayBeCompact takes other evidence, such as a file of rows beside it.
func isTabSchema(text string, mayBeCompact bool) bool {
	head := text[:min(len(text), headerBytes)]
	if strings.Contains(head, "@OLD_UNIQUE_CHECKS") || strings.Contains(head, "NO_AUTO_VALUE_ON_ZERO") {
		return false
	}
	beforeTriggers, _, _ := strings.Cut(text, "\nDELIMITER ")
	if strings.Contains(beforeTriggers, "\nINSERT ") || strings.Contains(beforeTriggers, "\nREPLACE ") {
		return false
	}
	return strings.Contains(head, "/*!40101 SET @OLD_SQL_MODE=@@SQL_MODE") || mayBeCompact && strings.Contains(head, " SET @saved_cs_client ")
}

// tabFolder is the files that may be those of mysqldump --tab.
type tabFolder struct {
	*format.Folder
	// schemas are the names of the SQL files, those with a file of rows first.
	schemas []string
	// hasRows is by the name that a table's two files share.
	hasRows map[string]bool
}

func stemOf(name string) string {
	plain := format.PlainName(name)
	return plain[:len(plain)-len(".sql")]
}

func newTabFolder(f *format.Folder) tabFolder {
	t := tabFolder{Folder: f, hasRows: map[string]bool{}}
	for name, size := range f.Sizes {
		if strings.HasSuffix(format.PlainName(name), ".txt") {
			t.hasRows[stemOf(name)] = true
		} else if mayBeTabSchema(name, size) {
			t.schemas = append(t.schemas, name)
		}
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortFunc(t.schemas, func(a, b string) int {
		return cmp.Or(rank[t.hasRows[stemOf(a)]]-rank[t.hasRows[stemOf(b)]], cmp.Compare(a, b))
	})
	return t
}

func describeTab(ctx context.Context, f *format.Folder) *format.Contents {
	t := newTabFolder(f)
	if !slices.ContainsFunc(t.schemas[:min(len(t.schemas), maxTries)], func(name string) bool {
		text, _ := f.Read(ctx, name, maxSchemaFileBytes) // Its count will report a file that cannot be read.
		return isTabSchema(string(text), t.hasRows[stemOf(name)])
	}) {
		return nil
	}
	c := &format.Contents{Pieces: map[string]format.Piece{}, ErrFile: t.schemas[0]}
	// definitions are nil for other SQL files, such as a dump of the routines.
	definitions := make([]*definition, len(t.schemas))
	c.Err = readEach(ctx, f, t.schemas, func(i int, text string) error {
		isSchema := isTabSchema(text, true)
		mayBeCutShort := t.hasRows[stemOf(t.schemas[i])] && len(text) <= headerBytes/4
		if !isSchema && !mayBeCutShort {
			return nil
		}
		definitions[i] = new(findDefinition(text))
		hasComments := strings.Contains(text, "\n-- Server version")
		if !isSchema || hasComments && !strings.Contains(text, "\n-- Dump completed") {
			return storage.Errorf(storage.StatusCutOff, "it is cut off; check whether the dump and its transfer finished")
		}
		return nil
	})
	for stem := range t.hasRows {
		if !strings.HasPrefix(strings.ToLower(stem), "readme") {
			c.Pieces[stem+".sql"], c.Pieces[stem+".txt"] = format.Piece{}, format.Piece{Table: stem, Kind: dialect.CopyText}
		}
	}
	var statements []string
	for i, d := range definitions {
		stem := stemOf(t.schemas[i])
		if d == nil {
			delete(c.Pieces, stem+".sql")
			delete(c.Pieces, stem+".txt")
			continue
		}
		c.Pieces[stem+".sql"] = format.Piece{}
		if t.hasRows[stem] || d.holdsRows() {
			c.Pieces[stem+".txt"] = format.Piece{
				Table: cmp.Or(d.table, stem), Kind: dialect.CopyText, MinColumns: d.minColumns, MaxColumns: d.maxColumns,
				Columns: strings.Join(d.quotedNames, ", "),
			}
		}
		statements = append(statements, d.statement)
	}
	if f.DDL && c.Err == nil {
		c.Err = setDDL(ctx, c, statements)
	}
	return c
}

// holdsRows is false for a view, and for a table whose rows lie in other tables, which mysqldump leaves out.
func (d *definition) holdsRows() bool {
	_, options, _ := strings.Cut(d.statement, "\n) ENGINE=")
	engine, _, _ := strings.Cut(strings.ToUpper(options), " ")
	return d.statement != "" && !slices.Contains([]string{"MRG_MYISAM", "FEDERATED", "CONNECT", "OQGRAPH", "SPIDER", "VP"}, engine)
}
