package scan_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

var (
	commas   = scan.Syntax{Delimiter: ",", Quote: '"', Columns: 2}
	copyText = scan.Syntax{Delimiter: "\t", Columns: 2, CopyText: true}

	escapedText = scan.Syntax{Delimiter: ",", Columns: 2, Escaped: true}
	onlyLF      = scan.Syntax{Delimiter: ",", Columns: 2, Escaped: true, OnlyLF: true}
)

func feedInChunks(s *scan.Scanner, data string, size int) scan.Tally {
	for chunk := range slices.Chunk([]byte(data), size) {
		s.Feed(chunk)
	}
	return s.Finish()
}

func found(total int64, lines ...int64) scan.Occurrences {
	s := scan.Occurrences{Total: total}
	copy(s.First[:], lines)
	return s
}

func TestNamedCases(t *testing.T) {
	with := func(change func(*scan.Syntax)) scan.Syntax {
		syntax := commas
		change(&syntax)
		return syntax
	}
	cases := []struct {
		name   string
		syntax scan.Syntax
		data   string
		want   scan.Tally
	}{
		{"nothing", commas, "", scan.Tally{}},
		{"no final line ending", commas, "a,b\nc,d", scan.Tally{Lines: 2, Records: 2, Unterminated: true}},
		{"every line ending", commas, "a,b\r\nc,d\re,f\n", scan.Tally{Lines: 3, Records: 3}},
		{"CRLF across blocks", commas, strings.Repeat("a", 61) + ",b\r\nc,d\r\n", scan.Tally{Lines: 2, Records: 2}},
		{"CR CR LF", commas, "a,b\r\r\n", scan.Tally{Lines: 2, Records: 1, Blank: found(1, 2)}},
		{"blank and empty", commas, "\n,\n \t\n\"\",\"\"\n",
			scan.Tally{Lines: 4, Records: 1, Blank: found(1, 1), Empty: found(2, 2, 3)}},
		{"quoted line breaks", commas, "a,\"b\n\n\"\"c\"\"\r\n\"\n", scan.Tally{Lines: 4, Records: 1}},
		{"inch marks", commas, "12\" pipe,a\nb,3\"\"\n", scan.Tally{Lines: 2, Records: 2, Strays: found(3, 1, 2)}},
		{"text after a quote", commas, "\"a\"b,c\n", scan.Tally{Lines: 1, Records: 1, AfterQuote: found(1, 1)}},
		{"ragged by first line", commas, "a,b\n\"c\nd\"\ne,f,g\n",
			scan.Tally{Lines: 4, Records: 3, Ragged: found(2, 2, 4), RaggedStart: [2]byte{'"', 'c'}}},
		{"unclosed", commas, "a,b\nc,\"d\ne\n", scan.Tally{Lines: 3, Records: 1, UnclosedLine: 2}},
		{"only five lines kept", commas, "\n\n\n\n\n\n\n", scan.Tally{Lines: 7, Blank: found(7, 1, 2, 3, 4, 5)}},
		{"backslashes", with(func(x *scan.Syntax) { x.Backslash = true }),
			`"a\"` + "\n" + `\\",b` + "\n", scan.Tally{Lines: 2, Records: 1}},
		{"padding", with(func(x *scan.Syntax) { x.Padded = true }), "a,  \"b,\nc\" \n", scan.Tally{Lines: 2, Records: 1}},
		{"comments", with(func(x *scan.Syntax) { x.Comment = "#" }), "#a,\"b\nc,\"\n#\"\n",
			scan.Tally{Lines: 3, Records: 1, Comments: 1}},
		{"long delimiter", with(func(x *scan.Syntax) { x.Delimiter = "||" }), "a|b||\"c||\"\n||\n",
			scan.Tally{Lines: 2, Records: 1, Empty: found(1, 2)}},
		{"escaped text", escapedText, "a\\,b,c\\\r\nd\\\\\ne,\\\n\n", scan.Tally{Lines: 4, Records: 2, Escapes: 3}},
		{"bare CRs", onlyLF, "a\r\\\nb,c\rd\r\n", scan.Tally{Lines: 4, Records: 1, Escapes: 1}},
		{"a last backslash", escapedText, "a,b\\", scan.Tally{Lines: 1, Records: 1, Unterminated: true}},
		{"a last escaped line break", onlyLF, "a,b\nc,d\\\n",
			scan.Tally{Lines: 2, Records: 1, Escapes: 1, UnclosedLine: 2}},
		{
			"copies of the header", with(func(x *scan.Syntax) { x.HeaderRows[0], x.ByteOrderMark = `"id",n`, "\ufeff" }),
			"1,2\n\"id\",n\r\n\ufeff\"id\",n\n\"id\",no\n",
			scan.Tally{Lines: 4, Records: 2, RepeatedHeaders: found(2, 2, 3)},
		},
		{"a header in quotes", with(func(x *scan.Syntax) { x.HeaderRows[0] = "id,n" }),
			"1,\"\nid,n\n\"\n", scan.Tally{Lines: 3, Records: 1}},
		{"every row", with(func(x *scan.Syntax) { x.EveryRow = true }), ",\n\n",
			scan.Tally{Lines: 2, Records: 2, Ragged: found(1, 2)}},
		{"a row end", with(func(x *scan.Syntax) { x.RowEnd = "&|" }),
			"a,b\r\nc&|d,\"&|\"&|", scan.Tally{Lines: 4, Records: 2}},
		{"COPY text", copyText, "\"a\tb\n\t\n\n\\.\nx\n",
			scan.Tally{Lines: 5, Records: 3, Trailing: 2, Ragged: found(1, 3)}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := scantest.Read(c.syntax, c.data).Tally
			if got != c.want {
				t.Errorf("reference: got %+v, want %+v", got, c.want)
			}
			// Repeated, a case is long enough to reach the vector code at every alignment.
			checkAgainstReference(t, c.syntax, c.data, 1, 63, 64, 65)
			checkAgainstReference(t, c.syntax, strings.Repeat(c.data, 600), 513, 1<<20)
		})
	}
}

func checkAgainstReference(t *testing.T, syntax scan.Syntax, data string, chunkSizes ...int) {
	t.Helper()
	want := scantest.Read(syntax, data)
	for _, k := range scan.Kernels() {
		s := scan.NewOn(k, syntax)
		for _, size := range chunkSizes {
			s.Reset(syntax)
			got := feedInChunks(s, data, size)
			if got != want.Tally {
				t.Fatalf("%s, %+v, chunks of %d, %.2000q:\n got %+v\nwant %+v", k, syntax, size, data, got, want.Tally)
			}
		}
		s.Reset(syntax)
		got := slices.Collect(s.Rows([]byte(data)))
		if !slices.Equal(got, want.Rows) {
			t.Fatalf("%s, %+v, rows of %.2000q:\n got %.2000s\nwant %.2000s", k,
				syntax, data, fmt.Sprint(got), fmt.Sprint(want.Rows))
		}
	}
}

func TestKernelsAgreeWithReference(t *testing.T) {
	scantest.ForRandomFiles(1, 60, func(r *rand.Rand, syntax scan.Syntax, data string) {
		checkAgainstReference(t, syntax, data, 1+r.IntN(70), 512+r.IntN(1500), len(data))
	})
}

func TestOneMisplacedQuoteAmongWellFormedOnes(t *testing.T) {
	const row, batchBytes = "\"a,\"\"\n\",b\n", 32 * scan.GroupBytes
	padded := commas
	padded.Padded = true
	for _, odd := range []string{`a"b`, `a""`, `"a"b`, `"a" `, ` "a"`, `"a"""`} {
		for _, edge := range []int{64, scan.GroupBytes / 2, scan.GroupBytes, batchBytes} {
			for at := edge - len(odd); at <= edge; at++ {
				data := strings.Repeat(row, at/len(row)-1)
				data += strings.Repeat("x", at-len(data)-1) + "," + odd + "\n" + strings.Repeat(row, 2*batchBytes/len(row))
				checkAgainstReference(t, commas, data, len(data))
				checkAgainstReference(t, padded, data, len(data))
			}
		}
	}
}

func sameFields(got [][]byte, want []string) bool {
	return slices.EqualFunc(got, want, func(a []byte, b string) bool { return string(a) == b })
}

func TestFieldsAgreeWithReference(t *testing.T) {
	s := scan.New(scan.Syntax{})
	scantest.ForRandomFiles(2, 10, func(_ *rand.Rand, syntax scan.Syntax, data string) {
		want := scantest.Read(syntax, data)
		s.Reset(syntax)
		n := 0
		for row, got := range s.SplitRows([]byte(data)) {
			if row.Class < scan.Comment && !sameFields(got, want.Fields[n]) {
				t.Fatalf("%+v, row %d of %.500q: got %q, want %q", syntax, n, data, got, want.Fields[n])
			}
			n++
		}
		for i, row := range want.Rows {
			text := data[row.Start:row.TextEnd]
			got := s.AppendFields(nil, syntax, []byte(text))
			if row.Class < scan.Comment && !sameFields(got, want.Fields[i]) {
				t.Fatalf("%+v, %q: got %q, want %q", syntax, text, got, want.Fields[i])
			}
		}
	})
}

func TestWellFormedFilesAgreeWithEncodingCSV(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 0))
	pieces := []string{"a", ",", `"`, "\n", "\r\n", " ", "é"}
	for range 50 {
		var file strings.Builder
		w := csv.NewWriter(&file)
		for range r.IntN(400) {
			record := []string{"id", "", ""}
			for range r.IntN(12) {
				record[r.IntN(3)] += pieces[r.IntN(len(pieces))]
			}
			if err := w.Write(record); err != nil {
				t.Fatal(err)
			}
		}
		w.Flush()
		records, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		want := scan.Tally{Lines: int64(strings.Count(file.String(), "\n")), Records: int64(len(records))}
		got := feedInChunks(scan.New(scan.Syntax{Delimiter: ",", Quote: '"', Columns: 3}), file.String(), 4096)
		if got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

func FuzzScanner(f *testing.F) {
	r := rand.New(rand.NewPCG(4, 0))
	for i, syntax := range scantest.Syntaxes {
		f.Add(scantest.RandomFile(r, syntax, 90), uint8(i), uint16(r.Uint32()))
	}
	f.Fuzz(func(t *testing.T, data string, which uint8, size uint16) {
		syntax := scantest.Syntaxes[int(which)%len(scantest.Syntaxes)]
		// The fuzzer favours short inputs, which alone would never fill a group.
		data = strings.Repeat(data, 1+2*scan.GroupBytes/(len(data)+1))
		checkAgainstReference(t, syntax, data, int(size)+1)
		checkCut(t, syntax, data, int(size)%(len(data)+1))
	})
}

func TestAnAlternativeTalliesAsItsOwnScannerWould(t *testing.T) {
	changes := []func(*scan.Syntax){
		func(x *scan.Syntax) { x.Backslash = !x.Backslash },
		func(x *scan.Syntax) { x.Padded = !x.Padded },
		func(x *scan.Syntax) { x.Comment = "/" },
		func(x *scan.Syntax) { x.Quote, x.Backslash, x.Padded = 0, false, false },
		func(x *scan.Syntax) {
			if x.RowEnd == "" && x.HeaderRows[0] == "" {
				*x = scan.Syntax{Delimiter: x.Delimiter, Columns: x.Columns,
					EveryRow: x.EveryRow, Escaped: true, OnlyLF: true}
			}
		},
	}
	scantest.ForRandomFiles(8, 20, func(r *rand.Rand, syntax scan.Syntax, data string) {
		if syntax.Quote == 0 {
			return
		}
		data = strings.Repeat("a"+syntax.Delimiter+"  ", r.IntN(3)) + data[:min(len(data), 3000)]
		for _, change := range changes {
			other := syntax
			change(&other)
			base := scan.New(syntax)
			alternative := scan.NewAlternative(base, other)
			for chunk := range slices.Chunk([]byte(data), 1+r.IntN(9)) {
				alternative.Feed(chunk)
				base.Feed(chunk)
			}
			got, want := alternative.Finish(nil), scantest.Read(other, data).Tally
			if got != want {
				t.Fatalf("%+v beside %+v, %q:\n got %+v\nwant %+v", other, syntax, data, got, want)
			}
		}
	})
}

func TestRepeatedHeadersAreFoundAmongRowsOfTheirOutline(t *testing.T) {
	syntax := commas
	syntax.HeaderRows[0], syntax.ByteOrderMark = "id,kg", "\ufeff"
	for _, row := range []string{"12,34\n", "ad,kg\r\n"} {
		data := strings.Repeat(row, 9001) + "ID,Kg\n" + strings.Repeat(row,
			9001) + "\ufeffid,kg\r\n" + strings.Repeat(row, 9001)
		got := scantest.Read(syntax, data).Tally.RepeatedHeaders.Total
		if got != 2 {
			t.Fatalf("the reference finds %d", got)
		}
		checkAgainstReference(t, syntax, data, 5000, len(data))
	}
}
