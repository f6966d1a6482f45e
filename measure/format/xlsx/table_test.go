package xlsx

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func readAll(w *Workbook, content io.Reader) (table *Table, csv string, err error) {
	table, err = w.Read(content)
	if err != nil {
		return nil, "", err
	}
	text, err := io.ReadAll(table)
	return table, string(text), err
}

// writeAndRead has excelize write a sheet, in which a string that starts with = is a formula, and reads it back.
func writeAndRead(t *testing.T, rows [][]any) (table *Table, csv string) {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		for j, value := range row {
			cell := fmt.Sprintf("%c%d", 'A'+j, i+1)
			formula, isFormula := strings.CutPrefix(fmt.Sprint(value), "=")
			if isFormula {
				must(t, book.SetCellFormula("Sheet1", cell, formula))
			} else {
				must(t, book.SetCellValue("Sheet1", cell, value))
			}
		}
	}
	w := openWritten(t, book)
	content, err := w.Sheets[0].Part.Open(archive.Resources{})
	must(t, err)
	table, csv, err = readAll(w, content)
	must(t, err)
	return table, csv
}

func TestASheetBecomesCSVWithOneLineForEachRow(t *testing.T) {
	for name, c := range map[string]struct {
		rows    [][]any
		columns int
		want    string
	}{
		"no values":              {[][]any{{nil, " "}}, 0, ""},
		"values of each type":    {[][]any{{"a & b", 2.5, true}}, 3, "a & b,2.5,1\n"},
		"quotes and line breaks": {[][]any{{`6" pipe`, "a,b", "a\nb"}}, 3, `"6"" pipe","a,b","a b"` + "\n"},
		"long values are cut":    {[][]any{{strings.Repeat("x", 500)}}, 1, strings.Repeat("x", 120) + "\n"},
		"short rows are padded": {
			[][]any{{1, 2, 3}, {4, 5}, {nil, 6, 7}, {8, nil, 9}}, 3, "1,2,3\n4,5,\n,6,7\n8,,9\n",
		},
		"empty columns on the left go": {[][]any{{}, {nil, nil, 1, 2}, {nil, nil, 3, 4}}, 2, "\n1,2\n3,4\n"},
		"a title stays short":          {[][]any{{"Loads"}, {1, 2, 3}, {4, 5, 6}}, 3, "Loads\n1,2,3\n4,5,6\n"},
		"notes below a gap stay short": {[][]any{{1, 2}, {3, 4}, {}, {"a"}, {"b"}}, 2, "1,2\n3,4\n\na\nb\n"},
		"unless records are as sparse": {[][]any{{1, 2}, {3}, {4, 5}, {}, {6}}, 2, "1,2\n3,\n4,5\n\n6,\n"},
		"a remark beside one column":   {[][]any{{1}, {2, "check"}, {3}}, 2, "1,\n2,check\n3,\n"},
		"rows past the leading ones":   {slices.Repeat([][]any{{1, 2}}, 250), 2, strings.Repeat("1,2\n", 250)},
	} {
		t.Run(name, func(t *testing.T) {
			table, got := writeAndRead(t, c.rows)
			if got != c.want || table.Columns != c.columns {
				t.Errorf("got %d columns in %q; want %d in %q", table.Columns, got, c.columns, c.want)
			}
		})
	}
}

func TestOnlyAFewPhrasesInOneColumnAreProse(t *testing.T) {
	for name, c := range map[string]struct {
		rows [][]any
		want bool
	}{
		"a few phrases":    {[][]any{{"Read me"}, {"Made at the gate"}, {"Thanks"}}, true},
		"single words":     {[][]any{{"Read me"}, {"sand"}, {"lime"}}, false},
		"a second column":  {[][]any{{"Read me", "now please"}}, false},
		"too many phrases": {slices.Repeat([][]any{{"Ann Lee"}}, 41), false},
	} {
		table, _ := writeAndRead(t, c.rows)
		if table.IsProse != c.want {
			t.Errorf("%s: IsProse is %v", name, table.IsProse)
		}
	}
}

func TestFormulasWithNoResultStandInForValuesUnlessTheyAreTotals(t *testing.T) {
	table, got := writeAndRead(t, [][]any{
		{"=1+1", "=A1*2"}, {1, "=A2*2"}, {"=A2+1", "=A3*2"}, {"=A3+1", "=A4*2"}, {"=SUM(A1:A4)", "=SUM(B1:B4)"},
	})
	if want := "=1+1,=A1*2\n1,\n=A2+1,=A3*2\n=A3+1,=A4*2\n"; got != want || table.TotalsRows() != 1 {
		t.Errorf("got %d rows of totals and %q; want 1 and %q", table.TotalsRows(), got, want)
	}
	for skipped, want := range map[[2]int64]int64{{0, 0}: 3, {1, 0}: 2, {2, 0}: 2, {0, 2}: 1, {1, 3}: 0} {
		if got := table.Formulas.Between(skipped[0], skipped[1]); got != want {
			t.Errorf("skipping %v: got %d rows of formulas, want %d", skipped, got, want)
		}
	}
}

func TestATotalCoversEarlierRowsOfItsOwnColumn(t *testing.T) {
	const column, row = 3, 10
	for formula, want := range map[string]bool{
		"=SUM(C2:C9)":              true,
		"=SUBTOTAL(109,$C$2:$C$9)": true,
		"=SUM(B2:B9)":              false,
		"=SUM(C2:C11)":             false,
		"=SUM(Other!C2:C9)":        false,
		"=SUM(C2:C9)*2":            false,
		"=ABS(C9)":                 false,
	} {
		if isColumnTotal([]byte(formula), column, row) != want {
			t.Errorf("%s: got %v", formula, !want)
		}
	}
}

func TestEachFormOfSheetXMLGivesItsValues(t *testing.T) {
	longTag := `<mergeCells ref="` + strings.Repeat("A1:B2 ", 20_000) + `"/>`
	for name, c := range map[string]struct{ rows, want string }{
		"namespace prefixes":    {`<x:row><x:c><x:v>1</x:v></x:c></x:row>`, "1\n"},
		"spaces in attributes":  {"<row\nr = '2'><c s=\"r=9\" r='A2'><v>1</v></c></row>", "\n1\n"},
		"references after none": {`<row><c><v>1</v></c><c r="D1"><v>2</v></c><c><v>3</v></c></row>`, "1,,,2,3\n"},
		"repeated row numbers":  {`<row r="1"><c><v>1</v></c></row><row r="1"><c><v>2</v></c></row>`, "1\n2\n"},
		"runs of rich text": {
			`<row><c t="inlineStr"><is><r><t>wet </t></r><r><t>sand</t></r></is></c></row>`, "wet sand\n",
		},
		"a phonetic guide":    {`<row><c t="inlineStr"><is><t>砂</t><rPh><t>すな</t></rPh></is></c></row>`, "砂\n"},
		"entities":            {`<row><c t="str"><v>&lt;&#233;&gt;</v></c></row>`, "<é>\n"},
		"CDATA":               {`<row><c t="str"><v><![CDATA[</v>]]></v></c></row>`, "</v>\n"},
		"a comment with tags": {`<!-- > <row><c><v>9</v></c></row> --><row><c><v>1</v></c></row>`, "1\n"},
		"a stored result":     {`<row><c><f>1+1</f><v>2</v></c></row>`, "2\n"},
		"a very long tag":     {longTag + `<row><c><v>1</v></c></row>`, "1\n"},
	} {
		_, got, err := readAll(&Workbook{}, strings.NewReader("<worksheet>"+c.rows+"</worksheet>"))
		if err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestADamagedSheetFailsHoweverLateTheDamage(t *testing.T) {
	for name, end := range map[string]string{
		"cut between rows":       "",
		"cut in a tag":           "<row",
		"cut in a cell":          "<row><c><v>1",
		"cut in a comment":       "<!-- ",
		"a column past XFD":      `<row><c r="XFE1"><v>1</v></c></row></worksheet>`,
		"a missing shared value": `<row><c t="s"><v>0</v></c></row></worksheet>`,
	} {
		for _, goodRows := range []int{1, 2 * leadingRows} {
			sheet := "<worksheet>" + strings.Repeat("<row><c><v>1</v></c></row>", goodRows) + end
			if _, _, err := readAll(&Workbook{}, strings.NewReader(sheet)); statusOf(err) != storage.StatusMalformed {
				t.Errorf("%s after %d rows: got %v", name, goodRows, err)
			}
		}
	}
}
