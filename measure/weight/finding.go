package weight

import (
	"fmt"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

// Ambiguous is the code of a finding that gives the count of another plausible reading.
const Ambiguous = "ambiguous"

// Finding is something worth knowing that does not stop the count.
type Finding struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Total   int64  `json:"total"`
	// Lines holds the first few line numbers, from 1.
	Lines []int64 `json:"lines,omitempty"`
	// Excerpts quote the Lines of an [Ambiguous] finding that lie near either end of the table.
	Excerpts []Excerpt `json:"excerpts,omitempty"`
	// ThisReading and OtherReading are the settings that settle an [Ambiguous] finding, for the count as
	// read and for the other count. Each is nil if no setting selects that reading.
	ThisReading  *dialect.Settings `json:"this_reading,omitempty"`
	OtherReading *dialect.Settings `json:"other_reading,omitempty"`
}

// Excerpt is the text of one line, cut short if it is long.
type Excerpt struct {
	Line int64  `json:"line"`
	Text string `json:"text"`
}

// SameFile is the finding for a file that other paths lead to as well.
func SameFile(aliases []string) Finding {
	return Finding{
		Code: "same_file", Total: int64(len(aliases)),
		Message: fmt.Sprintf("The same file is also reached as %s; it is weighed once.", aliases[0]),
	}
}
