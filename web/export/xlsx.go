package export

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"
)

// A workbook's few parts are written here because linking excelize slows the start of every
// command; docs/reports.md has the figures.

const (
	mainSpace    = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageSpace = "http://schemas.openxmlformats.org/package/2006"
	linkSpace    = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	partType     = "application/vnd.openxmlformats-officedocument.spreadsheetml"

	// maxCellLetters stays within Excel's 32,767 UTF-16 units, at two to a letter.
	maxCellLetters = 16_000
	// unixEpochDay is 1 January 1970 as a spreadsheet numbers it.
	unixEpochDay = 25569
)

// The styles of cells, by their place in stylesPart. Each of the first five is followed by its bold twin.
const (
	textStyle = 2 * iota
	countStyle
	estimateStyle
	fractionStyle
	timeStyle
	headingStyle
	titleStyle = headingStyle + 1
)

func stylesPart() string {
	var styles strings.Builder
	const style = `<xf numFmtId="%d" fontId="%d" fillId="%d" borderId="%d" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" ` +
		`applyBorder="1" applyAlignment="1"><alignment vertical="top" wrapText="%t"/></xf>`
	for _, format := range []int{0, 3, 164, 10, 165} {
		fmt.Fprintf(&styles, style+style, format, 0, 0, 0, format == 0, format, 1, 0, 1, format == 0)
	}
	fmt.Fprintf(&styles, style+style, 0, 1, 2, 0, true, 0, 2, 0, 0, true)
	return `<styleSheet xmlns="` + mainSpace + `"><numFmts count="2">` +
		`<numFmt numFmtId="164" formatCode="&quot;≈ &quot;#,##0;&quot;≈ &quot;\-#,##0"/><numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm"/></numFmts>` +
		`<fonts count="3"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font>` +
		`<font><b/><sz val="16"/><name val="Calibri"/></font></fonts>` +
		`<fills count="3"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>` +
		`<fill><patternFill patternType="solid"><fgColor rgb="FFE4E7EC"/></patternFill></fill></fills>` +
		`<borders count="2"><border/><border><left/><right/><top style="thin"/><bottom/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="12">` + styles.String() + `</cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}

func writeWorkbook(w io.Writer, sheets []sheet) error {
	var types, links, names strings.Builder
	var sheetParts [][2]string
	for i, s := range sheets {
		path := fmt.Sprintf("worksheets/sheet%d.xml", i+1)
		fmt.Fprintf(&types, `<Override PartName="/xl/%s" ContentType="%s.worksheet+xml"/>`, path, partType)
		fmt.Fprintf(&links, `<Relationship Id="sheet%d" Type="%s/worksheet" Target="%s"/>`, i+1, linkSpace, path)
		fmt.Fprintf(&names, `<sheet name="%s" sheetId="%d" r:id="sheet%[2]d"/>`, s.name, i+1)
		sheetParts = append(sheetParts, [2]string{"xl/" + path, s.part()})
	}
	const linksStart = `<Relationships xmlns="` + packageSpace + `/relationships">`
	archive := zip.NewWriter(w)
	for _, part := range append([][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + packageSpace + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `.sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + partType + `.styles+xml"/>` + types.String() + `</Types>`},
		{"_rels/.rels", linksStart + `<Relationship Id="book" Type="` + linkSpace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + mainSpace + `" xmlns:r="` + linkSpace + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + names.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", linksStart + links.String() + `<Relationship Id="styles" Type="` + linkSpace + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", stylesPart()},
	}, sheetParts...) {
		entry, err := archive.Create(part[0])
		if err != nil {
			return err
		}
		if _, err := io.WriteString(entry, xml.Header+part[1]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func (s sheet) part() string {
	var out bytes.Buffer
	view, headerStyle := `><pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>`, headingStyle
	if s.prose {
		view, headerStyle = ` showGridLines="0">`, titleStyle
	}
	fmt.Fprintf(&out, `<worksheet xmlns="%s"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>`+
		`<sheetViews><sheetView workbookViewId="0"%s</sheetView></sheetViews><cols>`, mainSpace, view)
	for i, c := range s.columns {
		fmt.Fprintf(&out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, c.width)
	}
	out.WriteString(`</cols><sheetData><row r="1">`)
	for i, c := range s.columns {
		writeTextCell(&out, cellName(i, 1), headerStyle, c.heading)
	}
	out.WriteString(`</row>`)
	for i, row := range s.rows {
		writeRow(&out, i+2, row[:len(s.columns)], 0)
	}
	if s.total != nil {
		// An empty row keeps the total out of sorting and filtering.
		writeRow(&out, len(s.rows)+3, s.total, 1)
	}
	out.WriteString(`</sheetData>`)
	if !s.prose {
		fmt.Fprintf(&out, `<autoFilter ref="A1:%s"/>`, cellName(len(s.columns)-1, len(s.rows)+1))
	}
	out.WriteString(`<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>`)
	return out.String()
}

// cellName serves the columns A to Z.
func cellName(column, row int) string { return fmt.Sprintf("%c%d", 'A'+column, row) }

// writeRow takes a bold of 1 for the styles' twins, and else 0.
func writeRow(out *bytes.Buffer, number int, cells []any, bold int) {
	fmt.Fprintf(out, `<row r="%d">`, number)
	for i, cell := range cells {
		const numberCell = `<c r="%s" s="%d"><v>%v</v></c>`
		switch value := cell.(type) {
		case string:
			writeTextCell(out, cellName(i, number), textStyle+bold, value)
		case int64:
			fmt.Fprintf(out, numberCell, cellName(i, number), countStyle+bold, value)
		case estimated:
			fmt.Fprintf(out, numberCell, cellName(i, number), estimateStyle+bold, value)
		case fraction:
			fmt.Fprintf(out, numberCell, cellName(i, number), fractionStyle+bold, value)
		case time.Time:
			fmt.Fprintf(out, numberCell, cellName(i, number), timeStyle+bold, unixEpochDay+float64(value.Unix())/(24*60*60))
		}
	}
	out.WriteString(`</row>`)
}

// writeTextCell writes an inline string, which is never evaluated.
func writeTextCell(out *bytes.Buffer, name string, style int, text string) {
	if text == "" {
		return
	}
	if len(text) > maxCellLetters {
		if letters := []rune(text); len(letters) > maxCellLetters {
			text = string(letters[:maxCellLetters]) + "…"
		}
	}
	fmt.Fprintf(out, `<c r="%s" s="%d" t="inlineStr"><is><t xml:space="preserve">`, name, style)
	// A reader takes _x0041_ for an A, unless its first underscore is itself written that way.
	_ = xml.EscapeText(out, []byte(strings.ReplaceAll(text, "_x", "_x005F_x"))) // a buffer cannot fail
	out.WriteString(`</t></is></c>`)
}
