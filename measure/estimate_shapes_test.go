package measure

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// maker builds the files of a shape.
type maker struct {
	*rand.Rand
	size int64
}

var vocabulary = strings.Fields("ash birch cedar damson elm fir gorse hazel ivy juniper larch maple oak pine rowan sloe")

func (m maker) words(low, high int) string {
	words := make([]string, low+m.IntN(high-low+1))
	for i := range words {
		words[i] = vocabulary[m.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

func (m maker) prose(lines int) string {
	var b strings.Builder
	for range lines {
		b.WriteString(m.words(1, 14) + [...]string{"\n", ",\n", ".\n", ".\n\n"}[m.IntN(4)])
	}
	return b.String() + "end"
}

func (m maker) row(note string) string {
	return fmt.Sprintf("%d,2024-03-%02d,%s,%d\n", m.IntN(1e7), 1+m.IntN(28), note, m.IntN(500))
}

func (m maker) plainRow() string { return m.row(m.words(1, 12)) }

func (m maker) escapedRow() string {
	return m.row(strings.NewReplacer("\n", "\\\n", ",", `\,`).Replace(m.prose(m.IntN(6))))
}

func quoted(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

func repeated(n int, row func() string) string {
	var b strings.Builder
	for range n {
		b.WriteString(row())
	}
	return b.String()
}

// pool makes n pieces of so many records, and returns a way to draw one.
func (m maker) pool(n, records int, record func() string) func() *piece {
	pieces := make([]*piece, n)
	for i := range pieces {
		pieces[i] = newPiece(repeated(records, record), records)
	}
	return func() *piece { return pieces[m.IntN(n)] }
}

const tableHeader = "id,day,note,units\n"

func newTable() *virtualFile { return new(virtualFile).add(newPiece(tableHeader, 0), 1) }

// fill adds pieces until the file has that fraction of its size.
func (m maker) fill(v *virtualFile, fraction float64, next func() *piece) *virtualFile {
	for float64(v.size) < fraction*float64(m.size) {
		v.add(next(), 1)
	}
	return v
}

func (m maker) steady(record func() string) virtualFS {
	return virtualFS{"t.csv": m.fill(newTable(), 1, m.pool(40, 200, record))}
}

// mixed has plain rows, and about half of its bytes in rare rows.
func (m maker) mixed(rare func() string) virtualFS {
	common, odd := m.pool(40, 200, m.plainRow), m.pool(6, 1, rare)
	v := m.fill(newTable(), float64(1<<20)/float64(m.size), common)
	for v.size < m.size {
		p := odd()
		v.add(p, 1)
		m.fill(v, (float64(v.size)+m.ExpFloat64()*float64(len(p.text)))/float64(m.size), common)
	}
	return virtualFS{"t.csv": v}
}

// withIDs has long rows with quoted line breaks between two runs of rows that have only an id, whose
// numbers are given as shares of the long ones.
func (m maker) withIDs(before, after float64) virtualFS {
	long := m.pool(20, 100, func() string { return m.row(quoted(m.words(40, 90) + "\n" + m.words(40, 90))) })
	rows := float64(m.size) * 100 / float64(len(long().text))
	id := newPiece("1234567,,,\n", 1)
	v := m.fill(newTable().add(id, int(before*rows)), 1, long)
	return virtualFS{"t.csv": v.add(id, int(after*rows))}
}

// graded returns pools of ever longer rows.
func (m maker) graded() (pools []func() *piece) {
	for n := range 40 {
		pools = append(pools, m.pool(4, 40, func() string { return m.row(m.words(n+3, 2*n+5)) }))
	}
	return pools
}

func (m maker) folder(files int, file func(i int) (string, *virtualFile)) virtualFS {
	fs := virtualFS{}
	for i := range files {
		suffix, v := file(i)
		fs[fmt.Sprintf("%05d%s", i, suffix)] = v
	}
	return fs
}

type estimateShape struct {
	name string
	// halfWidth is the most that the median may be.
	halfWidth float64
	// steady ones must take at most 4 MiB, and slow ones take much of the budget.
	steady, slow bool
	make         func(m maker) virtualFS
}

var estimateShapes = []estimateShape{
	{name: "plain", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS { return m.steady(m.plainRow) }},
	{name: "quoted line breaks", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS {
		return m.steady(func() string { return m.row(quoted(m.prose(1+m.IntN(4)) + ` "so"`)) })
	}},
	{name: "CRLF with blank and empty rows", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS {
		return m.steady(func() string {
			return strings.ReplaceAll(m.plainRow()+[...]string{"", "", "\n", ",,,\n"}[m.IntN(4)], "\n", "\r\n")
		})
	}},
	{name: "rare quotes that end a field", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS {
		return m.steady(func() string {
			if m.IntN(60) == 0 {
				return m.row(`pipe 12"`)
			}
			return m.plainRow()
		})
	}},
	{name: "fields that start and end with a line break", halfWidth: 0.01, make: func(m maker) virtualFS {
		return m.steady(func() string { return m.row(quoted("\n" + m.words(1, 9) + "\n")) })
	}},
	{name: "JSON Lines", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS {
		record := func() string { return fmt.Sprintf(`{"id":%d,"note":"%s \" x"}`+"\n", m.IntN(1e6), m.words(1, 9)) }
		return virtualFS{"t.jsonl": m.fill(new(virtualFile), 1, m.pool(40, 200, record))}
	}},
	{name: "COPY text", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS {
		record := func() string {
			return fmt.Sprintf("%d\t%s%s\t\\N\n", m.IntN(1e6), strings.Repeat(`"`, m.IntN(50)/49), m.words(1, 9))
		}
		return virtualFS{"t": m.fill(new(virtualFile), 1, m.pool(40, 200, record)).add(newPiece("\\.\n", 0), 1)}
	}},
	{name: "escaped line breaks", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS { return m.steady(m.escapedRow) }},
	{name: "escaped line breaks after the sample", halfWidth: 0.01, make: func(m maker) virtualFS {
		return virtualFS{"t.csv": m.fill(m.fill(newTable(), 0.1, m.pool(40, 200, m.plainRow)), 1, m.pool(40, 200, m.escapedRow))}
	}},
	{name: "rare folders that end a line", halfWidth: 0.01, steady: true, make: func(m maker) virtualFS {
		folder := func() string {
			return strings.TrimSuffix(m.plainRow(), "\n") + strings.Repeat(`\`, m.IntN(20)/19) + "\n"
		}
		return virtualFS{"t.csv": m.fill(m.fill(newTable(), 0.1, m.pool(40, 200, m.plainRow)), 1, m.pool(40, 200, folder))}
	}},
	{name: "periodic", halfWidth: 0.01, make: func(m maker) virtualFS {
		// A period of 1/1024 of the file is exactly one stratum.
		short, long := newPiece(m.row("a"), 1), newPiece(m.row(m.words(12, 12)), 1)
		v, half := newTable(), int(m.size/2048)
		for range 1024 {
			v.add(short, half/len(short.text)).add(long, half/len(long.text))
		}
		return virtualFS{"t.csv": v}
	}, slow: true},
	{name: "sorted, with steps", halfWidth: 0.01, make: func(m maker) virtualFS {
		v, pools := newTable(), m.graded()
		for i := range 12 {
			m.fill(v, math.Pow(float64(i+1)/12, 2), pools[m.IntN(len(pools))])
		}
		return virtualFS{"t.csv": v}
	}},
	{name: "a dense run in 0.3% of the bytes", halfWidth: 0.01, slow: true, make: func(m maker) virtualFS {
		long := m.pool(20, 100, func() string { return m.row(m.words(20, 40)) })
		v := m.fill(newTable(), 0.37, long).add(newPiece("1,,,\n", 1), int(m.size*3/5000))
		return virtualFS{"t.csv": m.fill(v, 1, long)}
	}},
	{name: "id-only rows at the start", halfWidth: 0.01, make: func(m maker) virtualFS { return m.withIDs(0.04, 0) }},
	{name: "id-only rows at the end", halfWidth: 0.01, make: func(m maker) virtualFS { return m.withIDs(0, 0.04) }},
	{name: "most rows id-only, at both ends", halfWidth: 0.01, slow: true, make: func(m maker) virtualFS { return m.withIDs(0.7, 0.5) }},
	{name: "bursts", halfWidth: 0.01, slow: true, make: func(m maker) virtualFS {
		v, pools := newTable(), m.graded()
		for v.size < m.size {
			v.add(pools[m.IntN(len(pools))](), int(min(1250, math.Pow(1-m.Float64(), -1/1.1))))
		}
		return virtualFS{"t.csv": v}
	}},
	{name: "log-normal texts", halfWidth: 0.05, slow: true, make: func(m maker) virtualFS {
		text := func() string { return m.row(quoted(m.prose(int(40 * math.Exp(1.2*m.NormFloat64()))))) }
		return virtualFS{"t.csv": m.fill(newTable(), 1, m.pool(2000, 1, text))}
	}},
	{name: "rare huge rows", halfWidth: 0.04, slow: true, make: func(m maker) virtualFS {
		return m.mixed(func() string { return m.row(strings.Repeat("x", 300_000+m.IntN(3e6))) })
	}},
	{name: "megabyte fields of prose", halfWidth: 0.08, slow: true, make: func(m maker) virtualFS {
		return m.mixed(func() string { return m.row(quoted(m.prose(10_000 + m.IntN(30_000)))) })
	}},
	{name: "every row 200 KB", halfWidth: 0.04, slow: true, make: func(m maker) virtualFS {
		return virtualFS{"t.csv": m.fill(newTable(), 1, m.pool(20, 1, func() string { return m.row(strings.Repeat("x", 180_000+m.IntN(40_000))) }))}
	}},
	{name: "a few of the table's rows inside fields", halfWidth: 0.01, slow: true, make: func(m maker) virtualFS {
		return m.steady(func() string { return m.row(quoted(repeated(2+m.IntN(6), m.plainRow))) })
	}},
	{name: "30 KB of the table inside fields", halfWidth: 0.08, slow: true, make: func(m maker) virtualFS {
		return m.mixed(func() string { return m.row(quoted(repeated(300+m.IntN(400), m.plainRow))) })
	}},
	{name: "100 KB of the table inside fields", halfWidth: 0.2, slow: true, make: func(m maker) virtualFS {
		return m.mixed(func() string { return m.row(quoted(repeated(1000+m.IntN(1500), m.plainRow))) })
	}},
	{name: "more columns from halfway", halfWidth: 0.01, slow: true, make: func(m maker) virtualFS {
		v := m.fill(newTable(), 0.5, m.pool(40, 200, m.plainRow))
		return virtualFS{"t.csv": m.fill(v, 1, m.pool(40, 200, func() string { return m.row(m.words(1, 9) + ",7") }))}
	}},
	{name: "40 unlike tables", halfWidth: 0.01, make: func(m maker) virtualFS {
		pools := m.graded()
		return m.folder(40, func(i int) (string, *virtualFile) {
			return ".csv", m.fill(newTable(), math.Pow(0.7, float64(i))/3, pools[m.IntN(len(pools))])
		})
	}},
	{name: "10,000 files of two formats", halfWidth: 0.015, slow: true, make: func(m maker) virtualFS {
		rows := m.pool(40, 200, m.plainRow)
		events := m.pool(40, 200, func() string { return fmt.Sprintf(`{"id":%d,"note":"%s"}`+"\n", m.IntN(1e6), m.words(1, 9)) })
		return m.folder(10_000, func(int) (string, *virtualFile) {
			if m.IntN(3) == 0 {
				return ".jsonl", m.fill(new(virtualFile), m.ExpFloat64()/10_000, events)
			}
			return ".csv", m.fill(newTable(), m.ExpFloat64()/10_000, rows)
		})
	}},
	{name: "10,000 files of a few rows", halfWidth: 0.01, slow: true, make: func(m maker) virtualFS {
		return m.folder(10_000, func(int) (string, *virtualFile) {
			return ".csv", newTable().add(newPiece(m.plainRow(), 1), 2+m.IntN(3))
		})
	}},
}
