package plan

import (
	"cmp"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// File is what a plan needs to know of a file, an archive member or a sheet.
type File struct {
	Path string `json:"path"`
	// Source is the name of the source that led to the file, if one did.
	Source string `json:"source,omitempty"`
	// Error is why the file could not be weighed; Size is then nil.
	Error string `json:"error,omitempty"`
	*Size
	// CanCut is set if a loader can start in the middle of the file.
	CanCut bool `json:"can_cut,omitempty"`
	// Doubt says why the file's count may differ from the number of rows that a load should give.
	Doubt string `json:"doubt,omitempty"`

	// outcome is nil unless the file comes from [Files].
	outcome *weight.Outcome
	// ddl is [weight.FileCount.DDL], and lacksDDL says why a dump's schema is missing although it may have one.
	ddl, lacksDDL string
	// namedBySource makes Source the file's table in a plan with no schema.
	namedBySource bool
	// skipped counts the lines that are not records, which may explain a mismatch after the load.
	skipped  weight.OtherLines
	hasLines bool
}

// Size is the weight of a file, a table or a whole plan, in the form that a plan's JSON has.
type Size struct {
	Records int64 `json:"records"`
	// UnpackedBytes is what a loader reads, and Bytes what a transfer moves.
	UnpackedBytes int64 `json:"bytes"`
	Bytes         int64 `json:"stored_bytes"`
	// Estimated is set unless Records is a count. The truth may lie up to MarginRecords to either
	// side, or anywhere if Unbounded.
	Estimated     bool  `json:"estimated,omitempty"`
	MarginRecords int64 `json:"margin_records,omitempty"`
	Unbounded     bool  `json:"unbounded,omitempty"`
	// AtLeast is set only if Unbounded, and is how many records were counted or seen.
	AtLeast int64 `json:"records_at_least,omitempty"`
	// UnpackedEstimated is set if UnpackedBytes includes a packed file that was not read to its end.
	UnpackedEstimated bool `json:"bytes_estimated,omitempty"`
	// Loaded is set, for a table or a total, once a target has sized it.
	Loaded *Loaded `json:"loaded,omitempty"`

	// seen is what AtLeast would be if the size were Unbounded.
	seen int64
}

// Rough gives a size with no interval as figures to word, and is nil for any other size.
func (s *Size) Rough() *weight.Figures {
	if s.AtLeast == 0 {
		return nil
	}
	return &weight.Figures{Records: s.Records, AtLeast: s.AtLeast}
}

func (s *Size) add(other Size) {
	s.Records += other.Records
	s.UnpackedBytes += other.UnpackedBytes
	s.Bytes += other.Bytes
	s.MarginRecords += other.MarginRecords
	s.Estimated = s.Estimated || other.Estimated
	s.Unbounded = s.Unbounded || other.Unbounded
	s.UnpackedEstimated = s.UnpackedEstimated || other.UnpackedEstimated
	s.seen += other.seen
	if s.Unbounded {
		s.AtLeast = s.seen
	}
}

// Unit is what work is measured in.
type Unit string

// The units, as they appear in JSON.
const (
	Records Unit = "records"
	Bytes   Unit = "bytes"
)

func (s *Size) in(unit Unit) int64 {
	if unit == Bytes {
		return s.UnpackedBytes
	}
	return s.Records
}

// Files turns the results of a count or an estimate into files to plan.
func Files(results weight.Results) []File {
	files := make([]File, 0, results.Len())
	for outcome, figures := range results.All() {
		files = append(files, newFile(outcome, figures))
	}
	for i := range results.Estimated {
		if files[i].isInDump() {
			files[i].lacksDDL = "an estimate does not read the schema of a dump; count it"
		}
	}
	for i, count := range results.Counted {
		files[i].ddl = count.DDL
		if count.Weight != nil && count.LineCount != nil {
			files[i].skipped, files[i].hasLines = count.OtherLines, true
		}
	}
	return files
}

func newSize(f *weight.Figures) *Size {
	size := &Size{
		Records: f.Records, UnpackedBytes: f.UnpackedBytes(), Bytes: f.Bytes,
		Estimated: !f.Exact, Unbounded: !f.Exact && f.Bounds == nil, UnpackedEstimated: !f.Exact && f.ExpandedBytes != 0,
		AtLeast: f.AtLeast, seen: f.AtLeast,
	}
	if f.Exact {
		size.seen = f.Records
	}
	if f.Bounds != nil {
		size.MarginRecords = max(f.Records-f.Bounds.Low, f.Bounds.High-f.Records)
	}
	return size
}

func newFile(o *weight.Outcome, figures *weight.Figures) File {
	file := File{Path: o.Path, Source: o.Source, outcome: o}
	if figures == nil {
		file.Error = cmp.Or(o.Error, string(o.Status))
		return file
	}
	file.Size = newSize(figures)
	for _, finding := range o.Findings {
		switch finding.Code {
		case weight.Ambiguous, "footer_mismatch":
			file.Doubt = cmp.Or(file.Doubt, "the count of "+o.Path+" is in doubt. "+finding.Message)
		case "schema_too_large":
			file.lacksDDL = finding.Message
		case "empty_rows":
			// A sheet has no line counts, so only this finding gives its empty rows.
			file.skipped.Empty = finding.Total
		}
	}
	switch o.Format.Kind {
	case dialect.Delimited, dialect.CopyText, dialect.JSONLines, dialect.Text, dialect.FixedWidth, dialect.FixedLength:
		file.CanCut = o.Format.Packing == "" && o.Member == "" && o.Path != measure.StdinPath
	}
	return file
}

// Outcome is the result that the file came from, and is nil unless it comes from [Files].
func (f File) Outcome() *weight.Outcome { return f.outcome }

// OtherLines classes the lines that are not records. It is false unless a count gave the file's lines.
func (f File) OtherLines() (weight.OtherLines, bool) { return f.skipped, f.hasLines }
