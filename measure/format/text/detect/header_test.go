package detect

import (
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

func TestTheFirstRowIsAHeaderUnlessItMatchesTheColumns(t *testing.T) {
	checkHeads(t, "t.csv", map[string]headCase{
		"names above values":        {text: orders, header: 1},
		"values above values":       {text: ordersRecords},
		"names above text":          {text: "name,city\nAnn,Oslo\nBo,Rome\n", header: 1},
		"names above codes":         {text: "ref,mail\n" + numbered("AB-10%d,a%d@b.org\n", 4), header: 1},
		"codes above similar codes": {text: numbered("AB-10%d,a%d@b.org\n", 4)},
		"four years beside a name": {
			text: "land,2020,2021,2022,2023\n" + numbered("Peru,%d.5,2.5,3.5,4.5\n", 4), header: 1,
		},
		"two years are in doubt": {
			text: "land,2020,2021\n" + numbered("Peru,%d.5,2.5\n", 4), header: 1, doubts: "+1 by header to no",
		},
		"pandas's column numbers":    {text: ",0,1\n" + numbered("%d,7,9\n", 4), header: 1, doubts: "+1 by header to no"},
		"words that recur below":     {text: "red,Oslo\nblue,Rome\nred,Rome\nblue,Oslo\n", doubts: "-1 by header to yes"},
		"a placeholder for a value":  {text: "Ann,unknown\nBo,5\nCy,6\nDi,7\n", doubts: "-1 by header to yes"},
		"one name among many values": {text: "x,2,9,4\n" + numbered("%d,7,3,5\n", 4), doubts: "-1 by header to yes"},
		"a survey's checkboxes":      {text: "Tea,Milk\nTea,\n,Milk\nTea,\n", header: 1},
		"names in a comment":         {text: "# made today\n# by hand\n# id,day,item,kg\n" + ordersRecords, header: 1},
		"header yes":                 {text: ordersRecords, settings: dialect.Settings{Header: "yes"}, header: 1},
		"header no":                  {text: orders, settings: dialect.Settings{Header: "no"}},
	})
}

func TestRowsBelowTheNamesJoinTheHeaderIfTheySayWhatTheyAre(t *testing.T) {
	below := func(rows string) string { return ordersHeader + rows + ordersRecords }
	checkHeads(t, "t.csv", map[string]headCase{
		"units":                        {text: below(",yyyy-mm-dd,,[kg]\n"), header: 2},
		"a row labelled Unit":          {text: below("Unit,,,tons\n"), header: 2},
		"types":                        {text: below("int,date,varchar(9),float\n"), header: 2},
		"the names in capitals":        {text: below("ID,DAY,ITEM,KG\n"), header: 2},
		"an underline":                 {text: below("--,---,----,--\n"), header: 2},
		"a total that is the only row": {text: ordersHeader + "Total,,,0\n", header: 1},
		"a total with no id":           {text: below("Total,,,120\n"), header: 2},
		"single dashes":                {text: below("-,-,-,-\n"), header: 2, doubts: "+1 by header to yes"},
		"dashes for no value": {text: below("--,--,--,--\n"), header: 1,
			doubts: "-1 by skip to 1 and header to yes"},
		"a record with one word": {text: below("9,2024-01-04,slag,lots\n"), header: 1},
		"further names":          {text: below("number,when,what,weight\n"), header: 2},
		"values withheld": {text: "item,kg,eur\nslag,secret,secret\n" + numbered("sand,%d,7\n", 6),
			header: 1, doubts: "-1 by skip to 1 and header to yes"},
		"different words for values": {text: "item,kg,eur\nkind,mass,price\n" + numbered("sand,%d,7\n", 6),
			header: 2, doubts: "+1 by header to yes"},
		"a survey's answers": {text: "id,start,end,drink,\n,,,Tea,Milk\n" + numbered("%d,10:00,10:05,Tea,\n",
			6), header: 2},
		"pandas's levels": {text: ",kg,kg\n,min,max\nitem,,\nsand,1,2\nlime,3,4\nclay,5,6\npeat,7,8\n",
			header: 3},
		"units with header yes": {
			text: below(",yyyy-mm-dd,,[kg]\n"), settings: dialect.Settings{Header: "yes"}, header: 1,
		},
		"an underline with header yes": {
			text: below("--,---,----,--\n"), settings: dialect.Settings{Header: "yes"}, header: 2,
		},
	})
}

func TestRowsAboveTheHeaderAreAPreamble(t *testing.T) {
	const summary = "site,trucks,tons\nNorth,4,12\nSouth,5,17\n\n"
	checkHeads(t, "t.csv", map[string]headCase{
		"a narrow title": {text: "Gate report\n" + orders, preamble: 1, header: 1},
		"a title with commas": {
			text: "Loads, by day, item, and weight\nNorth gate\n" + orders, preamble: 2, header: 1,
		},
		"padded titles": {text: "Gate report,,,\nJanuary,,,\n" + orders, preamble: 2, header: 1},
		"labels with values": {text: "Site,North\nMade,2024-02-01\n\n" + orders,
			preamble: 2, header: 1},
		"a long list of padded labels": {text: numbered("Key %d,on,,\n", 40) + orders, preamble: 40, header: 1},
		"padded labels beyond the rows first read": {text: numbered("Key %d,on,,\n", 100) + orders,
			preamble: 100, header: 1},
		"labels above bare records": {text: "Site,North\nMade,2024-02-01\n" + ordersRecords, preamble: 2},
		"a padded title above text": {
			text: "Staff,,\n\nname,city,team\nAnn,Oslo,red\nBo,Rome,blue\n", preamble: 1, header: 1,
		},
		"a Markdown fence": {text: "```csv\n" + orders, preamble: 1, header: 1},
		"a padded title with no gap": {text: "Staff,,\nname,city,team\nAnn,Oslo,red\nBo,Rome,blue\n",
			preamble: 1, header: 1},
		"one of two names may be missing": {text: "Staff,\nname,city\nAnn,Oslo\nBo,Rome\n",
			header: 1, doubts: "-1 by skip to 1 and header to yes"},
		"titles above a narrow header":       {text: "Gate report,,,\nid,day,item,kg\n" + numbered("%d,2024-01-05,sand,5,\n", 6), preamble: 1, header: 1},
		"a narrow table below wide metadata": {text: "Site,North,Gate,2\nBy,Ann,On,Monday\n\nitem,kg\n" + numbered("sand,%d\n", 3), preamble: 2, header: 1},
		"a header record":                    {text: "H,20240105,,\n" + numbered("D,%d,sand,5\n", 6), preamble: 1},
		"a short record is not a title":      {text: "7,2024-01-04\n" + ordersRecords},
		"skip is obeyed": {
			text: "a \"b\nc\n" + orders, settings: dialect.Settings{Skip: "2"}, preamble: 2, header: 1,
		},
		"a far smaller table": {
			text:     summary + ordersHeader + numbered("%d,2024-01-05,sand,5\n", 20),
			preamble: 3, header: 1, doubts: "+3 by skip to 0",
		},
		"a table of like size comes first": {
			text: summary + orders, header: 1, doubts: "-3 by skip to 4 and header to yes",
		},
	})
}

func TestTheScannerWatchesForCopiesOfARealHeader(t *testing.T) {
	for name, c := range map[string]struct {
		text     string
		settings dialect.Settings
		want     []string
	}{
		"each of its rows": {
			text: ordersHeader + "int,date,text,int\n" + ordersRecords,
			want: []string{"id,day,item,kg", "int,date,text,int"},
		},
		"Excel's sep line too":         {text: "sep=,\n" + orders, want: []string{"id,day,item,kg", "sep=,"}},
		"not if copies are to count":   {text: orders, settings: dialect.Settings{RepeatedHeaders: "count"}},
		"not a record set as a header": {text: ordersRecords, settings: dialect.Settings{Header: "yes"}},
		"not a common answer":          {text: "yes\nno\nyes\nyes\nno\nyes\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustDetect(t, "t.csv", c.text, c.settings).Syntax.UsedHeaderRows(); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheHeadOfAFileWithNoDelimiter(t *testing.T) {
	details := numbered("D000%d  SAND    00150\n", 9)
	checkHeads(t, "t.txt", map[string]headCase{
		"names above aligned numbers": {text: "id  item\n" + numbered("%d   sand\n", 4), header: 1},
		"names underlined by column":  {text: "Report\nname city\n---- ----\nAnn  Oslo\n", preamble: 1, header: 2},
		"one underlined column":       {text: "name\n----------\nAnn\nBo\n", header: 2},
		"a header record":             {text: "HLOADS 20240105     \n" + details, preamble: 1},
		"only detail records":         {text: details},
		"a list may have a name":      {text: "apples\npears\nplums\n", doubts: "-1 by header to yes"},
		"a numbered line with a name": {text: "01LOADS OF JANUARY   \n" + numbered("02000%d  SAND    00150\n", 9),
			doubts: "-1 by skip to 1"},
	})
}
