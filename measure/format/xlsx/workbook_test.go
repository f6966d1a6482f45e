package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weighbridge/weighbridge/measure/archive"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func statusOf(err error) storage.Status {
	if cause, ok := errors.AsType[*storage.Error](err); ok {
		return cause.Status
	}
	return ""
}

// openWritten saves a workbook with excelize, and opens the result.
func openWritten(t *testing.T, book *excelize.File) *Workbook {
	t.Helper()
	data, err := book.WriteToBuffer()
	must(t, err)
	members, err := archive.ZipMembers(bytes.NewReader(data.Bytes()), int64(data.Len()), archive.Resources{})
	must(t, err)
	w, err := Open(members, archive.Resources{}, false)
	must(t, err)
	return w
}

func TestWorksheetsAreListedInOrderWithoutCharts(t *testing.T) {
	book := excelize.NewFile()
	for _, name := range []string{"Secret", "In & out"} {
		_, err := book.NewSheet(name)
		must(t, err)
	}
	must(t, book.SetSheetVisible("Secret", false, true))
	series := []excelize.ChartSeries{{Values: "Sheet1!$A$1:$A$2"}}
	must(t, book.AddChartSheet("Chart", &excelize.Chart{Type: excelize.Col, Series: series}))

	var got []string
	for _, sheet := range openWritten(t, book).Sheets {
		got = append(got, fmt.Sprint(sheet.Name, " hidden=", sheet.Hidden))
	}
	want := []string{"Sheet1 hidden=false", "Secret hidden=true", "In & out hidden=false"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func relationshipTo(kind, target string) string {
	return fmt.Sprintf(`<Relationships><Relationship Id="r1" Type="x/%s" Target=%q/></Relationships>`, kind, target)
}

// openChanged opens the smallest possible workbook with some parts replaced, or removed if their text is "".
func openChanged(changes map[string]string) (*Workbook, error) {
	texts := map[string]string{
		"[Content_Types].xml":        "<Types/>",
		"_rels/.rels":                relationshipTo("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml":            `<workbook><sheets><sheet name="Größe" r:id="r1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": relationshipTo("worksheet", "sheets/a.xml"),
		"xl/sheets/a.xml":            "<worksheet/>",
	}
	maps.Copy(texts, changes)
	var members []archive.Member
	for name, text := range texts {
		open := func(archive.Resources) (io.Reader, error) { return strings.NewReader(text), nil }
		if text != "" {
			members = append(members, archive.Member{Name: name, SizeBytes: int64(len(text)), Open: open})
		}
	}
	return Open(members, archive.Resources{}, false)
}

func TestASheetIsFoundHoweverItsPartIsNamed(t *testing.T) {
	for _, target := range []string{"/xl/sheets/a.xml", `Sheets\A.XML`, "../xl/sheets/%61.xml"} {
		w, err := openChanged(map[string]string{"xl/_rels/workbook.xml.rels": relationshipTo("worksheet", target)})
		if err != nil || w.Sheets[0].Part.Name != "xl/sheets/a.xml" {
			t.Errorf("%s: got %+v, %v", target, w, err)
		}
	}
}

func TestAPartIsReadInTheEncodingThatItDeclares(t *testing.T) {
	w, err := openChanged(map[string]string{
		"xl/workbook.xml": `<?xml version="1.0" encoding="ISO-8859-1"?>` +
			"<workbook><sheets><sheet name='Gr\xf6\xdfe' r:id='r1'/></sheets></workbook>",
	})
	if err != nil || w.Sheets[0].Name != "Größe" {
		t.Errorf("got %+v, %v", w, err)
	}
}

func TestAZipThatIsNoReadableWorkbookSaysWhy(t *testing.T) {
	tooMany := "<workbook><sheets>" + strings.Repeat("<sheet/>", maxSheets+1) + "</sheets></workbook>"
	for name, c := range map[string]struct {
		part, text string
		want       storage.Status
	}{
		"an ordinary zip is no error": {"[Content_Types].xml", "", ""},
		"a binary workbook": {
			"_rels/.rels", relationshipTo("officeDocument", "xl/workbook.bin"), storage.StatusUnsupported,
		},
		"a missing sheet":       {"xl/sheets/a.xml", "", storage.StatusMalformed},
		"missing relationships": {"xl/_rels/workbook.xml.rels", "", storage.StatusMalformed},
		"broken XML":            {"xl/workbook.xml", "<workbook><sheets>", storage.StatusMalformed},
		"too many sheets":       {"xl/workbook.xml", tooMany, storage.StatusTooLarge},
	} {
		w, err := openChanged(map[string]string{c.part: c.text})
		if w != nil || statusOf(err) != c.want {
			t.Errorf("%s: got %+v, %v; want the status %q", name, w, err, c.want)
		}
	}
}

func TestOnlyBlanknessIsKeptOfLateSharedStrings(t *testing.T) {
	var s sharedStrings
	for i := range keptStrings + 1 {
		s.add(fmt.Append(nil, i))
	}
	s.add(nil)
	for i, want := range map[int]string{0: "0", keptStrings - 1: "262143", keptStrings: "text", keptStrings + 1: ""} {
		got, err := s.get(i)
		if err != nil || string(got) != want {
			t.Errorf("string %d: got %q, %v; want %q", i, got, err, want)
		}
	}
}
