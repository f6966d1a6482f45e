package virtual

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// Maker builds the files of a shape, with about Size bytes in all.
type Maker struct {
	*rand.Rand
	Size int64
}

var vocabulary = strings.Fields("ash birch cedar damson elm fir gorse hazel ivy juniper larch maple oak pine rowan sloe")

// Words is a random number of words, from low to high.
func (m Maker) Words(low, high int) string {
	words := make([]string, low+m.IntN(high-low+1))
	for i := range words {
		words[i] = vocabulary[m.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

// Prose is random text with that many line breaks or a few more.
func (m Maker) Prose(lines int) string {
	var b strings.Builder
	for range lines {
		b.WriteString(m.Words(1, 14) + [...]string{"\n", ",\n", ".\n", ".\n\n"}[m.IntN(4)])
	}
	return b.String() + "end"
}

// Row is a record under TableHeader, with the note as it is.
func (m Maker) Row(note string) string {
	return fmt.Sprintf("%d,2024-03-%02d,%s,%d\n", m.IntN(1e7), 1+m.IntN(28), note, m.IntN(500))
}

// PlainRow is a record whose note needs no quotes.
func (m Maker) PlainRow() string { return m.Row(m.Words(1, 12)) }

func (m Maker) escapedRow() string {
	return m.Row(strings.NewReplacer("\n", "\\\n", ",", `\,`).Replace(m.Prose(m.IntN(6))))
}

// Quoted writes text as a quoted CSV field.
func Quoted(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// Repeated joins n results of row.
func Repeated(n int, row func() string) string {
	var b strings.Builder
	for range n {
		b.WriteString(row())
	}
	return b.String()
}

// Pool makes n pieces of that many records each, and returns a function that draws one at random.
func (m Maker) Pool(n, records int, record func() string) func() *TextPiece {
	pieces := make([]*TextPiece, n)
	for i := range pieces {
		pieces[i] = NewPiece(Repeated(records, record), records)
	}
	return func() *TextPiece { return pieces[m.IntN(n)] }
}

// TableHeader names the columns of a Row.
const TableHeader = "id,day,note,units\n"

// NewTable is a file that has only TableHeader so far.
func NewTable() *File { return new(File).Add(NewPiece(TableHeader, 0), 1) }

// Fill adds pieces until the file has that fraction of the maker's Size.
func (m Maker) Fill(v *File, fraction float64, next func() *TextPiece) *File {
	for float64(v.Size) < fraction*float64(m.Size) {
		v.Add(next(), 1)
	}
	return v
}

func (m Maker) steady(record func() string) FS {
	return FS{"t.csv": m.Fill(NewTable(), 1, m.Pool(40, 200, record))}
}

// mixed has plain rows, and about half of its bytes in rare rows.
func (m Maker) mixed(rare func() string) FS {
	common, odd := m.Pool(40, 200, m.PlainRow), m.Pool(6, 1, rare)
	v := m.Fill(NewTable(), float64(1<<20)/float64(m.Size), common)
	for v.Size < m.Size {
		p := odd()
		v.Add(p, 1)
		m.Fill(v, (float64(v.Size)+m.ExpFloat64()*float64(len(p.Text)))/float64(m.Size), common)
	}
	return FS{"t.csv": v}
}

// withIDs has long rows with quoted line breaks between two runs of rows that have only an id, whose
// numbers are given as shares of the long ones.
func (m Maker) withIDs(before, after float64) FS {
	long := m.Pool(20, 100, func() string { return m.Row(Quoted(m.Words(40, 90) + "\n" + m.Words(40, 90))) })
	rows := float64(m.Size) * 100 / float64(len(long().Text))
	id := NewPiece("1234567,,,\n", 1)
	v := m.Fill(NewTable().Add(id, int(before*rows)), 1, long)
	return FS{"t.csv": v.Add(id, int(after*rows))}
}

// graded returns pools of ever longer rows.
func (m Maker) graded() (pools []func() *TextPiece) {
	for n := range 40 {
		pools = append(pools, m.Pool(4, 40, func() string { return m.Row(m.Words(n+3, 2*n+5)) }))
	}
	return pools
}

func (m Maker) folder(files int, file func(i int) (string, *File)) FS {
	fs := FS{}
	for i := range files {
		suffix, v := file(i)
		fs[fmt.Sprintf("%05d%s", i, suffix)] = v
	}
	return fs
}

// Shape is a way in which records can lie in files, with what an estimate of it must achieve.
type Shape struct {
	Name string
	// HalfWidth is the most that the median half-width of its intervals may be, as a fraction.
	HalfWidth float64
	// A Steady shape must be estimated from at most 4 MiB. A Slow one takes much of the budget.
	Steady, Slow bool
	Make         func(m Maker) FS
}

// Shapes are the cases on which the coverage of intervals is measured.
var Shapes = []Shape{
	{Name: "plain", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS { return m.steady(m.PlainRow) }},
	{Name: "quoted line breaks", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS {
		return m.steady(func() string { return m.Row(Quoted(m.Prose(1+m.IntN(4)) + ` "so"`)) })
	}},
	{Name: "CRLF with blank and empty rows", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS {
		return m.steady(func() string {
			return strings.ReplaceAll(m.PlainRow()+[...]string{"", "", "\n", ",,,\n"}[m.IntN(4)], "\n", "\r\n")
		})
	}},
	{Name: "rare quotes that end a field", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS {
		return m.steady(func() string {
			if m.IntN(60) == 0 {
				return m.Row(`pipe 12"`)
			}
			return m.PlainRow()
		})
	}},
	{Name: "fields that start and end with a line break", HalfWidth: 0.01, Make: func(m Maker) FS {
		return m.steady(func() string { return m.Row(Quoted("\n" + m.Words(1, 9) + "\n")) })
	}},
	{Name: "JSON Lines", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS {
		record := func() string { return fmt.Sprintf(`{"id":%d,"note":"%s \" x"}`+"\n", m.IntN(1e6), m.Words(1, 9)) }
		return FS{"t.jsonl": m.Fill(new(File), 1, m.Pool(40, 200, record))}
	}},
	{Name: "COPY text", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS {
		record := func() string {
			return fmt.Sprintf("%d\t%s%s\t\\N\n", m.IntN(1e6), strings.Repeat(`"`, m.IntN(50)/49), m.Words(1, 9))
		}
		return FS{"t": m.Fill(new(File), 1, m.Pool(40, 200, record)).Add(NewPiece("\\.\n", 0), 1)}
	}},
	{Name: "escaped line breaks", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS { return m.steady(m.escapedRow) }},
	{Name: "escaped line breaks after the sample", HalfWidth: 0.01, Make: func(m Maker) FS {
		return FS{"t.csv": m.Fill(m.Fill(NewTable(), 0.1, m.Pool(40, 200, m.PlainRow)), 1, m.Pool(40, 200, m.escapedRow))}
	}},
	{Name: "rare folders that end a line", HalfWidth: 0.01, Steady: true, Make: func(m Maker) FS {
		folder := func() string {
			return strings.TrimSuffix(m.PlainRow(), "\n") + strings.Repeat(`\`, m.IntN(20)/19) + "\n"
		}
		return FS{"t.csv": m.Fill(m.Fill(NewTable(), 0.1, m.Pool(40, 200, m.PlainRow)), 1, m.Pool(40, 200, folder))}
	}},
	{Name: "periodic", HalfWidth: 0.01, Make: func(m Maker) FS {
		// A period of 1/1024 of the file is exactly one stratum.
		short, long := NewPiece(m.Row("a"), 1), NewPiece(m.Row(m.Words(12, 12)), 1)
		v, half := NewTable(), int(m.Size/2048)
		for range 1024 {
			v.Add(short, half/len(short.Text)).Add(long, half/len(long.Text))
		}
		return FS{"t.csv": v}
	}, Slow: true},
	{Name: "sorted, with steps", HalfWidth: 0.01, Make: func(m Maker) FS {
		v, pools := NewTable(), m.graded()
		for i := range 12 {
			m.Fill(v, math.Pow(float64(i+1)/12, 2), pools[m.IntN(len(pools))])
		}
		return FS{"t.csv": v}
	}},
	{Name: "a dense run in 0.3% of the bytes", HalfWidth: 0.01, Slow: true, Make: func(m Maker) FS {
		long := m.Pool(20, 100, func() string { return m.Row(m.Words(20, 40)) })
		v := m.Fill(NewTable(), 0.37, long).Add(NewPiece("1,,,\n", 1), int(m.Size*3/5000))
		return FS{"t.csv": m.Fill(v, 1, long)}
	}},
	{Name: "id-only rows at the start", HalfWidth: 0.01, Make: func(m Maker) FS { return m.withIDs(0.04, 0) }},
	{Name: "id-only rows at the end", HalfWidth: 0.01, Make: func(m Maker) FS { return m.withIDs(0, 0.04) }},
	{Name: "most rows id-only, at both ends", HalfWidth: 0.01, Slow: true, Make: func(m Maker) FS { return m.withIDs(0.7, 0.5) }},
	{Name: "bursts", HalfWidth: 0.01, Slow: true, Make: func(m Maker) FS {
		v, pools := NewTable(), m.graded()
		for v.Size < m.Size {
			v.Add(pools[m.IntN(len(pools))](), int(min(1250, math.Pow(1-m.Float64(), -1/1.1))))
		}
		return FS{"t.csv": v}
	}},
	{Name: "log-normal texts", HalfWidth: 0.05, Slow: true, Make: func(m Maker) FS {
		text := func() string { return m.Row(Quoted(m.Prose(int(40 * math.Exp(1.2*m.NormFloat64()))))) }
		return FS{"t.csv": m.Fill(NewTable(), 1, m.Pool(2000, 1, text))}
	}},
	{Name: "rare huge rows", HalfWidth: 0.04, Slow: true, Make: func(m Maker) FS {
		return m.mixed(func() string { return m.Row(strings.Repeat("x", 300_000+m.IntN(3e6))) })
	}},
	{Name: "megabyte fields of prose", HalfWidth: 0.08, Slow: true, Make: func(m Maker) FS {
		return m.mixed(func() string { return m.Row(Quoted(m.Prose(10_000 + m.IntN(30_000)))) })
	}},
	{Name: "every row 200 KB", HalfWidth: 0.04, Slow: true, Make: func(m Maker) FS {
		return FS{"t.csv": m.Fill(NewTable(), 1, m.Pool(20, 1, func() string { return m.Row(strings.Repeat("x", 180_000+m.IntN(40_000))) }))}
	}},
	{Name: "a few of the table's rows inside fields", HalfWidth: 0.01, Slow: true, Make: func(m Maker) FS {
		return m.steady(func() string { return m.Row(Quoted(Repeated(2+m.IntN(6), m.PlainRow))) })
	}},
	{Name: "30 KB of the table inside fields", HalfWidth: 0.08, Slow: true, Make: func(m Maker) FS {
		return m.mixed(func() string { return m.Row(Quoted(Repeated(300+m.IntN(400), m.PlainRow))) })
	}},
	{Name: "100 KB of the table inside fields", HalfWidth: 0.2, Slow: true, Make: func(m Maker) FS {
		return m.mixed(func() string { return m.Row(Quoted(Repeated(1000+m.IntN(1500), m.PlainRow))) })
	}},
	{Name: "more columns from halfway", HalfWidth: 0.01, Slow: true, Make: func(m Maker) FS {
		v := m.Fill(NewTable(), 0.5, m.Pool(40, 200, m.PlainRow))
		return FS{"t.csv": m.Fill(v, 1, m.Pool(40, 200, func() string { return m.Row(m.Words(1, 9) + ",7") }))}
	}},
	{Name: "40 unlike tables", HalfWidth: 0.01, Make: func(m Maker) FS {
		pools := m.graded()
		return m.folder(40, func(i int) (string, *File) {
			return ".csv", m.Fill(NewTable(), math.Pow(0.7, float64(i))/3, pools[m.IntN(len(pools))])
		})
	}},
	{Name: "10,000 files of two formats", HalfWidth: 0.015, Slow: true, Make: func(m Maker) FS {
		rows := m.Pool(40, 200, m.PlainRow)
		events := m.Pool(40, 200, func() string { return fmt.Sprintf(`{"id":%d,"note":"%s"}`+"\n", m.IntN(1e6), m.Words(1, 9)) })
		return m.folder(10_000, func(int) (string, *File) {
			if m.IntN(3) == 0 {
				return ".jsonl", m.Fill(new(File), m.ExpFloat64()/10_000, events)
			}
			return ".csv", m.Fill(NewTable(), m.ExpFloat64()/10_000, rows)
		})
	}},
	{Name: "10,000 files of a few rows", HalfWidth: 0.01, Slow: true, Make: func(m Maker) FS {
		return m.folder(10_000, func(int) (string, *File) {
			return ".csv", NewTable().Add(NewPiece(m.PlainRow(), 1), 2+m.IntN(3))
		})
	}},
}

// NewMaker always makes the same files.
func NewMaker(size int64) Maker { return Maker{rand.New(rand.NewPCG(1, 0)), size} }

// MakeShape makes one of the Shapes, by its name.
func MakeShape(name string, size int64) FS {
	i := slices.IndexFunc(Shapes, func(s Shape) bool { return s.Name == name })
	return Shapes[i].Make(NewMaker(size))
}

// PlainFile is CSV of about that size, with rows that are all alike.
func PlainFile(size int64) *File { return MakeShape("plain", size)["t.csv"] }
