package text_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// outfile is seven rows as MariaDB 10.11 writes them with SELECT ... INTO OUTFILE.
const outfile = "1\tplain\t5\tx\n2\ttwo\\\nlines\t\\N\ty\n3\tweb\r\\\nform\r\\\n\r\\\nend\t7\tends\\\n\n" +
	"4\ta\\\tb, c|d\t8\tC:\\\\dir\\\\\n5\tlone\rcr\t9\tcrend\r\n6\t\"quoted\" 12\"\t1\t\"open\n7\tnul\\0x\t2\t\\\n\\\n\n"

func TestEscapedText(t *testing.T) {
	plain := numbered(farRows, "%\tplain words\t5\tx\n")
	for _, c := range []fileCase{
		{"outfile.txt", outfile, 7, ""},
		{"late.txt", plain + outfile, farRows + 7, "no_header"},
		{"late, in a dump.txt", "0\tx\t\\N\ty\n" + plain + outfile + plain, 2*farRows + 8, ""},
		{"late, with a header.csv", longTable(",", "1,5,a\\, b\n2,5,c\\\nd\n"), farRows + 2, "ambiguous"},
		{"bare CRs in a dump.txt", "0\tx\t\\N\ty\n" + plain + "1\ta\rb\t5\tx\n", farRows + 2, ""},
		{"a bare CR and no escape.csv", longTable(",", "1,a\rb,5\n"), farRows + 1, "row_end"},
		{"mysql --batch.tsv", "id\tnote\tn\n" + numbered(5, "%\tweb\r\\nform\r\\n\r\\nend\tNULL\n"), 5, ""},
		{"Redshift_0000_part_00", "1|a\\|b|5\n2|web\\\r\\\nform|6\n3|x|7\n", 3, "ambiguous no_header"},
		{"mostly continuations.txt", numbered(50, "%\t"+strings.Repeat("Dear all, hello\\\n", 9)+"Ann\t\\N\n"), 50, ""},
		{"a footer in a value.txt", "1\t\\N\ta\\\nb\n2\t5\tpasted:\\\n\\\n(7 rows)\n", 2, ""},
		{"one column.txt", "a\\\nb\n\\N\nc\n", 3, ""},
		{"escaped, then a ragged row.tsv", "id\tnote\tn\n1\ta\\\nb\t5\n2\tx\t6\n3\ty\n4\tz\t7\n", 4, "ambiguous ragged_rows"},
		{"too many to be chance.csv", "id,note,n\n" + numbered(5, "%,x,5\n%,y,6\n%,Flat\\\n7,5\n"), 15, ""},
	} {
		for i, got := range []weight.FileCount{weighText(t, c.name, c.text, dialect.Settings{}), weighPipe(t, c.text)} {
			if got.Weight == nil || got.Records != c.records || i == 0 && findingCodes(got) != c.findings {
				t.Errorf("%s: got %s, want %d records [%s]", c.name, describeCount(got), c.records, c.findings)
			}
		}
	}
	checkFiles(t, []fileCase{
		{"any line ending.csv", "id,note,n\n1,a\\, b,5\n2,two\\\nlines,6\n3,x,7\n", 3, "ambiguous"},
		{"with a ragged row.csv", "id,note,n\n1,a\\, b,5\n2,x\n3,y,6\n4,z,7\n", 4, "ragged_rows"},
		{"any line ending, late.csv", longTable(",", "1,two\\\nparts,6\n"), farRows + 1, "ambiguous"},
	})
	for size := range int64(len(outfile)) {
		if got := weighFile(t, "t.txt", fileOf(outfile), dialect.Settings{}, size); got.Records != 7 || got.OtherLines.Continuation != 11 {
			t.Fatalf("in chunks of %d: %s", size, describeCount(got))
		}
	}
}

func TestBackslashesThatEscapeNothing(t *testing.T) {
	checkFiles(t, []fileCase{
		{"folders last.tsv", "id\tdir\n1\tC:\\dir\\\n2\tC:\\temp\\new\\\n3\tD:\\\n", 3, ""},
		{"folders first.tsv", "dir\tn\nC:\\dir\\\t1\nD:\\\t2\n", 2, ""},
		{"drives.csv", "id,drive\n1,C:\\\n2,D:\\\n3,E:\\\n", 3, ""},
		{"drives and no header.csv", "1,C:\\\n2,none\n3,D:\\\n4,none\n", 4, "no_header"},
		{"drives that would pair up.csv", "1,C:\\,C:\\\n2,C:\\,x\n3,,none\n4,none,x\n5,,none\n", 5, "no_header"},
		{"a folder above a short row.csv", "id,dir\n1,x\n2,C:\\temp\\\n3\n4,y\n", 4, "ragged_rows"},
		{"drives between gaps.csv", "drive;n\n;1\n;5\n\nD:\\;2\n\nC:\\;4\n", 4, ""},
		{"a drive on the last line.csv", "id,drive\n1,none\n2,none\n3,E:\\\n", 3, ""},
		{"drives and a ragged row.tsv", "id\tn\tdrive\n1\t5\tC:\\\n2\t5\tD:\\\n3\t5\n4\t5\tx\n", 4, "ragged_rows"},
		{"late folders and a ragged row.tsv", longTable("\t", "1\t5\tC:\\dir\\\n2\t5\tx\n3\t5\n4\t5\tx\n"), farRows + 4, "ragged_rows"},
		{"one column of folders.csv", "dir\nC:\\\nD:\\\nE:\\\n", 3, "header_assumed"},
		{"COPY text", "1\tC:\\\\dir\\\\\t\\N\n2\ta\\nb\tC:\\\\\n3\tx\ty\n\\.\n", 3, ""},
		{"script.sh", "cc -o a \\\n  a.c \\\n  b.c -lm -lz -O2\n", 3, ""},
	})
}

func TestAShortRowThatCompletesTheLineAboveIsAmbiguous(t *testing.T) {
	for _, c := range []struct {
		name, text     string
		records, other int64
	}{
		{"a drive", "name,drive\nAnn,none\nBob,C:\\\nCy\nDi,none\n", 4, 3},
		{"a folder above an id", "id,dir,n\n1,x,5\n2,data\\\n3,y\n4,z,6\n", 4, 3},
		{"the same in a long file", "id,dir,n\n2,data\\\n3,y\n" + numbered(farRows, "%,z,6\n"), farRows + 2, farRows + 1},
		{"a value that goes on", "id,note,n\n1,x,5\n2,dear\\\nAnn,7\n4,z,6\n", 3, 4},
		{"the same above many rows", "id,note,n\n2,dear\\\nAnn,7\n" + numbered(farRows, "%,z,6\n"), farRows + 1, farRows + 2},
		{"the same below them", longTable(",", "2,dear\\\nAnn,7\n4,z,6\n"), farRows + 2, farRows + 3},
	} {
		both := fmt.Sprintf("is %d as read, but %d if", c.records, c.other)
		for _, got := range []weight.FileCount{weighText(t, "t.csv", c.text, dialect.Settings{}), weighPipe(t, c.text)} {
			if doubt := findingOf(t, got, weight.Ambiguous); got.Records != c.records || !strings.Contains(doubt.Message, both) {
				t.Errorf("%s: got %s and %q, want %q", c.name, describeCount(got), doubt.Message, both)
			}
		}
	}
}

func TestEscapedTextBySetting(t *testing.T) {
	type settings = dialect.Settings
	for _, c := range []struct {
		settings settings
		text     string
		records  int64
	}{
		{settings{Escape: "none"}, "1\ta\\\nb\t\\N\n2\tx\t5\n3\ty\t6\n", 4},
		{settings{Escape: "backslash"}, outfile, 7},
		{settings{Kind: "pgtext", Escape: "backslash"}, "a\\\nb\nc\n", 2},
		{settings{Quote: "none", Escape: "backslash", Header: "no"}, "a\\\nb\nc\n", 2},
		{settings{Delimiter: "||"}, "1||a\\||b||5\n2||c\\\nd||6\n", 2},
	} {
		if got := weighText(t, "t.txt", c.text, c.settings); got.Weight == nil || got.Records != c.records || hasFindingCode(got.Findings, "ragged_rows") != (c.records == 4) {
			t.Errorf("%+v on %q: got %s, want %d", c.settings, c.text, describeCount(got), c.records)
		}
	}
	if got := weighText(t, "t.txt", outfile[:len(outfile)-1], settings{}); got.Status != storage.StatusCutOff || !strings.Contains(got.Error, "escaped line break") {
		t.Errorf("cut after an escape: %s", describeCount(got))
	}
}

func TestARandomEscapedTable(t *testing.T) {
	for seed := range uint64(1000) {
		w := tableWriter{Rand: rand.New(rand.NewPCG(seed, 1))}
		w.delimiter = w.pick("\t", "\t", ",", "|")
		escape := strings.NewReplacer(`\`, `\\`, "\n", "\\\n", w.delimiter, `\`+w.delimiter)
		records, columns, text := 4+w.IntN(40), 2+w.IntN(5), ""
		for range records {
			text += w.cell(0)
			for range columns - 1 {
				text += w.delimiter + w.pick(`\N`, escape.Replace(w.cell(3)+w.pick("", "", "", "\r\nmore", "\n", `C:\a\`, `"`, "\tx")))
			}
			text += "\n"
		}
		if got := weighText(t, "t.txt", text, dialect.Settings{}); got.Weight == nil || got.Records != int64(records) {
			t.Errorf("seed %d: got %s, want %d records in %.300q", seed, describeCount(got), records, text)
		}
	}
}
