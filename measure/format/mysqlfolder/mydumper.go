package mysqlfolder

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/dump"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	metadataFile = "metadata"
	// partialFile is the name of the metadata until the dump has finished.
	partialFile = "metadata.partial"
	// maxMetadataBytes is room for the entries of a few hundred thousand tables.
	maxMetadataBytes = 64 << 20

	tableSchemaSuffix    = "-schema.sql"
	databaseSchemaSuffix = "-schema-create.sql"
	// rowCountSuffix is that of the file in which versions 0.11 to 0.13 state a table's rows.
	rowCountSuffix = "-metadata"
)

// otherSuffixes end the names of files that hold neither a table's definition nor its rows.
var otherSuffixes = [...]string{
	databaseSchemaSuffix, "-schema-view.sql", "-schema-sequence.sql", "-schema-triggers.sql", "-schema-post.sql",
	"-schema-create-tablespace.sql", rowCountSuffix, "-checksum",
}

// MydumperFormat is what mydumper writes: db.t-schema.sql for each table, and its rows in db.t.sql or in chunks
// such as db.t.00000.sql.
var MydumperFormat = format.FolderFormat{
	Name: "mydumper",
	Clues: func(name string) []string {
		name = format.PlainName(name)
		if name == metadataFile || name == partialFile || isOtherFile(name) || len(tableKeys(name)) > 0 {
			return []string{metadataFile, partialFile}
		}
		return nil
	},
	MayRead: func(name string, sizeBytes int64, _ []byte) bool {
		name = format.PlainName(name)
		return name == metadataFile || name == partialFile ||
			sizeBytes <= maxSchemaFileBytes && (strings.HasSuffix(name, tableSchemaSuffix) || strings.HasSuffix(name, rowCountSuffix))
	},
	Describe: describeMydumper,
	Open:     openChunk,
}

func isOtherFile(name string) bool {
	return name == "metadata.header" || name == "not_updated_tables" || strings.HasPrefix(name, partialFile+".") ||
		slices.ContainsFunc(otherSuffixes[:], func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// tableKeys gives what a file's name has for its database and table, as in db.t. A table's own name may end in a
// number too, so there may be several readings, the longest first.
func tableKeys(name string) (keys []string) {
	extension := path.Ext(name)
	if !slices.Contains([]string{".sql", ".dat", ".csv"}, extension) {
		return nil
	}
	for key := strings.TrimSuffix(name, extension); strings.Contains(key, "."); {
		number := path.Ext(key)
		isChunk := len(number) > 5 && strings.Trim(number[1:], "0123456789") == ""
		if extension == ".sql" || len(keys) > 0 || isChunk && strings.Count(key, ".") > 1 {
			keys = append(keys, key)
		}
		if !isChunk {
			break
		}
		key = strings.TrimSuffix(key, number)
	}
	return keys
}

// dumpedTable is what a folder has of one table or view.
type dumpedTable struct {
	// name is without the database, and is empty unless it differs from that in the names of the files.
	name   string
	schema string
	// chunks are plain names.
	chunks []string
	isView bool
	// rows is negative if the dump does not state it.
	rows int64
}

// dumpedTables is by what the names of a table's files start with.
type dumpedTables map[string]*dumpedTable

func (d dumpedTables) of(key string) *dumpedTable {
	if d[key] == nil {
		d[key] = &dumpedTable{rows: -1}
	}
	return d[key]
}

var errUnfinished = storage.Errorf(storage.StatusCutOff, "is part of a mydumper folder whose metadata is not there, or does not "+
	"say that the dump has finished; check whether it is still running, or has failed")

func describeMydumper(ctx context.Context, f *format.Folder) *format.Contents {
	var metadata []byte
	var err error
	if _, isThere := f.Sizes[metadataFile]; isThere {
		metadata, err = f.Read(ctx, metadataFile, maxMetadataBytes)
	}
	_, isPartial := f.Sizes[partialFile]
	hasStarted := strings.Contains(string(metadata[:min(len(metadata), headerBytes)]), "Started dump at: ")
	if !hasStarted && !hasMydumperNames(f) && (!isPartial || !isPartialMetadata(ctx, f)) {
		return nil
	}
	c := &format.Contents{Pieces: map[string]format.Piece{metadataFile: {}}, Records: map[string]int64{}, Err: err, ErrFile: metadataFile}
	if err == nil && (!strings.Contains(string(metadata), "Finished dump at: ") || isPartialMetadata(ctx, f)) {
		c.Err = errUnfinished
	}
	tables := dumpedTables{}
	tables.readMetadata(string(metadata))
	rowCounts := tables.addFiles(f.Names(), c)
	c.Err = cmp.Or(c.Err, tables.readRowCounts(ctx, f, rowCounts), tables.readSchemas(ctx, f, c))
	tables.addPieces(c)
	return c
}

// hasMydumperNames knows a folder that has lost its metadata by the schemas of a database and of one of its tables.
func hasMydumperNames(f *format.Folder) bool {
	databases, ofTables := map[string]bool{}, []string(nil)
	for name := range f.Sizes {
		name = format.PlainName(name)
		if database, ok := strings.CutSuffix(name, databaseSchemaSuffix); ok {
			databases[database] = true
		} else if strings.HasSuffix(name, tableSchemaSuffix) {
			database, _, _ = strings.Cut(name, ".")
			ofTables = append(ofTables, database)
		}
	}
	return slices.ContainsFunc(ofTables, func(database string) bool { return databases[database] })
}

// isPartialMetadata allows for an empty file, since mydumper buffers what it writes.
func isPartialMetadata(ctx context.Context, f *format.Folder) bool {
	head, err := f.Read(ctx, partialFile, headerBytes)
	return err == nil && (len(head) == 0 || strings.Contains(string(head), "Started dump at: "))
}

// readMetadata takes the tables from the sections that versions from 0.14 on write, such as [`db`.`t`].
func (d dumpedTables) readMetadata(text string) {
	table := new(dumpedTable)
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		if section, ok := strings.CutPrefix(line, "["); ok {
			table = new(dumpedTable)
			database, rest := cutName(section)
			if strings.HasPrefix(rest, ".`") || strings.HasPrefix(rest, `."`) {
				name, _ := cutName(rest[1:])
				table = d.of(database + "." + name)
			}
			continue
		}
		key, value, _ := strings.Cut(line, "=")
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "rows":
			table.setRows(value)
		case "real_table_name":
			table.name = value
		case "is_view", "is_sequence":
			table.isView = table.isView || strings.TrimSpace(value) == "1"
		}
	}
}

func (t *dumpedTable) setRows(text string) {
	if rows, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil {
		t.rows = rows
	}
}

// addFiles gives each file to its table. It returns the files that state a table's rows.
func (d dumpedTables) addFiles(names []string, c *format.Contents) (rowCounts []string) {
	var chunks []string
	for _, name := range names {
		plain := format.PlainName(name)
		key, _, _ := strings.Cut(plain, "-schema-view.sql")
		key, _, _ = strings.Cut(key, "-schema-sequence.sql")
		switch {
		case key != plain:
			d.of(key).isView = true
		case strings.HasSuffix(plain, rowCountSuffix):
			rowCounts = append(rowCounts, name)
		case isOtherFile(plain):
		case strings.HasSuffix(plain, tableSchemaSuffix) && strings.Count(plain, ".") > 1:
			d.of(strings.TrimSuffix(plain, tableSchemaSuffix)).schema = name
		case len(tableKeys(plain)) > 0:
			chunks = append(chunks, plain)
		default:
			continue
		}
		c.Pieces[plain] = format.Piece{}
	}
	for _, chunk := range chunks {
		keys := tableKeys(chunk)
		known := slices.IndexFunc(keys, func(key string) bool { return d[key] != nil && d[key].schema != "" })
		if known < 0 {
			known = len(keys) - 1
		}
		table := d.of(keys[known])
		table.chunks = append(table.chunks, chunk)
	}
	return rowCounts
}

func (d dumpedTables) readRowCounts(ctx context.Context, f *format.Folder, names []string) error {
	tables := make([]*dumpedTable, len(names))
	for i, name := range names {
		tables[i] = cmp.Or(d[strings.TrimSuffix(format.PlainName(name), rowCountSuffix)], new(dumpedTable))
	}
	counts := make([]string, len(names))
	err := readEach(ctx, f, names, func(i int, text string) error {
		counts[i] = text
		return nil
	})
	for i, count := range counts {
		tables[i].setRows(count)
	}
	return err
}

// readSchemas reads the definitions for the DDL, and those of the tables whose files go by a made-up name.
func (d dumpedTables) readSchemas(ctx context.Context, f *format.Folder, c *format.Contents) error {
	var keys, names []string
	for key, table := range d {
		if table.schema != "" && !table.isView && (f.DDL || table.name == "" && strings.Contains(key, ".mydumper_")) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		names = append(names, d[key].schema)
	}
	statements := make([]string, len(keys))
	err := readEach(ctx, f, names, func(i int, text string) error {
		found := findDefinition(text)
		if found.statement == "" {
			return storage.Errorf(storage.StatusCutOff, "it has no whole CREATE TABLE; check whether the transfer finished")
		}
		database, inFileName, _ := strings.Cut(keys[i], ".")
		if strings.HasPrefix(inFileName, "mydumper_") {
			d[keys[i]].name = found.table
		}
		statements[i] = "USE `" + strings.ReplaceAll(database, "`", "``") + "`;\n" + found.statement
		return nil
	})
	if f.DDL && err == nil {
		err = setDDL(ctx, c, statements)
	}
	return err
}

// addPieces also calls for the files that a table must have.
func (d dumpedTables) addPieces(c *format.Contents) {
	var hasSchemas bool
	for _, table := range d {
		hasSchemas = hasSchemas || table.schema != ""
	}
	var unconfirmed int64
	for key, table := range d {
		database, inFileName, _ := strings.Cut(key, ".")
		piece := format.Piece{Table: database + "." + cmp.Or(table.name, inFileName), Schema: database, Kind: dialect.Inserts}
		schema := key + tableSchemaSuffix
		switch {
		case table.isView:
			continue
		case len(table.chunks) == 0 && table.rows > 0:
			table.chunks = []string{key + ".00000.sql"}
		case len(table.chunks) == 0 && table.schema != "":
			c.Pieces[schema] = piece
			if table.rows < 0 {
				unconfirmed++
			}
			continue
		case len(table.chunks) == 0:
			continue
		}
		if hasSchemas {
			c.Pieces[schema] = format.Piece{}
		}
		if table.rows >= 0 {
			c.Records[piece.Table] = table.rows
		}
		table.addChunks(c, piece)
	}
	if unconfirmed > 0 {
		c.Findings = append(c.Findings, weight.Finding{Code: "no_data_file", Total: unconfirmed, Message: "A table with no file of rows " +
			"is counted as empty. This version of mydumper does not state its rows, so a file that was lost would look the same."})
	}
}

// addChunks allows for rows in delimited text, beside which an SQL file only holds the statement that loads them.
func (t *dumpedTable) addChunks(c *format.Contents, piece format.Piece) {
	ofText := piece
	ofText.Kind = "" // Its delimiters and its header depend on options that only the statement records.
	isText := slices.ContainsFunc(t.chunks, func(chunk string) bool { return path.Ext(chunk) == ".dat" })
	for _, chunk := range t.chunks {
		stem, isSQL := strings.CutSuffix(chunk, ".sql")
		switch {
		case isSQL && isText:
			c.Pieces[stem+".dat"] = ofText
		case isSQL:
			c.Pieces[chunk] = piece
		default:
			c.Pieces[chunk] = ofText
		}
	}
}

// openChunk also opens the schema of an empty table, which is SQL with no rows.
func openChunk(in *format.Input) format.Tables {
	return dump.OpenFragment(in, in.Piece.Dump)
}
