package mysqlfolder

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// This file reads what SELECT INTO OUTFILE writes. A dump does not record the options that it was written with,
// so they are found as those under which the first rows have the table's number of columns.

const outfileHeadBytes = 64 << 10

var errOptions = storage.Errorf(storage.StatusUnsupported, "its rows do not have the columns of the table's definition under any "+
	"usual options of mysqldump; set delimiter, quote and row-end to those that it was written with")

// outfileOptions are FIELDS TERMINATED BY, ENCLOSED BY and ESCAPED BY, and LINES TERMINATED BY.
type outfileOptions struct {
	delimiter, rowEnd string
	// quote is 0 if fields are not enclosed. Unless isEscaped is set, a quote inside them is doubled.
	quote     byte
	isEscaped bool
}

// openOutfile leaves the file to ordinary detection if the settings give its kind, or say that it has more than rows.
func openOutfile(in *format.Input) format.Tables {
	settings, err := in.Settings.Parse()
	if err == nil && (settings.Kind.IsSet || settings.Header.Value || settings.Skip.Value+settings.SkipFooter.Value > 0) {
		return text.Format.Open(in)
	}
	var head []byte
	if err == nil {
		in, head, err = readHead(in)
	}
	if err != nil {
		return format.Refused{Err: err}
	}
	options, columns, ok := findOptions(head, in.Piece, &settings)
	if !ok {
		return format.Refused{Err: errOptions}
	}
	var doubts []weight.Finding
	if columns == 1 && options.quote == 0 && options.rowEnd != "\n" && !settings.RowEnd.IsSet {
		options, doubts = preferLineFeeds(head, in.Piece, options)
	}
	f := dialect.Format{Kind: dialect.CopyText, Delimiter: options.delimiter, Columns: columns, Dump: in.Piece.Dump}
	if options.isEscaped {
		f.Escape = `\`
	}
	if options.quote != 0 {
		f.Kind, f.Quote, f.RowEnd = dialect.Delimited, string(options.quote), options.rowEnd
	}
	if options.quote != 0 || options.rowEnd == "\n" {
		return text.OpenKnown(in, f, doubts...)
	}
	rewritten, err := in.Decode(format.NewDecoder(func(r io.Reader) (io.Reader, error) {
		return &lineFeedRows{source: bufio.NewReaderSize(r, outfileHeadBytes), rowEnd: []byte(options.rowEnd)}, nil
	}))
	if err != nil {
		return format.Refused{Err: err}
	}
	// Only Walk is passed on, since a sample would be handed bytes that have not been rewritten.
	return struct{ format.Tables }{text.OpenKnown(rewritten, f)}
}

// preferLineFeeds settles a table of one column, where a value that ends in a CR looks just like a row end of CR LF.
func preferLineFeeds(head []byte, piece format.Piece, other outfileOptions) (outfileOptions, []weight.Finding) {
	usual := other
	usual.rowEnd = "\n"
	score, _ := usual.score(head, piece)
	rows := usual.scan(head)
	switch {
	case score < oneColumn || other.rowEnd != "\r\n":
		return other, nil
	case rows.count == other.scan(head).count:
		return usual, nil
	}
	return usual, []weight.Finding{{
		Code: weight.Ambiguous, Total: 1, ThisReading: &dialect.Settings{RowEnd: "lf"}, OtherReading: &dialect.Settings{RowEnd: "crlf"},
		Message: "The count is lower if the dump was written with --lines-terminated-by='\\r\\n'. For that reading, set row-end to crlf.",
	}}
}

// readHead returns the start of an input, and an input that still has all the bytes.
func readHead(in *format.Input) (_ *format.Input, head []byte, err error) {
	if in.File != nil {
		size := min(in.File.Size, outfileHeadBytes)
		head, err = format.ReadRange(in.File, in.File.Size, make([]byte, size), 0, size)
		return in, head, err
	}
	in, err = in.Decode(func(r io.Reader) (io.Reader, func() int64, error) {
		read := &format.Meter{Reader: r}
		buffered := bufio.NewReaderSize(read, outfileHeadBytes)
		start, err := buffered.Peek(outfileHeadBytes)
		if errors.Is(err, io.EOF) {
			err = nil
		}
		head = start
		return buffered, func() int64 { return read.Count - int64(buffered.Buffered()) }, err
	})
	return in, head, err
}

// findOptions tries the default options, and then the usual others. columns is 0 if neither the rows nor the
// definition settle it.
func findOptions(head []byte, piece format.Piece, settings *dialect.Overrides) (best outfileOptions, columns int, ok bool) {
	best = outfileOptions{delimiter: "\t", rowEnd: "\n", isEscaped: true}
	score, columns := best.score(head, piece)
	isSet := settings.Delimiter.IsSet || settings.RowEnd.IsSet || settings.Quote.IsSet
	if len(head) == 0 || score == certain && columns > 1 && !isSet {
		return best, columns, true
	}
	var bestScore int
	for o := range usualOptions(settings) {
		score, fields := o.score(head, piece)
		// A line feed in a value is escaped inside quotes too, so one column needs no quotes to be counted.
		if fields == 1 && o.quote != 0 && o.rowEnd == "\n" && o.isEscaped && !settings.Quote.IsSet {
			score = min(score, noWholeRow)
		}
		if score > bestScore {
			best, columns, bestScore = o, fields, score
		}
		if score == certain {
			break
		}
	}
	return best, columns, bestScore > ruledOut
}

// usualOptions yields those that the settings allow. Of two that could both fit, the one that needs more evidence comes first.
func usualOptions(settings *dialect.Overrides) iter.Seq[outfileOptions] {
	return func(yield func(outfileOptions) bool) {
		for _, isEscaped := range choices(settings.Backslash, true, false) {
			for _, delimiter := range choices(settings.Delimiter, "\t", ",", ";", "|", "\x01", "\x1f", "||", "~", "^", ":", " ") {
				for _, rowEnd := range choices(settings.RowEnd, "\r\n", "\n", "\r", "\x02", "\x1e") {
					for _, quote := range choices(settings.Quote, '"', 0, '\'') {
						if !yield(outfileOptions{delimiter, cmp.Or(rowEnd, "\n"), quote, isEscaped}) {
							return
						}
					}
				}
			}
		}
	}
}

func choices[T any](setting dialect.Override[T], usual ...T) []T {
	if setting.IsSet {
		return []T{setting.Value}
	}
	return usual
}

// How well options fit the first rows.
const (
	ruledOut = iota
	// noWholeRow is for a first row that is longer than the head, or that is cut off.
	noWholeRow
	// cutShort is for a file that would end in the middle of a row.
	cutShort
	// oneColumn fits any delimiter, and so is weak where the definition is not known.
	oneColumn
	certain
)

func (o outfileOptions) score(head []byte, piece format.Piece) (score, columns int) {
	if o.delimiter == "" || o.quote == 0 && !o.isEscaped {
		return ruledOut, 0
	}
	rows := o.scan(head)
	isDefined := piece.MaxColumns > 0
	switch {
	case rows.isMalformed, o.quote != 0 && !rows.hasQuotes, isDefined && rows.lastFields > piece.MaxColumns:
		return ruledOut, 0
	case rows.fields == 0 && o.rowEnd != "\n":
		return ruledOut, 0
	case rows.fields == 0 && piece.MinColumns == piece.MaxColumns:
		return noWholeRow, piece.MaxColumns
	case rows.fields == 0:
		return noWholeRow, 0
	case isDefined && (rows.fields < piece.MinColumns || rows.fields > piece.MaxColumns):
		return ruledOut, 0
	case len(head) < outfileHeadBytes && !rows.endsInRowEnd:
		return cutShort, rows.fields
	case !isDefined && rows.fields == 1:
		return oneColumn, 1
	default:
		return certain, rows.fields
	}
}

// scannedRows is what some options make of the start of a file.
type scannedRows struct {
	// fields is the number in each whole row, and lastFields that in the row which the end cuts short.
	fields, lastFields, count            int
	hasQuotes, isMalformed, endsInRowEnd bool
}

// scan stops at the first byte that the server would not have written with these options. It escapes the first
// byte of the row end wherever that is part of a value, and never a line feed that does not start a row end.
func (o outfileOptions) scan(head []byte) (s scannedRows) {
	s.lastFields = 1
	isAtStart, isInQuotes, hasClosed := true, false, false
	has := func(i int, mark string) bool { return head[i] == mark[0] && bytes.HasPrefix(head[i:], []byte(mark)) }
	for i := 0; i < len(head) && !s.isMalformed; i++ {
		b, wasAtStart, isNearEnd := head[i], isAtStart, i+dialect.MaxSeparatorBytes > outfileHeadBytes
		isAtStart, s.endsInRowEnd = false, false
		switch {
		case isInQuotes && b == o.quote:
			isInQuotes, hasClosed = false, true
		case !isInQuotes && has(i, o.rowEnd):
			s.isMalformed = s.fields != 0 && s.fields != s.lastFields
			s.fields, s.lastFields, s.endsInRowEnd, isAtStart, hasClosed = s.lastFields, 1, true, true, false
			s.count++
			i += len(o.rowEnd) - 1
		case !isInQuotes && has(i, o.delimiter):
			s.lastFields++
			isAtStart, hasClosed = true, false
			i += len(o.delimiter) - 1
		case o.quote != 0 && b == o.quote && (wasAtStart || hasClosed && !o.isEscaped):
			isInQuotes, hasClosed, s.hasQuotes = true, false, true
		case hasClosed, o.isEscaped && (b == o.rowEnd[0] || o.quote != 0 && b == o.quote):
			s.isMalformed = !isNearEnd
		case o.isEscaped && b == '\\' && i+1 < len(head):
			i++
			s.isMalformed = head[i] == '\n' && o.rowEnd[0] != '\n' || head[i] == '\r' && o.rowEnd[0] != '\r'
		}
	}
	return s
}

// lineFeedRows rewrites rows that have no quotes and end in something else, so that a line feed ends each. The
// scanner reads backslash escapes in no other.
type lineFeedRows struct {
	source *bufio.Reader
	rowEnd []byte
	output bytes.Buffer
	// isEscaped says that the last byte was a backslash that escapes the next.
	isEscaped bool
}

func (l *lineFeedRows) Read(p []byte) (int, error) {
	if l.output.Len() > 0 {
		return l.output.Read(p)
	}
	data, err := l.source.Peek(outfileHeadBytes)
	if len(data) == 0 || err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	end := len(data)
	if err == nil {
		end -= len(l.rowEnd) // A row end may start here and go on in the next read.
	}
	var i int
	for ; i < end; i++ {
		b := data[i]
		switch {
		case l.isEscaped:
		case b == l.rowEnd[0] && bytes.HasPrefix(data[i:], l.rowEnd):
			b = '\n'
			i += len(l.rowEnd) - 1
		case b == '\n':
			l.output.WriteByte('\\')
		}
		l.isEscaped = b == '\\' && !l.isEscaped
		l.output.WriteByte(b)
	}
	_, _ = l.source.Discard(i) // Those bytes are buffered.
	return l.output.Read(p)
}
