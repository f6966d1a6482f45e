package dialect

// Settings override detection. The zero value detects everything.
type Settings struct {
	Kind      string `json:"kind,omitempty"`
	Delimiter string `json:"delimiter,omitempty"`
	Quote     string `json:"quote,omitempty"`
	Escape    string `json:"escape,omitempty"`
	Header    string `json:"header,omitempty"`
	Padding   string `json:"padding,omitempty"`
	Comment   string `json:"comment,omitempty"`
	RowEnd    string `json:"row_end,omitempty"`
	// EmptyRows and RepeatedHeaders are count or skip.
	EmptyRows       string `json:"empty_rows,omitempty"`
	RepeatedHeaders string `json:"repeated_headers,omitempty"`
	// Skip and SkipFooter are numbers of lines.
	Skip       string `json:"skip,omitempty"`
	SkipFooter string `json:"skip_footer,omitempty"`
	Encoding   string `json:"encoding,omitempty"`
	// RecordLength is a number of bytes, for records of one length.
	RecordLength string `json:"record_length,omitempty"`
	JSONKey      string `json:"json_key,omitempty"`
	Sheet        string `json:"sheet,omitempty"`
}

// Setting describes one field of Settings, so that flags and forms need no list of their own.
type Setting struct {
	// Name is the flag's name, and the form field's.
	Name  string
	Label string
	Help  string
	// Choices are the usual values. Unless Open is set, no others are allowed.
	Choices []string
	Open    bool
	// Value returns a pointer to this setting's field in s.
	Value func(s *Settings) *string
}

// AllSettings lists the settings in the order to show them.
var AllSettings = []Setting{
	{
		Name: "kind", Label: "Kind", Help: "the kind of file",
		Choices: []string{"delimited", "pgtext", "jsonl", "json", "fixed", "text"},
		Value:   func(s *Settings) *string { return &s.Kind },
	},
	{
		Name: "delimiter", Label: "Delimiter", Help: "what separates fields",
		Choices: []string{"comma", "semicolon", "tab", "pipe", "space", "none"}, Open: true,
		Value: func(s *Settings) *string { return &s.Delimiter },
	},
	{
		Name: "quote", Label: "Quote", Help: "what encloses fields",
		Choices: []string{"double", "single", "none"},
		Value:   func(s *Settings) *string { return &s.Quote },
	},
	{
		Name: "escape", Label: "Escape",
		Help:    "how a quote is written inside quotes or, with no quoting, a delimiter or line break in a value",
		Choices: []string{"doubled", "backslash"},
		Value:   func(s *Settings) *string { return &s.Escape },
	},
	{
		Name: "header", Label: "Header", Help: "whether the first row names the columns",
		Choices: []string{"yes", "no"},
		Value:   func(s *Settings) *string { return &s.Header },
	},
	{
		Name: "padding", Label: "Padding", Help: "whether spaces may stand between a delimiter and a quote",
		Choices: []string{"yes", "no"},
		Value:   func(s *Settings) *string { return &s.Padding },
	},
	{
		Name: "comment", Label: "Comment", Help: "what starts a comment line",
		Choices: []string{"#", "//", "none"}, Open: true,
		Value: func(s *Settings) *string { return &s.Comment },
	},
	{
		Name: "row-end", Label: "Row end", Help: "what ends each row, if not just any line ending",
		Choices: []string{"newline", "crlf", "lf"}, Open: true,
		Value: func(s *Settings) *string { return &s.RowEnd },
	},
	{
		Name: "empty-rows", Label: "Empty rows", Help: "whether blank lines and rows of only delimiters are records",
		Choices: []string{"skip", "count"},
		Value:   func(s *Settings) *string { return &s.EmptyRows },
	},
	{
		Name: "repeated-headers", Label: "Repeated headers", Help: "whether later copies of the header are records",
		Choices: []string{"skip", "count"},
		Value:   func(s *Settings) *string { return &s.RepeatedHeaders },
	},
	{
		Name: "skip", Label: "Skip at the top", Help: "how many lines stand above the table and its header",
		Open:  true,
		Value: func(s *Settings) *string { return &s.Skip },
	},
	{
		Name: "skip-footer", Label: "Skip at the bottom", Help: "how many lines stand below the table",
		Open:  true,
		Value: func(s *Settings) *string { return &s.SkipFooter },
	},
	{
		Name: "encoding", Label: "Encoding", Help: "how the text is encoded",
		Choices: []string{"utf-8", "utf-16le", "utf-16be", "windows-1252", "shift_jis", "gb18030", "ibm037"}, Open: true,
		Value: func(s *Settings) *string { return &s.Encoding },
	},
	{
		Name: "record-length", Label: "Record length", Help: "the bytes in each record of a file that has no line breaks",
		Open:  true,
		Value: func(s *Settings) *string { return &s.RecordLength },
	},
	{
		Name: "json-key", Label: "JSON key",
		Help:  "the key of the array that holds the records, such as data, result.items or *.rows",
		Open:  true,
		Value: func(s *Settings) *string { return &s.JSONKey },
	},
	{
		Name: "sheet", Label: "Sheet", Help: "the only sheet of a workbook to weigh",
		Open:  true,
		Value: func(s *Settings) *string { return &s.Sheet },
	},
}

// With returns the settings with each value that changes sets in place of its own.
func (s Settings) With(changes Settings) Settings {
	for _, setting := range AllSettings {
		value := *setting.Value(&changes)
		if value != "" {
			*setting.Value(&s) = value
		}
	}
	return s
}

// Validate reports the first setting that has no meaning.
func (s Settings) Validate() error {
	_, err := s.Parse()
	return err
}

// RecordBytes is the record length that was set, or 0.
func (s Settings) RecordBytes() int64 {
	n, _ := parseLength(s.RecordLength)
	return n
}

// HasHeader says whether a header was asked for.
func (s Settings) HasHeader() bool {
	yes, _ := parseYesNo(s.Header)
	return yes
}

// IsHeaderSet says whether the header setting is either yes or no.
func (s Settings) IsHeaderSet() bool {
	_, set := parseYesNo(s.Header)
	return set
}

// ForSheet returns the settings for a workbook's sheet after it was written out as CSV: a fixed
// syntax, and the user's rules for rows.
func (s Settings) ForSheet() Settings {
	return Settings{
		Kind: "delimited", Delimiter: "comma", Quote: "double", Escape: "doubled", Padding: "no", Comment: "none",
		Header: s.Header, Skip: s.Skip, SkipFooter: s.SkipFooter,
		RowEnd: "newline", EmptyRows: s.EmptyRows, RepeatedHeaders: s.RepeatedHeaders,
	}
}
