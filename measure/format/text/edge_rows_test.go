package text_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const ordersHeader = "order_id,placed,depot,amount\n"

// orders has n records, whose amounts are their numbers and a half.
func orders(n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "%d,2024-01-%02d,%s,%d.5\n", 1000+i, 1+i%28, []string{"Alder", "Birchby", "Elm Sea"}[i%3], i)
	}
	return b.String()
}

var otherCount = regexp.MustCompile(`as read, but (\d+) if`)

// checkDoubts weighs with the settings of both readings of each ambiguous finding. It expects the count
// that the finding gives for each, and the finding to be gone.
func checkDoubts(t *testing.T, name, text string, got weight.FileCount) (offered []int64) {
	t.Helper()
	for _, f := range got.Findings {
		match := otherCount.FindStringSubmatch(f.Message)
		if f.Code != weight.Ambiguous || match == nil {
			continue
		}
		other, _ := strconv.ParseInt(match[1], 10, 64)
		offered = append(offered, other)
		if !strings.Contains(f.Message, "For that reading,") {
			continue
		}
		for settings, want := range map[*dialect.Settings]int64{f.ThisReading: got.Records, f.OtherReading: other} {
			chosen := weighText(t, name, text, *settings)
			remains := slices.ContainsFunc(chosen.Findings, func(g weight.Finding) bool { return g.Message == f.Message })
			if chosen.Weight == nil || chosen.Records != want || remains {
				t.Errorf("%s: %q, but %+v gives %s", name, f.Message, *settings, describeCount(chosen))
			}
		}
	}
	return offered
}

// edgeCase is rows round a body, and the findings that they give. other is how many more records an
// ambiguous one offers, and more how many of the rows are counted.
type edgeCase struct {
	name, above, below, findings string
	more, other                  int64
}

// checkEdges puts the rows round a short body and round one that outruns the sample, in a file and in a pipe.
func checkEdges(t *testing.T, body func(n int) string, cases []edgeCase) {
	t.Helper()
	for _, c := range cases {
		for _, n := range []int{24, 12000} {
			text := c.above + body(n) + c.below
			text = strings.NewReplacer("{n}", fmt.Sprint(n), "{000n}", fmt.Sprintf("%09d", n), "{n+3}", fmt.Sprintf("%09d", n+3),
				"{sum}", fmt.Sprint(n*(n+2)/2)).Replace(text)
			want := int64(n) + c.more
			checkFiles(t, []fileCase{{c.name, text, want, c.findings}})
			if got := weighPipe(t, text); got.Weight == nil || got.Records != want {
				t.Errorf("%s, %d rows, in a pipe: %s", c.name, n, describeCount(got))
			}
			offered := checkDoubts(t, c.name, text, weighText(t, c.name, text, dialect.Settings{}))
			if c.other != 0 && !slices.Contains(offered, want+c.other) {
				t.Errorf("%s, %d rows: offers %v, want %d", c.name, n, offered, want+c.other)
			}
		}
	}
}

func TestRowsBelowTheNames(t *testing.T) {
	const h = ordersHeader
	checkEdges(t, orders, []edgeCase{
		{name: "units.csv", above: h + ",,,[EUR]\n", findings: "header_levels"},
		{name: "a sign.csv", above: h + ",,,$\n", findings: "header_levels"},
		{name: "a unit in any language.csv", above: h + ",,,тыс. руб.\n", findings: "header_levels"},
		{name: "no units.csv", above: h + "-,,,-\n", findings: "ambiguous header_levels", other: 1},
		{name: "labels.csv", above: h + "Numéro,Passée le,Dépôt,Montant\n", findings: "header_levels"},
		{name: "types.csv", above: h + "int,date,string,float\n", findings: "header_levels"},
		{
			name: "three levels.csv", findings: "header_levels",
			above: h + "Order ID,When was it placed?,Which depot?,How much?\n" + `"{""k"":""a""}","{""k"":""b""}","{""k"":""c""}","{""k"":""d""}"` + "\n",
		},
		{name: "totals first.csv", above: h + "Total,,,{sum}\n", findings: "header_levels"},
		{name: "an opening balance.csv", above: h + ",,Opening balance,900.00\n", findings: "header_levels"},
		{name: "an opening balance in Finnish.csv", above: h + ",,Alussa tilillä,900.00\n", findings: "ambiguous", more: 1, other: -1},
		{name: "dashes for values.csv", above: h + ",--,--,--\n", findings: "ambiguous", more: 1, other: -1},
		{name: "dashes in every cell.csv", above: h + "--,--,--,--\n", findings: "ambiguous", more: 1, other: -1},
		{name: "an odd id.csv", above: h + "new,2024-01-01,Alder,5.5\n", findings: "ambiguous", more: 1, other: -1},
		{name: "a list of properties.csv", above: h + numbered(11, "Property %,2024-01-01,Trend,%\n"), findings: "header_levels"},
		{name: "a dated balance.csv", above: h + "7,2024-01-01,Beginning balance,\n", findings: "header_levels"},
		{name: "a missing amount.csv", above: h + "7,2024-01-01,Alder,unknown\n", more: 1},
		{name: "a sparse record.csv", above: h + "7,,,\n", more: 1},
	})
}

func TestRowsAboveTheNames(t *testing.T) {
	const h = ordersHeader
	checkEdges(t, orders, []edgeCase{
		{name: "padded titles.csv", above: "Verkäufe,,,\nAlle Lager,,,\nStand Januar,,,\n" + h, findings: "preamble"},
		{name: "long padded metadata.csv", above: numbered(150, "Setting %,on,,\n") + ",,,\n" + h, findings: "preamble"},
		{name: "a table of the same width.csv", above: "Site,Town,Height,Unit\nGridset,Alder,88,m\n" + h, findings: "preamble"},
		{name: "a wider table.csv", above: "Site,Town,Lat,Lon,Height,Zone\nGridset,Alder,51.2,-3.4,88,0\n" + h, findings: "preamble"},
		{
			name: "a narrower table.csv", findings: "ambiguous preamble", other: 4,
			above: "Account,Currency,Balance\nGiro,EUR,5.5\nSavings,EUR,6.5\nCard,USD,7.5\n\n" + h,
		},
	})
	people := func(n int) string { return numbered(n/2, "Ann,Alder,2%\nCy,Birchby,3%\n") }
	checkEdges(t, people, []edgeCase{
		{name: "an odd first cell.csv", above: "Ann,Alder,geheim\n", findings: "ambiguous", more: 1, other: -1},
		{name: "a placeholder.csv", above: "Di,Firth,unknown\n", findings: "ambiguous", more: 1, other: -1},
		{name: "names.csv", above: "who,town,age\n"},
	})
	checkEdges(t, func(n int) string { return numbered(n, "%,2024-01-05,2024-01-06,Web,,\n") }, []edgeCase{
		{name: "answers below questions.csv", above: "id,start,end,How?,,Why?\n,,,Web,Friend,Open\n", findings: "header_levels"},
	})
	checkEdges(t, func(n int) string { return numbered(n, "Lima,%,48,2.5\n") }, []edgeCase{
		{name: "withheld values.csv", above: "county,a,b,c\nAlpine,Suppressed,Suppressed,Unreliable\n", findings: "ambiguous", more: 1, other: -1},
		{name: "values with units.csv", above: "county,a,b,c\nAlpine,5kg,30cm,POA\n", findings: "ambiguous", more: 1, other: -1},
		{name: "a narrower table below a gap.csv", above: "a,b,c,d,e,f,g\n1,2,3,4,5,6,7\n\ncounty,a,b,c\n", findings: "preamble"},
	})
	checkEdges(t, func(n int) string { return numbered(n/2, "%,Tea,\n%,,Coffee\n") }, []edgeCase{{name: "tick boxes.csv", above: "id,Tea,Coffee\n"}})
}

func TestRowsBelowTheTable(t *testing.T) {
	const h = ordersHeader
	notes := func(n int, row string) string { return numbered(n, row+"\n") }
	checkEdges(t, orders, []edgeCase{
		{name: "a total.csv", above: h, below: "Total,,,{sum}\n", findings: "totals_row"},
		{name: "a label where the ids are.csv", above: h, below: "Kokku,,,12.5\n", findings: "totals_row"},
		{name: "a total with no label.csv", above: h, below: ",,,{sum}\n", findings: "totals_row"},
		{name: "several.csv", above: h, below: ",,,\nSubtotal,,,5\nVAT,,,1\nGrand total,,,6\n", findings: "empty_rows totals_row"},
		{name: "a balance.csv", above: h, below: ",,Closing balance,7.00\n", findings: "totals_row"},
		{name: "a balance in Finnish.csv", above: h, below: ",,Lopussa tilillä,7.00\n", findings: "ambiguous", more: 1, other: -1},
		{name: "a time stamp.csv", above: h, below: "Erstellt am: 01.03.2024 18:05,,,\n", findings: "footer"},
		{name: "padded notes.csv", above: h, below: notes(40, "Anmerkung % zu diesen Zahlen,,,"), findings: "footer"},
		{name: "long notes.csv", above: h, below: notes(400, `"Remark %: how these figures were gathered, and rounded."`), findings: "footer"},
		{name: "footnotes.csv", above: h, below: "\nFootnotes:\n" + notes(30, "%,\"Data for this year were revised,\nand may be again.\""), findings: "footer"},
		{name: "notes in Japanese.csv", above: h, below: "注）この表の数値は四捨五入しています,,,\n", findings: "footer"},
		{name: "a note that mentions rows.csv", above: h, below: "\nNote that 5 rows were withheld for privacy\n", findings: "footer"},
		{name: "a padded count.csv", above: h, below: "Records: {n},,,\n"},
		{name: "a padded trailer.csv", above: h, below: "TRAILER,{n+3},,\n", findings: "footer_mismatch"},
		{name: "an odd id.csv", above: h, below: "late,2024-01-01,Alder,5.5\n", findings: "ambiguous", more: 1, other: -1},
		{name: "an id of one word.csv", above: h, below: "DRAFT,,,\n", findings: "ambiguous", more: 1, other: -1},
		{name: "only a number.csv", above: h, below: "{n}\n", findings: "ambiguous ragged_rows", more: 1, other: -1},
		{name: "balances below a gap.csv", above: h, below: "\n7,2024-01-01,Anfangssaldo,\n8,2024-01-31,Endsaldo,\n", findings: "totals_row"},
		{name: "a sparse record.csv", above: h, below: "9,,,\n", more: 1},
		{name: "a large amount.csv", above: h, below: "9,2024-01-01,Alder,999999999\n", more: 1},
		{name: "a depot named so.csv", above: h, below: "9,2024-01-01,Total Energies,5.5\n", more: 1},
		{name: "NULLs that sort last.csv", above: h, below: notes(30, ",,Alder,%.5"), more: 30},
		{name: "ids of another form.csv", above: h, below: notes(30, "web,,,%.5"), more: 30},
	})
	towns := func(n int) string { return numbered(n, "Alder,%.5,%.5\n") }
	checkEdges(t, towns, []edgeCase{
		{name: "sums.csv", above: "town,a,b\n", below: "Summe,{sum},{sum}\n", findings: "totals_row"},
		{name: "a total that does not add up.csv", above: "town,a,b\n", below: "Total,1,1\n", findings: "ambiguous totals_row", other: 1},
		{name: "totals of several kinds.csv", above: "town,a,b\n", below: "Total: Search, --,5\nAccount Total,--,7\n", findings: "totals_row"},
		{name: "a name that starts so.csv", above: "town,a,b\n", below: "Total Recall,1,1\n", more: 1},
	})
	checkEdges(t, func(n int) string { return numbered(n/2, "Men,%\nTotal,%\n") }, []edgeCase{{name: "a category.csv", above: "sex,n\n"}})
	checkEdges(t, func(n int) string { return numbered(n, "ALDA|Alder Holdings|Q|100|N\n") }, []edgeCase{
		{name: "a stamp.txt", above: "Code|Name|Tier|Lot|Fund\n", below: "Written at: 0301202418:05||||\n", findings: "footer"},
	})
	const text = "name,city,kind\nAnn,Oslo,a\nBob,Rome,b\nCy,Bern,a\n"
	checkFiles(t, []fileCase{
		{"a sum with no word for it.csv", "land,n\nA,1.5\nB,2.5\nC,4\nWorld,8\n", 4, "ambiguous"},
		{"sums with decimal commas.csv", "id;a;b\n1;1,5;x\n2;1.002,5;y\n3;4,0;z\n;1.008,0;\n", 3, "totals_row"},
		{"a sum by chance.csv", "who,age,pet\nAnn,10,cat\nBob,12,dog\nCy,8,cat\nDad,30,\n", 4, "ambiguous"},
		{"notes below text.csv", text + ",,\nIn EUR,,\nAcme Ltd,,\n", 3, "ambiguous header_assumed empty_rows footer"},
		{"a source below text.csv", text + "Source: us,,\nAcme Ltd,,\n", 3, "header_assumed footer"},
		{"sparse last records.csv", text + "Di,,\nEd,,\n", 5, "header_assumed"},
	})
	overflow := weighText(t, "t.csv", ordersHeader+orders(9000)+notes(3000, "Remark % on how these figures were gathered."), dialect.Settings{})
	if message := findingOf(t, overflow, weight.Ambiguous).Message; !strings.Contains(message, "as few as 9000") {
		t.Errorf("notes past the limit: %s", message)
	}
}

func TestHeaderAndTrailerRecords(t *testing.T) {
	details := func(n int) string {
		var b strings.Builder
		for i := range n {
			fmt.Fprintf(&b, "D%08d%-12s20240101%011d\n", i, []string{"Alder", "Cedarton"}[i%2], 31*i)
		}
		return b.String()
	}
	pad := func(line string, grows int) string { return fmt.Sprintf("%-*s\n", 40-grows, line) }
	checkEdges(t, details, []edgeCase{
		{name: "both.txt", above: pad("H20240301ORDERS", 0), below: pad("T{000n}", 3), findings: "preamble"},
		{name: "short ones.txt", above: "HDR 20240301\n", below: "TRL {n}\n", findings: "preamble"},
		{name: "a wrong count.txt", below: pad("T{n+3}", 4), findings: "footer_mismatch"},
		{name: "a count and a sum.txt", below: pad("T{000n}0000000012345", 3), findings: "footer"},
		{name: "nines.txt", above: pad("0ORDERS", 0), below: pad("9{000n}", 3), findings: "preamble"},
		{name: "an unknown type.txt", below: pad("Q{000n}", 3), findings: "ambiguous footer", other: 1},
	})
	checkEdges(t, func(n int) string { return numbered(n, "D|%|2024-01-05|Ann|3.5\n") }, []edgeCase{
		{name: "padded.txt", above: "H|ORDERS|2024-03-01||\n", below: "T|{n}|||\n", findings: "preamble no_header"},
		{name: "other record types.txt", below: "SF|USD|1|2|3|4|5\nSC|7\n", findings: "no_header footer"},
		{name: "a date and a sum.txt", below: "T|20240301|{n}|84.50\n", findings: "no_header"},
		{name: "a wrong count.txt", below: "T|20240301|{n+3}|84.50\n", findings: "no_header footer_mismatch"},
		{name: "no count.txt", below: "TRL|20240301\n", findings: "no_header footer"},
	})
}

func TestBlankLinesInOneColumn(t *testing.T) {
	checkEdges(t, func(n int) string { return numbered(n, "%\n") }, []edgeCase{
		{name: "last.csv", above: "qty\n", below: strings.Repeat("\n", 9), findings: "ambiguous", other: 9},
		{name: "above a footer.csv", above: "qty\n", below: "\n({n} rows affected)\n"},
	})
}

func TestEmptyRowsCanBeCounted(t *testing.T) {
	for text, want := range map[string]int64{
		"id,n\n1,5\n,\n2,6\n,\n": 4,
		",\n1,5\n2,6\n":          3,
		"qty\n1\n\n2\n\n":        4,
		"Sales\n\nid,n\n1,5\n,\n\n(2 rows affected)\n": 2,
		ordersHeader + orders(12000) + ",,,\n":         12001,
	} {
		got := weighText(t, "t.csv", text, dialect.Settings{EmptyRows: "count"})
		if got.Weight == nil || got.Records != want || hasFindingCode(got.Findings, "empty_rows") || hasFindingCode(got.Findings, weight.Ambiguous) {
			t.Errorf("%.40q: got %s, want %d", text, describeCount(got), want)
		}
	}
}

func TestAnUnderlineWithNoRecordsBelowItIsPartOfTheHeader(t *testing.T) {
	const header = "id,day,item,kg\n--,---,----,--\n"
	for _, text := range []string{header, header + "\n(0 rows affected)\n"} {
		got := weighText(t, "empty.csv", text, dialect.Settings{})
		if got.Weight == nil || got.Records != 0 || got.OtherLines.Header != 2 || got.InDoubt() {
			t.Errorf("%q: %s", text, describeCount(got))
		}
	}
}
