package export

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"
)

// Not excelize: linking it adds 5 ms (43%) to the start of every command, and it takes 6 times the CPU for 10,000 rows.

const (
	mainNamespace         = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	packageNamespace      = "http://schemas.openxmlformats.org/package/2006"
	relationshipNamespace = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	mediaTypePrefix       = "application/vnd.openxmlformats-officedocument.spreadsheetml"

	// maxCellRunes keeps a cell within Excel's 32,767 UTF-16 units, as a rune takes at most two.
	maxCellRunes = 16_000
	// unixEpochDay is the spreadsheet date serial number of 1 January 1970.
	unixEpochDay = 25569
	// maxPageWidth is the sum of column widths that fits a printed page, with the text shrunk by about a fifth.
	maxPageWidth = 170
)

// Cell styles, as indexes into the cellXfs list of stylesPart. Adding 1 to any of the first six gives its bold variant.
const (
	textStyle = 1 + 2*iota
	countStyle
	estimateStyle
	roughStyle
	fractionStyle
	timeStyle
	headingStyle
	figureHeadingStyle = headingStyle + 1
	titleStyle         = headingStyle + 2
)

func stylesPart() string {
	var styles strings.Builder
	const style = `<xf numFmtId="%d" fontId="%d" fillId="%d" borderId="%d" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" ` +
		`applyBorder="1" applyAlignment="1"><alignment vertical="top"%s/></xf>`
	const wrap, right = ` wrapText="1" horizontal="left" indent="1"`, ` wrapText="1" horizontal="right"`
	fmt.Fprintf(&styles, style+style, 0, 0, 0, 0, wrap, 0, 1, 0, 1, wrap)
	for _, format := range []int{3, 164, 166, 10, 165} {
		fmt.Fprintf(&styles, style+style, format, 0, 0, 0, "", format, 1, 0, 1, "")
	}
	fmt.Fprintf(&styles, style+style+style, 0, 1, 2, 0, wrap, 0, 1, 2, 0, right, 0, 2, 0, 0, wrap)
	return `<styleSheet xmlns="` + mainNamespace + `"><numFmts count="3">` +
		`<numFmt numFmtId="164" formatCode="&quot;≈ &quot;#,##0;&quot;≈ &quot;\-#,##0"/><numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm"/>` +
		`<numFmt numFmtId="166" formatCode="&quot;roughly &quot;#,##0"/></numFmts>` +
		`<fonts count="3"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font>` +
		`<font><b/><sz val="16"/><name val="Calibri"/></font></fonts>` +
		`<fills count="3"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>` +
		`<fill><patternFill patternType="solid"><fgColor rgb="FFE4E7EC"/></patternFill></fill></fills>` +
		`<borders count="2"><border/><border><left/><right/><top style="thin"/><bottom/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="16"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` + styles.String() + `</cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}

func writeWorkbook(w io.Writer, sheets []sheet) error {
	var types, relationships, names, printTitles strings.Builder
	var sheetParts [][2]string
	for i, s := range sheets {
		path := fmt.Sprintf("worksheets/sheet%d.xml", i+1)
		fmt.Fprintf(&types, `<Override PartName="/xl/%s" ContentType="%s.worksheet+xml"/>`, path, mediaTypePrefix)
		fmt.Fprintf(&relationships, `<Relationship Id="sheet%d" Type="%s/worksheet" Target="%s"/>`, i+1, relationshipNamespace, path)
		fmt.Fprintf(&names, `<sheet name="%s" sheetId="%d" r:id="sheet%[2]d"/>`, s.name, i+1)
		if !s.prose { // Every printed page has the headings and the sources' names.
			fmt.Fprintf(&printTitles, `<definedName name="_xlnm.Print_Titles" localSheetId="%d">%s!$A:$A,%[2]s!$1:$1</definedName>`,
				i, s.name)
		}
		sheetParts = append(sheetParts, [2]string{"xl/" + path, s.part()})
	}
	const relationshipsStart = `<Relationships xmlns="` + packageNamespace + `/relationships">`
	archive := zip.NewWriter(w)
	for _, part := range append([][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + packageNamespace + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + mediaTypePrefix + `.sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + mediaTypePrefix + `.styles+xml"/>` + types.String() + `</Types>`},
		{"_rels/.rels", relationshipsStart +
			`<Relationship Id="book" Type="` + relationshipNamespace + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook xmlns="` + mainNamespace + `" xmlns:r="` + relationshipNamespace + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + names.String() + `</sheets>` +
			`<definedNames>` + printTitles.String() + `</definedNames></workbook>`},
		{"xl/_rels/workbook.xml.rels", relationshipsStart + relationships.String() +
			`<Relationship Id="styles" Type="` + relationshipNamespace + `/styles" Target="styles.xml"/></Relationships>`},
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
	view := `><pane xSplit="1" ySplit="1" topLeftCell="B2" activePane="bottomRight" state="frozen"/>`
	if s.prose {
		view = ` showGridLines="0">`
	}
	fmt.Fprintf(&out, `<worksheet xmlns="%s"><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>`+
		`<sheetViews><sheetView workbookViewId="0"%s</sheetView></sheetViews><cols>`, mainNamespace, view)
	for i, c := range s.columns {
		fmt.Fprintf(&out, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, c.width)
	}
	out.WriteString(`</cols><sheetData>`)
	s.writeHeadings(&out)
	for i, row := range s.rows {
		s.writeRow(&out, i+2, row[:len(s.columns)], 0)
	}
	if s.total != nil {
		// An empty row keeps the total out of sorting and filtering.
		s.writeRow(&out, len(s.rows)+3, s.total, 1)
	}
	out.WriteString(`</sheetData>`)
	if !s.prose {
		fmt.Fprintf(&out, `<autoFilter ref="A1:%s"/>`, cellName(len(s.columns)-1, len(s.rows)+1))
	}
	fmt.Fprintf(&out, `<pageMargins left="0.4" right="0.4" top="0.5" bottom="0.5" header="0.3" footer="0.3"/>`+
		`<pageSetup orientation="landscape" pageOrder="overThenDown" fitToWidth="%d" fitToHeight="0"/></worksheet>`, s.pagesAcross())
	return out.String()
}

// pagesAcross is the number of printed pages that a sheet's columns need, with the first column repeated on each.
func (s sheet) pagesAcross() int {
	first := s.columns[0].width
	pages, used := 1, first
	for _, c := range s.columns[1:] {
		used += c.width
		if used > maxPageWidth {
			pages++
			used = first + c.width
		}
	}
	return pages
}

// cellName gives a cell's reference, such as B7. It handles only the columns A to Z.
func cellName(column, row int) string { return fmt.Sprintf("%c%d", 'A'+column, row) }

// wrappedLines estimates the lines that text takes in a column, with a fifth added for breaks between words.
func wrappedLines(text string, width int) int {
	letters := uniseg.StringWidth(text)
	if letters <= width-2 { // the indent takes the rest
		return 1
	}
	return letters*6/5/width + 1
}

// startRow opens a row with an explicit height, as not every spreadsheet program fits a row to its wrapped text.
func startRow(out *bytes.Buffer, number, lines int) {
	const linePoints, maxPoints = 15, 409
	fmt.Fprintf(out, `<row r="%d" ht="%d" customHeight="1">`, number, min(lines*linePoints, maxPoints))
}

func (s sheet) writeHeadings(out *bytes.Buffer) {
	if s.prose {
		startRow(out, 1, 2*wrappedLines(s.columns[0].heading, s.columns[0].width/2))
	} else {
		startRow(out, 1, 3) // the last line is for the filter's buttons
	}
	for i, c := range s.columns {
		style := headingStyle
		if s.prose {
			style = titleStyle
		} else if !slices.ContainsFunc(s.rows, func(row []any) bool { _, isText := row[i].(string); return isText }) {
			style = figureHeadingStyle
		}
		writeTextCell(out, cellName(i, 1), style, c.heading)
	}
	out.WriteString(`</row>`)
}

// writeRow writes a row of cells. bold is added to each cell's style: 1 for bold text, and 0 otherwise.
func (s sheet) writeRow(out *bytes.Buffer, number int, cells []any, bold int) {
	lines := 1
	for i, cell := range cells {
		if text, ok := cell.(string); ok {
			lines = max(lines, wrappedLines(text, s.columns[i].width))
		}
	}
	startRow(out, number, lines)
	for i, cell := range cells {
		const numberCell = `<c r="%s" s="%d"><v>%v</v></c>`
		switch value := cell.(type) {
		case string:
			writeTextCell(out, cellName(i, number), textStyle+bold, value)
		case int64:
			fmt.Fprintf(out, numberCell, cellName(i, number), countStyle+bold, value)
		case estimated:
			fmt.Fprintf(out, numberCell, cellName(i, number), estimateStyle+bold, value)
		case rough:
			fmt.Fprintf(out, numberCell, cellName(i, number), roughStyle+bold, value)
		case fraction:
			fmt.Fprintf(out, numberCell, cellName(i, number), fractionStyle+bold, value)
		case time.Time:
			fmt.Fprintf(out, numberCell, cellName(i, number), timeStyle+bold, unixEpochDay+float64(value.Unix())/(24*60*60))
		}
	}
	out.WriteString(`</row>`)
}

// writeTextCell writes an inline string, which a spreadsheet never evaluates as a formula.
func writeTextCell(out *bytes.Buffer, name string, style int, text string) {
	if text == "" {
		return
	}
	if len(text) > maxCellRunes {
		letters := []rune(text)
		if len(letters) > maxCellRunes {
			text = string(letters[:maxCellRunes]) + "…"
		}
	}
	fmt.Fprintf(out, `<c r="%s" s="%d" t="inlineStr"><is><t xml:space="preserve">`, name, style)
	// XLSX decodes _x0041_ as "A", so the underscore of a literal "_x" must itself be escaped.
	_ = xml.EscapeText(out, []byte(strings.ReplaceAll(text, "_x", "_x005F_x"))) // a buffer cannot fail
	out.WriteString(`</t></is></c>`)
}
