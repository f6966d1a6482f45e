package columns

import (
	"fmt"

	"github.com/weighbridge/weighbridge/measure/wording"
)

// Note is something worth knowing about a column's type, or about a table's sample.
type Note struct {
	Code NoteCode `json:"code"`
	// Message quotes nothing from the file.
	Message string `json:"message"`
	// Values is how many values of the sample it is about, if it is about only some.
	Values int `json:"values,omitempty"`
	// Example is the start of the first such value. It is for a caller that may show the file's contents.
	Example string `json:"-"`
}

// NoteCode is a kind of [Note].
type NoteCode string

// The codes, as they appear in JSON.
const (
	Ambiguous    NoteCode = "ambiguous"
	MixedTypes   NoteCode = "mixed_types"
	LeadingZeros NoteCode = "leading_zeros"
	DigitCodes   NoteCode = "digit_codes"
	NoValues     NoteCode = "no_values"
	RaggedRows   NoteCode = "ragged_rows"
)

// countedNote puts "3 values" in place of the message's %s.
func countedNote(code NoteCode, values int, message string) *Note {
	return &Note{Code: code, Values: values, Message: fmt.Sprintf(message, wording.Plural(values, "value"))}
}
