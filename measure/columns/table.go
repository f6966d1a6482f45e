package columns

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Table is the columns of a table, with what they rest on.
type Table struct {
	// Path, Member and Format are those of the first file of the sample.
	Path   string         `json:"path"`
	Member string         `json:"member,omitempty"`
	Format dialect.Format `json:"format,omitzero"`
	// Status and Error give the cause if the columns are not known.
	Status storage.Status `json:"status"`
	Error  string         `json:"error,omitempty"`
	// Stated is set if the names and types are those of the file's own schema.
	Stated bool `json:"stated,omitempty"`
	// Sampled is set if some records were seen, but not all.
	Sampled     bool     `json:"sampled"`
	RecordsSeen int      `json:"records_seen"`
	Columns     []Column `json:"columns,omitempty"`
	Notes       []Note   `json:"notes,omitempty"`

	// marked and recoded are set if some value has the [format.Value] flag of that name.
	marked, recoded bool
}

// Failed is the Table of a file that could not be weighed or sampled.
func Failed(o weight.Outcome) Table {
	return Table{Path: o.Path, Member: o.Member, Status: o.Status, Error: o.Error}
}

// NewTable is [Describe] with what it rests on. None of the samples may have failed.
func NewTable(samples ...format.RowSample) Table {
	first := samples[0]
	t := Table{
		Path: first.Path, Member: first.Member, Format: first.Format, Status: storage.StatusOK,
		Stated: len(first.Columns) > 0, Columns: Describe(samples...),
	}
	t.Format.Names = nil
	var short, long int
	for _, sample := range samples {
		t.RecordsSeen += len(sample.Records)
		t.Sampled = t.Sampled || !sample.Whole
		for i := range sample.Records {
			for _, v := range sample.Records[i].Values {
				t.marked, t.recoded = t.marked || v.Marked, t.recoded || v.Recoded
			}
			fields := len(sample.Records[i].Values)
			if fields < len(t.Columns) {
				short++
			} else if fields > len(t.Columns) {
				long++
			}
		}
	}
	if t.RecordsSeen == 0 {
		t.noteNoRecords()
	}
	if short > 0 && first.Format.Kind != dialect.JSON && first.Format.Kind != dialect.JSONLines && first.Format.Kind != dialect.Workbook {
		t.noteRagged(short, "too few fields; those that are missing count as NULL")
	}
	if long > 0 {
		t.noteRagged(long, "too many fields; those past the last column are left out")
	}
	return t
}

// noteNoRecords says once for the table what each of its columns would say.
func (t *Table) noteNoRecords() {
	note := Note{Code: NoValues, Message: "the table has no records"}
	switch {
	case t.Stated:
		note.Message = "the values of Parquet and Avro are not sampled, so NULLs and widths are not known"
	case t.Sampled:
		note.Message = "the sample holds no whole record"
	case len(t.Columns) == 0:
		note.Message = "the table is empty, and names no columns"
	}
	t.Sampled = false
	t.Notes = append(t.Notes, note)
	for i := range t.Columns {
		t.Columns[i].Notes = nil
	}
}

func (t *Table) noteRagged(records int, what string) {
	t.Notes = append(t.Notes, Note{Code: RaggedRows, Values: records, Message: wording.Plural(records, "record") + " had " + what})
}

// Basis says in a phrase where the types and figures come from.
func (t *Table) Basis() string {
	records := wording.Plural(t.RecordsSeen, "record")
	switch {
	case t.Stated:
		return "as stated in the file"
	case t.Sampled:
		return "sampled from " + records
	case t.RecordsSeen == 0:
		return "from the header alone"
	case t.RecordsSeen == 1:
		return "from its only record"
	}
	return "from all " + records
}

// SameLayout reports whether two samples have the same fields in the same order, as [Describe] needs.
func SameLayout(a, b *format.RowSample) bool {
	sameColumn := func(a, b weight.Column) bool { return a.Name == b.Name && a.Type == b.Type }
	return a.Format.Columns == b.Format.Columns && slices.Equal(a.Names, b.Names) && slices.EqualFunc(a.Columns, b.Columns, sameColumn)
}
