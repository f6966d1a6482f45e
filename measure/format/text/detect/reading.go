package detect

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	// HeadBytes is how much of a file's start Detect is given at first.
	HeadBytes = 64 << 10
	// MaxHeadBytes is the length of head from which Detect asks for no more.
	MaxHeadBytes = 4 << 20
	// TailBytes is how much of its end Reading.Tail is given at first.
	TailBytes = 8 << 10
	// MaxTailBytes is all that it ever asks for.
	MaxTailBytes = 64 << 10
)

// ErrShortHead asks for Detect to be called again with a longer head.
var ErrShortHead = errors.New("the sample is too short")

// Sample is the start of a file.
type Sample struct {
	Name string
	Head []byte
	// Whole is set if Head is all of the file.
	Whole bool
}

// Reading is one way to read a file. It keeps no reference to the sample.
type Reading struct {
	Format dialect.Format
	Syntax scan.Syntax
	// BodyStart is the offset of the first row after the header, and Head classes the lines before it.
	BodyStart int64
	Head      weight.OtherLines
	// HeaderInBody is set for a header too long to find the end of: a scan takes it for a record.
	HeaderInBody bool
	// HeaderIsAssumed is set if no column's type confirms the header.
	HeaderIsAssumed bool
	// KindIsGuessed is set if no setting rules out COPY text.
	KindIsGuessed bool
	// Findings has an Ambiguous one for each of Doubts, which a count can word more exactly.
	Findings []weight.Finding
	Doubts   []Doubt

	// textStart and skipped are BodyStart and Head before anything was set aside on a guess.
	textStart int64
	skipped   weight.OtherLines

	// open is the changes of syntax that neither a setting nor the sample has ruled out, and tied
	// those that the sample supports about as well.
	open, tied changes
	// usesQuotes is set if the sample has well-formed quoted fields.
	usesQuotes bool
	// onlyLF is the Syntax.OnlyLF for a rival.
	onlyLF       bool
	backslashes  backslashEvidence
	commentIsSet bool
	// lineEnding is that of the first record.
	lineEnding string
	// toleratesRagged is set for the rival of escaped text, which a few ragged rows leave plausible.
	toleratesRagged bool

	// The rest is what the last rows are compared with.
	firstRecords [][]byte
	template     *template
	// isRagged is set if the records differ in their number of fields, and hasRecordTypes if they start with one code.
	isRagged, hasRecordTypes, hasValueColumn bool
	skipFooter                               dialect.Override[int]
}

// AsCopyText is the reading of a file that proves by its last line to be COPY text.
func (r *Reading) AsCopyText() Reading {
	c := Reading{BodyStart: r.textStart, Head: r.skipped, Format: dialect.Format{Kind: dialect.CopyText, Encoding: r.Format.Encoding}}
	c.setSyntax(scan.Syntax{Delimiter: "\t", Columns: max(r.Syntax.Columns, 1), CopyText: true})
	return c
}

// Doubt is another plausible reading, whose count differs by a known number of records.
type Doubt struct {
	// If completes "N records if", and Setting completes "set".
	If, Setting string
	Difference  int64
	Lines       []int64
}

// Finding gives both counts, records being the one reported.
func (d Doubt) Finding(records int64) weight.Finding {
	return weight.Finding{Code: weight.Ambiguous, Total: max(1, int64(len(d.Lines))), Lines: d.Lines, Message: fmt.Sprintf(
		"The count is %d as read, but %d if %s. For that reading, set %s.", records, records+d.Difference, d.If, d.Setting)}
}

// RelativeFinding gives only the difference, for where the count is not known.
func (d Doubt) RelativeFinding() weight.Finding {
	direction, by := "more", d.Difference
	if by < 0 {
		direction, by = "fewer", -by
	}
	return weight.Finding{Code: weight.Ambiguous, Total: 1, Lines: d.Lines[:min(len(d.Lines), 1)], Message: fmt.Sprintf(
		"The file has %s %s if %s. For that reading, set %s.", english.Plural(int(by), "record", ""), direction, d.If, d.Setting)}
}

func (r *Reading) doubt(d Doubt) {
	if d.Difference == 0 {
		return
	}
	r.Doubts = append(r.Doubts, d)
	r.Findings = append(r.Findings, d.RelativeFinding())
}

func (r *Reading) setSyntax(x scan.Syntax) {
	r.Syntax = x
	f := &r.Format
	f.Delimiter, f.Comment, f.Padded, f.Columns, f.RowEnd = x.Delimiter, x.Comment, x.Padded, x.Columns, x.RowEnd
	switch f.Quote, f.Escape = "", ""; x.Quote {
	case 0:
	case '"':
		f.Quote = `"`
	default:
		f.Quote = "'"
	}
	if f.Escape = f.Quote; x.Backslash || x.Escaped {
		f.Escape = `\`
	}
}

// setAside counts the lines of a row that is set aside, in class if it holds anything.
func setAside(o *weight.OtherLines, row scan.Row, class *int64) {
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

func finding(code string, line int64, message string) weight.Finding {
	return weight.Finding{Code: code, Message: message, Total: 1, Lines: []int64{line}}
}
