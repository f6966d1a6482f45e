package format

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// FolderFormat is a format that is several files in one folder, as many dumps are. It only says what each
// file is. Those that hold rows are then weighed one by one like any others, on disk and in archives.
type FolderFormat struct {
	// Name is the [dialect.Format.Dump] of its tables.
	Name string
	// Clues names the files whose presence beside this one would suggest the format. It returns none for a name
	// that no file of the format has, and reads nothing.
	Clues func(name string) []string
	// MayRead reports whether Describe may read a file, which a walk through a tar must then keep. head is up to
	// [FolderHeadBytes] of the file as it is stored.
	MayRead func(name string, sizeBytes int64, head []byte) bool
	// Index, if set, is a file from which alone Describe can tell all the pieces. A tar that has it first is read in one pass.
	Index string
	// Describe returns nil if the folder is not of this format.
	Describe func(ctx context.Context, f *Folder) *Contents
	// Open opens the unpacked bytes of the input's [Piece].
	Open func(in *Input) Tables
}

// FolderHeadBytes is how much of a file [FolderFormat.MayRead] sees.
const FolderHeadBytes = 2 << 10

var folderFormats []FolderFormat

// RegisterFolder adds a folder format, which is asked before those that were registered earlier.
// Call it before anything is weighed.
func RegisterFolder(f FolderFormat) { folderFormats = slices.Insert(folderFormats, 0, f) }

// FolderFormats lists the folder formats, in the order to ask them.
func FolderFormats() []FolderFormat { return folderFormats }

// MayBeInFolder reports whether any folder format has files of this name.
func MayBeInFolder(name string) bool {
	return slices.ContainsFunc(folderFormats, func(f FolderFormat) bool { return len(f.Clues(name)) > 0 })
}

// MayBeIndexed reports whether a folder format with an Index has files of this name.
func MayBeIndexed(name string) bool {
	return slices.ContainsFunc(folderFormats, func(f FolderFormat) bool { return f.Index != "" && len(f.Clues(name)) > 0 })
}

// Folder is the files of one folder, without its subfolders.
type Folder struct {
	// Sizes has the stored size of each data file, by its name.
	Sizes map[string]int64
	// Open reads a file as it is stored, also one that is no data by its name. It may be called from many goroutines.
	Open func(name string) (io.ReadCloser, error)
	// DDL asks for [Contents.DDL].
	DDL bool

	memory archive.Budget
}

// Names lists the data files in order.
func (f *Folder) Names() []string { return slices.Sorted(maps.Keys(f.Sizes)) }

// Read returns up to limit bytes from the start of a file, decompressed if need be.
func (f *Folder) Read(ctx context.Context, name string, limit int64) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	peeker := newPeeker(file)
	head, _ := peeker.Peek(archive.SniffBytes) // The read below meets any error again.
	r := io.Reader(peeker)
	if isCompressed(name, head) {
		account := f.memory.NewAccount(ctx, nil)
		defer account.Scope()()
		r = archive.NewDecoder(archive.Sniff(head), r, archive.Resources{Memory: account, TryGo: func(func()) bool { return false }})
	}
	return io.ReadAll(io.LimitReader(r, limit))
}

// Describe asks each folder format about the folder. It returns nil for an ordinary folder.
func (f *Folder) Describe(ctx context.Context) *Contents {
	for _, format := range folderFormats {
		contents := format.Describe(ctx, f)
		if contents != nil {
			for name, piece := range contents.Pieces {
				piece.Dump = format.Name
				contents.Pieces[name] = piece
			}
			return contents
		}
	}
	return nil
}

// Contents is what a folder format found in a folder.
type Contents struct {
	// Pieces has every file of the format by its [PlainName], whether or not it is there.
	Pieces map[string]Piece
	// Err is why none of the pieces can be weighed, as in a dump that has not finished.
	Err error
	// ErrFile is the file to report Err for, if no piece is known to be a table.
	ErrFile string
	// Records has, by table, the number of records that the folder states.
	Records map[string]int64
	// Findings and DDL are about the whole folder, and go on its first table.
	Findings []weight.Finding
	DDL      string
}

// Piece says what one file of a folder is. It is a plain value, so that another machine can be told.
type Piece struct {
	// Dump is the name of the [FolderFormat], and is empty for a file that is no piece.
	Dump string
	// Table is the name of a member, which starts with Schema and a dot if there is one. It is empty for a file
	// that holds no rows, such as an index or a definition.
	Table, Schema string
	// Kind is how the rows are written. If it is empty, they are recognized as those of any file are.
	Kind dialect.Kind
	// The rows have from MinColumns to MaxColumns fields. Both are 0 if that is not known.
	MinColumns, MaxColumns int
	// Columns names the fields, if the dump does, in the form of standard SQL: id, "Unit price".
	Columns string
}

// ColumnNames is nil if the piece has none.
func (p Piece) ColumnNames() []string {
	list := csv.NewReader(strings.NewReader(p.Columns))
	list.TrimLeadingSpace = true
	names, err := list.Read()
	if err != nil {
		return nil
	}
	return names
}

// Describe names the piece's dump and table in a format. It does nothing for the zero Piece.
func (p Piece) Describe(f *dialect.Format) {
	if p.Dump == "" {
		return
	}
	f.Dump, f.Schema, f.Table = p.Dump, p.Schema, p.Table
	if p.Schema != "" {
		f.Table = strings.TrimPrefix(p.Table, p.Schema+".")
	}
}

// ErrPieceMissing is the failure of a piece that is not there.
var ErrPieceMissing = storage.Errorf(storage.StatusMissing,
	"is part of the dump, but is not there; check whether the dump and its transfer finished")

// PlainName is a file's name without the suffix of its compression.
func PlainName(name string) string {
	suffix := path.Ext(name)
	switch strings.ToLower(suffix) {
	case ".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".lz4":
		return strings.TrimSuffix(name, suffix)
	}
	return name
}

func isCompressed(name string, head []byte) bool {
	return PlainName(name) != name && archive.Sniff(head) != archive.None
}

// pieceFormat is the format of an input that is a piece, once its compression has been taken off.
func pieceFormat(in *Input, head []byte) (_ Format, ok bool) {
	if in.Piece.Kind == "" || isCompressed(in.Name, head) {
		return Format{}, false
	}
	i := slices.IndexFunc(folderFormats, func(f FolderFormat) bool { return f.Name == in.Piece.Dump })
	if i < 0 {
		return Format{}, false
	}
	return Format{Name: in.Piece.Dump, Open: folderFormats[i].Open}, true
}

// Piece is the zero Piece for a file that is not part of the contents, which may be nil.
func (c *Contents) Piece(name string) Piece {
	if c == nil {
		return Piece{}
	}
	return c.Pieces[PlainName(name)]
}

// Faults takes the names of the folder's files. It returns the names of the pieces that are not among them, and
// the failures of those that are there twice, as when a copy was decompressed.
func (c *Contents) Faults(names []string) (missing []string, repeated map[string]error) {
	found, repeated := map[string]string{}, map[string]error{}
	for _, name := range names {
		other, isRepeat := found[PlainName(name)]
		if isRepeat && c.Piece(name).Table != "" {
			repeated[name] = storage.Errorf(storage.StatusMalformed, "is the same part of the dump as %s; remove one of the two", other)
		}
		found[PlainName(name)] = name
	}
	for name := range c.Pieces {
		if found[name] == "" {
			missing = append(missing, name)
		}
	}
	slices.Sort(missing)
	return missing, repeated
}

// Complete takes the results of some pieces, by their files' names. It fails the tables whose pieces do not add
// up to the records that the folder states, and puts the DDL on the first table that is left.
func (c *Contents) Complete(results map[string][]Result) {
	type tally struct{ records, piecesLeft int64 }
	tables := map[string]*tally{}
	for _, piece := range c.Pieces {
		if tables[piece.Table] == nil {
			tables[piece.Table] = new(tally)
		}
		tables[piece.Table].piecesLeft++
	}
	for name, ofFile := range results {
		sum := weight.SumCounts(Counts(ofFile))
		if sum.Weight != nil && sum.Failed == 0 && !AnyExtrapolated(ofFile) {
			t := tables[c.Piece(name).Table]
			t.records += sum.Records
			t.piecesLeft--
		}
	}
	ddl := c.DDL
	for _, name := range slices.Sorted(maps.Keys(results)) {
		table := c.Piece(name).Table
		stated, isStated := c.Records[table]
		for i := range results[name] {
			r := &results[name][i]
			r.DDL = ""
			if t := tables[table]; isStated && t.piecesLeft == 0 && t.records != stated {
				r.fail(storage.StatusCutOff, fmt.Sprintf("the dump states %s for this table, but its files hold %s; check whether "+
					"the transfer finished", wording.Plural(stated, "record"), wording.Plural(t.records, "record")))
			} else if r.Weight != nil {
				r.DDL, ddl = ddl, ""
			}
		}
	}
}

func (r *Result) fail(status storage.Status, message string) {
	outcome := weight.Outcome{Path: r.Path, Source: r.Source, Member: r.Member, Identity: r.Identity, FolderVersion: r.FolderVersion}
	outcome.Status, outcome.Error = status, message
	*r = Result{FileCount: weight.FileCount{Outcome: outcome}, FailedBytes: r.StoredBytes()}
}

// Refused is [Tables] whose walk fails, for an Open that has found a fault.
type Refused struct{ Err error }

// Walk returns the fault.
func (r Refused) Walk(context.Context, *Visitor) ([]Result, error) { return nil, r.Err }

// CheckEnd returns the fault.
func (r Refused) CheckEnd(context.Context) (Ending, error) { return Ending{}, r.Err }
