package blocks_test

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// secondColumn batches a table whose rows all have the key k, and gives the record at which Doubled was called.
func secondColumn(t *testing.T, table string, settings dialect.Settings) (values []string, doubled int64) {
	t.Helper()
	all, err := batch(t.Context(), "-", measure.Options{Stdin: strings.NewReader(table), Format: settings},
		blocks.Batcher{Columns: []string{"k"}, AsJSON: true, PairedBackslashes: func(record int64) { doubled = record }})
	if err != nil || len(all) != 1 {
		t.Fatalf("%q: got %v, %v", table, all, err)
	}
	for _, record := range all[0].Records {
		var fields []string
		if err := json.Unmarshal(record, &fields); err != nil {
			t.Fatal(err)
		}
		values = append(values, fields[1])
	}
	return values, doubled
}

// The tables are as Python 3.11's csv.writer writes these values, with a backslash as its escapechar.
func TestValuesFromPythonsEscapechar(t *testing.T) {
	want := []string{`C:\dir\`, `say "hi"`, `a,b\c`}
	for mode, c := range map[string]struct {
		cells   [3]string
		unclear bool
	}{
		"QUOTE_MINIMAL":              {[3]string{`C:\\dir\\`, `say \"hi\"`, `"a,b\\c"`}, false},
		"QUOTE_ALL":                  {[3]string{`"C:\\dir\\"`, `"say \"hi\""`, `"a,b\\c"`}, false},
		"QUOTE_NONE":                 {[3]string{`C:\\dir\\`, `say \"hi\"`, `a\,b\\c`}, false},
		"QUOTE_MINIMAL, doublequote": {[3]string{`C:\\dir\\`, `"say ""hi"""`, `"a,b\\c"`}, true},
	} {
		table := "id,v,k\r\n1," + c.cells[0] + ",k\r\n2," + c.cells[1] + ",k\r\n3," + c.cells[2] + ",k\r\n"
		got, doubled := secondColumn(t, table, dialect.Settings{})
		if c.unclear != (doubled == 1) || !c.unclear && !slices.Equal(got, want) {
			t.Errorf("%s: got %q, and word of doubled backslashes at record %d", mode, got, doubled)
		}
		got, _ = secondColumn(t, table, dialect.Settings{Escape: "backslash"})
		if !slices.Equal(got, want) {
			t.Errorf("%s, with the escape set: got %q", mode, got)
		}
	}
}

func TestAPathOutsideQuotesKeepsItsBackslashes(t *testing.T) {
	got, _ := secondColumn(t, "id,v,k\n1,\"4\\\", dry\",k\n2,\\\\host\\share,k\n", dialect.Settings{})
	if want := []string{`4", dry`, `\\host\share`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestARecordMayReachItsLimitAndNoMore(t *testing.T) {
	const around = len(`4,""`)
	text := strings.Repeat("a line of text.\n", format.MaxRecordBytes/16)
	for over, wantRecords := range []int{5, 3} {
		table := io.MultiReader(strings.NewReader("id,v\n1,a\n2,\"b\"\n3,c\n4,\""),
			strings.NewReader(text[around-over:]), strings.NewReader("\"\n5,d\n"))
		settings := dialect.Settings{Delimiter: ",", Quote: "double", Header: "yes"}
		all, err := batch(t.Context(), "-", measure.Options{Stdin: table, Format: settings}, blocks.Batcher{Columns: []string{"id"}})
		cause, _ := errors.AsType[*storage.Error](err)
		if tooLarge := cause != nil && cause.Status == storage.StatusTooLarge; len(all) != wantRecords || tooLarge != (over > 0) {
			t.Errorf("%d bytes over: got %d records, %v", over, len(all), err)
		}
	}
}
