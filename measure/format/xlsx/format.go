package xlsx

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// Format has a table for each sheet. A sheet's rows are written out as CSV and read as text, so
// that titles, headers and footers are found by the same rules as in any other file.
var Format = format.Format{
	Name: "xlsx",
	OpenZip: func(ctx context.Context, in *format.Input, members []archive.Member) (format.Tables, error) {
		book, err := Open(members, in.Resources(ctx), in.WantedRows != nil)
		if book == nil {
			return nil, err
		}
		return sheetTables{in, book}, err
	},
}

// sheetTables is the tables of one workbook.
type sheetTables struct {
	in   *format.Input
	book *Workbook
}

// walkedSheet is what came of one sheet. It has no results if it was left out.
type walkedSheet struct {
	results []format.Result
	isNotes bool
}

// Walk leaves out sheets that are empty or hold only notes, unless the workbook has no others.
func (t sheetTables) Walk(ctx context.Context, v *format.Visitor) ([]format.Result, error) {
	sheets, err := chooseSheets(t.book.Sheets, t.in.Settings.Sheet)
	if err != nil {
		return nil, err
	}
	results, notes, err := t.walkSheets(ctx, v, sheets, true)
	switch {
	case err != nil:
	case len(results) == 0:
		results, _, err = t.walkSheets(ctx, v, sheets, false)
	case len(notes) > 0:
		results[0].Findings = append(results[0].Findings, weight.Finding{Code: "notes_sheet", Total: int64(len(notes)), Message: fmt.Sprintf(
			"The sheet %s holds only notes and is left out; name it with the sheet setting to count it.", strings.Join(notes, " and "))})
	}
	return results, err
}

// walkSheets also returns the quoted names of the sheets that hold only notes.
func (t sheetTables) walkSheets(ctx context.Context, v *format.Visitor, sheets []Sheet, onlyTables bool,
) (results []format.Result, notes []string, err error) {
	walked := make([]walkedSheet, len(sheets))
	err = t.in.Each(ctx, v, len(sheets), func(in *format.Input, i int) error {
		sheet, w := sheets[i], &walked[i]
		table, err := t.openSheet(ctx, in, sheet)
		if err == nil {
			w.isNotes = table.cells.IsProse && namesNotes(sheet.Name)
			if onlyTables && (w.isNotes || table.cells.Columns == 0) {
				return nil
			}
			w.results, err = v.Visit(ctx, table.csv.Input, table)
		}
		if err == nil && w.results[0].Weight != nil {
			w.results[0].ExpandedBytes = 0 // The size of the CSV means nothing to the user.
		}
		w.results, err = in.MemberResults(ctx, sheet.Name, sheet.Part.StoredBytes, w.results, err)
		return err
	})
	for i, w := range walked {
		results = append(results, w.results...)
		if w.isNotes {
			notes = append(notes, fmt.Sprintf("%q", sheets[i].Name))
		}
	}
	return results, notes, err
}

func chooseSheets(all []Sheet, name string) ([]Sheet, error) {
	if len(all) == 0 {
		return nil, storage.Errorf(storage.StatusNoMatch, "is a workbook without worksheets")
	}
	if name == "" {
		return all, nil
	}
	var names []string
	for _, sheet := range all {
		if strings.EqualFold(strings.TrimSpace(sheet.Name), strings.TrimSpace(name)) {
			return []Sheet{sheet}, nil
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
