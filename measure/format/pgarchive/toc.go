package pgarchive

import (
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const magic = "PGDMP\x01"

// The minor versions of the layout that changed what this package reads. The major version has always been 1.
const (
	oldestVersion          = 10 // PostgreSQL 8.0
	versionWithSection     = 11 // 8.4
	versionWithFullNames   = 13 // The releases of March 2018, from which statements name their schemas.
	versionWithTableMethod = 14 // 12
	versionWithAlgorithm   = 15 // 16
	versionWithRelKind     = 16 // 17
	newestVersion          = 16
)

// The forms of archive, as the header numbers them. The table of contents of a folder has either of the last two.
const (
	customForm    = 1
	tarForm       = 3
	directoryForm = 5
)

// What an entry of a custom archive says of its data.
const (
	offsetUnknown = 1
	offsetKnown   = 2
	noData        = 3
)

const (
	// maxNameBytes is far more than the 63 that PostgreSQL allows.
	maxNameBytes = 1 << 10
	// maxDDLBytes is the most that a plan reads.
	maxDDLBytes = 256 << 20
	// maxDefinitionBytes is room for the most columns that a table can have.
	maxDefinitionBytes = 1 << 20
	// maxCopyBytes is room for the names of as many.
	maxCopyBytes = 128 << 10
)

// toc is an archive's header and table of contents.
type toc struct {
	version, form         byte
	intBytes, offsetBytes int
	compression           archive.Packing
	// blocks are the entries that have data, in the order that pg_dump writes it.
	blocks []block
	tables int
	// withoutRows has the tables that are defined, and whose rows were not dumped.
	withoutRows  map[string]bool
	largeObjects int64

	wantsDDL, isDDLTooLarge bool
	ddl                     strings.Builder
}

// block is the rows of one table, or some large objects.
type block struct {
	id int64
	// table is empty for large objects.
	table, schema string
	kind          dialect.Kind
	// columns is the list in its COPY statement.
	columns string
	// offset is 0 if a custom archive does not give it. The other forms give file in its place.
	offset int64
	file   string
}

func (b block) piece() format.Piece {
	return format.Piece{Dump: dumpName, Table: b.table, Schema: b.schema, Kind: b.kind, Columns: b.columns}
}

// entry is one object in the table of contents.
type entry struct {
	block
	name, objectType, definition string
	hasData, isCopy              bool
}

// readTOC leaves r at the first block of data.
func readTOC(r *reader, wantsDDL bool) (*toc, error) {
	t := &toc{wantsDDL: wantsDDL, withoutRows: map[string]bool{}}
	t.readHeader(r)
	for n := r.int(); n > 0 && r.err == nil; n-- {
		t.add(t.readEntry(r))
		if len(t.blocks) > archive.MaxMembers || len(t.withoutRows) > archive.MaxMembers {
			r.fail(storage.Errorf(storage.StatusTooLarge, "holds more than 100,000 tables; dump it a few schemas at a time"))
		}
	}
	return t, r.err
}

func (t *toc) readHeader(r *reader) {
	for i := range len(magic) {
		if r.byte() != magic[i] {
			r.fail(errDamaged("it does not start with PGDMP"))
		}
	}
	t.version = r.byte()
	r.skip(1) // The revision.
	if t.version < oldestVersion || t.version > newestVersion {
		r.fail(storage.Errorf(storage.StatusUnsupported, "is a pg_dump archive of version 1.%d, and only 1.%d to 1.%d are read; "+
			"pipe it in through pg_restore -f -", t.version, oldestVersion, newestVersion))
	}
	t.intBytes, t.offsetBytes, t.form = int(r.byte()), int(r.byte()), r.byte()
	if t.intBytes < 1 || t.intBytes > 8 || t.offsetBytes > 8 || t.form != customForm && t.form != tarForm && t.form != directoryForm {
		r.fail(errDamaged("its header makes no sense"))
		t.intBytes, t.offsetBytes = 0, 0
	}
	r.intBytes = t.intBytes
	algorithms := [...]archive.Packing{archive.None, archive.Gzip, archive.Lz4, archive.Zstd}
	if t.version >= versionWithAlgorithm {
		algorithm := int(r.byte())
		if algorithm >= len(algorithms) {
			r.fail(errDamaged("it names no known compression"))
		} else {
			t.compression = algorithms[algorithm]
		}
	} else if r.int() != 0 { // The level.
		t.compression = archive.Gzip
	}
	for range 7 { // The time of the dump.
		r.int()
	}
	skipTexts(r, 3) // The database, and the versions of the server and of pg_dump.
}

func skipTexts(r *reader, n int) {
	for range n {
		r.text(0)
	}
}

func readName(r *reader) string {
	name, _ := r.text(maxNameBytes)
	return string(format.AsUTF8([]byte(name)))
}

func (t *toc) readEntry(r *reader) (e entry) {
	e.id = r.int()
	e.hasData = r.int() != 0
	skipTexts(r, 2) // The OIDs of its catalog and its own.
	e.name, e.objectType = readName(r), readName(r)
	if t.version >= versionWithSection {
		r.int()
	}
	var limit, length int64
	isDDL := t.wantsDDL && !t.isDDLTooLarge && definesTables(e.objectType)
	if isDDL {
		limit = maxDDLBytes - int64(t.ddl.Len())
	} else if e.objectType == "TABLE" || e.objectType == "BLOB METADATA" {
		limit = maxDefinitionBytes
	}
	e.definition, length = r.text(limit)
	t.isDDLTooLarge = t.isDDLTooLarge || isDDL && length > limit
	skipTexts(r, 1) // The statement that drops it.
	statement, length := r.text(maxCopyBytes)
	e.isCopy, e.columns = length > 0, columnList(statement)
	e.schema = readName(r)
	skipTexts(r, 1) // The tablespace.
	if t.version >= versionWithTableMethod {
		skipTexts(r, 1)
	}
	if t.version >= versionWithRelKind {
		r.int()
	}
	skipTexts(r, 2) // The owner, and whether the rows have OIDs.
	for length = 0; length >= 0 && r.err == nil; {
		_, length = r.text(0) // An entry that this one depends on.
	}
	if t.form != customForm {
		e.file = readName(r)
		e.hasData = e.hasData && e.file != ""
		return e
	}
	state := r.byte()
	e.offset = r.unsigned(t.offsetBytes)
	if state < offsetUnknown || state > noData || e.offset < 0 {
		r.fail(errDamaged("its table of contents makes no sense at byte %d", r.offset()))
	}
	if state != offsetKnown {
		e.offset = 0
	}
	e.hasData = state != noData
	return e
}

// columnList takes what a COPY statement has in parentheses.
func columnList(statement string) string {
	isQuoted := false
	start := strings.IndexFunc(statement, func(r rune) bool {
		isQuoted = isQuoted != (r == '"')
		return r == '(' && !isQuoted
	})
	end := strings.LastIndexByte(statement, ')')
	if start < 0 || end < start {
		return ""
	}
	return string(format.AsUTF8([]byte(statement[start+1 : end])))
}

// definesTables reports whether the statements of a type of object bear on a load plan.
func definesTables(objectType string) bool {
	switch objectType {
	case "SCHEMA", "TYPE", "DOMAIN", "TABLE", "TABLE ATTACH", "CONSTRAINT", "FK CONSTRAINT", "INDEX", "DEFAULT", "SEQUENCE":
		return true
	}
	return false
}

func (t *toc) add(e entry) {
	name := strings.TrimPrefix(e.schema+"."+e.name, ".")
	switch e.objectType {
	case "TABLE":
		// The rows of a partitioned table are those of its partitions.
		if !strings.Contains(e.definition, "\nPARTITION BY ") {
			t.withoutRows[name] = true
		}
	case "TABLE DATA":
		e.table, e.kind = name, dialect.Inserts
		if e.isCopy {
			e.kind = dialect.CopyText
		}
		if e.hasData {
			t.tables++
			delete(t.withoutRows, name)
		}
	case "BLOB":
		t.largeObjects++
	case "BLOB METADATA":
		t.largeObjects += int64(strings.Count(e.definition, "\n")) // It lists their OIDs.
	}
	if e.hasData {
		t.blocks = append(t.blocks, e.block)
	}
	if t.wantsDDL && !t.isDDLTooLarge && definesTables(e.objectType) {
		if t.version < versionWithFullNames && e.schema != "" {
			fmt.Fprintf(&t.ddl, "SET search_path = \"%s\";\n", strings.ReplaceAll(e.schema, `"`, `""`))
		}
		t.ddl.WriteString(e.definition + "\n")
	}
}

var errNoTables = storage.Errorf(storage.StatusUnsupported,
	"is a pg_dump archive with no table's rows in it; check whether it was made with --schema-only")

// schema is the DDL, if that was asked for and is not too large.
func (t *toc) schema() string {
	if t.isDDLTooLarge {
		return ""
	}
	return t.ddl.String()
}

// findings say what the archive holds besides its tables, and what it lacks.
func (t *toc) findings() (findings []weight.Finding) {
	if len(t.blocks) > t.tables {
		findings = append(findings, weight.Finding{Code: "large_objects", Total: max(t.largeObjects, 1),
			Message: "The dump also holds large objects, which are in no table and are not counted as records."})
	}
	if len(t.withoutRows) > 0 {
		var first string
		for name := range t.withoutRows {
			if first == "" || name < first {
				first = name
			}
		}
		findings = append(findings, weight.Finding{Code: "rows_not_dumped", Total: int64(len(t.withoutRows)), Message: fmt.Sprintf(
			"The dump defines %s whose rows it leaves out, such as %s.", wording.Plural(len(t.withoutRows), "table"), first)})
	}
	if t.isDDLTooLarge {
		findings = append(findings, weight.Finding{Code: "schema_too_large", Total: 1, Message: fmt.Sprintf(
			"The dump's schema is over %d MiB, and was not read.", maxDDLBytes>>20)})
	}
	return findings
}
