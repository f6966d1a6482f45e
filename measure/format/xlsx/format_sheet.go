package xlsx

import (
	"context"
	"fmt"
	"io"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// sheetTable is one sheet, read as the CSV that its cells are written out as.
type sheetTable struct {
	csv      text.Table
	cells    *Table
	isHidden bool
}

func (t sheetTables) openSheet(ctx context.Context, in *format.Input, sheet Sheet) (*sheetTable, error) {
	resources := in.Resources(ctx)
	part, err := sheet.Part.Open(resources)
	if err != nil {
		return nil, err
	}
	table := &sheetTable{isHidden: sheet.Hidden}
	xml := in.OpenMember(sheet.Name, part, sheet.Part.SizeBytes)
	csv, err := xml.Expand(format.NewDecoder(func(r io.Reader) (_ io.Reader, err error) {
		table.cells, err = t.book.Read(r)
		return table.cells, err
	}))
	if err != nil {
		return nil, err
	}
	csv.Name, csv.Settings = "", in.Settings.ForSheet()
	table.csv.Input = csv
	return table, nil
}

// sheetFormat keeps what still holds of the CSV's format for the sheet.
func sheetFormat(csv dialect.Format) dialect.Format {
	return dialect.Format{Kind: dialect.Workbook, Header: csv.Header, Columns: csv.Columns, Names: csv.Names}
}

func (t *sheetTable) Count(ctx context.Context) (format.Result, error) {
	result, err := t.csv.Count(ctx)
	if err != nil {
		return format.Result{}, err
	}
	result.Findings = append(result.Findings, formulaFindings(result, t.cells)...)
	result.LineCount = nil
	result.Format = sheetFormat(result.Format)
	result.Format.Columns = t.cells.Columns
	totalsRows := t.cells.TotalsRows()
	if totalsRows > 0 {
		result.Findings = append(result.Findings, weight.Finding{
			Code: "footer", Total: totalsRows, Message: "A row whose formulas only sum up the columns above it is left out.",
		})
	}
	if t.isHidden {
		result.Findings = append(result.Findings, weight.Finding{
			Code: "hidden_sheet", Total: 1, Message: "The sheet is hidden, and is counted all the same.",
		})
	}
	return result, nil
}

func (t *sheetTable) Preview(ctx context.Context) (format.Preview, error) {
	p, err := t.csv.Preview(ctx)
	p.Format = sheetFormat(p.Format)
	return p, err
}

// Rows gives no fields, since cells are written out only as faithfully as a count needs.
func (t *sheetTable) Rows(ctx context.Context, counted *format.Result) (*format.Rows, error) {
	rows, err := t.csv.Rows(ctx, counted)
	if err != nil {
		return nil, err
	}
	rows.Format, rows.RecordReader = sheetFormat(rows.Format), nil
	return rows, nil
}

// SampleRows gives each record its share of the bytes that the sheet was weighed at, since the CSV's mean nothing to the user.
func (t *sheetTable) SampleRows(ctx context.Context, request format.RowRequest) (format.RowSample, error) {
	weighed := request.Table.Format
	if weighed.Kind != "" {
		// The count saw dates as numbers, and so may have judged the first row otherwise.
		t.csv.Input.Settings.Header = map[bool]string{true: "yes", false: "no"}[weighed.Header]
	}
	request.Table.Format = dialect.Format{}
	sample, err := t.csv.SampleRows(ctx, request)
	if err != nil {
		return sample, err
	}
	for i, name := range sample.Names {
		sample.Names[i] = unescapeControls(name)
	}
	for _, record := range sample.Records {
		for i, value := range record.Values {
			record.Values[i].Text = unescapeControls(value.Text)
		}
	}
	if request.UnpackedBytes > 0 {
		sample.ScaleBytes(request.UnpackedBytes)
	}
	sample.Format, sample.Findings = sheetFormat(sample.Format), nil
	return sample, nil
}

// formulaFindings puts a count in doubt if some of its records are only formulas with no stored result.
func formulaFindings(count format.Result, table *Table) []weight.Finding {
	other := count.OtherLines
	rows := min(table.Formulas.Between(other.Preamble+other.Header, other.Footer), count.Records)
	switch {
	case rows <= 0:
		return nil
	case count.IsExtrapolated:
		return []weight.Finding{{Code: weight.Ambiguous, Total: rows, Message: "Some rows hold only formulas with no stored result, " +
			"and are taken as records. Save the workbook from a spreadsheet program to store the results."}}
	default:
		return []weight.Finding{{Code: weight.Ambiguous, Total: rows, Message: fmt.Sprintf(
			"Rows that hold only formulas with no stored result are counted (%d). A loader that reads stored values finds them "+
				"empty, which gives %s. Save the workbook from a spreadsheet program to store the results.",
			rows, wording.Plural(count.Records-rows, "record"))}}
	}
}
