package detect

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// These tests check each rule on a sample. The counts of whole files are tested with the format that uses them.

func TestDetectReportsTheFormat(t *testing.T) {
	for text, want := range map[string]dialect.Format{
		"id;n\n1;2,5\n": {Kind: dialect.Delimited, Delimiter: ";",
			Quote: `"`, Escape: `"`, Header: true, Columns: 2},
		"1|'a|b'\n2|'c'\n": {Kind: dialect.Delimited, Delimiter: "|", Quote: "'", Escape: "'", Columns: 2},
		"# c\nid, n\n1, \"4\\\", dry\"\n": {Kind: dialect.Delimited, Delimiter: ",", Quote: `"`,
			Escape: `\`, Comment: "#", Padded: true, Header: true, Columns: 2},
		"id\tn\n1\t6\" pipe\n":          {Kind: dialect.Delimited, Delimiter: "\t", Header: true, Columns: 2},
		"id\n1\n2\n":                    {Kind: dialect.Delimited, Quote: `"`, Escape: `"`, Header: true, Columns: 1},
		"1\t\\N\n2\tx\n":                {Kind: dialect.CopyText, Delimiter: "\t", Columns: 2},
		"{}\n{}\n":                      {Kind: dialect.JSONLines},
		"1  Ann\n2  Bob\n":              {Kind: dialect.FixedWidth},
		"It was late.\nWe went home.\n": {Kind: dialect.Text},
	} {
		got, err := tryDetect("t.txt", text, dialect.Settings{})
		if err != nil || !reflect.DeepEqual(got.Format, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got.Format, err, want)
		}
	}
}

func TestDetectAsksForMoreUpToALimit(t *testing.T) {
	for name, c := range map[string]struct {
		start    string
		settings dialect.Settings
		want     int
	}{
		"ordinary rows":                 {want: HeadBytes},
		"a long header":                 {start: strings.Repeat("name,", HeadBytes/4), want: 4 * HeadBytes},
		"a header with no end in reach": {start: strings.Repeat("name,", MaxHeadBytes/4), want: MaxHeadBytes},
		"a long line of JSON":           {start: `{"a":"` + strings.Repeat("x", HeadBytes) + "\"}\n", want: 4 * HeadBytes},
		"many comments":                 {start: strings.Repeat("# c\n", HeadBytes/2), want: 4 * HeadBytes},
		"many lines to skip":            {settings: dialect.Settings{Skip: "20000"}, want: 4 * HeadBytes},
	} {
		text := []byte(c.start + strings.Repeat("1,sand\n", HeadBytes))
		var asked int
		_, err := Detect(newScanner(), "t.csv", c.settings, func(n int) ([]byte, bool, error) {
			asked = n
			return text[:n], false, nil
		})
		if err != nil || asked != c.want {
			t.Errorf("%s: asked for %d bytes, %v; want %d", name, asked, err, c.want)
		}
	}
}

func TestReadTailAsksForMoreOnlyForALongFooter(t *testing.T) {
	r := mustDetect(t, "t.csv", orders, dialect.Settings{})
	for notes, want := range map[int]struct {
		asked     int
		overflows bool
	}{1: {TailBytes, false}, 500: {MaxTailBytes, false}, 3000: {MaxTailBytes, true}} {
		body := strings.Repeat(ordersRecords, 1000) + strings.Repeat("Note: weights are net of packing\n", notes)
		var asked int
		tail, err := r.ReadTail(newScanner(), func(n int) ([]byte, bool, error) {
			asked = n
			return []byte(body[len(body)-n:]), false, nil
		})
		isComplete := tail.Lines.Footer == int64(notes)
		if err != nil || asked != want.asked || tail.Overflows != want.overflows || isComplete == want.overflows {
			t.Errorf("%d notes: asked for %d bytes, and got %+v, %v", notes, asked, tail, err)
		}
	}
}

// BenchmarkDetect measures Detect and ReadTail on files of 10 KB.
func BenchmarkDetect(b *testing.B) {
	for _, c := range []struct{ name, header, row string }{
		{"plain.csv", "id,day,customer,item,units,price,status,note\n",
			"%d,2024-01-05,lagoon ochre,timber,124,9358.68,returned,cedar marble indigo\n"},
		{"quoted.csv", "id,day,item,price,note\r\n", "%d,2024-01-05,\"amber, harbour\",93.5,\"fjord delta\nkelp\"\r\n"},
		{"decimal.csv", "id;day;item;price\n", "%d;05.01.2024;timber and cedar;93,5\n"},
		{"text.csv", "name,city,team\n", "Ann Lee,Oslo,red\n"},
		{"pgtext", "", "%d\t2024-01-05\tharbour\t86\t5601.52\t\\N\n"},
		{"events.jsonl", "", "{\"id\": %d, \"item\": \"indigo\", \"tags\": [\"delta\", \"amber\"]}\n"},
		{"app.log", "", "2024-01-05 10:00:00 INFO job %d has started\n"},
	} {
		data := []byte(c.header)
		for i := 0; len(data) < 10000; i++ {
			data = append(data, strings.ReplaceAll(c.row, "%d", fmt.Sprint(i*7919))...)
		}
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			s := scan.New(scan.Syntax{})
			for b.Loop() {
				r, err := Detect(s, c.name, dialect.Settings{}, InMemory(data, true))
				if err == nil {
					_, err = r.ReadTail(s, InMemory(data[r.BodyStart:], true))
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
