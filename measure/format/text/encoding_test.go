package text_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/sample"
)

func encode(t *testing.T, e encoding.Encoding, text string) []byte {
	t.Helper()
	data, err := e.NewEncoder().Bytes([]byte(text))
	counttest.Must(t, err)
	return data
}

var utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)

func TestEncodings(t *testing.T) {
	// As UTF-16, Ċ and ਊ hold the byte of a line feed and Ģ that of a quote.
	for _, rows := range []int{3, 20_000} {
		text, want := "id,note\n"+strings.Repeat("1,\"Ċ ਊ Ģ\n😀\"\n", rows), fmt.Sprint(rows)
		little := encode(t, utf16LE, text)
		bare := encode(t, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), text)
		counttest.ExpectOutline(t, "little", little, dialect.Settings{}, want)
		counttest.ExpectOutline(t, "big", encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text), dialect.Settings{}, want)
		counttest.ExpectOutline(t, "the mark outranks the setting", little, dialect.Settings{Encoding: "UTF-16BE"}, want)
		counttest.ExpectOutline(t, "zipped", counttest.Compress(t, "gzip", little), dialect.Settings{}, want)
		counttest.ExpectOutline(t, "half a character", little[:len(little)-1], dialect.Settings{}, "cut_off")
		counttest.ExpectOutline(t, "no mark, but a setting", bare, dialect.Settings{Encoding: "utf16be"}, want)
		counttest.ExpectOutline(t, "UTF-32", encode(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), text), dialect.Settings{Encoding: "utf-32"}, want)
		if got := counttest.CountData(t, "t", little, dialect.Settings{}).Total; got.Bytes != int64(len(little)) || got.Lines != int64(1+2*rows) {
			t.Errorf("UTF-16 weighs %+v %+v", got.Weight, got.LineCount)
		}
	}
	counttest.ExpectOutline(t, "no mark", encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), string(counttest.RowsOfTable(9))), dialect.Settings{}, "unsupported")
	// The second byte of ポ is a pipe's.
	counttest.ExpectOutline(t, "Shift JIS", encode(t, japanese.ShiftJIS, "id|note\n1|ポ\n2|x\n"), dialect.Settings{Encoding: "Shift_JIS"}, "2")
	counttest.ExpectOutline(t, "EBCDIC", encode(t, charmap.CodePage037, string(counttest.RowsOfTable(4))), dialect.Settings{Encoding: "cp037"}, "4")
	counttest.ExpectOutline(t, "a delimiter outside ASCII", encode(t, charmap.Windows1252, "id¦n\n1¦2\n3\n"),
		dialect.Settings{Encoding: "latin1", Delimiter: "¦"}, "2+ragged_rows")
}

func TestColumnNamesAreDecoded(t *testing.T) {
	for name, c := range map[string]struct {
		encoding.Encoding
		setting, header string
	}{
		"UTF-16":               {utf16LE, "", "Größe,名,😀 id"},
		"UTF-16 with no mark":  {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf-16be", "Größe,名,id"},
		"Windows-1251":         {charmap.Windows1251, "windows-1251", "Город,Имя,id"},
		"Windows-1252, unset":  {charmap.Windows1252, "", "Größe,€,id"},
		"Shift JIS, as stream": {japanese.ShiftJIS, "shift_jis", "名,ポ,id"},
	} {
		for _, rows := range []int{3, 200_000} {
			data := encode(t, c.Encoding, c.header+"\n"+strings.Repeat("1,2,3\n", rows))
			for file, data := range map[string][]byte{"t.csv": data, "t.csv.gz": counttest.Compress(t, "gzip", data)} {
				opts := measure.Options{Density: true, Format: dialect.Settings{Encoding: c.setting}}
				names := counttest.MustCount(t, opts, counttest.SaveFile(t, t.TempDir(), file, data)).Files[0].Format.Names
				if strings.Join(names, ",") != c.header {
					t.Errorf("%s, %d rows in %s: the columns are %q", name, rows, file, names)
				}
			}
		}
	}
}

func TestUTF16IsSampledLikeAnyText(t *testing.T) {
	data, records := counttest.SampleData(t, sample.Shapes[1], 10_000_000)
	path := counttest.SaveFile(t, t.TempDir(), "t.csv", encode(t, utf16LE, string(data)))
	e, err := measure.Estimate(t.Context(), []string{path}, measure.Options{Seed: 1})
	counttest.Must(t, err)
	if a := e.Total.Approximation; a == nil || a.Exact || a.Interval == nil || a.Low > records || a.High < records || a.BytesRead > a.Bytes/2 {
		t.Errorf("got %+v, want an interval round %d", a, records)
	}
}

func TestJSON(t *testing.T) {
	many := strings.Repeat(`{"a":"]"},`, 40_000)
	var keyed strings.Builder
	for i := range 50 {
		fmt.Fprintf(&keyed, `,"%d":{"tags":["a","b"]}`, i)
	}
	for text, want := range map[string]string{
		`[{"a":1},{"a":[2,3]},{}]`:                "3",
		"\xef\xbb\xbf[\r\n 1,\r\n 2\r\n]\r\n\x1a": "2",
		"[]":                                             "0",
		"[" + many + "{}]":                               "40001",
		"[" + many + "{}":                                "cut_off",
		"[" + many + strings.Repeat("\x00", 300):         "cut_off",
		"[" + many + "{} {}]":                            "malformed",
		`{"count":2,"data":[{"a":1},{"a":2}]}`:           "2+json_key",
		`{"data":[],"links":[{"rel":"self"}]}`:           "0+ambiguous",
		`{"columns":["a","b","c"],"data":[[1,2,3]]}`:     "1+json_key",
		"{\n\"a\": 1\n}\n{\n\"a\": [1]\n}\n":             "2",
		"{\n\"a\": 1\n}\n":                               "1+single_value",
		"{\n" + keyed.String()[1:] + "}":                 "50+json_key",
		"{\n\"kg\":{\"0\":1,\"1\":2,\"2\":3,\"3\":4}}":   "4+ambiguous",
		"[{\"a\":1},{\"a\":2}]\n[{\"a\":3},{\"a\":4}]\n": "4+ambiguous",
		strings.Repeat("[", 20_000):                      "too_large",
	} {
		counttest.ExpectOutline(t, fmt.Sprintf("%.30x", text), []byte(text), dialect.Settings{}, want)
	}
	page := []byte(`{"result":{"ids":[1,2,3],"items":[{}]}}` + "\n")
	counttest.ExpectOutline(t, "a key", page, dialect.Settings{JSONKey: "result.ids"}, "3")
	counttest.ExpectOutline(t, "a key in each line", bytes.Repeat(page, 2), dialect.Settings{JSONKey: "result.ids"}, "6")
	counttest.ExpectOutline(t, "another key", page, dialect.Settings{JSONKey: "rows"}, "no_match")
}

func TestJSONLinesThatAreNotOneValueEach(t *testing.T) {
	for _, n := range []int{2, 40_000} {
		lines := strings.Repeat(`{"tex":"\\frac{a}{b}"}`+"\n", n)
		for fault, want := range map[string]string{
			"":                    fmt.Sprint(2 * n),
			"{\"a\":1} \n":        fmt.Sprint(2*n + 1),
			"{\"a\":1}":           fmt.Sprint(2*n+1, "+not_json_lines"),
			"{\n \"a\": 1\n}\n":   fmt.Sprint(2*n+1, "+not_json_lines"),
			"Traceback\n{\"a\"\n": fmt.Sprint(2*n+2, "+not_json_lines"),
		} {
			data := []byte(lines + fault + lines)
			for name, data := range map[string][]byte{"t.jsonl": data, "t.jsonl.gz": counttest.Compress(t, "gzip", data)} {
				if got := counttest.Outline(counttest.CountData(t, name, data, dialect.Settings{})); got != want {
					t.Errorf("%s with %q among %d lines: got %s, want %s", name, fault, 2*n, got, want)
				}
			}
		}
	}
}

func TestAHoleOfNULsIsNoCount(t *testing.T) {
	data := counttest.RowsOfTable(60_000)
	clear(data[500_000:][:8192])
	counttest.ExpectOutline(t, "t.csv", data, dialect.Settings{}, "cut_off")
}

func TestFixedLengthRecords(t *testing.T) {
	settings := dialect.Settings{RecordLength: "10"}
	for _, n := range []int{7, 70_000} {
		data := bytes.Repeat([]byte("0042\n\x00\x1csnd"), n)
		counttest.ExpectOutline(t, "whole", data, settings, fmt.Sprint(n))
		counttest.ExpectOutline(t, "zipped", counttest.Compress(t, "gzip", data), settings, fmt.Sprint(n))
		counttest.ExpectOutline(t, "saved by an editor", append(slices.Clip(data), "\r\n"...), settings, fmt.Sprint(n))
		counttest.ExpectOutline(t, "with a header", data, dialect.Settings{RecordLength: "10", Header: "yes"}, fmt.Sprint(n-1))
		counttest.ExpectOutline(t, "a remainder", data[:len(data)-3], settings, "cut_off")
		counttest.ExpectOutline(t, "preallocated", slices.Concat(data, make([]byte, 100)), settings, "cut_off")
	}
}

func TestLookShowsHowTheStartIsRead(t *testing.T) {
	text := "Gate report\n\nid;note\n1;\"é; \"\"wet\"\"\n\"\n2;dry\n"
	path := counttest.SaveFile(t, t.TempDir(), "t.zip", counttest.ZipOf(t, counttest.NewMember("gate.csv", encode(t, utf16LE, text))))
	got, err := measure.Preview(t.Context(), path, measure.Options{})
	counttest.Must(t, err)
	want := []format.PreviewRow{
		{Line: 1, Class: "preamble", Fields: []string{"Gate report"}},
		{Line: 3, Class: "header", Fields: []string{"id", "note"}},
		{Line: 4, Class: "record", Fields: []string{"1", "é; \"wet\"\n"}},
		{Line: 6, Class: "record", Fields: []string{"2", "dry"}},
	}
	if f := got.Format; !reflect.DeepEqual(got.Rows, want) || got.Member != "gate.csv" || f.Delimiter != ";" || f.Packing != "zip" || f.Encoding != "utf-16le" {
		t.Errorf("got %+v", got)
	}
	if names := counttest.MustCount(t, measure.Options{Density: true}, path).Files[0].Format.Names; !slices.Equal(names, want[1].Fields) {
		t.Errorf("the columns are %q", names)
	}

	got, err = measure.Preview(t.Context(), "-", measure.Options{Stdin: strings.NewReader("id,n\n--,-\n1,5\n2,6\n")})
	counttest.Must(t, err)
	if got.Rows[0].Class != "header" || got.Rows[1].Class != "header" {
		t.Errorf("names and their dashes are shown as %+v", got.Rows[:2])
	}
}

func TestAJSONDocumentInUTF16CountsAtAnySize(t *testing.T) {
	for _, records := range []int{3, 20_000} {
		document := "[\n" + strings.Repeat(`{"town": "Åre", "year": 2026},`+"\n", records-1) + `{"town": "Oslo", "year": 2027}]`
		data := encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), document)
		counttest.ExpectOutline(t, "a.json", data, dialect.Settings{}, fmt.Sprint(records))
	}
}
