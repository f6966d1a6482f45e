package detect

import (
	"errors"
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
		got, err := Detect(scan.New(scan.Syntax{}),
			Sample{Name: "t.txt", Head: []byte(text), Whole: true}, dialect.Settings{})
		if err != nil || !reflect.DeepEqual(got.Format, want) {
			t.Errorf("%q: got %+v, %v; want %+v", text, got.Format, err, want)
		}
	}
}

func TestDetectAsksForMoreUpToALimit(t *testing.T) {
	for size, short := range map[int]bool{HeadBytes: true, MaxHeadBytes: false} {
		_, err := Detect(scan.New(scan.Syntax{}), Sample{Head: []byte(strings.Repeat("name,", size/5+1))},
			dialect.Settings{})
		if errors.Is(err, ErrShortHead) != short || !short && err != nil {
			t.Errorf("%d bytes: %v", size, err)
		}
	}
}

// BenchmarkDetect measures Detect and Tail on files of 10 KB.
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
				r, err := Detect(s, Sample{Name: c.name, Head: data, Whole: true}, dialect.Settings{})
				if err == nil {
					_, err = r.Tail(s, data[r.BodyStart:], true)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
