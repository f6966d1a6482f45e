package target

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/columns"
	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// layout is the files of a table that have the same fields in the same order.
type layout struct {
	samples []format.RowSample
	fields  []columns.Column
	// columns has each field's place in the table's columns.
	columns []int
}

func layoutKey(s format.RowSample) string {
	return fmt.Sprint(s.Format.Columns, ":", strings.Join(s.Names, "\x00"))
}

// newTable takes a sample for each of the picks.
func newTable(planned *plan.Table, picks []Pick, samples []format.RowSample) (*Table, error) {
	t := &Table{Name: planned.Name, SampledTypes: planned.Definition == nil, Records: planned.Records, TextBytes: planned.UnpackedBytes}
	if planned.Definition != nil {
		t.Table = *planned.Definition
	}
	layouts, err := t.matchLayouts(samples)
	if err != nil {
		return nil, err
	}
	t.Whole = true
	for i, sample := range samples {
		l := layouts[layoutKey(sample)]
		t.addRows(&File{RowSample: sample, Columns: l.columns}, l.fields, picks[i])
		t.Whole = t.Whole && sample.Whole && picks[i].Files == 1
	}
	if t.Whole {
		t.Records = int64(len(t.Rows))
	} else if len(t.Rows) == 0 {
		return nil, errors.New("the sample of its files has no whole record")
	}
	t.calibrate()
	t.numberRows()
	t.fillAbsent()
	return t, nil
}

func (t *Table) numberRows() {
	var before float64
	var next int64
	for i := range t.Rows {
		row := &t.Rows[i]
		row.Number = next
		if row.Record.StartsRun {
			row.Number = max(next, int64(before))
		}
		before += row.Weight
		next = row.Number + 1
	}
}

// matchLayouts finds the column of each field. With no schema, it adds a column for each new name.
func (t *Table) matchLayouts(samples []format.RowSample) (map[string]*layout, error) {
	byKey := map[string]*layout{}
	var layouts []*layout
	for _, sample := range samples {
		if sample.Error != "" {
			return nil, fmt.Errorf("%s: %s", sample.Path, sample.Error)
		}
		key := layoutKey(sample)
		if byKey[key] == nil {
			byKey[key] = new(layout)
			layouts = append(layouts, byKey[key])
		}
		byKey[key].samples = append(byKey[key].samples, sample)
	}
	for _, l := range layouts {
		l.fields = columns.Describe(l.samples...)
		if t.SampledTypes {
			l.columns = t.addColumns(columns.Define(l.fields).Columns)
			continue
		}
		var err error
		l.columns, err = t.MatchFields(l.samples[0].Names, len(l.fields))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.samples[0].Path, err)
		}
		// Records may have more fields than the header names.
		l.fields = l.fields[:min(len(l.fields), len(l.columns))]
	}
	return byKey, nil
}

func (t *Table) addColumns(defined []ddl.Column) (places []int) {
	for _, column := range defined {
		place := slices.IndexFunc(t.Columns, func(c ddl.Column) bool { return strings.EqualFold(c.Name.Text, column.Name.Text) })
		if place < 0 || slices.Contains(places, place) {
			place = len(t.Columns)
			t.Columns = append(t.Columns, column)
		}
		places = append(places, place)
	}
	return places
}

func (t *Table) addRows(file *File, fields []columns.Column, picked Pick) {
	width := len(t.Columns)
	values := slices.Repeat([]format.Value{{Null: true}}, width*len(file.Records))
	for i := range file.Records {
		record := &file.Records[i]
		row := Row{Values: values[i*width : (i+1)*width], Weight: record.Weight * picked.Files, Record: record, File: file}
		for field, value := range record.Values[:min(len(record.Values), len(fields))] {
			column := file.Columns[field]
			row.Values[column] = fields[field].Standard(value, t.Columns[column].Type.Kind)
		}
		t.Rows = append(t.Rows, row)
	}
}
