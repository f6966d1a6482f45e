package scantest

import (
	"math/rand/v2"
	"strings"

	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// Syntaxes covers every feature of the scanner, alone and combined with the others.
var Syntaxes = []scan.Syntax{
	{},
	{Braces: "{}"},
	{Braces: "{}", Comment: "//"},
	{HeaderRows: headerRows("xxxxxxx", " x")},
	{Delimiter: ",", Quote: '"', Columns: 2, HeaderRows: headerRows("x,x", `"x","a`+"\n"+`b"`),
		ByteOrderMark: "\ufeff", Comment: "#"},
	{Delimiter: "||", Quote: '"', Columns: 9, HeaderRows: headerRows(strings.Repeat("xxxxxxx||", 8) + "x"),
		ByteOrderMark: "\xff"},
	{Delimiter: ",", Columns: 3, Escaped: true, OnlyLF: true, HeaderRows: headerRows("x,,x")},
	{Quote: '"', Columns: 1, Backslash: true, HeaderRows: headerRows("a", "xax"), ByteOrderMark: "\ufeff"},
	{Delimiter: ",", Quote: '"', Columns: 2, EveryRow: true},
	{Delimiter: "\x01", Quote: '"', Columns: 3, RowEnd: "\x02"},
	{Delimiter: ",", Quote: '"', Columns: 3, RowEnd: "\r\n", Padded: true},
	{Delimiter: "|+", Quote: '"', Columns: 2, RowEnd: "&|", Comment: "#",
		HeaderRows: headerRows("x|+x"), ByteOrderMark: "\ufeff"},
	{Delimiter: "|", Columns: 3, RowEnd: "|&\n", EveryRow: true},
	{Delimiter: ",", Quote: '"', Columns: 2},
	{Delimiter: "\t", Columns: 2, CopyText: true},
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
	{Delimiter: "\t", Columns: 3, Escaped: true, OnlyLF: true, CopyText: true},
	{Delimiter: ",", Columns: 3, Escaped: true, OnlyLF: true},
	{Delimiter: "|", Columns: 2, Escaped: true},
	{Delimiter: "||", Columns: 3, Escaped: true},
	{Delimiter: " | ", Quote: '"', Columns: 3, Backslash: true, Padded: true, Comment: "//"},
}

func headerRows(lines ...string) (all [scan.MaxHeaderRows]string) {
	copy(all[:], lines)
	return all
}

// RandomFile returns a well-formed table with a random share of noise mixed in, from none to all noise.
func RandomFile(r *rand.Rand, syntax scan.Syntax, size int) string {
	quote := string(syntax.Quote)
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	noise := []float64{0, 0.002, 0.05, 1}[r.IntN(4)]
	quoted := []float64{0, 0.01, 0.5}[r.IntN(3)]
	ending := pick("\n", "\r\n", "\r")
	longest := []int{2, 12, 200}[r.IntN(3)]

	if syntax.RowEnd != "" {
		ending = syntax.RowEnd
	}

	var b strings.Builder
	for field := 1; b.Len() < size; field++ {
		for r.Float64() < noise && b.Len() < size {
			token := pick("\n", "\r", " ", "\t", "a", `\`, "\n\\.\n", "\xa2\x8a\x7f", "|", "/", "{", "}", `}{"`, `"`,
				quote, quote, syntax.Delimiter, ending+syntax.Comment, ending[:1], ending+syntax.HeaderRows[0])
			b.WriteString(strings.Repeat(token, []int{1, 1, 1, 1, 1, 1, 2, 3, 70}[r.IntN(9)]))
		}
		text := strings.Repeat("x", r.IntN(longest))
		if syntax.Quote != 0 && r.Float64() < quoted {
			text = quote + text + pick("", ending, syntax.Delimiter, quote+quote) + pick("", text) + quote
		}
		if syntax.Escaped && r.Float64() < quoted {
			text += pick("", "\r") + `\` + pick(ending, syntax.Delimiter, `\`, "N") + pick("", text)
		}
		if syntax.Braces != "" {
			text = `{"` + text + `}{}`
		}
		if r.Float64() < noise/100 {
			text += strings.Repeat("\x00", scan.HoleBytes-1+r.IntN(2))
		}
		b.WriteString(text)
		if field%max(syntax.Columns, 1) == 0 {
			b.WriteString(ending)
			header := syntax.HeaderRows[r.IntN(2)]
			if header != "" && r.IntN(20) == 0 {
				b.WriteString(pick("", syntax.ByteOrderMark) + pick(header, strings.ToUpper(header)) + ending)
			}
		} else {
			b.WriteString(syntax.Delimiter)
		}
	}
	return b.String()[:size]
}

// ForRandomFiles calls check with some random files, short and long, for every one of Syntaxes.
func ForRandomFiles(seed uint64, filesPerSyntax int, check func(r *rand.Rand, syntax scan.Syntax, data string)) {
	r := rand.New(rand.NewPCG(seed, 0))
	for _, syntax := range Syntaxes {
		for range filesPerSyntax {
			check(r, syntax, RandomFile(r, syntax, 1+r.IntN([]int{100, 2000, 40000}[r.IntN(3)])))
		}
	}
}
