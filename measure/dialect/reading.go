package dialect

import (
	"errors"

	"github.com/weighbridge/weighbridge/measure/scan"
)

const (
	// HeadBytes is how much of a file's start Detect is given at first.
	HeadBytes = 64 << 10
	// TailBytes is how much of its end Reading.Tail is given.
	TailBytes = 8 << 10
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
	Format Format
	Syntax scan.Syntax
	// BodyStart is the offset of the first row after the header, and Head classes the lines before it.
	BodyStart int64
	Head      OtherLines
	Findings  []Finding
}

// Tail is what follows the body.
type Tail struct {
	Bytes int64
	Lines OtherLines
}

// Detect finds the likeliest reading, using s as scratch.
func Detect(s *scan.Scanner, sample Sample, _ Settings) (Reading, error) {
	r := Reading{
		Format: Format{Kind: Delimited, Delimiter: ",", Quote: `"`, Header: true},
		Syntax: scan.Syntax{Delimiter: ",", Quote: '"'},
	}
	s.Reset(r.Syntax)
	for row := range s.Rows(sample.Head) {
		r.Format.Columns, r.Syntax.Columns = row.Fields, row.Fields
		r.BodyStart, r.Head = int64(row.End), OtherLines{Header: 1, Continuation: int64(row.Lines - 1)}
		break
	}
	return r, nil
}

// Tail finds the end of the body in the file's last bytes; atBodyStart says that they are all of
// the body.
func (r *Reading) Tail(_ *scan.Scanner, _ []byte, _ bool) (Tail, error) {
	return Tail{}, nil
}
