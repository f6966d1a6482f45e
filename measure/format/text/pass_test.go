package text_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/detect"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// farRows is enough rows to outrun both the sample and a worker's buffer.
const farRows = 40000

func longTable(delimiter, end string) string {
	return strings.ReplaceAll("id,n,note\n"+numbered(farRows, "%,5,plain words\n"), ",", delimiter) + end
}

func TestEvidenceAfterTheSample(t *testing.T) {
	checkFiles(t, []fileCase{
		{"a line break.csv", longTable(",", "1,5,\"a\nb\"\n"), farRows + 1, ""},
		{"a line break.tsv", longTable("\t", "1\t5\t\"a\nb\"\n"), farRows + 1, ""},
		{"a backslash.csv", longTable(",", "1,5,\"4\\\", dry\nand clean\"\n2,5,x\n"), farRows + 2, ""},
		{"a backslash that swallows rows.csv", longTable(",", "1,5,\"4\\\"\"\n2,5,x\n3,5,\"y\"\n"), farRows + 3, ""},
		{"padding.csv", longTable(",", "1,5, \"a\nb\"\n"), farRows + 1, ""},
		{"leading quotes.tsv", longTable("\t", "1\t5\t\"dry\n2\t5\tx\n3\t5\t\"wet\n"), farRows + 3, ""},
		{"quotes that pair by chance.tsv", longTable("\t", "1\t5\t\"dry\n2\t5\tx\n3\t5\t12\"\n"), farRows + 3, "ambiguous"},
		{"one leading quote.tsv", longTable("\t", "1\t5\t\"dry\n2\t5\tx"), farRows + 2, "unclosed_quote"},
		{"a line break in what looked like COPY text", numbered(farRows, "%\tplain words\t5\n") + "1\t\"a\nb\"\t5\n", farRows + 1, ""},
		{"a comment.csv", longTable(",", "# paused\n1,5,x\n"), farRows + 1, "comment_lines"},
		{"a comment with a quote.csv", longTable(",", "# at,\"noon\n1,5,x\n2,5,x\n"), farRows + 2, "comment_lines"},
		{"a row that starts with a hash.csv", longTable(",", "#1,5,x\n2,5,x\n"), farRows + 2, ""},
		{"a ragged row.csv", longTable(",", "1,5\n2,5,x\n"), farRows + 2, "ragged_rows"},
		{"a footer.csv", longTable(",", "\n(40,000 rows affected)\n"), farRows, ""},
		{"no reading fits.csv", longTable(",", "1,5,\"dry\n2,5\n3,5,\"wet\n"), farRows + 1, "ambiguous text_after_quote"},
	})
}

func TestAPipeOverrulesItsSampleAsAFileDoes(t *testing.T) {
	for _, text := range []string{
		longTable("\t", "1\t5\t\"dry\n2\t5\t\"wet\n"),
		longTable("\t", "1\t5\t\"dry\nclean\"\n2\t5\tx\n"),
		longTable(",", "1,5,\"4\\\", dry\nclean\"\n2,5,x\n"),
		longTable(",", "1,5, \"dry,\nclean\"\n2,5,x\n"),
		longTable(",", "# paused\n1,5,x\n2,5,x\n"),
	} {
		if got := weighPipe(t, text); got.Weight == nil || got.Records != farRows+2 {
			t.Errorf("ending in %q: %s", text[len(text)-30:], describeCount(got))
		}
	}
	for _, end := range []string{"1,5,\"a\nb\"\n", "1,5\n", "1,5,12\" pipe\n", "1,5,x\n(40001 rows)\n"} {
		if got := weighPipe(t, longTable(",", end)); got.Weight == nil || got.Records != farRows+1 {
			t.Errorf("ending in %q: %s", end, describeCount(got))
		}
	}
}

func TestAnOrdinaryFileIsScannedOnce(t *testing.T) {
	for name, rows := range map[string]string{
		"clean.csv":        "%,5,plain\n",
		"multi-line.csv":   "%,5,\"two\nlines\"\n",
		"multi-line.tsv":   "%\t5\t\"two\nlines\"\n",
		"ragged.csv":       "%,5,a\n%,5,b\n%,5\n",
		"strays.csv":       "%,12\" pipe,\"two\nlines\"\n",
		"everything.csv":   "%,12\" pipe,\"two\nlines\"\n%,5,a\n%,5\n",
		"inch marks.tsv":   "%\t5\t12\" pipe\n",
		"open quotes.tsv":  "%\t5\t\"dry\n",
		"with comment.csv": "%,5,a\n# paused\n",
	} {
		file := fileOf(numbered(3*farRows, rows))
		// In one chunk, no seam is read twice.
		got := weighFile(t, name, file, dialect.Settings{}, file.Size)
		if read := file.Read.Load(); got.Weight == nil || read > file.Size+2*detect.HeadBytes {
			t.Errorf("%s: read %d bytes of %d: %s", name, read, file.Size, describeCount(got))
		}
	}
}

func TestRefusals(t *testing.T) {
	nuls := strings.Repeat("\x00", 20000)
	for _, c := range []struct {
		name, text string
		status     storage.Status
		cause      string
	}{
		{"cut.csv", "id,note\n1,a\n2,\"gra", storage.StatusCutOff, "line 3"},
		{"cut in the header.csv", "id,\"no", storage.StatusCutOff, "line 1"},
		{"cut.tsv", "id\tnote\n1\t\"a\"\n2\t\"b\n3\tc", storage.StatusCutOff, "line 3"},
		{"cut in prose.csv", "id,note\n1,a\n2,\"first of all\nand then some more\nand more of it\n", storage.StatusCutOff, "line 3"},
		{"cut far down.csv", "Title\n" + longTable(",", "1,5,\"gra"), storage.StatusCutOff, "line 40003"},
		{"cut.jsonl", "{\"a\":1}\n{\"a\":{\"b\":2}", storage.StatusCutOff, "JSON"},
		{"preallocated.csv", "id,n\n1,5\n2," + nuls[:100], storage.StatusCutOff, "NUL"},
		{"preallocated far down.csv", longTable(",", nuls), storage.StatusCutOff, "NUL"},
		{"a hole.csv", "id,n\n1,5\n" + nuls + "2,6\n", storage.StatusCutOff, "NUL"},
		{"never written.csv", nuls, storage.StatusCutOff, "NUL"},
		{"table.arrow", "ARROW1\x00\x00abc\n", storage.StatusUnsupported, "Arrow"},
		{"program", "\x7fELF\x02\x01\x01\x00\x00\x00\x03\x00>\x00\x04\x05\x06\n", storage.StatusUnsupported, "binary"},
		{"little-endian.csv", "i\x00d\x00\n\x001\x00\n\x00", storage.StatusUnsupported, "UTF-16"},
		{"big-endian.csv", "\x00i\x00d\x00\n\x001\x00\n", storage.StatusUnsupported, "UTF-16"},
		{"error page.csv", "<!DOCTYPE html>\n<html>Not found</html>\n", storage.StatusUnsupported, "HTML"},
	} {
		if got := weighText(t, c.name, c.text, dialect.Settings{}); got.Status != c.status || !strings.Contains(got.Error, c.cause) {
			t.Errorf("%s: got %s, want %s naming %s", c.name, describeCount(got), c.status, c.cause)
		}
	}
}

func TestAnOverrideIsNeverSecondGuessed(t *testing.T) {
	type settings = dialect.Settings
	const table = "id,n\n1,5\n2,6\n"
	for _, c := range []struct {
		settings settings
		text     string
		records  int64
	}{
		{settings{Header: "no"}, table, 3},
		{settings{Header: "TRUE"}, "1,5\n2,6\n", 1},
		{settings{Header: "yes"}, "1\t\\N\n2\t6\n", 1},
		{settings{Header: "yes"}, "{\"a\":1}\n{\"a\":2}\n", 1},
		{settings{Kind: "text"}, "[\n1,\n2\n]\n", 4},
		{settings{Kind: "text", Header: "yes"}, table, 2},
		{settings{Kind: "pgtext"}, "id\tn\n\n1\t5\n", 3},
		{settings{Kind: "jsonl"}, table, 3},
		{settings{Kind: "delimited"}, "a\tb\nc\t\\N\n", 1},
		{settings{Delimiter: "~|~"}, "id~|~note\n1~|~\"a\nb\"\n~|~\n", 1},
		{settings{Delimiter: ";"}, "id\n1\n2\n3\n4;5\n", 4},
		{settings{Delimiter: "none"}, "a,b\n,\n", 1},
		{settings{Quote: "none"}, "id,note\n1,\"a\nb\"\n", 2},
		{settings{Quote: "double"}, "id\tnote\n1\t\"a\n2\tb\"\n", 1},
		{settings{Quote: "'"}, "id,note\n1,'a\n2,b'\n", 1},
		{settings{Escape: "doubled", Quote: "double"}, "id,note\n1,\"4\\\"\n2,x\"\n", 2},
		{settings{Padding: "no"}, "id, note\n1, \"a\n2, b\"\n", 2},
		{settings{Comment: "none"}, table + "# note\n3,7\n", 4},
		{settings{Comment: "REM"}, table + "REM,1\n3,7\n", 3},
		{settings{Skip: "0"}, "Title\n" + table, 3},
		{settings{Skip: "3"}, "Sales,\n\"North,\n\n" + table, 2},
		{settings{Skip: "9"}, table, 0},
		{settings{Skip: "40000"}, longTable(",", ""), 1},
		{settings{SkipFooter: "0"}, table + "(2 rows)\n", 3},
		{settings{SkipFooter: "2"}, table + "Total,11\n\n", 2},
		{settings{SkipFooter: "9"}, table, 0},
	} {
		if got := weighText(t, "t.csv", c.text, c.settings); got.Weight == nil || got.Records != c.records {
			t.Errorf("%+v on %.40q: got %s, want %d", c.settings, c.text, describeCount(got), c.records)
		}
	}
}

func TestFindingsGiveLinesOfTheFile(t *testing.T) {
	got := weighText(t, "t.csv", "Title\n\nid,note,n\n1,\"a\nb\",5\n2,x\n,,\n3,6\" pipe,7\n4,y,8\nTotal,,20\n\n(9 rows)\n", dialect.Settings{})
	for code, line := range map[string]int64{
		"preamble": 1, "ragged_rows": 6, "empty_rows": 7, "stray_quotes": 8, "totals_row": 10, "footer_mismatch": 12,
	} {
		if lines := findingOf(t, got, code).Lines; !slices.Equal(lines, []int64{line}) {
			t.Errorf("%s is at %v, want line %d", code, lines, line)
		}
	}
	if want := (weight.OtherLines{Header: 1, Preamble: 1, Footer: 2, Blank: 2, Empty: 1, Continuation: 1}); got.OtherLines != want {
		t.Errorf("got %+v, want %+v", got.OtherLines, want)
	}
}

func TestAmbiguityGivesBothCountsAndTheSetting(t *testing.T) {
	for _, c := range []struct {
		text, counts, setting string
		settings              dialect.Settings
		other                 int64
	}{
		{"id,note\n1,\"see:\n7,x\n8,y\"\n", "is 1 as read, but 3", "quote to none", dialect.Settings{Quote: "none"}, 3},
		{"A,,\nB,,\nid,a,b\nu,v,w\nx,y,z\n", "is 4 as read, but 2", "skip to 2 and header to yes", dialect.Settings{Skip: "2", Header: "yes"}, 2},
		{"x,2019,2020\na,1,2\nb,3,4\n", "is 2 as read, but 3", "header to no", dialect.Settings{Header: "no"}, 3},
		{"id,n\n1,5\n# 2,6\n3,7\n", "is 3 as read, but 2", "comment to #", dialect.Settings{Comment: "#"}, 2},
	} {
		message := findingOf(t, weighText(t, "t.csv", c.text, dialect.Settings{}), weight.Ambiguous).Message
		if !strings.Contains(message, c.counts) || !strings.Contains(message, c.setting) {
			t.Errorf("%q: %s", c.text, message)
		}
		if got := weighText(t, "t.csv", c.text, c.settings); got.Records != c.other || hasFindingCode(got.Findings, weight.Ambiguous) {
			t.Errorf("%q with %s: %s", c.text, c.setting, describeCount(got))
		}
	}
}

func TestFilesWithNoBytesOrHugeRows(t *testing.T) {
	huge := strings.Repeat("x", detect.MaxHeadBytes+1000)
	for _, c := range []struct {
		fileCase
		settings dialect.Settings
	}{
		{fileCase: fileCase{"nothing.csv", "", 0, "empty_file"}},
		{fileCase: fileCase{"first row.csv", "1,\"" + huge + "\n\"\n2,y\n", 2, "ambiguous"}},
		{fileCase{"header.csv", "id," + huge + "\n2,y\n", 1, ""}, dialect.Settings{Header: "yes"}},
		{fileCase: fileCase{"second row.csv", "id,note\n1,\"" + huge + "\n\"\n2,y\n", 2, "header_assumed"}},
		{fileCase: fileCase{"first line.jsonl", "{\"a\":\"" + huge + "\"}\n{}\n", 2, ""}},
		{fileCase: fileCase{"first line.txt", huge + "\nb\n", 2, ""}},
	} {
		if got := weighText(t, c.name, c.text, c.settings); got.Weight == nil || got.Records != c.records || findingCodes(got) != c.findings {
			t.Errorf("%s: got %s, want %d records [%s]", c.name, describeCount(got), c.records, c.findings)
		}
	}
}
