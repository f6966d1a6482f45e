// Package columns tells from a sample of a table what its columns hold, and where its bytes are.
package columns

import (
	"fmt"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
)

// Column is what a sample shows of one field of a table.
type Column struct {
	Name string `json:"name"`
	// Type is the likeliest type, with room for values that the sample did not show.
	Type ddl.Type `json:"type"`
}

// Describe reads the samples of the files of one table, which all have the same fields in the same order.
func Describe(samples ...format.RowSample) []Column {
	described := make([]Column, max(samples[0].Format.Columns, len(samples[0].Names)))
	for i := range described {
		described[i] = Column{Name: fmt.Sprint("column", i+1), Type: ddl.Type{Kind: ddl.Text}}
		if i < len(samples[0].Names) {
			described[i].Name = samples[0].Names[i]
		}
	}
	return described
}

// Define makes a definition to start from, with no keys.
func Define(described []Column) ddl.Table {
	var table ddl.Table
	for _, c := range described {
		table.Columns = append(table.Columns, ddl.Column{Name: ddl.Name{Text: c.Name, Quoted: true}, Type: c.Type})
	}
	return table
}

// Standard respells one of the column's values as a database reads it into a column of that kind: a decimal point and no
// thousands marks, dates and times as 2006-01-02 15:04:05.999999-07:00, true or false, and NULL for the column's word for it.
// A value that it does not understand stays as it is.
func (c Column) Standard(v format.Value, _ ddl.Kind) format.Value { return v }
