package columns

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
)

// sampleOf takes each column as its name and its values, parted by "|". An empty value is NULL.
func sampleOf(delimiter string, columns ...string) format.RowSample {
	var sample format.RowSample
	sample.Format = dialect.Format{Delimiter: delimiter, Columns: len(columns)}
	for _, column := range columns {
		values := strings.Split(column, "|")
		sample.Names = append(sample.Names, values[0])
		for i, text := range values[1:] {
			if i == len(sample.Records) {
				sample.Records = append(sample.Records, format.Record{Weight: 1})
			}
			sample.Records[i].Values = append(sample.Records[i].Values, format.Value{Text: text, Null: text == ""})
		}
	}
	return sample
}

func standardValues(c Column, sample format.RowSample, kind ddl.Kind) string {
	var values []string
	for _, record := range sample.Records {
		v := c.Standard(record.Values[0], kind)
		if v.Null {
			v.Text = "∅"
		}
		values = append(values, v.Text)
	}
	return strings.Join(values, "|")
}

func codes(notes []Note) string {
	var all []string
	for _, note := range notes {
		all = append(all, string(note.Code))
	}
	return strings.Join(all, " ")
}

func TestTypes(t *testing.T) {
	const uuid = "0b9e6f52-7c1d-4e0a-9f3b-5a6d7e8f9012"
	// An empty standard is the values as they are.
	tests := []struct{ values, want, notes, standard string }{
		{"1|-20|0|99999999", "integer", "", ""},
		{"0|1|1", "integer", "", ""},
		{"1|2147483000", "bigint", "", ""},
		{"9223372036854775807|-9223372036854775808", "bigint", "", ""},
		{"1|9223372036854775808", "text", "digit_codes", ""},
		{" 12 |+3|−4", "integer", "", "12|3|-4"},
		{"10115|80331|01067", "text", "leading_zeros", ""},
		{"+4915112345678|+14155550123", "text", "digit_codes", ""},
		{"601 234 567|512 345 678", "text", "digit_codes", ""},
		{"12E3|14E5", "text", "", ""},
		{"12.50|0.99|-3.00", "decimal(18,2)", "", ""},
		{"1|2|3|4.5", "decimal(18,5)", "", ""},
		{"12345678901234567890.12|1.00", "decimal(38,2)", "", ""},
		{"0.1|0.30000000000000004", "double", "", ""},
		{"1.5e-07|2", "double", "", ""},
		{"1,5E+07|2,25", "double", "", "1.5E+07|2.25"},
		{"1.5|nan|-inf", "double", "", "1.5|NaN|-Infinity"},
		{"1.234,50|7,25", "decimal(18,2)", "", "1234.50|7.25"},
		{"1,234.50|12,34,567.00", "decimal(18,2)", "", "1234.50|1234567.00"},
		{"1 234,50|1\u202f234\u202f567,00", "decimal(18,2)", "", "1234.50|1234567.00"},
		{"1'234.50|7.25", "decimal(18,2)", "", "1234.50|7.25"},
		{"1,234|5,678|12", "integer", "ambiguous", "1234|5678|12"},
		{"1,234|1,234,567", "integer", "", "1234|1234567"},
		{"1,234|0,125", "decimal(18,3)", "", "1.234|0.125"},
		{"1.234|5.678", "decimal(18,3)", "", ""},
		{"1.234|1.234.567", "integer", "", "1234|1234567"},
		{"1.5|2,5|3,5", "text", "mixed_types", ""},
		{"1,2,3|4,5,6", "text", "", ""},
		{"10.0.0.1|192.168.100.200", "text", "", ""},
		{"1.2.10|1.3.11", "text", "", ""},
		{`1|NULL|\N|NA|N/A| |`, "integer", "", "1|∅|∅|∅|∅|∅|∅"},
		{"DE|NA|NO", "text", "", ""},
		{"NA|NA", "text", "ambiguous", ""},
		{"|", "text", "no_values", "∅|∅"},
		{"1|2|3|4|five", "text", "mixed_types", ""},
		{"TRUE|false", "boolean", "", "true|false"},
		{"Y|n", "boolean", "", "true|false"},
		{"F|F", "text", "", ""},
		{"F|M", "text", "", ""},
		{"2026-03-04|2024-02-29|0000-00-00", "date", "", "2026-03-04|2024-02-29|∅"},
		{"2026-03-04|2026-02-29", "text", "", ""},
		{"2026/3/4", "date", "", "2026-03-04"},
		{"03/04/2026|05/06/2026", "date", "ambiguous", "2026-03-04|2026-05-06"},
		{"03/04/2026|13/06/2026", "date", "", "2026-04-03|2026-06-13"},
		{"3/4/26|6/13/99", "date", "", "2026-03-04|1999-06-13"},
		{"03.04.2026|5.6.2026", "date", "", "2026-04-03|2026-06-05"},
		{"99-03-04|26-12-31", "date", "", "1999-03-04|2026-12-31"},
		{"13/04/2026|04/13/2026|14/04/2026", "text", "mixed_types", ""},
		{"04-MAR-26|4 march 2026|Mar 4th, 2026|04mar2026|2026-Mar-04", "date", "", strings.Repeat("|2026-03-04", 5)[1:]},
		{"20260304|20261231", "integer", "", ""},
		{"09:30|23:59:59", "time", "", "09:30:00|23:59:59"},
		{"12:05 AM|12:05 pm|1:05\u202fPM", "time", "", "00:05:00|12:05:00|13:05:00"},
		{"10:00:00-05:00|10:00Z", "timetz", "", "10:00:00-05:00|10:00:00+00:00"},
		{"45:30|61:10", "text", "", ""},
		{"10:00-12:00|09:00-11:30", "text", "", ""},
		{"2026-03-04T10:15:30|2026-03-05", "timestamp", "", "2026-03-04 10:15:30|2026-03-05 00:00:00"},
		{"04-MAR-26 10.15.30.123456789 PM", "timestamp(6,0)", "", "2026-03-04 22:15:30.123456"},
		{"3/14/2026 1:05:09 PM", "timestamp", "", "2026-03-14 13:05:09"},
		{"2026-03-04T10:15:30Z|2026-03-04 10:15:30-0330", "timestamptz", "", "2026-03-04 10:15:30+00:00|2026-03-04 10:15:30-03:30"},
		{"Wed, 04 Mar 2026 10:15:30 GMT|04/Mar/2026:10:15:30 +01", "timestamptz", "", "2026-03-04 10:15:30+00:00|2026-03-04 10:15:30+01:00"},
		{"2026-03-04 10:15Z|2026-03-04 10:15", "timestamptz", "ambiguous", "2026-03-04 10:15:00+00:00|2026-03-04 10:15:00+00:00"},
		{uuid + "|{" + strings.ToUpper(uuid) + "}", "uuid", "", uuid + "|" + uuid},
		{`{"a": 1}|[1, 2]|null`, "json", "", `{"a": 1}|[1, 2]|∅`},
		{`{1,2}|[x]`, "text", "", ""},
	}
	for _, test := range tests {
		sample := sampleOf(",", "x|"+test.values)
		c := Describe(sample)[0]
		got := string(c.Type.Kind)
		if c.Type.Length > 0 {
			got += fmt.Sprintf("(%d,%d)", c.Type.Length, c.Type.Scale)
		}
		if got != test.want || codes(c.Notes) != test.notes {
			t.Errorf("%s: got %s %+v, want %s %s", test.values, got, c.Notes, test.want, test.notes)
		}
		standard := standardValues(c, sample, c.Type.Kind)
		if want := cmp.Or(test.standard, test.values); standard != want {
			t.Errorf("%s: respelled as %s, want %s", test.values, standard, want)
		}
	}
}

func TestTheTableSaysWhichReadingIsLikelier(t *testing.T) {
	tests := []struct{ delimiter, column, other, want, notes string }{
		{";", "x|1,234", "y|a", "1.234", "ambiguous"},
		{";", "x|1.234", "y|a", "1.234", "ambiguous"},
		{"\t", "x|1,234", "y|2,5", "1.234", "ambiguous"},
		{"\t", "x|1.234", "y|2,5", "1234", "ambiguous"},
		{";", "x|1,234", "y|2.5", "1234", "ambiguous"},
		{",", "x|03/04/2026", "y|25/12/2026", "2026-04-03", "ambiguous"},
		{";", "x|03/04/2026", "y|12/25/2026", "2026-03-04", "ambiguous"},
		{",", "order_date|20260304", "y|a", "2026-03-04", ""},
		{",", "date_key|20260304", "y|a", "20260304", ""},
	}
	for _, test := range tests {
		sample := sampleOf(test.delimiter, test.column, test.other)
		c := Describe(sample)[0]
		got := standardValues(c, sample, c.Type.Kind)
		if got != test.want || codes(c.Notes) != test.notes {
			t.Errorf("%+v: got %s %+v", test, got, c.Notes)
		}
	}
}

func TestStandardForTheKindOfASchema(t *testing.T) {
	tests := []struct {
		values string
		kind   ddl.Kind
		want   string
	}{
		{"1,5|NULL| x ", ddl.VarChar, "1,5|NULL| x "},
		{"1,5|oops|NA", ddl.Decimal, "1.5|oops|∅"},
		{"1.234|12", ddl.SmallInt, "1234|12"},
		{"12.0|12.5|007", ddl.Integer, "12|12.5|007"},
		{"-$1,234.50|$2.00", ddl.Money, "-1234.50|2.00"},
		{"0|1|on|2", ddl.Boolean, "false|true|true|2"},
		{"20260304|13/04/2026 10:00|03/04/2026|soon", ddl.Date, "2026-03-04|2026-04-13|2026-04-03|soon"},
		{"2026-03-04T10:00:00+02:00|10:00", ddl.Timestamp, "2026-03-04 10:00:00|10:00"},
		{"0B9E6F527C1D4E0A9F3B5A6D7E8F9012", ddl.UUID, "0b9e6f52-7c1d-4e0a-9f3b-5a6d7e8f9012"},
	}
	for _, test := range tests {
		sample := sampleOf(",", "x|"+test.values)
		if got := standardValues(Describe(sample)[0], sample, test.kind); got != test.want {
			t.Errorf("%s as %s: got %s, want %s", test.values, test.kind, got, test.want)
		}
	}
}

var standardColumns = []string{
	"id|1234567", "price|1234.50", "day|2026-03-04", "at|2026-03-04 10:15:30.25+01:00", "flag|true",
	"key|0b9e6f52-7c1d-4e0a-9f3b-5a6d7e8f9012", `doc|{"a": [1, 2]}`, "note|left at the door",
}

func TestStandardValuesCostNoAllocation(t *testing.T) {
	sample := sampleOf(",", standardColumns...)
	for i, c := range Describe(sample) {
		v := sample.Records[0].Values[i]
		if n := testing.AllocsPerRun(10, func() { v = c.Standard(v, c.Type.Kind) }); n > 0 {
			t.Errorf("%s: %v allocations", c.Name, n)
		}
	}
}

func TestFiguresGoByWeight(t *testing.T) {
	// As in a sample by bytes, the long record stands for few and the short ones for many.
	sample := sampleOf(",", "id|1|2|NA", "note|"+strings.Repeat("é", 50)+"|ab|", "country|NA|DE|FR")
	for i, weight := range []float64{1, 49, 50} {
		sample.Records[i].Weight = weight
	}
	want := []Figures{{0.5, 1, 1}, {0.5, 3.96, 100}, {0, 2, 2}}
	bytes := []float64{150, 198, 200}
	for i, c := range Describe(sample) {
		if *c.Figures != want[i] || math.Abs(*c.ByteShare-bytes[i]/548) > 1e-6 {
			t.Errorf("%s: got %+v and a share of %v", c.Name, *c.Figures, *c.ByteShare)
		}
	}
}

func TestWhatBrokeATypeStaysOutOfJSON(t *testing.T) {
	c := Describe(sampleOf(",", "x"+strings.Repeat("|12", 40)+"|NULL|secret|3|other"))[0]
	want := Note{Code: MixedTypes, Message: "text only because of 2 values among numbers", Values: 2, Example: "secret"}
	if !slices.Equal(c.Notes, []Note{want}) {
		t.Errorf("got %+v", c.Notes)
	}
	data, err := json.Marshal(c)
	if err != nil || strings.Contains(string(data), "secret") {
		t.Errorf("got %s, %v", data, err)
	}
}

func TestRaggedRowsAndNoHeader(t *testing.T) {
	sample := sampleOf(",", "|1|2|3|4", "|a|b", "|extra")
	sample.Names, sample.Format.Columns = nil, 2
	described := Describe(sample)
	if len(described) != 2 || described[1].Name != "column2" || described[1].NullShare != 0.5 {
		t.Errorf("got %+v", described)
	}
}

func TestDefineMakesNamesUnique(t *testing.T) {
	long := strings.Repeat("é", 40)
	var got []string
	for _, c := range Define(Describe(sampleOf(",", "id", "ID", "ID_2", "", "column4", "xmin", " a\nb ", long, long+"x"))).Columns {
		got = append(got, c.Name.Text)
	}
	want := []string{"id", "ID_3", "ID_2", "column4", "column4_2", "xmin_2", "a b", long[:62], long[:60] + "_2"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStatedTypes(t *testing.T) {
	for written, want := range map[string]string{
		"int32": "integer", "uint32": "bigint", "uint64": "numeric(20,0)", "decimal(9, 2)": "numeric(9,2)", "string": "text", "fixed(16)": "bytea",
		"timestamp(us, UTC)": "timestamptz(6)", "timestamp(int96)": "timestamp(6)", "timestamp-millis": "timestamptz(6)", "list<int32>": "json",
	} {
		if got := ddl.Postgres.Type(statedType(written)); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

// FuzzStandard checks that every value of a typed column is understood: its standard spelling has the same kind again.
func FuzzStandard(f *testing.F) {
	for _, seed := range append([]string{"x|1.234,5|7", "x|4 Mar 26 1:05 PM", "x|03/04/26"}, standardColumns...) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, column string) {
		sample := sampleOf(",", column)
		c := Describe(sample)[0]
		if c.Type.Kind == ddl.Text {
			return
		}
		standard := strings.ReplaceAll(standardValues(c, sample, c.Type.Kind), "∅", "")
		again := Describe(sampleOf(",", "x|"+standard))[0]
		again.Spelling.Booleans, again.Spelling.NonFinite = "", false
		if again.Type.Kind != c.Type.Kind && c.Type.Kind != ddl.Double || !reflect.ValueOf(again.Spelling).IsZero() {
			t.Errorf("%q is %+v, but %q is %+v", column, c, standard, again)
		}
	})
}

func BenchmarkDescribeAndStandard(b *testing.B) {
	sample := sampleOf(",", standardColumns...)
	sample.Records = slices.Repeat(sample.Records, 10_000)
	var bytes int
	for _, v := range sample.Records[0].Values {
		bytes += len(v.Text) + 1
	}
	b.SetBytes(int64(bytes * len(sample.Records)))
	for b.Loop() {
		described := Describe(sample)
		for _, record := range sample.Records {
			for i, v := range record.Values {
				described[i].Standard(v, described[i].Type.Kind)
			}
		}
	}
}
