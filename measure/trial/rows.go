package trial

import (
	"cmp"
	"slices"
	"strconv"

	"golang.org/x/text/encoding/charmap"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/target"
)

// copyOrder lists the columns as COPY gets them. Those of the file come last, in its order, so that the server names
// the right column when a record has too few fields.
func copyOrder(t *target.Table) []int {
	fields := t.Rows[0].File.Columns
	var order []int
	for place := range t.Columns {
		if !slices.Contains(fields, place) {
			order = append(order, place)
		}
	}
	return append(order, fields...)
}

// file is how a real load would read one of a table's files.
type file struct {
	// fields has the field of each column, or -1.
	fields []int
	// nullIsMarked is set if NULL is \N and an empty field is text. Otherwise it is the other way round.
	nullIsMarked bool
}

// newFile chooses one spelling of NULL, as COPY must: \N if the file has it, unless only empty fields stand in columns
// that could not hold them as text.
func (t *table) newFile(source *target.File) *file {
	f := &file{fields: slices.Repeat([]int{-1}, len(t.sample.Columns))}
	for i, place := range source.Columns {
		f.fields[place] = i
	}
	var hasMarked, hasTypedMarked, hasTypedEmpty bool
	for _, record := range source.Records {
		for i, value := range record.Values[:min(len(record.Values), len(source.Columns))] {
			if value.Null {
				isTyped := !holdsAnyText(t.sample.Columns[source.Columns[i]].Type)
				hasMarked = hasMarked || value.Marked
				hasTypedMarked = hasTypedMarked || value.Marked && isTyped
				hasTypedEmpty = hasTypedEmpty || !value.Marked && isTyped
			}
		}
	}
	f.nullIsMarked = hasMarked && (hasTypedMarked || !hasTypedEmpty)
	return f
}

func holdsAnyText(t ddl.Type) bool {
	return !t.Array && slices.Contains([]ddl.Kind{ddl.Char, ddl.VarChar, ddl.Text, ddl.Other}, t.Kind)
}

// value is what a real load would send for a column. With a schema, that is the file's own spelling.
func (t *table) value(row *target.Row, place int) format.Value {
	f := t.files[row.File]
	if f == nil {
		f = t.newFile(row.File)
		t.files[row.File] = f
	}
	i := f.fields[place]
	switch {
	case i < 0 && isComputed(t.sample.Columns[place]) && row.Values[place].Text == "":
		return format.Value{Null: true}
	case i < 0 || i >= len(row.Record.Values):
		return row.Values[place]
	}
	value := row.Record.Values[i]
	switch {
	case value.Recoded:
		return format.Value{Text: asRead(value.Text)}
	case t.sample.SampledTypes:
		return row.Values[place]
	case !value.Null || value.Marked == f.nullIsMarked || row.File.Format.Kind != dialect.Delimited:
		return value
	case value.Marked:
		return format.Value{Text: `\N`}
	default:
		return format.Value{}
	}
}

// asRead gives back the bytes that [format.AsUTF8] guessed at, since a real load would not guess.
func asRead(text string) string {
	var read []byte
	for _, r := range text {
		b, ok := charmap.Windows1252.EncodeRune(r)
		if !ok {
			b = byte(r)
		}
		read = append(read, b)
	}
	return string(read)
}

// isComputed reports whether the database would fill the column with a value that the sample can only imitate.
func isComputed(c ddl.Column) bool { return c.Generated() || c.Fill == ddl.FillExpression }

// extraFields is negative for a record with too few.
func extraFields(row *target.Row) int {
	if kind := row.File.Format.Kind; kind != dialect.Delimited && kind != dialect.CopyText {
		return 0
	}
	return len(row.Record.Values) - len(row.File.Columns)
}

// encode writes rows in COPY's text format. Each is one line, so the line in an error says which it was.
func (t *table) encode(rows []*target.Row) []byte {
	data := make([]byte, 0, textBytes(rows)*9/8)
	for _, row := range rows {
		extra := extraFields(row)
		for i, place := range t.order[:max(1, len(t.order)+min(0, extra))] {
			if i > 0 {
				data = append(data, '\t')
			}
			data = t.appendValue(data, t.value(row, place))
		}
		if extra > 0 {
			data = append(data, '\t')
		}
		data = append(data, '\n')
	}
	return data
}

// chooseNull spells NULL as briefly as the files do, since a slow link takes as long as the bytes that are sent.
func (t *table) chooseNull() string {
	votes := 0
	for _, row := range t.rows {
		for place, column := range t.sample.Columns {
			switch value := t.value(row, place); {
			case value.Text != "":
			case value.Null && !value.Marked:
				votes++
			case value.Null || holdsAnyText(column.Type):
				votes--
			default:
				// The server must see this empty string as it is, to reject it.
				return `\N`
			}
		}
	}
	if votes > 0 {
		return ""
	}
	return `\N`
}

func (t *table) appendValue(data []byte, value format.Value) []byte {
	if value.Null {
		return append(data, t.null...)
	}
	if value.Text == "" && t.null == "" {
		// COPY has no other way to write an empty string. In a column of text, a control character does as well.
		return append(data, 1)
	}
	for i := range len(value.Text) {
		switch b := value.Text[i]; b {
		case '\\':
			data = append(data, `\\`...)
		case '\t':
			data = append(data, `\t`...)
		case '\n':
			data = append(data, `\n`...)
		case '\r':
			data = append(data, `\r`...)
		default:
			data = append(data, b)
		}
	}
	return data
}

func textBytes(rows []*target.Row) (bytes int64) {
	for _, row := range rows {
		bytes += row.Record.Bytes
	}
	return bytes
}

// spread picks n of the rows, in runs from all over the table and in their order.
func spread(rows []*target.Row, n int) []*target.Row {
	if n >= len(rows) {
		return rows
	}
	runs := min(n, 32)
	picked := make([]*target.Row, 0, n)
	for run := range runs {
		start := run * len(rows) / runs
		length := min((run+1)*n/runs-run*n/runs, (run+1)*len(rows)/runs-start)
		picked = append(picked, rows[start:start+length]...)
	}
	return picked
}

// jumps is the share of rows whose key is anywhere, and not at or just after that of the row before.
func jumps(rows []target.Row, key []int) float64 {
	var pairs, falls float64
	for i := 1; i < len(rows); i++ {
		if rows[i].Record.StartsRun {
			continue
		}
		pairs++
		if compareKeys(rows[i].Values, rows[i-1].Values, key) < 0 {
			falls++
		}
	}
	// In a random order, half of the steps fall. Keys that always fall are in order too.
	return 2 * min(falls, pairs-falls) / max(1, pairs)
}

func compareKeys(a, b []format.Value, key []int) (order int) {
	for _, place := range key {
		if a[place].Null || b[place].Null {
			return 0
		}
		x, xErr := strconv.ParseInt(a[place].Text, 10, 64)
		y, yErr := strconv.ParseInt(b[place].Text, 10, 64)
		if xErr == nil && yErr == nil {
			order = cmp.Or(order, cmp.Compare(x, y))
		} else {
			order = cmp.Or(order, cmp.Compare(a[place].Text, b[place].Text))
		}
	}
	return order
}
