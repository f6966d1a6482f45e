package xlsx_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/weight"
)

type sheet struct {
	name string
	rows [][]any
}

func workbookOf(t *testing.T, sheets ...sheet) []byte {
	t.Helper()
	book := excelize.NewFile() // whose Sheet1 stays empty
	border, err := book.NewStyle(&excelize.Style{Border: []excelize.Border{{Type: "top", Style: 1}}})
	counttest.Must(t, err)
	for _, s := range sheets {
		_, err := book.NewSheet(s.name)
		counttest.Must(t, err)
		for i, row := range s.rows {
			counttest.Must(t, book.SetSheetRow(s.name, fmt.Sprint("A", i+1), &row))
		}
		counttest.Must(t, book.SetCellStyle(s.name, "A1", fmt.Sprint("E", len(s.rows)+20), border))
	}
	out, err := book.WriteToBuffer()
	counttest.Must(t, err)
	return out.Bytes()
}

func TestWorkbooks(t *testing.T) {
	times := func(n int, row ...any) [][]any { return slices.Repeat([][]any{row}, n) }
	header, gap := times(1, "id", "cargo", "kg"), times(1)
	table := slices.Concat(header, times(6, 1, "sand, \"wet\"\n", 2.5), times(1, 7, nil, 3))
	notes := sheet{"Read me", times(2, "Exported from the yard")}
	for name, c := range map[string]struct {
		sheets []sheet
		want   string
	}{
		"each sheet apart": {[]sheet{{"In", table}, {"Out", table[:3]}}, "In:7 Out:2"},
		"no header":        {[]sheet{{"In", table[1:]}}, "In:7+no_header"},
		"blank cells":      {[]sheet{{"In", slices.Concat(table, times(3, "", " ", ""), table[1:2])}}, "In:8"},
		"titles":           {[]sheet{{"In", slices.Concat(times(2, "Gate report"), gap, table)}}, "In:7+preamble"},
		"a note below":     {[]sheet{{"In", slices.Concat(table, gap, times(1, "Source: the gate"))}}, "In:7+footer"},
		"set off":          {[]sheet{{"In", slices.Concat(gap, times(1, nil, "id", "kg"), times(4, nil, 1, 2))}}, "In:4"},
		"a notes sheet":    {[]sheet{notes, {"In", table}}, "In:7+notes_sheet"},
		"a list named so":  {[]sheet{{"Info", slices.Concat(times(1, "id"), times(9, 5))}, {"In", table}}, "Info:9 In:7"},
		"sparse rows":      {[]sheet{{"In", slices.Concat(times(1, "id", "note"), times(10, 1), gap, times(10, 2))}}, "In:20"},
		"a side remark":    {[]sheet{{"In", slices.Concat(times(1, "id"), times(10, 1), times(1, 2, "check"), times(9, 3))}}, "In:20"},
		"long":             {[]sheet{{"In", slices.Concat(header, times(30_000, 1, "gravel", 2))}}, "In:30000"},
	} {
		counttest.ExpectOutline(t, name, workbookOf(t, c.sheets...), dialect.Settings{}, c.want)
	}

	book := workbookOf(t, sheet{"In", table}, sheet{"Out", table[:3]})
	counttest.ExpectOutline(t, "one sheet", book, dialect.Settings{Sheet: "out"}, "Out:2")
	counttest.ExpectOutline(t, "no such sheet", book, dialect.Settings{Sheet: "Gone"}, "no_match")
	counttest.ExpectOutline(t, "cut off", book[:len(book)-40], dialect.Settings{}, "cut_off")
	counttest.ExpectOutline(t, "zipped", counttest.ZipOf(t, counttest.NewMember("b.xlsx", book)), dialect.Settings{}, "b.xlsx/In:7 b.xlsx/Out:2")
	counttest.ExpectOutline(t, "OpenDocument", counttest.ZipOf(t, counttest.NewMember("mimetype", nil), counttest.NewMember("content.xml", nil)), dialect.Settings{}, "unsupported")
}

// bareWorkbook has one sheet of the given XML.
func bareWorkbook(t testing.TB, sheetXML string) []byte {
	t.Helper()
	related := func(kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="x/%s" Target=%q/>`, kind, kind, target)
	}
	return counttest.ZipOf(t,
		counttest.NewMember("[Content_Types].xml", nil),
		counttest.NewMember("_rels/.rels", []byte("<Relationships>"+related("officeDocument", "xl/workbook.xml")+"</Relationships>")),
		counttest.NewMember("xl/workbook.xml", []byte(`<workbook><sheets><sheet name="S" r:id="worksheet"/></sheets></workbook>`)),
		counttest.NewMember("xl/_rels/workbook.xml.rels", []byte("<Relationships>"+related("worksheet", "/xl/S.xml")+related("sharedStrings", "t.xml")+"</Relationships>")),
		counttest.NewMember("xl/t.xml", []byte(`<sst><si><r><t>k</t></r><r><t>g</t></r></si><si><t/><rPh><t>x</t></rPh></si></sst>`)),
		counttest.NewMember("xl/s.xml", []byte(sheetXML)))
}

// Another writer's way: prefixes, no references, inline text, formulas and a dimension that lies.
const unusualSheet = `<?xml version="1.0"?><x:worksheet><x:dimension ref="A1"/><!-- <x:row> --><x:sheetData>
<x:row><x:c t='s'><x:v>0</x:v></x:c><x:c t="inlineStr"><x:is><x:t><![CDATA[a<b]]></x:t></x:is></x:c></x:row>
<x:row><x:c><x:f>1+1</x:f><x:v>2</x:v></x:c><x:c t="b"><x:v>1</x:v></x:c></x:row><x:row/>
<x:row><x:c t="s"><x:v>1</x:v></x:c><x:c t="str"><x:f>""</x:f><x:v></x:v></x:c><x:c s="1"/></x:row>
<x:row r="900"><x:c r="B900"><x:v>0</x:v></x:c><x:c r="C900"/></x:row><x:row><x:c><x:v>3</x:v></x:c><x:c><x:v>4</x:v></x:c></x:row>
</x:sheetData></x:worksheet>`

func TestSheetsAsOtherProgramsWriteThem(t *testing.T) {
	if got := counttest.CountData(t, "t", bareWorkbook(t, unusualSheet), dialect.Settings{}).Files[0]; got.Weight == nil || got.Records != 3 || got.LineCount != nil {
		t.Errorf("got %+v %+v, want 3 records and no lines", got.Outcome, got.Weight)
	}
	counttest.ExpectOutline(t, "stops short", bareWorkbook(t, strings.TrimSuffix(unusualSheet, "</x:worksheet>")), dialect.Settings{}, "S:malformed")
	counttest.ExpectOutline(t, "lacks a text", bareWorkbook(t, strings.Replace(unusualSheet, ">0<", ">9<", 1)), dialect.Settings{}, "S:malformed")
}

func FuzzSheet(f *testing.F) {
	f.Add(unusualSheet)
	f.Fuzz(func(t *testing.T, sheetXML string) {
		got := counttest.CountData(t, "t", bareWorkbook(t, sheetXML), dialect.Settings{}).Files[0]
		if got.Weight != nil && got.Records > int64(strings.Count(sheetXML, "row")) || got.Weight == nil && got.Error == "" {
			t.Fatalf("got %+v %+v", got.Outcome, got.Weight)
		}
	})
}

// rewritten changes the name and the text of each part of a workbook.
func rewritten(t *testing.T, book []byte, change func(name, text string) counttest.Member) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(book), int64(len(book)))
	counttest.Must(t, err)
	var members []counttest.Member
	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		counttest.Must(t, err)
		members = append(members, change(file.Name, string(text)))
	}
	return counttest.ZipOf(t, members...)
}

func TestWorkbooksInOtherForms(t *testing.T) {
	book := workbookOf(t, sheet{"Größe", [][]any{{"id", "cargo"}, {1, "砂"}, {2, "ц<"}}})
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			counttest.ExpectOutline(t, "UTF-16", rewritten(t, book, func(name, text string) counttest.Member {
				data, err := unicode.UTF16(order, mark).NewEncoder().Bytes([]byte(strings.Replace(text, `"UTF-8"`, `"UTF-16"`, 1)))
				counttest.Must(t, err)
				return counttest.NewMember(name, data)
			}), dialect.Settings{}, "Größe:2")
		}
	}
	counttest.ExpectOutline(t, "another main part", rewritten(t, book, func(name, text string) counttest.Member {
		return counttest.NewMember(strings.Replace(name, "workbook.xml", "Mappe 1.xml", 1), []byte(strings.ReplaceAll(text, "workbook.xml", "Mappe%201.xml")))
	}), dialect.Settings{}, "Größe:2")
	counttest.ExpectOutline(t, "another kind of document", rewritten(t, book, func(name, text string) counttest.Member {
		return counttest.NewMember(name, []byte(strings.NewReplacer("<workbook ", "<document ", "</workbook>", "</document>").Replace(text)))
	}), dialect.Settings{}, "unsupported")
}

func TestFormulasWithNoStoredResult(t *testing.T) {
	const (
		header = `<row><c t="inlineStr"><is><t>id</t></is></c><c t="s"><v>0</v></c></row>`
		values = `<row><c><v>1</v></c><c><v>2</v></c></row>`
	)
	for name, c := range map[string]struct {
		rows           string
		records, other int64
	}{
		"as openpyxl writes them": {strings.Repeat(`<row><c><f>1+1</f><v></v></c><c><f>A2*2</f><v/></c></row>`, 100), 100, 0},
		"shared, among values":    {values + `<row><c t="str"><f t="shared" si="0"/></c><c><f t="shared" si="1"/></c></row>` + strings.Repeat(values, 5), 7, 6},
		"beside a value":          {strings.Repeat(`<row><c><f>B2*2</f></c><c><v>1</v></c></row>`, 3), 3, 3},
		"with an empty result":    {values + values + `<row><c t="str"><f>""</f><v></v></c></row>`, 2, 2},
		"totals of the columns":   {values + values + `<row><c/><c><f>SUBTOTAL(9,$B$2:B3)</f><v/></c></row>`, 2, 2},
	} {
		got := counttest.CountData(t, "t", bareWorkbook(t, "<worksheet>"+header+c.rows+"</worksheet>"), dialect.Settings{}).Files[0]
		inDoubt := slices.ContainsFunc(got.Findings, func(f weight.Finding) bool {
			return f.Code == weight.Ambiguous && strings.Contains(f.Message, fmt.Sprintf("gives %d records", c.other))
		})
		if got.Weight == nil || got.Records != c.records || inDoubt != (c.other != c.records) {
			t.Errorf("%s: got %+v %+v", name, got.Outcome, got.Weight)
		}
	}
}

func TestThePreviewOfAWorkbookIsOfItsFirstTable(t *testing.T) {
	book := workbookOf(t, sheet{"Notes", [][]any{{"From the yard"}}}, sheet{"In", [][]any{{"id", "kg"}, {1, 2}}})
	if p, err := measure.Preview(t.Context(), counttest.SaveFile(t, t.TempDir(), "t.xlsx", book), measure.Options{}); err != nil || p.Member != "In" {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestASheetThatTwoSourcesReachIsWeighedOnce(t *testing.T) {
	book := workbookOf(t, sheet{"A", [][]any{{"id", "kg"}, {1, 5}, {2, 6}, {3, 7}}}, sheet{"B", [][]any{{"id", "kg"}, {1, 5}, {2, 6}}})
	path := counttest.SaveFile(t, t.TempDir(), "a.xlsx", book)
	whole, one := measure.Source{Name: "whole", Location: path}, measure.Source{Name: "one", Location: path, Format: dialect.Settings{Sheet: "b"}}
	for _, sources := range [][]measure.Source{{whole, one}, {one, whole}} {
		opts := measure.Options{Sources: sources}
		counted := counttest.MustCount(t, opts).Total
		estimates, err := measure.Estimate(t.Context(), nil, opts)
		counttest.Must(t, err)
		if counted.Files != 2 || counted.Records != 5 || estimates.Total.Files != 2 || estimates.Total.Records != 5 {
			t.Errorf("counted %d records in %d tables, and estimated %+v", counted.Records, counted.Files, estimates.Total.Approximation)
		}
	}
}

func TestASampleHasWholeValuesAndTheRowsOfTheSheet(t *testing.T) {
	long := " " + strings.Repeat("long <é>, \"text\"\n", 30)
	rows := [][]any{{"Cargo report"}, {}, {"id", "note", "ok", "kg", "port", "day", "at"}} // workbookOf restyles the first five.
	for i := range 3000 {
		day := time.Date(2020, 2, 29, 0, 0, 0, 0, time.UTC)
		rows = append(rows, []any{len(rows) + 1, fmt.Sprint(long, i), i%2 == 0, 1.5, "Oslo", day, day.Add(90 * time.Minute)})
	}
	rows[4][1] = nil
	book := workbookOf(t, sheet{"other", [][]any{{"a", "b"}, {1, 2}}}, sheet{"cargo", rows})
	wanted := counttest.WantRows(t, measure.Options{}, 256<<10, counttest.SaveFile(t, t.TempDir(), "book.xlsx", book))
	samples := counttest.MustSample(t, measure.Options{Seed: 1}, wanted...)
	if got := counttest.SampleText(samples[0]); got != `a|b; 2: "1" "2"` {
		t.Errorf("the small sheet is %s", got)
	}
	var size float64
	for _, r := range samples[1].Records {
		note := fmt.Sprintf("%q", fmt.Sprint(long, r.Line-4))
		if r.Line == 5 {
			note = "NULL"
		}
		want := fmt.Sprintf(`"%d" %s "%v" "1.5" "Oslo" "2020-02-29" "2020-02-29 01:30:00"`, r.Line, note, r.Line%2 == 0)
		if got := counttest.RecordText(r); got != want {
			t.Fatalf("got %s\nwant %s", got, want)
		}
		size += r.Weight * float64(r.Bytes)
	}
	if math.Abs(size/float64(wanted[1].UnpackedBytes)-1) > 0.05 || len(samples[1].Records) > 1000 {
		t.Errorf("%d records stand for %.0f bytes of %d", len(samples[1].Records), size, wanted[1].UnpackedBytes)
	}
}
