package export_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/web/export"
)

const awkward = `=1+1 <script>"&_x0041_`

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

// sample makes a report's input whose sources are counted, estimated and failed in turn.
func sample(sources int, growth int64) report.Input {
	in := report.Input{Title: awkward, Notes: awkward, Time: noon}
	for i := range sources {
		bytes, records := int64(sources-i)*5e9+growth, 1_000_000+growth
		s := report.Source{Name: fmt.Sprint(awkward, i), Group: "@group", Path: fmt.Sprint("/srv/secret/", i)}
		facts := weight.Facts{CountedAt: noon, EstimatedAt: noon, SameFiles: true}
		facts.Estimate = &weight.EstimateTotal{Files: 1, Approximation: &weight.Approximation{
			Bytes: bytes, Records: 1_010_123, Interval: &weight.Interval{Low: 990_000, High: 1_030_000},
		}}
		switch i % 3 {
		case 0:
			facts.Count = &weight.CountTotal{Files: 1, Weight: &weight.Weight{Bytes: bytes, Records: records}}
			s.Warnings = []weight.Finding{{Code: "ragged_rows", Message: "A secret " + awkward}}
		case 2:
			facts = weight.Facts{Outcomes: []weight.Outcome{{Status: storage.StatusMissing, Error: "no /srv/secret"}}}
		}
		s.Current = weight.Decide(facts)
		in.Sources = append(in.Sources, s)
	}
	if growth > 0 {
		in.Earlier = new(report.Build(sample(sources, 0)))
	}
	return in
}

func write(t *testing.T, format string, r report.Report) string {
	t.Helper()
	var out strings.Builder
	if err := export.Write(&out, format, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// readable returns an export's text or, for a workbook, the text of its cells.
func readable(t *testing.T, format string, r report.Report) string {
	t.Helper()
	text := write(t, format, r)
	if format != "xlsx" {
		return text
	}
	book := must(excelize.OpenReader(strings.NewReader(text)))
	var cells []string
	for _, name := range book.GetSheetList() {
		cells = append(cells, slices.Concat(must(book.GetRows(name))...)...)
	}
	return strings.Join(cells, "\n")
}

func TestNoFormatOfARedactedReportHasASecret(t *testing.T) {
	r := report.Build(sample(3, 500))
	for _, format := range export.Formats {
		if !strings.Contains(readable(t, format.Name, r), "secret") || strings.Contains(readable(t, format.Name, r.Redacted()), "secret") {
			t.Errorf("%s should have the secret unless redacted", format.Name)
		}
	}
}

func TestReportsWithNoWeightAreWrittenWithNoZero(t *testing.T) {
	for _, sources := range [][]report.Source{nil, {{Name: "a"}}} {
		for _, format := range export.Formats {
			text := readable(t, format.Name, report.Build(report.Input{Time: noon, Sources: sources}))
			if text == "" || strings.Contains(text, "0 B") || strings.Contains(text, "0 records") || strings.Contains(text, ",0,") {
				t.Errorf("%s: %s", format.Name, text)
			}
		}
	}
}

func TestHTML(t *testing.T) {
	r := report.Build(sample(3, 500))
	var view strings.Builder
	if err := export.View(r).Render(t.Context(), &view); err != nil {
		t.Fatal(err)
	}
	page := write(t, "html", r)
	for _, banned := range []string{"<script", " style=", " src=", " href=", "url(", "@import"} {
		if strings.Contains(page, banned) {
			t.Errorf("the page has %q", banned)
		}
	}
	for _, wanted := range []string{"&lt;script&gt;", "≈ 1,010,000", "Total of 2 sources, without 1 not weighed", "+500 (+0.05%)", "4 Mar 2026, 12:00 UTC"} {
		if !strings.Contains(view.String(), wanted) {
			t.Errorf("the view lacks %q", wanted)
		}
	}
	if strings.Contains(view.String(), "<style") || !strings.Contains(page, view.String()) || !strings.Contains(page, "@media print") {
		t.Error("the page should be the view with its styles")
	}
}

func TestCSV(t *testing.T) {
	rows := must(csv.NewReader(strings.NewReader(write(t, "csv", report.Build(sample(3, 0))))).ReadAll())
	want := [][]string{
		{"source", "group", "status", "bytes", "share", "records", "records_low", "records_high"},
		{"'" + awkward + "0", "'@group", "exact", "15000000000", "0.600000", "1000000", "", ""},
		{"'" + awkward + "1", "'@group", "estimated", "10000000000", "0.400000", "1010123", "990000", "1030000"},
		{"'" + awkward + "2", "'@group", "not weighed", "", "", "", "", ""},
	}
	if !slices.EqualFunc(rows, want, func(got, want []string) bool { return slices.Equal(got[:len(want)], want) }) {
		t.Errorf("got %q", rows)
	}
}

func TestWorkbook(t *testing.T) {
	book := must(excelize.OpenReader(strings.NewReader(write(t, "xlsx", report.Build(sample(3, 500))))))
	names := book.GetSheetList()
	if !slices.Equal(names, []string{"Summary", "Sources", "Change", "Attention"}) {
		t.Errorf("sheets %q", names)
	}
	for cell, want := range map[string]string{
		"A2": awkward + "0", "D2": "15,000,000,500", "E2": "60.00%", "F2": "1,000,500", "M2": "2026-03-04 12:00",
		"F3": "≈ 1,010,123", "D4": "", "F4": "", "L4": "missing", "D6": "25,000,001,000", "F6": "≈ 2,010,623",
	} {
		got := must(book.GetCellValue("Sources", cell))
		if got != want || must(book.GetCellFormula("Sources", cell)) != "" {
			t.Errorf("%s shows %q, want %q and no formula", cell, got, want)
		}
	}
	raw := must(book.GetCellValue("Sources", "F3", excelize.Options{RawCellValue: true}))
	if raw != "1010123" ||
		must(book.GetCellType("Sources", "F3")) != excelize.CellTypeUnset {
		t.Errorf("an estimate is stored as %q, which is not a number", raw)
	}
	panes := must(book.GetPanes("Sources"))
	if !panes.Freeze || panes.YSplit != 1 || must(book.GetColWidth("Sources", "A")) < 30 {
		t.Errorf("panes %+v, or the first column is narrow", panes)
	}
}

func TestAWideSheetIsPrintedAcrossPagesWithItsNames(t *testing.T) {
	book := must(excelize.OpenReader(strings.NewReader(write(t, "xlsx", report.Build(sample(3, 500))))))
	for sheet, want := range map[string]int{"Summary": 1, "Sources": 3, "Change": 1, "Attention": 1} {
		got := *must(book.GetPageLayout(sheet)).FitToWidth
		if got != want {
			t.Errorf("%s is %d pages across, want %d", sheet, got, want)
		}
	}
	want := excelize.DefinedName{Name: "_xlnm.Print_Titles", RefersTo: "Sources!$A:$A,Sources!$1:$1", Scope: "Sources"}
	names := book.GetDefinedName()
	if !slices.Contains(names, want) {
		t.Errorf("the names are %+v", names)
	}
}

// A report that the first release stored must still export as it did then.
func TestVersion1StillReads(t *testing.T) {
	r := must(report.Parse(must(os.ReadFile(filepath.Join("testdata", "version1.json")))))
	got, want := write(t, "text", r), must(os.ReadFile(filepath.Join("testdata", "version1.txt")))
	if !bytes.Equal([]byte(got), want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestWriteReportsAFailedWrite(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, format := range export.Formats {
		if export.Write(closed, format.Name, report.Build(sample(3, 0))) == nil {
			t.Errorf("%s gave no error", format.Name)
		}
	}
}

func TestFileName(t *testing.T) {
	format, _ := export.Lookup("TXT")
	for title, want := range map[string]string{`../März "load"; x`: "märz-load-x-2026-03-04.txt", "!": "report-2026-03-04.txt"} {
		got := format.FileName(report.Report{Title: title, Time: noon})
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func BenchmarkBuildAndWrite5000(b *testing.B) {
	in := sample(5000, 500)
	for _, format := range export.Formats {
		b.Run(format.Name, func(b *testing.B) {
			for b.Loop() {
				if err := export.Write(io.Discard, format.Name, report.Build(in)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
