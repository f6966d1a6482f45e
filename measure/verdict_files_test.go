package measure

import (
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

func TestDelimitersAndQuotes(t *testing.T) {
	checkFiles(t, []fileCase{
		{"decimal commas.csv", "Artikel;Preis\nSchraube;1,50\nMutter;0,20\n", 2, ""},
		{"decimal commas, no header.csv", "1,5;2,5;3,25\n4,5;5,5;6,75\n7,1;8,2;9,3\n", 3, "no_header"},
		{"commas in every cell of a TSV.txt", "a,b\tc,d\n1,2\t3,4\n5,6\t7,8\n", 2, ""},
		{"lists of pipes.csv", "id,tags\n1,a|b|c\n2,d|e|f\n3,g|h|i\n", 3, ""},
		{"TPC-H.tbl", numbered(9, "%|Customer#00%|IVhz, ot,c,E|711.56|even, regular platelets|\n"), 9, "no_header"},
		{"Hive", numbered(5, "%\x01ann\x012024-01-0%\n"), 5, ""},
		{"Hive, all text", numbered(5, "Lee, Ann\x01a,b\x02c\x03d\x01Oslo\n"), 5, "ambiguous"},
		{"control bytes in a value.csv", "name,note\n" + numbered(30, "Ann,\"a\x01b\x01c\"\n"), 30, "header_assumed"},
		{"control bytes in every row.csv", numbered(5, "%,8=FIX\x0135=D\x01,5\n"), 5, "no_header"},
		{"a bar in every title.csv", numbered(5, "%,Home │ Acme,5\n"), 5, "no_header"},
		{"a tree.txt", "├── a\n│   ├── b\n│   ├── c\n│   └── d\n", 4, ""},
		{"Hive with quotes", numbered(5, "%\x01\"Ann\x01\\N\n%\x01Bob\"\x016\n"), 10, ""},
		{"carets.dat", "id^name\n1^Ann\n2^Bob\n", 2, ""},
		{"R write_table.txt", "\"x\" \"y\"\n\"1\" 1.5 \"a b\"\n\"2\" 2.5 \"c\"\n\"3\" 3.5 \"d\"\n", 3, ""},
		{"R, one record.txt", "\"x\" \"y\"\n\"1\" 1.5 \"a b\"\n", 1, ""},
		{"R, one column.txt", "\"x\"\n\"1\" 1.5\n", 1, ""},
		{"R, only text.txt", "\"x\" \"y\"\n\"Ann\" \"u\" \"v\"\n\"Bob\" \"w\" \"z\"\n", 2, "header_assumed"},
		{"R row names.tsv", "mpg\tcyl\nMazda\t21\t6\nDatsun\t22.8\t4\nHornet\t21.4\t6\n", 3, ""},
		{"spaces.dat", "t x y\n0.1 2 3\n0.2 4 5\n", 2, ""},
		{"single quotes.csv", "id,note\n1,'a, b'\n2,'two\nlines'\n3,'it''s'\n", 3, ""},
		{"leading apostrophes.csv", "zip,n\n'01234,1\n'02345,2\n'03456,3\n'04567,4\n", 4, ""},
		{"apostrophes in titles.csv", "id,song\n1,'Tis the season\n2,Plain\n3,Rockin'\n4,Other\n", 4, ""},
		{"backslashes.csv", "id,note\n1,\"4\\\", dry\"\n2,\"say \\\"hi\\\"\nagain\"\n3,x\n", 3, ""},
		{"Windows paths.csv", "id,dir,n\n1,\"C:\\a\\\",5\n2,\"C:\\b\\\",6\n3,\"D:\\\",7\n", 3, ""},
		{"a folder in a short last row.csv", "\"dir\",\"n\"\n\"x\",\"5\"\n\"data\\\"\n", 2, "ragged_rows"},
		{"padded.csv", "id, note, n\n1, \"a, b\", 5\n2, \"two\nlines\", 6\n", 2, ""},
		{"inch marks.csv", "id,item,n\n1,12\" pipe,5\n2,nail,6\n3,6\" pipe,7\n", 3, "stray_quotes"},
		{"leading quotes.tsv", "id\tnote\n1\t\"dry\n2\tok\n3\t\"Best\" sand\n4\t\"wet\n5\tok\n", 5, ""},
		{"quotes that pair by chance.tsv", "id\tnote\n1\t\"dry\n2\tok\n3\t12\"\n4\tok\n", 4, "ambiguous"},
		{"quoted line breaks.tsv", "id\tnote\tn\n1\t\"a\nb\"\t5\n2\tok\t6\n", 2, ""},
		{"pasted rows.csv", "id,note\n1,\"replaces:\n7,x\n8,y\"\n2,ok\n", 2, "ambiguous"},
		{"a quote that is text.csv", "id,note,n\n1,ok,5\n2,\"dry,6\n3,ok,7\n", 3, "unclosed_quote"},
		{"trailing delimiters.csv", "id,n,\n1,5,\n2,6,\n", 2, ""},
		{"trailing delimiters below the header only.csv", "id,n\n1,5,\n2,6,\n3,7,\n", 3, ""},
		{"trailing cells left out.csv", "id,a,b,c,d\n1,5,6,7\n2,5\n3,5\n4,5\n5,5\n", 5, "ragged_rows"},
		{"baskets.csv", "milk,bread\neggs\nmilk,tea,jam\ntea,jam\nrice,oil,salt,tea\n", 4, "header_assumed ragged_rows"},
		{"sep line.csv", "sep=|\na,b|n\nc,d|1\ne,f|2\n", 2, ""},
		{"quoted sep line.csv", "\"sep=;\"\nid;n\n1;2\n", 1, ""},
		{"empty rows.csv", "id,n\n1,5\n,\n\n  \n\"\",\"\"\n2,6\n,\n", 3, "empty_rows"},
		{"Ctrl-Z.csv", "id,n\n1,5\n\x1a", 1, ""},
		{"Ctrl-Z on a line.csv", "id,n\n1,5\n\x1a\n", 1, "footer"},
		{"NUL in a cell.csv", "id,name\n1,Ann\x00\n2,Bob\n", 2, ""},
		{"PAR1 as a name.csv", "PAR1,PAR2\n1,2\n", 1, ""},
		{"JSON in the first column.csv", "{\"a\":1};5\n{\"a\":2};6\n", 2, "no_header stray_quotes"},
	})
}

func TestHeaders(t *testing.T) {
	checkFiles(t, []fileCase{
		{"header only.csv", "id,name\n", 0, "header_assumed no_records"},
		{"one record.csv", "7,Ann,2024-01-05", 1, "no_header"},
		{"two rows.csv", "id,name\n7,Ann", 1, ""},
		{"all text.csv", "name,city\nAnn,Oslo\nBob,Rome\n", 2, "header_assumed"},
		{"numbered names.csv", "col1,col2\nval1,val2\nval3,val4\n", 2, "header_assumed"},
		{"years.csv", "country,2019,2020,2021\nPeru,15,17,19\nChad,3,4,5\n", 2, "ambiguous"},
		{"only years.csv", "2019,2020,2021\n1.5,2.5,3.5\n4.5,5.5,6.5\n", 2, "ambiguous"},
		{"years as values.csv", "Ann,1990,2012\nBob,1985,2007\nCy,1971,1993\n", 3, "no_header"},
		{"dates as names.csv", "region,2024-01-01,2024-02-01\nNorth,5,6\nSouth,7,8\n", 2, ""},
		{"pandas index.csv", ",a,b\n0,x,y\n1,z,w\n", 2, "header_assumed"},
		{"pandas with blank lines.csv", ",city,kind\n\nAnn,Oslo,a\n\nBob,Rome,b\n\nCy,Bern,c\n\n", 3, "header_assumed"},
		{"pandas numbered columns.csv", ",0,1,2\n0,0.5,0.25,0.1\n1,0.7,0.35,0.2\n", 2, "ambiguous"},
		{"a pandas series.csv", ",0\n0,1.5\n1,2.5\n", 2, "ambiguous"},
		{"pandas levels.csv", ",a,a,b\n,x,y,x\n0,1.5,2.5,3\n1,1.5,2.5,4\n", 2, "header_levels"},
		{"pandas levels and an index.csv", ",price,qty\n,mean,sum\ncity,,\nOslo,1.5,2\nRome,2.5,3\n", 2, "header_levels"},
		{"pandas named levels.csv", "Price,Close,High\nTicker,ABC,ABC\nDate,,\n2024-01-05,1.5,2.5\n2024-01-06,1.5,2.5\n", 2, "header_levels"},
		{"pandas with an index of two.csv", ",,v\na,x,red\nb,y,blue\nc,z,green\n", 3, "header_assumed"},
		{"pandas with a missing first value.csv", ",price,qty\nBern,,\nOslo,1.5,2\nRome,2.5,3\n", 3, ""},
		{"counting rows.csv", "1,2,3\n4,5,6\n7,8,9\n", 3, "no_header"},
		{"nulls in the first record.csv", "1,NA,\\N,x\n2,5.5,7,y\n3,6.5,8,z\n", 3, "no_header"},
		{"a word in the first record.csv", "1,unknown,2024-01-05,3.5\n2,40,2024-01-06,4.5\n3,41,2024-01-07,5.5\n", 3, "ambiguous"},
		{"addresses.csv", "ann@example.com,Ann\nbob@example.com,Bob\ncy@example.com,Cy\n", 3, "no_header"},
		{"codes.csv", "SKU-1001,red\nSKU-1002,blue\nSKU-1003,green\n", 3, "no_header"},
		{"month names.csv", "5 Jan 2024,rent\n12 Feb 2024,food\n3 Mar 2024,fuel\n", 3, "no_header"},
		{"money.csv", "rent,\"$1,200.00\"\nfood,($35.10)\nfuel,€40\n", 3, "no_header"},
		{"units.csv", "time,temp,rain\ns,C,mm\n1,20.5,0\n2,20.7,1\n", 3, "units_row"},
		{"a name over two lines.csv", "id,\"net\nweight\"\n1,5\n2,6\n", 2, ""},
		{"hash as a name.csv", "#,name\n1,Ann\n2,Bob\n", 2, ""},
		{"NumPy.csv", "# x,y\n1.0e+00,2.0e+00\n3.0e+00,4.0e+00\n", 2, ""},
		{"variants.vcf", "##fileformat=VCFv4.2\n##source=x\n#CHROM\tPOS\tREF\nchr1\t100\tA\nchr1\t200\tG\n", 2, "preamble"},
		{"wide.csv", numbered(20000, "name %,") + "z\n" + strings.Repeat(numbered(20000, "%,")+"0\n", 3), 3, ""},
	})
}

func TestAHeaderThatIsSetHasOneLevel(t *testing.T) {
	if got := weighText(t, "t.csv", ",a,b\n,none,none\n1,2.5,3\n2,2.5,4\n", dialect.Settings{Header: "yes"}); got.Records != 3 {
		t.Errorf("got %s, want 3 records", describeCount(got))
	}
}

func TestOneColumn(t *testing.T) {
	checkFiles(t, []fileCase{
		{"numbers.csv", "1\n2\n3\n", 3, "no_header"},
		{"named numbers.txt", "id\n1\n2\n3\n", 3, ""},
		{"names.csv", "name\nAnn\nBob\n", 2, "header_assumed"},
		{"surname first.csv", "name\nLee, Ann\nRay, Bob\nOrr, Cy\n", 3, "header_assumed"},
		{"decimal commas.csv", "amount\n12,5\n13,75\n9,1\n", 3, ""},
		{"late semicolons.csv", "id\n" + numbered(9, "10%\n") + "7;8\n9;10\n", 11, ""},
		{"an early semicolon.csv", "id\n6\n7;8\n" + numbered(9, "10%\n"), 11, ""},
		{"late commas.csv", "name\nAnn\nLee,Bob\nOrr,Cy\n", 3, "header_assumed"},
		{"blanks.csv", "id\n1\n\n2\n", 2, "blank_values"},
		{"a blank at the end.csv", "id\n1\n2\n\n", 2, ""},
		{"quoted lines.csv", "note\n\"a\nb\"\n\"c\"\nd\n", 3, "header_assumed"},
		{"a title.csv", "Open orders\n\nid\n1\n2\n3\n", 3, "preamble"},
		{"psql.csv", "id\n1\n2\n(2 rows)\n", 2, ""},
		{"hashtags.csv", "tag\n#go\n#csv\nplain\n", 3, "header_assumed"},
		{"times.csv", "at\n10:00:00\n11:30:00\n12:45:00\n", 3, ""},
		{"addresses.txt", "email\nann@example.com\nbob@example.com\n", 2, ""},
	})
}

func TestAboveAndBelowTheTable(t *testing.T) {
	const header, rows = "id,day,name,amount\n", "1,2024-01-05,Ann,3.5\n2,2024-01-06,Bob,4.5\n3,2024-01-07,Cy,5.5\n"
	const table = header + rows
	page := "\n        ID NAME\n---------- ----------\n" + numbered(11, "         % Ann\n")
	checkFiles(t, []fileCase{
		{"titles.csv", "Sales\nNorth, all shops\n\n" + table, 3, "preamble"},
		{"a title of the table's shape.csv", "Run on Friday, 5 January, 2024, by Ann\n\n" + table, 3, "preamble"},
		{"a title of the table's shape among others.csv", "Sales\nNorth, all shops\nRun today\nname,city\nAnn,Oslo\n", 1, "preamble header_assumed"},
		{"metadata of the table's shape.csv", "Account,12\nFrom,2024-01-01\nTo,2024-02-01\n\nname,n\nAnn,5\n", 5, "ambiguous no_header"},
		{"a title and no header.csv", "Sales for January\n" + rows, 3, "preamble no_header"},
		{"a title above text.csv", "Staff list\nname,city,team\nAnn,Oslo,red\nBob,Rome,blue\n", 2, "preamble header_assumed"},
		{"a padded title.csv", "Sales,,,\n,,,\n" + table, 3, "preamble"},
		{"a padded title above text.csv", "Staff,,\nname,city,team\nAnn,Oslo,red\nBob,Rome,blue\n", 2, "preamble header_assumed"},
		{"a quoted gap.csv", "\"Sales\",\"\",\"\",\"\"\n\"\",\"\",\"\",\"\"\n" + table, 3, "preamble"},
		{"a title above rows that end in a delimiter.csv", "Sales,,,\n,,,\n" + header + strings.ReplaceAll(rows, "\n", ",\n"), 3, "preamble"},
		{"one column in a code fence.csv", "```csv\nid\n1\n2\n```\n", 2, "preamble footer"},
		{"a padded year.csv", "2024,,,\n,,,\n" + table, 3, "preamble"},
		{"a padded title above years.csv", "Sales,,\ncountry,2019,2020\nPeru,1.5,2.5\n", 1, "ambiguous preamble"},
		{"a title padded past the table.csv", "Staff,,,,,\n,,,,,\nname,age,,,,\nAnn,31,,,,\nBob,32,,,,\n", 2, "preamble"},
		{"a padded label and value.csv", "Account,12,\n,,\nid,name,n\n1,Ann,5\n2,Bob,6\n", 2, "preamble"},
		{"padded metadata.csv", "Account,12,\nFrom,2024-01-01,\n,,\nid,name,n\n1,Ann,5\n2,Bob,6\n", 4, "ambiguous empty_rows"},
		{"a header with one name.csv", "name,,\nAnn,Oslo,red\nBob,Rome,red\nCy,Oslo,blue\n", 3, "header_assumed"},
		{"one name above a full row.csv", "name,,,\nAnn,left,in,May\nBob,,,\nCy,,,\n", 3, "header_assumed"},
		{"a first record with one cell.csv", "7,,,\n" + rows, 4, "no_header"},
		{"group names.csv", "Order,,Buyer,\n" + table, 3, "preamble"},
		{"padded titles.csv", "Sales,,,\nNorth,,,\n,,,\n" + table, 5, "ambiguous empty_rows"},
		{"a bank.csv", "Konto:;DE12 3456;\nVon:;01.01.2024;\nBis:;31.01.2024;\nSaldo:;1.234,56;\nInhaber:;Ann;\nArt:;Giro;\n\n" +
			"Tag;Wert;Text;Name;Betrag;Währung;Ref\n02.01.2024;02.01.2024;Miete;Bob;-800,00;EUR;a\n", 1, "preamble"},
		{"a logger.csv", numbered(40, "Setting %,on\n") + "time,a,b,c\n" + numbered(30, "%,1.5,2.5,3.5\n"), 30, "preamble"},
		{"a station.csv", "Source,Site,Lat,Lon,Zone,Height\nNSRDB,7,59.9,10.7,1,23\n" + table, 3, "preamble"},
		{"ragged first records.csv", "1,2\n2,2\n" + numbered(6, "%,2,3,4,5,6\n"), 8, "no_header ragged_rows"},
		{"two tables.csv", table + "\n" + "a,b,c,d,e,f,g,h,i\n" + numbered(5, "%,2,3,4,5,6,7,8,9\n"), 9, "ragged_rows"},
		{"comments.csv", "# made by,\"hand\n" + table + "# one more\n4,2024-01-08,Di,6\n# end\n", 4, "comment_lines"},
		{"slashes.csv", "// v2\n" + table + "// paused\n4,2024-01-08,Di,6\n", 4, "comment_lines"},
		{"colours.csv", "hex,n\n#ff0000,1\n#00ff00,2\nnone,3\n", 3, ""},
		{"a comment above colours.csv", "# palette\nhex,n\n#ff0000,1\n#00ff00,2\nnone,3\n", 3, "preamble"},
		{"an error in the first column.csv", "id,n\n1,5\n#N/A,6\n3,7\n", 3, ""},
		{"many comments.csv", numbered(9000, "# setting number %\n") + table, 3, ""},
		{"a code fence.csv", "```csv\n" + table + "```\n", 3, "preamble footer"},
		{"sqlcmd.csv", header + "--,---,----,------\n" + rows + "\n(3 rows affected)\n\nCompletion time: 2024-01-05T10:00:00\n", 3, ""},
		{"no rows.csv", header + "\n(0 rows affected)\n", 0, "header_assumed no_records"},
		{"psql.txt", " id | name \n----+------\n  1 | Ann\n  2 | Bob\n(2 rows)\n\n", 2, ""},
		{"mysql.txt", "+----+------+\n| id | name |\n+----+------+\n|  1 | Ann  |\n|  2 | Bob  |\n+----+------+\n2 rows in set (0.00 sec)\n",
			2, "preamble"},
		{"psql, one column.txt", " name \n------\n Ann\n Bob\n(2 rows)\n\n", 2, ""},
		{"sqlcmd, one column.txt", "name      \n----------\nAnn       \nBob       \n\n(2 rows affected)\n", 2, ""},
		{"a heading.txt", "Notes\n-----\nBuy sand and salt today\nCall Ann\n", 4, ""},
		{"boxes.txt", "┌────┬─────┐\n│ id │ who │\n├────┼─────┤\n│ 1  │ Ann │\n│ 2  │ Bob │\n└────┴─────┘\n", 2, "preamble footer"},
		{"more borders than rows.txt", "+---+----+\n| id|name|\n+---+----+\n|  1| Ann|\n+---+----+\n", 1, "preamble footer"},
		{"a spool.lst", "SQL> select * from t;\n" + page + "\n11 rows selected.\n\nSQL> spool off\n", 11, "preamble"},
		{"a spool of pages.lst", strings.Repeat(page, 2000) + "\n22000 rows selected.\n", 22000, "page_headings"},
		{"values that start with their name.lst", strings.Repeat("\nSKU\n----------\nSKU-1\nSKU-2\nA\n", 3), 9, "page_headings"},
		{"Markdown.md", "| id | name |\n|---|---|\n| 1 | Ann |\n| 2 | Bob |\n", 2, ""},
		{"sqlplus.csv", "\n" + table + "\n3 rows selected.\n\n", 3, ""},
		{"a wrong count.csv", table + "(1,204 rows affected)\n", 3, "footer_mismatch"},
		{"a stated count.csv", table + "Total records: 3", 3, ""},
		{"a trailer.dat", "HDR|20240105\n" + numbered(4, "D|%|Ann|3.5|x\n") + "TRL|000004\n", 4, "preamble no_header"},
		{"a trailer that counts lines.dat", "H|20240105\n" + numbered(4, "D|%|Ann|3.5|x\n") + "T|6\n", 4, "preamble no_header"},
		{"notes.csv", table + "\nFigures are provisional\n\"Source: our books, 2024\"\n", 3, "footer"},
		{"more notes than rows.csv", "name,n\nAnn,5\nBob,6\n\n\nPipeline\n\"Copyright Acme, Inc.\"\nConfidential\nBy Ann\nAcme\n", 2, "footer"},
		{"padded notes.csv", table + ",,,\nSource: our books,,,\nNote: provisional,,,\n", 5, "empty_rows totals_row"},
		{"totals.csv", table + "Total,,,13.5\n", 4, "totals_row"},
		{"a short last row.csv", table + "4\n", 4, "ragged_rows"},
		{"a short last row after a blank.csv", table + "\n4,2024-01-08\n", 4, "ragged_rows"},
		{"a short last row of text.csv", "name,city,n\nAnn,Oslo,1\nBob,Rome,2\nCy van Orr\n", 3, "ragged_rows"},
		{"a cut in the last row.csv", table + "4,2024-0", 4, "ragged_rows last_row_unfinished"},
		{"a footer inside quotes.csv", "id,note\n1,a\n2,\"pasted:\n\n(7 rows)\nSource: x\"\n", 2, ""},
	})
}

func TestTitlesAndNotesThatStayRecordsAreNamed(t *testing.T) {
	const typed, text = "id,name,n\n1,Ann,5\n2,Bob,6\n3,Cy,7\n", "name,city,kind\nAnn,Oslo,a\nBob,Rome,b\nCy,Bern,a\n"
	for _, c := range []struct {
		text, code, setting string
		lines               []int64
	}{
		{"Sales,,\nNorth,,\n,,\n" + typed, "ambiguous", "skip to 3", []int64{1, 2}},
		{typed + ",,\nProvisional,,\nAll figures in EUR,,\n\n", "totals_row", "skip-footer to 3", []int64{6, 7}},
		{typed + "Total,,18\n,,\n1) Annex,,\n", "totals_row", "skip-footer to 3", []int64{5, 7}},
		{text + ",,\nIn EUR,,\nAcme Ltd,,\n", "totals_row", "skip-footer to 2", []int64{6, 7}},
		{text + "Source: us,,\nAcme Ltd,,\n", "totals_row", "skip-footer to 2", []int64{5, 6}},
	} {
		f := findingOf(t, weighText(t, "t.csv", c.text, dialect.Settings{}), c.code)
		if !slices.Equal(f.Lines, c.lines) || !strings.Contains(f.Message, c.setting) {
			t.Errorf("%q: got %+v, want lines %v and %q", c.text, f, c.lines, c.setting)
		}
	}
	checkFiles(t, []fileCase{{"sparse last records.csv", text + "Di,,\nEd,,\n", 5, "header_assumed"}})
}

func TestKindsWithoutQuoting(t *testing.T) {
	checkFiles(t, []fileCase{
		{"artist", "1\t\"Weird\t\\N\n2\tBob\t5\n3\tsay \"hi\"\t\\N\n", 3, ""},
		{"no nulls", "1\t\"Weird\t4\n2\tBob\t5\n3\tCy\"\t6\n", 3, ""},
		{"empty rows", "1\t\\N\n2\tBob\n\t\n", 3, "empty_rows"},
		{"all text", "en\tEnglish\nde\tGerman\nfr\tFrench\n", 3, "ambiguous"},
		{"named columns", "id\tname\n1\tAnn\n2\tBob\n", 2, ""},
		{"marker.dat", "a\tb\n\t\nc\td\n\\.\n\n", 3, ""},
		{"one column", "a\n\n\\N\nb\n", 4, ""},
		{"a header and nulls.tsv", "id\ttitle\tyear\ntt0001\t\"Giliap\t\\N\ntt0002\tSo\t1975\ntt0003\tLo\t1976\n", 3, ""},
		{"events.jsonl", "{\"a\":\"x,\\\"y\"}\n\n{\"a\":2}\n{\"a\":3}", 3, ""},
		{"events.json", "{\"a\":1}\n{\"a\":2}\n", 2, ""},
		{"arrays", "[1,\"a\"]\n[2,\"b\"]\n", 2, ""},
		{"one.jsonl", "{\"a\":[1,2]}\n", 1, ""},
		{"response", "{\"a\":[1,2]}\n", 1, "single_object"},
		{"python.log", numbered(9, "2024-01-05 10:00:0%,123 INFO started \"job %\n"), 9, ""},
		{"python.txt", numbered(9, "2024-01-05 10:00:0%,123 INFO started job\n"), 9, "no_header"},
		{"access_log", numbered(9, "10.0.0.% - - [05/Jan/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5 \"-\" \"Mozilla (KHTML, like Gecko)\"\n"), 9, ""},
		{"iis.log", "#Software: IIS\n#Fields: date time ip\n" + numbered(3, "2024-01-05 10:00:0% 10.0.0.1\n"), 3, "comment_lines"},
		{"gnuplot.dat", "# x y\n# run 2\n1.0 2.0\n-3.0 4.0\n5.0 6.0\n", 3, "comment_lines"},
		{"headings.md", "# Plan\nWe start on Monday.\n1. Load it\n", 3, ""},
		{"syslog", numbered(9, "Jan  5 10:00:0% host cron[%]: job done\n"), 9, ""},
		{"brackets.txt", "[2024-01-05 10:00] up\n[2024-01-05 10:01] down\n", 2, ""},
		{"prose.txt", "It was late, and the yard was shut.\n\n\"Who goes there,\nasked the guard.\nNobody, it seemed, had come.\n# 2\n", 5, ""},
		{"verse.txt", "The rain came down, the river rose,\nThe bridge held fast, the gate was shut,\nWe waited there, and no one spoke.\n", 3, ""},
		{"words.txt", "apple\npear\nplum\n", 3, "ambiguous"},
		{"passwd", "root:x:0:0:root:/root:/bin/sh\nbin:x:1:1:bin:/bin:/bin/false\nlp:x:7:7:lp:/var:/bin/false\n", 3, ""},
		{"fixed.txt", "001Lee, Ann      12.50\n002Ray, Bob       7.25\n003Orr, Cy      100.00\n\x1a", 3, ""},
		{"fixed with names.txt", "ID  NAME    AMOUNT\n1   Ann Lee   12.5\n2   Bob       7.25\n", 2, ""},
		{"sqlcmd.rpt", "name       city\n---------- -----\nAnn        Oslo\nBob        Rome\n\n(2 rows affected)\n", 2, ""},
		{"blank lines.csv", "\n\n", 0, "no_records"},
	})
}
