// Package columns tells from a sample of a table what its columns hold, and where its bytes are.
package columns

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Column is what a sample shows of one field of a table.
type Column struct {
	// Name is the header's, or "column3" for a third field that has none. It need not be unique.
	Name string `json:"name"`
	// Type is the likeliest type, with room for values that the sample did not show, or the one that the file states.
	Type ddl.Type `json:"type"`
	// Figures is nil if no record was seen.
	*Figures
	// ByteShare is the column's part of the bytes of all values or, where the file states what each column takes, of those.
	// It is nil if neither is known.
	ByteShare *float64 `json:"byte_share,omitempty"`
	Spelling  Spelling `json:"spelling,omitzero"`
	Notes     []Note   `json:"notes,omitempty"`

	decimalMark byte
	// eitherMark is set if the numbers read as well with the other decimal mark.
	eitherMark bool
	dateOrder  DateOrder
	// nearly is the family of most values of a text column that has a [MixedTypes] note.
	nearly family
}

// Figures measure a column's values. Widths are in bytes of UTF-8, with no quotes, and leave out NULLs.
type Figures struct {
	NullShare float64 `json:"null_share"`
	MeanWidth float64 `json:"mean_width"`
	MaxWidth  int     `json:"max_width"`
}

// Describe reads the samples of the files of one table, which all have the same fields in the same order.
// A field that a short record lacks is NULL, and those that a long record has too many are left out.
func Describe(samples ...format.RowSample) []Column {
	tallies, records, whole := tallySamples(samples)
	h := findHabits(tallies, samples[0].Format.Delimiter)
	stated := samples[0].Columns
	var bytes float64
	for i := range tallies {
		bytes += tallies[i].bytes()
	}
	described := make([]Column, len(tallies))
	for i := range described {
		c, t := &described[i], &tallies[i]
		c.Name, c.nearly = fieldName(samples[0], i), noFamily
		if i < len(stated) {
			c.Type, c.decimalMark = statedType(stated[i].Type), '.'
		} else {
			c.chooseSpelling(t, h)
			c.chooseType(t, h, whole)
		}
		if c.nearly != noFamily {
			c.Notes[0].Example = c.findMisfit(samples, i, t)
		}
		if records > 0 {
			c.Figures = t.figures(records, c.Type.Kind != ddl.Text || t.filled.values == 0 && !t.isAllNA())
			c.ByteShare = share(t.bytes(), bytes)
		}
	}
	setStatedShares(described, samples)
	return described
}

// tallySamples also gives the sum of the records' weights, and whether they are all of the table's.
func tallySamples(samples []format.RowSample) (tallies []tally, records float64, whole bool) {
	tallies = make([]tally, fieldCount(samples))
	seen := 0
	whole = true
	for _, sample := range samples {
		seen += len(sample.Records)
		whole = whole && sample.Whole
	}
	for i := range tallies {
		tallies[i].maxStrangers = seen/nearlyOneIn + 1
	}
	var s scratch
	for _, sample := range samples {
		for r := range sample.Records {
			record := &sample.Records[r]
			records += record.Weight
			for i, value := range record.Values[:min(len(record.Values), len(tallies))] {
				if !value.Null {
					tallies[i].add(value.Text, record.Weight, &s)
				}
			}
		}
	}
	return tallies, records, whole
}

func fieldCount(samples []format.RowSample) int {
	fields := max(samples[0].Format.Columns, len(samples[0].Names), len(samples[0].Columns))
	if fields > 0 {
		return fields
	}
	for _, sample := range samples {
		for i := range sample.Records {
			fields = max(fields, len(sample.Records[i].Values))
		}
	}
	return fields
}

func fieldName(sample format.RowSample, field int) string {
	switch {
	case field < len(sample.Columns):
		return sample.Columns[field].Name
	case field < len(sample.Names) && strings.TrimSpace(sample.Names[field]) != "":
		return sample.Names[field]
	}
	return "column" + strconv.Itoa(field+1)
}

func (t *tally) bytes() float64 { return t.filled.bytes + t.words.bytes }

func (t *tally) figures(records float64, wordsAreNull bool) *Figures {
	w := t.filled
	if !wordsAreNull {
		w = widths{longest: max(w.longest, t.words.longest), weight: w.weight + t.words.weight, bytes: t.bytes()}
	}
	f := &Figures{NullShare: *share(max(0, records-w.weight), records), MaxWidth: w.longest}
	if w.weight > 0 {
		f.MeanWidth = math.Round(100*w.bytes/w.weight) / 100
	}
	return f
}

// share is rounded, so that the error of a sum of weights does not read as a few NULLs.
func share(part, whole float64) *float64 {
	if whole == 0 {
		return new(0.0)
	}
	return new(math.Round(1e8*part/whole) / 1e8)
}

func (c *Column) findMisfit(samples []format.RowSample, field int, t *tally) string {
	const maxExampleCharacters = 40
	var s scratch
	for _, sample := range samples {
		for i := range sample.Records {
			values := sample.Records[i].Values
			if field < len(values) && !values[field].Null && !c.fits(values[field].Text, t, &s) {
				return fmt.Sprintf("%.*s", maxExampleCharacters, values[field].Text)
			}
		}
	}
	return ""
}

// Define makes a definition to start from, with no keys. Its names are unique, and fit both PostgreSQL and MySQL.
func Define(described []Column) ddl.Table { return define(described, postgresNames, mysqlNames) }

func define(described []Column, rules ...nameRule) ddl.Table {
	names := make([]string, len(described))
	for i := range described {
		names[i] = described[i].Name
	}
	var table ddl.Table
	for i, name := range uniqueNames(names, rules...) {
		table.Columns = append(table.Columns, ddl.Column{Name: ddl.Name{Text: name, Quoted: true}, Type: described[i].Type})
	}
	return table
}

// TypeName is the type as the file states it, or else its kind with a decimal's digits.
func (c *Column) TypeName() string {
	switch {
	case c.Type.Written != "":
		return c.Type.Written
	case c.Type.Kind == ddl.Decimal:
		return fmt.Sprintf("decimal(%d,%d)", c.Type.Length, c.Type.Scale)
	}
	return string(c.Type.Kind)
}

// Nulls writes the share of NULLs. It reads "100%" only if no value was seen.
func (f *Figures) Nulls() string {
	if f.NullShare > 0.99 && f.NullShare < 1 {
		return ">99%"
	}
	return wording.Percent(f.NullShare)
}
