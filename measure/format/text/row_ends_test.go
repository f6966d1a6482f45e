package text_test

import (
	"bytes"
	"encoding/csv"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func TestAHeaderThatComesAgain(t *testing.T) {
	const quoted = "\"order, id\",\"placed\non\",depot,amount\n"
	for _, n := range []int{24, 6000} {
		parts := func(head string) string { return strings.Repeat(head+orders(n), 4) }
		records := int64(4 * n)
		checkFiles(t, []fileCase{
			{"joined.csv", parts(ordersHeader), records, "repeated_header"},
			{"with marks.csv", ordersHeader + orders(n) + strings.Repeat("\ufeff"+ordersHeader+orders(n), 3), records, "repeated_header"},
			{"quoted, with marks.csv", quoted + orders(n) + strings.Repeat("\ufeff"+quoted+orders(n), 3), records, "repeated_header"},
			{"in capitals.csv", ordersHeader + orders(n) + strings.ToUpper(ordersHeader) + orders(3*n), records, "repeated_header"},
			{"with units.csv", parts(ordersHeader + ",,,EUR\n"), records, "header_levels repeated_header"},
			{"with a sep line.csv", parts("sep=,\n" + ordersHeader), records, "repeated_header"},
			{"an empty last part.csv", parts(ordersHeader) + strings.TrimSpace(ordersHeader), records, "repeated_header"},
			{"in quotes.csv", ordersHeader + orders(n) + "1,2024-01-05,\"pasted\n" + ordersHeader + "\",5\n", int64(n + 1), ""},
			{"with titles.csv", parts("Orders of the day\n" + ordersHeader), records + 3, "ambiguous preamble ragged_rows repeated_header"},
			{"all text.csv", strings.Repeat("name,city\n"+numbered(n, "Ann,Oslo\n"), 4), records, "ambiguous header_assumed repeated_header"},
			{"a list of answers.csv", strings.Repeat("yes\nno\nno\n", n), int64(3*n - 1), "header_assumed"},
		})
		if got := weighPipe(t, parts(ordersHeader)); got.Records != records || got.OtherLines.Header != 4 {
			t.Errorf("in a pipe: %s", describeCount(got))
		}
		if got := weighText(t, "t.csv", parts(ordersHeader), dialect.Settings{RepeatedHeaders: "count"}); got.Records != records+3 {
			t.Errorf("with the setting: %s", describeCount(got))
		}
	}
}

func TestAHeaderThatComesAgainInUTF16(t *testing.T) {
	for name, c := range map[string]struct{ header, row string }{
		"ASCII":                {"id,name\n", "%,Ann\n"},
		"rows that look alike": {"名前,住所\n", "山田,東京\n"},
	} {
		for _, parts := range []int{1, 3} {
			part, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(c.header + numbered(30000, c.row))
			counttest.Must(t, err)
			if got := weighText(t, "t.csv", strings.Repeat(part, parts), dialect.Settings{}); got.Weight == nil || got.Records != int64(30000*parts) {
				t.Errorf("%s, %d parts: %s", name, parts, describeCount(got))
			}
		}
	}
}

func TestUnusualDelimiters(t *testing.T) {
	for _, delimiter := range []string{"@@@", "||", "~|~", "|~|", "::", "^^", "#|#", "¦", "\xa6", "§", "\x02", "\x14", "\x1c", "\x1e", "\x1d"} {
		for _, n := range []int{24, 12000} {
			text := strings.ReplaceAll(ordersHeader+orders(n), ",", delimiter) + strings.ReplaceAll("9,2024-01-05,\"a|b;c\nd\",1\n", ",", delimiter)
			got := weighText(t, "t.txt", text, dialect.Settings{})
			if got.Weight == nil || got.Records != int64(n+1) || !strings.HasPrefix(delimiter, got.Format.Delimiter) || findingCodes(got) != "" {
				t.Errorf("%q, %d rows: %s", delimiter, n, describeCount(got))
			}
		}
	}
	for text, want := range map[string]string{
		"1||3|x\n2||4|y\n3||5|z\n":                        "|",
		"id,note\n1,a::b\n2,c::d\n3,e::f\n":               ",",
		"call std::sort\ncall std::find\ncall os::exit\n": "",
	} {
		if got := weighText(t, "t.txt", text, dialect.Settings{}); got.Records != 3 || got.Format.Delimiter != want {
			t.Errorf("%q: %s", text, describeCount(got))
		}
	}
}

func TestRowEnds(t *testing.T) {
	for _, c := range []struct{ delimiter, rowEnd, typed, inValue string }{
		{"\x01", "\x02", `\x02`, ""},
		{"\x1f", "\x1e", "0x1e", "\n"},
		{"\x01", "\x02\n", `\x02`, "\n"},
		{"+|", "&|\r\n", `&|\n`, "\r\n"},
		{"|~|", "|#|", "|#|", "\r\n"},
		{"\t", "<EOR>\r\n", "<EOR>", "\r\n"},
		{",", "@@", "@@", ""},
		{",", "|", "|", ""},
		{"|", "~\n", "~", "\n"},
		{"\t", "\r\n", "crlf", "\n"},
		{",", "\n", "lf", "\r"},
	} {
		for _, n := range []int{24, 12000} {
			rows := strings.NewReplacer(",", c.delimiter, "\n", c.rowEnd, " ", c.inValue)
			for _, header := range []string{"", ordersHeader} {
				text := rows.Replace(header + orders(n-1) + "9,2024-01-05,Elm Sea,1.5\n")
				lines := int64(strings.Count(header, "\n") + n + min(len(c.inValue), 1)*(n/3+1))
				for _, got := range []weight.FileCount{
					weighText(t, "t.txt", text, dialect.Settings{}), weighPipe(t, text), weighText(t, "t.txt", text, dialect.Settings{RowEnd: c.typed}),
				} {
					if got.Weight == nil || got.Records != int64(n) || got.Lines != lines || got.Format.Columns != 4 {
						t.Errorf("%q and %q, %d rows, header %v: %s", c.delimiter, c.rowEnd, n, header != "", describeCount(got))
					}
				}
			}
		}
	}
	if got := weighText(t, "t.txt", numbered(12, "%\x1fAnn\x1ftwo\nlines\x1e"), dialect.Settings{}); got.Records != 12 || got.Format.RowEnd != "\x1e" {
		t.Errorf("a line break in every row: %s", describeCount(got))
	}
	text := "Ann,Oslo|Bob,Rome|Cy,Bern|Di,Riga|"
	if offered := checkDoubts(t, "t.txt", text, weighText(t, "t.txt", text, dialect.Settings{})); len(offered) != 1 || offered[0] != 3 {
		t.Errorf("%q offers %v", text, offered)
	}
	if got := weighText(t, "t.csv", ordersHeader+orders(3), dialect.Settings{RowEnd: "~"}); got.Weight != nil || !strings.Contains(got.Error, "row-end") {
		t.Errorf("a row end that never comes: %s", describeCount(got))
	}
}

func TestBytesOfCharactersAreNoMarks(t *testing.T) {
	// In Shift-JIS, 0xA7 and ^ can each be the second byte of a character.
	const plain, marked = "2024-01-05,\x90\x55,500\r\n", "2024-01-05,\x89\xa7,500\r\n"
	rows := func(n int) string { return strings.Repeat(plain, n) }
	for text, want := range map[string]int64{
		"day,note,amount\r\n" + rows(3) + marked + rows(3) + marked + rows(3) + marked + rows(1): 13,
		"day,note,amount\r\n" + rows(3) + marked + rows(3) + marked + rows(1):                    9,
		"\x93\x45\x97\x76\r\n" + strings.Repeat("\x89\xa7\x90\x55\r\n", 30):                      30,
		"\x93\x45\x97\x76\r\n" + strings.Repeat("\x83^\x90\x55\r\n", 30):                         30,
	} {
		if got := weighText(t, "t.csv", text, dialect.Settings{}); got.Weight == nil || got.Records != want {
			t.Errorf("%.30q: got %s, want %d records", text, describeCount(got), want)
		}
	}
}

func TestAMarkInOneValueEndsNoRow(t *testing.T) {
	checkFiles(t, []fileCase{{"a pilcrow.csv", "name§;n;kind\nAnn;2475;x\nAnn;1348;x\n¶;3655;x\n", 3, ""}})
}

func TestMarksThatComeAfterTheSample(t *testing.T) {
	crlf := strings.ReplaceAll(longTable(",", ""), "\n", "\r\n")
	for _, c := range []fileCase{
		{"a bare LF.csv", crlf + "1,two\nlines,5\r\n2,5,x\r\n", farRows + 2, "row_end"},
		{"single quotes.csv", longTable(",", "1,5,'two,\nlines'\n2,5,Ann's\n"), farRows + 2, "stray_quotes"},
		{"slashes.csv", longTable(",", "// paused\n1,5,x\n"), farRows + 2, "ambiguous ragged_rows"},
		{"numbers.dat", numbered(farRows, "%\t1\n") + "\\.\n\n\n", farRows, ""},
		{"text.dat", numbered(farRows, "a\tb\n") + "\t\n\"c\td\n\\.\n\n\n", farRows + 2, ""},
		{"one column.dat", numbered(2*farRows, "word\n") + "\n\\.\n", 2*farRows + 1, ""},
		{"a header.dat", "id\tn\n" + numbered(farRows, "%\t1\n") + "\\.\n", farRows, "footer"},
	} {
		for _, got := range []weight.FileCount{weighText(t, c.name, c.text, dialect.Settings{}), weighPipe(t, c.text)} {
			if got.Weight == nil || got.Records != c.records || findingCodes(got) != c.findings {
				t.Errorf("%s: got %s, want %d records [%s]", c.name, describeCount(got), c.records, c.findings)
			}
			checkDoubts(t, c.name, c.text, got)
		}
	}
}

func TestEscapesInOneColumnAreInDoubt(t *testing.T) {
	const text = "note\nleft at the\\\ngate by the driver\nsigned for at the desk\nhanded over\n"
	got := weighText(t, "t.csv", text, dialect.Settings{})
	if offered := checkDoubts(t, "t.csv", text, got); len(offered) != 1 || offered[0] != 3 {
		t.Errorf("offers %v: %s", offered, describeCount(got))
	}
}

func TestCommentsInLogs(t *testing.T) {
	const request = "\"2024-01-05\" \"08:00:00\" \"Reader 1.0\" \"/p/%\" \"200\"\n"
	checkFiles(t, []fileCase{
		{"relay.log", "#Software: Relay\n#Fields: date time agent path status\n" + numbered(9, request), 9, "comment_lines"},
		{"relay", "#Version: 1\n" + numbered(9, "GET /p/% 200\n") + "#Version: 1\n" + numbered(9, "GET /p/% 200\n"), 18, "comment_lines"},
		{"rotated.log", numbered(9, "GET /p/% 200\n") + "#Date: today\n" + numbered(9, "GET /p/% 200\n"), 18, "comment_lines"},
		{"conn.log", "#separator \\x09\n#fields\tts\tuid\tport\n" + numbered(9, "1700000000.%\tCx%\t443\n") + "#close\t2024-01-05\n", 9, "comment_lines"},
		{"events.jsonl", "# from the yard\n{\"a\":1}\n# paused\n{\"a\":2}\n", 2, "comment_lines"},
		{"broken.jsonl", "# from the yard\n{\"a\":1}\n{\"a\":\n2}\n", 3, "not_json_lines"},
		{"hosts", "# known hosts\nalder and its friends\nbirchby and its friends\n", 3, "ambiguous"},
	})
}

// raggedTable is what encoding/csv writes for rows that leave out their last cells.
func raggedTable(t *testing.T, seed uint64) (text string, records int64) {
	t.Helper()
	w := tableWriter{Rand: rand.New(rand.NewPCG(seed, 1))}
	var file bytes.Buffer
	out := csv.NewWriter(&file)
	out.Comma, out.UseCRLF = rune(w.pick(",", ",", ";", "\t", "|")[0]), w.IntN(2) == 0
	kinds := []int{w.IntN(4)}
	for range 2 + w.IntN(6) {
		kinds = append(kinds, w.IntN(6))
	}
	counttest.Must(t, out.Write(strings.Fields("id name day net gross note lane gate")[:len(kinds)]))
	short, empty := w.Float64(), w.Float64()/2
	records = int64(3 + w.IntN([]int{10, 10, 10, 100, 100, 100, 100, 3000}[w.IntN(8)]))
	for range records {
		cells := make([]string, len(kinds))
		if w.Float64() < short {
			cells = cells[:1+w.IntN(len(kinds))]
		}
		for i := range cells {
			for i == 0 && cells[0] == "" || i > 0 && cells[i] == "" && w.Float64() > empty {
				cells[i] = w.cell(kinds[i])
			}
		}
		counttest.Must(t, out.Write(cells))
	}
	out.Flush()
	return file.String(), records
}

func TestRaggedTablesCountAsWritten(t *testing.T) {
	for seed := range uint64(1000) {
		text, records := raggedTable(t, seed)
		if got := weighText(t, "t.csv", text, dialect.Settings{}); got.Weight == nil || got.Records != records {
			t.Errorf("seed %d: got %s, want %d records in %.200q", seed, describeCount(got), records, text)
		}
	}
	checkFiles(t, []fileCase{
		{"tiny.csv", "id,name,note,tag\n1,Ann\n2,Bob,\"call\nlater\"\n3,Cy,\"call\nlater\"\n4,Di,ok,y\n", 4, "ragged_rows"},
		{"no header.csv", "1\n2,Bob,\"call\nlater\"\n3,Cy\n4,Di,\"a\nb\",y\n", 4, "no_header ragged_rows"},
		{"an apostrophe.csv", "city,name\n's-Hertogenbosch\nOslo,Bob\nRome,Cy\n", 3, "header_assumed ragged_rows"},
	})
}
