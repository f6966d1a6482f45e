package detect

import (
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// HeadBytes is how much of a file's start Detect asks for at first.
	HeadBytes = 64 << 10
	// MaxHeadBytes is the most of a file's start that Detect ever needs.
	MaxHeadBytes = 4 << 20
	// TailBytes is how much of a file's end Reading.ReadTail asks for at first.
	TailBytes = 8 << 10
	// MaxTailBytes is the most of a file's end that Reading.ReadTail ever needs.
	MaxTailBytes = 64 << 10
)

// fileSample is the start of a file, from which its reading is detected.
type fileSample struct {
	Name string
	Head []byte
	// Whole is set if Head is all of the file.
	Whole bool
}

// Reading is one way to parse a text file: its syntax, and where its records start. It keeps no
// reference to the sample.
type Reading struct {
	Format dialect.Format
	Syntax scan.Syntax
	// BodyStart is the offset of the first row after the header.
	BodyStart int64
	// Head counts the lines before BodyStart, by what they are.
	Head weight.OtherLines
	// HeaderInBody is set if the header is longer than the sample, so that a scan of the body counts it as a record.
	HeaderInBody bool
	// HeaderIsAssumed is set if no column's type confirms the header.
	HeaderIsAssumed bool
	// EmptyRowsAreSet and RepeatedHeadersAreSet say that a setting decides whether such rows are records.
	EmptyRowsAreSet, RepeatedHeadersAreSet bool
	// QuoteIsSet says that a setting decides whether quotes enclose fields.
	QuoteIsSet bool
	// IsKnown is set if the reading comes from [Known], and not from detection.
	IsKnown bool
	// KindIsGuessed is set if the settings leave open that the file is PostgreSQL's COPY text.
	KindIsGuessed bool
	// Findings includes an Ambiguous finding for each of Doubts. Once the count is known,
	// [Doubt.Finding] words it better.
	Findings []weight.Finding
	Doubts   []Doubt

	// needsMore is set, in place of a result, if the sample is too short to decide.
	needsMore bool

	// textStart and skippedLines are BodyStart and Head as the settings alone give them, before any guess.
	textStart    int64
	skippedLines weight.OtherLines

	// openChanges are the changes to the syntax that neither a setting nor the sample has ruled out.
	openChanges syntaxChanges
	// tiedChanges are the changes to the syntax that explain the sample about as well as this reading does.
	tiedChanges syntaxChanges
	// usesQuotes is set if the sample has well-formed quoted fields.
	usesQuotes bool
	// onlyLF is the value of Syntax.OnlyLF to use if the file turns out to be escaped text.
	onlyLF       bool
	backslashes  backslashEvidence
	commentIsSet bool
	// lineEnding is the line ending of the first record.
	lineEnding string
	// toleratesRagged is set on the alternative that takes an escaped file's backslashes as text. A few ragged rows
	// do not rule that alternative out.
	toleratesRagged bool

	// firstRecords are copies of a table's first records, for its last rows to be compared with.
	firstRecords [][]byte
	// pattern is what the first lines of a file with no delimiter have in common, or nil.
	pattern *linePattern
	// isRagged is set if the table's records differ in their number of fields.
	isRagged bool
	// hasRecordTypes is set if the records start with a short code for their type, such as D for detail.
	hasRecordTypes bool
	// hasValueColumn is set if some column holds numbers, dates or booleans.
	hasValueColumn bool
	skipFooter     dialect.Override[int]
}

// AsCopyText is the reading to use when a file's last line, `\.`, shows it to be PostgreSQL's COPY text after all.
func (r *Reading) AsCopyText() Reading {
	c := Reading{BodyStart: r.textStart, Head: r.skippedLines,
		Format: dialect.Format{Kind: dialect.CopyText, Encoding: r.Format.Encoding}}
	c.setSyntax(scan.Syntax{Delimiter: "\t", Columns: max(r.Syntax.Columns, 1), CopyText: true})
	return c
}

func (r *Reading) setSyntax(x scan.Syntax) {
	r.Syntax = x
	f := &r.Format
	f.Delimiter, f.RowEnd, f.Comment = x.Delimiter, x.RowEnd, x.Comment
	f.Padded, f.Columns = x.Padded, x.Columns
	switch x.Quote {
	case 0:
		f.Quote = ""
	case '"':
		f.Quote = `"`
	default:
		f.Quote = "'"
	}
	f.Escape = f.Quote
	if x.Backslash || x.Escaped {
		f.Escape = `\`
	}
}

// countExcluded adds the lines of a row outside the body to o. A row that holds data goes to the counter class.
func countExcluded(o *weight.OtherLines, row scan.Row, class *int64) {
	switch row.Class {
	case scan.Blank:
		class = &o.Blank
	case scan.Empty:
		class = &o.Empty
	case scan.Comment:
		class = &o.Comment
	}
	*class++
	o.Continuation += int64(max(row.Lines, 1) - 1)
}

func (r *Reading) addFinding(code string, line int64, message string) {
	r.Findings = append(r.Findings, weight.Finding{Code: code, Message: message, Total: 1, Lines: []int64{line}})
}
