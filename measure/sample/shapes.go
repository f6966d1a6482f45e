package sample

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// Shapes are the kinds of file that [Write] can make.
var Shapes = []Shape{
	{
		Name: "plain", FileName: "shipments.csv", Description: "Comma-separated, with no quotes",
		header: shipmentHeader, row: plainRow,
	},
	{
		Name: "quoted", FileName: "invoices.csv", Description: "Every field quoted, with CRLF line ends",
		header: invoiceHeader, row: quotedRow,
	},
	{
		Name: "multiline", FileName: "inspections.csv", Description: "Quoted notes that span several lines",
		header: notesHeader, row: multilineRow,
	},
	{
		Name: "stray", FileName: "hardware.csv", Description: `Inch marks, as in 12" pipe, in unquoted fields`,
		header: hardwareHeader, row: strayRow,
	},
	{
		Name: "narrow", FileName: "axles.csv", Description: "Two short columns",
		header: axleHeader, row: narrowRow,
	},
	{
		Name: "wide", FileName: "sensors.csv", Description: "400 numeric columns",
		header: sensorHeader, row: wideRow,
	},
	{
		Name: "pgtext", FileName: "consignment", Description: `PostgreSQL COPY text: tabs, \N and no header`,
		row: copyRow,
	},
	{
		Name: "jsonl", FileName: "events.jsonl", Description: "JSON Lines",
		row: jsonRow,
	},
	{
		Name: "drift", FileName: "logbook.csv", Description: "Rows that grow longer towards the end",
		header: notesHeader, row: noteRow, level: drifting,
	},
	{
		Name: "bursty", FileName: "incidents.csv", Description: "Short rows with bursts of long ones",
		header: notesHeader, row: noteRow, level: bursting,
	},
}

const sensorColumns = 400

func shipmentHeader() string { return "ticket,weighed_on,depot,cargo,axles,gross_kg,fee,paid\n" }
func invoiceHeader() string  { return `"invoice","issued_on","route","item","amount"` + "\r\n" }
func notesHeader() string    { return "ticket,weighed_on,depot,note,gross_kg\n" }
func hardwareHeader() string { return "part,item,depot,stock,price\n" }
func axleHeader() string     { return "axle,kg\n" }

func sensorHeader() string {
	names := make([]string, sensorColumns)
	for i := range names {
		names[i] = fmt.Sprintf("cell_%03d", i+1)
	}
	return strings.Join(names, ",") + "\n"
}

func plainRow(b []byte, r *rand.Rand, _ int) []byte {
	return fmt.Appendf(b, "%d,%s,%s,%s,%d,%d,%s,%t\n",
		ticket(r), date(r), depot(r), cargo(r), 2+r.IntN(5), kilograms(r), money(r), r.IntN(5) > 0)
}

func quotedRow(b []byte, r *rand.Rand, _ int) []byte {
	item := cargo(r)
	if r.IntN(6) == 0 {
		item += ` marked ""` + words(r, 1) + `""`
	}
	return fmt.Appendf(b, `"%d","%s","%s, %s","%s","%s"`+"\r\n", ticket(r), date(r), depot(r), depot(r), item, money(r))
}

func multilineRow(b []byte, r *rand.Rand, _ int) []byte {
	note := words(r, 2+r.IntN(8))
	for r.IntN(2) == 0 {
		note += pick(r, "\n", "\n", ",\n", "\n\n", ` ""checked""`+"\n") + words(r, 2+r.IntN(8))
	}
	if strings.Contains(note, "\n") {
		note = `"` + note + `"`
	}
	return appendNote(b, r, note)
}

func noteRow(b []byte, r *rand.Rand, level int) []byte {
	return appendNote(b, r, words(r, 1+r.IntN(3+6*level)))
}

func appendNote(b []byte, r *rand.Rand, note string) []byte {
	return fmt.Appendf(b, "%d,%s,%s,%s,%d\n", ticket(r), date(r), depot(r), note, kilograms(r))
}

func drifting(_ *rand.Rand, done float64, _ int) int { return int(done * levels) }

// bursting puts a tenth of the record groups in bursts of long rows, which last 200 groups on average.
func bursting(r *rand.Rand, _ float64, previous int) int {
	switch {
	case previous == 0 && r.IntN(1800) == 0:
		return levels - 1
	case previous > 0 && r.IntN(200) == 0:
		return 0
	default:
		return previous
	}
}

func strayRow(b []byte, r *rand.Rand, _ int) []byte {
	item := pick(r, "pipe", "hose clamp", "bolt", "ratchet strap", "wheel chock", "drain cover")
	switch r.IntN(20) {
	case 0:
		item = fmt.Sprintf(`%d" %s`, 1+r.IntN(36), item)
	case 1, 2:
		item = `"` + item + `, galvanised"`
	}
	return fmt.Appendf(b, "%d,%s,%s,%d,%s\n", ticket(r), item, depot(r), r.IntN(900), money(r))
}

func narrowRow(b []byte, r *rand.Rand, _ int) []byte {
	return fmt.Appendf(b, "%d,%d\n", 1+r.IntN(6), r.IntN(11500))
}

func wideRow(b []byte, r *rand.Rand, _ int) []byte {
	for range sensorColumns {
		b = append(strconv.AppendInt(b, int64(r.IntN(30000)>>r.IntN(8)), 10), ',')
	}
	b[len(b)-1] = '\n'
	return b
}

func copyRow(b []byte, r *rand.Rand, _ int) []byte {
	remark := pick(r, `\N`, `\N`, words(r, 4), words(r, 2)+`\n`+words(r, 3), `"`+words(r, 1)+`" on the label`)
	return fmt.Appendf(b, "%d\t%s\t%s\t%s\t%d\t%s\t%s\n",
		ticket(r), date(r), depot(r), cargo(r), kilograms(r), remark, pick(r, "t", "f"))
}

func jsonRow(b []byte, r *rand.Rand, _ int) []byte {
	return fmt.Appendf(b, `{"ticket":%d,"on":"%s","depot":"%s","load":{"cargo":"%s","kg":%d},"note":"%s%s"}`+"\n",
		ticket(r), date(r), depot(r), cargo(r), kilograms(r), words(r, 1+r.IntN(5)), pick(r, "", "", "", `, \"urgent\"`))
}
