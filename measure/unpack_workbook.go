package measure

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format/xlsx"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// weighWorkbook gives a result for each sheet that holds a table.
func (u *unpacking) weighWorkbook(ctx context.Context, w *worker, c *content, book *xlsx.Workbook) ([]weight.FileCount, error) {
	sheets, err := chooseSheets(book.Sheets, c.settings.Sheet)
	if err != nil {
		return nil, err
	}
	isNotes, isEmpty := make([]bool, len(sheets)), make([]bool, len(sheets))
	weighAll := func(tablesOnly bool) ([]weight.FileCount, error) {
		return u.weighEach(ctx, w, c, len(sheets), func(w *worker, c *content, i int) ([]weight.FileCount, error) {
			sheet := sheets[i]
			sheet.Part.Name = sheet.Name
			count, err := u.countSheet(ctx, w, c, book, sheet, func(table *xlsx.Table) bool {
				isNotes[i], isEmpty[i] = table.IsProse && namesNotes(sheet.Name), table.Columns == 0
				return tablesOnly && (isNotes[i] || isEmpty[i])
			})
			return u.memberResults(ctx, joinMembers(c.member, sheet.Name), sheet.Part, []weight.FileCount{count}, err)
		})
	}
	counts, err := weighAll(true)
	if err != nil {
		return nil, err
	}

	var tables []weight.FileCount
	var notes []string
	for i, count := range counts {
		switch {
		case isNotes[i]:
			notes = append(notes, fmt.Sprintf("%q", sheets[i].Name))
		case !isEmpty[i]:
			tables = append(tables, count)
		}
	}
	if len(tables) == 0 {
		return weighAll(false)
	}
	if len(notes) > 0 {
		tables[0].Findings = append(tables[0].Findings, weight.Finding{Code: "notes_sheet", Total: int64(len(notes)), Message: fmt.Sprintf(
			"The sheet %s holds only notes and is left out; name it with the sheet setting to count it.", strings.Join(notes, " and "))})
	}
	return tables, nil
}

func chooseSheets(all []xlsx.Sheet, name string) ([]xlsx.Sheet, error) {
	if len(all) == 0 {
		return nil, storage.Errorf(storage.StatusNoMatch, "is a workbook without worksheets")
	}
	if name == "" {
		return all, nil
	}
	var names []string
	for _, sheet := range all {
		if strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(name)) {
			return []xlsx.Sheet{sheet}, nil
		}
		names = append(names, fmt.Sprintf("%q", sheet.Name))
	}
	return nil, storage.Errorf(storage.StatusNoMatch, "has no sheet %q, only %s", name, strings.Join(names[:min(len(names), 20)], ", "))
}

func namesNotes(sheet string) bool {
	squeezed := strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(sheet))
	return slices.Contains([]string{
		"readme", "notes", "about", "info", "information", "instructions", "cover", "coversheet", "metadata", "disclaimer",
	}, squeezed)
}

// countSheet returns errPassedOver if isLeftOut says so of the sheet's first rows.
func (u *unpacking) countSheet(ctx context.Context, w *worker, c *content, book *xlsx.Workbook, sheet xlsx.Sheet,
	isLeftOut func(*xlsx.Table) bool,
) (weight.FileCount, error) {
	part, err := sheet.Part.Open(c.resources)
	if err != nil {
		return weight.FileCount{}, err
	}
	var table *xlsx.Table
	rows, err := c.inner(archive.Zip, sheet.Part, part).through(counted(func(r io.Reader) (_ io.Reader, err error) {
		table, err = book.Read(r)
		return table, err
	}), u.noteExpanded)
	if err != nil {
		return weight.FileCount{}, err
	}
	if isLeftOut(table) {
		return weight.FileCount{}, errPassedOver
	}
	rows.name, rows.sheet, rows.packing, rows.settings = "", true, c.packing, c.settings.ForSheet()
	count, err := u.countStream(ctx, w, rows)
	if err != nil {
		return weight.FileCount{}, err
	}
	count.Findings = append(count.Findings, formulaFindings(count, table)...)
	count.LineCount, count.Format.Columns = nil, table.Columns
	if rows := table.TotalsRows(); rows > 0 {
		count.Findings = append(count.Findings, weight.Finding{Code: "footer", Total: rows, Message: "A row whose formulas " +
			"only sum up the columns above it is left out."})
	}
	if sheet.Hidden {
		count.Findings = append(count.Findings, weight.Finding{Code: "hidden_sheet", Total: 1, Message: "The sheet is hidden, and is counted all the same."})
	}
	return rows.describe(count), nil
}

// formulaFindings puts a count in doubt if some of its records are only formulas with no stored result.
func formulaFindings(count weight.FileCount, table *xlsx.Table) []weight.Finding {
	other := count.OtherLines
	rows := min(table.Formulas.Between(other.Preamble+other.Header, other.Footer), count.Records)
	switch {
	case rows <= 0:
		return nil
	case count.Extrapolated:
		return []weight.Finding{{Code: weight.Ambiguous, Total: rows, Message: "Some rows hold only formulas with no stored result, " +
			"and are taken as records. Save the workbook from a spreadsheet program to store the results."}}
	default:
		return []weight.Finding{{Code: weight.Ambiguous, Total: rows, Message: fmt.Sprintf(
			"Rows that hold only formulas with no stored result are counted (%d). A loader that reads stored values finds them "+
				"empty, which gives %d records. Save the workbook from a spreadsheet program to store the results.", rows, count.Records-rows)}}
	}
}
