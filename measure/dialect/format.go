// Package dialect works out what kind of file a sample comes from.
package dialect

// Kind is a family of formats with one idea of a record.
type Kind string

// The kinds, as they appear in JSON.
const (
	Delimited Kind = "delimited"
	CopyText  Kind = "pgtext"
	JSONLines Kind = "jsonl"
	Text      Kind = "text"
	// FixedWidth is lines whose columns are aligned with spaces.
	FixedWidth Kind = "fixed"

	// These have no lines.
	FixedLength Kind = "fixed_length"
	JSON        Kind = "json"
	Workbook    Kind = "xlsx"
)

// Format is how a file was read.
type Format struct {
	Kind      Kind   `json:"kind"`
	Delimiter string `json:"delimiter,omitempty"`
	Quote     string `json:"quote,omitempty"`
	Escape    string `json:"escape,omitempty"`
	Comment   string `json:"comment,omitempty"`
	Padded    bool   `json:"padded,omitempty"`
	Header    bool   `json:"header"`
	Columns   int    `json:"columns,omitempty"`
	// RowEnd is empty if any line ending ends a row.
	RowEnd string `json:"row_end,omitempty"`
	// Names are those in the header, where a count was asked for them.
	Names []string `json:"names,omitempty"`
	// Encoding is empty for text that was counted as bytes, such as UTF-8.
	Encoding string `json:"encoding,omitempty"`
	// Packing lists the compression and archives around the data, outermost first, as in "gzip, tar".
	Packing      string `json:"packing,omitempty"`
	RecordLength int64  `json:"record_length,omitempty"`
	JSONKey      string `json:"json_key,omitempty"`
}

// Finding is something worth knowing that does not stop the count.
type Finding struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Total   int64  `json:"total"`
	// Lines holds the first few line numbers, from 1.
	Lines []int64 `json:"lines,omitempty"`
}

func finding(code string, line int64, message string) Finding {
	return Finding{Code: code, Message: message, Total: 1, Lines: []int64{line}}
}

// OtherLines classes the lines that are not the first line of a record.
type OtherLines struct {
	Header       int64 `json:"header"`
	Preamble     int64 `json:"preamble"`
	Footer       int64 `json:"footer"`
	Comment      int64 `json:"comment"`
	Blank        int64 `json:"blank"`
	Empty        int64 `json:"empty"`
	Continuation int64 `json:"continuation"`
}

// Sum is the number of lines in all classes.
func (o OtherLines) Sum() int64 {
	return o.Header + o.Preamble + o.Footer + o.Comment + o.Blank + o.Empty + o.Continuation
}

// Plus adds class to class.
func (o OtherLines) Plus(p OtherLines) OtherLines {
	return OtherLines{
		Header: o.Header + p.Header, Preamble: o.Preamble + p.Preamble, Footer: o.Footer + p.Footer,
		Comment: o.Comment + p.Comment, Blank: o.Blank + p.Blank, Empty: o.Empty + p.Empty,
		Continuation: o.Continuation + p.Continuation,
	}
}
