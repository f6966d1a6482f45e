package scan

import (
	"encoding/csv"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	commas   = Syntax{Delimiter: ",", Quote: '"', Columns: 2}
	copyText = Syntax{Delimiter: "\t", Columns: 2, CopyText: true}
)

// syntaxes has every feature, alone and together with the others.
var syntaxes = []Syntax{
	{},
	commas,
	copyText,
	{Delimiter: "\t", Columns: 1, CopyText: true},
	{Quote: '"', Columns: 1},
	{Delimiter: ",", Quote: '"', Columns: 1},
	{Delimiter: ";", Quote: '\'', Columns: 8},
	{Delimiter: "|", Quote: '"', Columns: 70},
	{Delimiter: "\t", Columns: 3},
	{Delimiter: " ", Quote: '"', Columns: 3},
	{Delimiter: "\x00", Quote: '"', Columns: 3},
	{Delimiter: ",", Quote: '"', Columns: 3, Backslash: true},
	{Delimiter: ",", Quote: '"', Columns: 3, Padded: true},
	{Delimiter: ",", Quote: '"', Columns: 3, Comment: "#"},
	{Delimiter: "\xa6", Quote: '"', Columns: 3},
	{Delimiter: "||", Quote: '"', Columns: 3},
	{Delimiter: " | ", Quote: '"', Columns: 3, Backslash: true, Padded: true, Comment: "//"},
}

func onKernel(k *kernel, syntax Syntax) *Scanner {
	s := New(syntax)
	s.kernel = k
	return s
}

func feedInChunks(s *Scanner, data string, size int) Tally {
	for chunk := range slices.Chunk([]byte(data), size) {
		s.Feed(chunk)
	}
	return s.Finish()
}

func spots(total int64, lines ...int64) Spots {
	s := Spots{Total: total}
	copy(s.First[:], lines)
	return s
}

func TestNamedCases(t *testing.T) {
	with := func(change func(*Syntax)) Syntax {
		syntax := commas
		change(&syntax)
		return syntax
	}
	cases := []struct {
		name   string
		syntax Syntax
		data   string
		want   Tally
	}{
		{"nothing", commas, "", Tally{}},
		{"no final line ending", commas, "a,b\nc,d", Tally{Lines: 2, Records: 2, Unterminated: true}},
		{"every line ending", commas, "a,b\r\nc,d\re,f\n", Tally{Lines: 3, Records: 3}},
		{"CRLF across blocks", commas, strings.Repeat("a", 61) + ",b\r\nc,d\r\n", Tally{Lines: 2, Records: 2}},
		{"CR CR LF", commas, "a,b\r\r\n", Tally{Lines: 2, Records: 1, Blank: spots(1, 2)}},
		{"blank and empty", commas, "\n,\n \t\n\"\",\"\"\n", Tally{Lines: 4, Records: 1, Blank: spots(1, 1), Empty: spots(2, 2, 3)}},
		{"quoted line breaks", commas, "a,\"b\n\n\"\"c\"\"\r\n\"\n", Tally{Lines: 4, Records: 1}},
		{"inch marks", commas, "12\" pipe,a\nb,3\"\"\n", Tally{Lines: 2, Records: 2, Strays: spots(3, 1, 2)}},
		{"text after a quote", commas, "\"a\"b,c\n", Tally{Lines: 1, Records: 1, AfterQuote: spots(1, 1)}},
		{"ragged by first line", commas, "a,b\n\"c\nd\"\ne,f,g\n", Tally{Lines: 4, Records: 3, Ragged: spots(2, 2, 4)}},
		{"unclosed", commas, "a,b\nc,\"d\ne\n", Tally{Lines: 3, Records: 1, UnclosedLine: 2}},
		{"only five lines kept", commas, "\n\n\n\n\n\n\n", Tally{Lines: 7, Blank: spots(7, 1, 2, 3, 4, 5)}},
		{"backslashes", with(func(x *Syntax) { x.Backslash = true }), `"a\"` + "\n" + `\\",b` + "\n", Tally{Lines: 2, Records: 1}},
		{"padding", with(func(x *Syntax) { x.Padded = true }), "a,  \"b,\nc\" \n", Tally{Lines: 2, Records: 1}},
		{"comments", with(func(x *Syntax) { x.Comment = "#" }), "#a,\"b\nc,\"\n#\"\n", Tally{Lines: 3, Records: 1, Comments: 1}},
		{"long delimiter", with(func(x *Syntax) { x.Delimiter = "||" }), "a|b||\"c||\"\n||\n", Tally{Lines: 2, Records: 1, Empty: spots(1, 2)}},
		{"COPY text", copyText, "\"a\tb\n\t\n\n\\.\nx\n", Tally{Lines: 5, Records: 3, Trailing: 2, Ragged: spots(1, 3)}},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := readByReference(c.syntax, c.data).tally; got != c.want {
				t.Errorf("reference: got %+v, want %+v", got, c.want)
			}
			// Repeated, a case is long enough to reach the vector code at every alignment.
			checkAgainstReference(t, c.syntax, c.data, 1, 63, 64, 65)
			checkAgainstReference(t, c.syntax, strings.Repeat(c.data, 600), 513, 1<<20)
		})
	}
}

func checkAgainstReference(t *testing.T, syntax Syntax, data string, chunkSizes ...int) {
	t.Helper()
	want := readByReference(syntax, data)
	for _, k := range supportedKernels() {
		s := onKernel(k, syntax)
		for _, size := range chunkSizes {
			s.Reset(syntax)
			if got := feedInChunks(s, data, size); got != want.tally {
				t.Fatalf("%s, %+v, chunks of %d, %.2000q:\n got %+v\nwant %+v", k.name, syntax, size, data, got, want.tally)
			}
		}
		s.Reset(syntax)
		if got := slices.Collect(s.Rows([]byte(data))); !slices.Equal(got, want.rows) {
			t.Fatalf("%s, %+v, rows of %.2000q:\n got %.300v\nwant %.300v", k.name, syntax, data, got, want.rows)
		}
	}
}

// randomFile is a well-formed table into which noise is mixed, from none at all to nothing else.
func randomFile(r *rand.Rand, syntax Syntax, size int) string {
	quote := string(syntax.Quote)
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	noise := []float64{0, 0.002, 0.05, 1}[r.IntN(4)]
	quoted := []float64{0, 0.01, 0.5}[r.IntN(3)]
	ending, longest := pick("\n", "\r\n", "\r"), []int{2, 12, 200}[r.IntN(3)]

	var b strings.Builder
	for field := 1; b.Len() < size; field++ {
		for r.Float64() < noise && b.Len() < size {
			token := pick("\n", "\r", " ", "\t", "a", `\`, "\n\\.\n", "\xa2\x8a\x7f", "|", "/",
				quote, quote, syntax.Delimiter, "\n"+syntax.Comment)
			b.WriteString(strings.Repeat(token, []int{1, 1, 1, 1, 1, 1, 2, 3, 70}[r.IntN(9)]))
		}
		text := strings.Repeat("x", r.IntN(longest))
		if syntax.Quote != 0 && r.Float64() < quoted {
			text = quote + text + pick("", ending, syntax.Delimiter, quote+quote) + pick("", text) + quote
		}
		b.WriteString(text)
		if field%max(syntax.Columns, 1) == 0 {
			b.WriteString(ending)
		} else {
			b.WriteString(syntax.Delimiter)
		}
	}
	return b.String()[:size]
}

func forRandomFiles(seed uint64, each int, check func(r *rand.Rand, syntax Syntax, data string)) {
	r := rand.New(rand.NewPCG(seed, 0))
	for _, syntax := range syntaxes {
		for range each {
			check(r, syntax, randomFile(r, syntax, 1+r.IntN([]int{100, 2000, 40000}[r.IntN(3)])))
		}
	}
}

func TestKernelsAgreeWithReference(t *testing.T) {
	forRandomFiles(1, 60, func(r *rand.Rand, syntax Syntax, data string) {
		checkAgainstReference(t, syntax, data, 1+r.IntN(70), 512+r.IntN(1500), len(data))
	})
}

func TestAppendFieldsAgreesWithReference(t *testing.T) {
	s := New(Syntax{})
	forRandomFiles(2, 10, func(_ *rand.Rand, syntax Syntax, data string) {
		want := readByReference(syntax, data)
		for i, row := range want.rows {
			text := data[row.Start:row.TextEnd]
			got := s.AppendFields(nil, syntax, []byte(text))
			same := slices.EqualFunc(got, want.fields[i], func(a []byte, b string) bool { return string(a) == b })
			if row.Class != Comment && !same {
				t.Fatalf("%+v, %q: got %q, want %q", syntax, text, got, want.fields[i])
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
		want := Tally{Lines: int64(strings.Count(file.String(), "\n")), Records: int64(len(records))}
		if got := feedInChunks(New(Syntax{Delimiter: ",", Quote: '"', Columns: 3}), file.String(), 4096); got != want {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	}
}

func FuzzScanner(f *testing.F) {
	r := rand.New(rand.NewPCG(4, 0))
	for i, syntax := range syntaxes {
		f.Add(randomFile(r, syntax, 90), uint8(i), uint16(r.Uint32()))
	}
	f.Fuzz(func(t *testing.T, data string, which uint8, size uint16) {
		syntax := syntaxes[int(which)%len(syntaxes)]
		// The fuzzer favours short inputs, which alone would never fill a group.
		data = strings.Repeat(data, 1+2*groupBytes/(len(data)+1))
		checkAgainstReference(t, syntax, data, int(size)+1)
		checkSeam(t, syntax, data, int(size)%(len(data)+1))
	})
}
