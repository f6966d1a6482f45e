package json_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

var (
	coverageSeeds = flag.Int("coverage-seeds", 0, "estimate every shape this many times, in place of the quick check")
	coverageMB    = flag.Int64("coverage-mb", 200, "the size of each shape")
	coverageData  = flag.Uint64("coverage-data", 7, "the seed of the shapes, from which those of the estimates follow")
)

// recordMaker writes a record that lies at a fraction of its array.
type recordMaker func(r *rand.Rand, at float64) string

// document is made in order, of text and of arrays that take a share of the size.
type document struct {
	*virtual.File
	r      *rand.Rand
	indent string
}

func (d document) text(text string) document {
	d.Add(virtual.NewPiece(text, 0), 1)
	return d
}

// array repeats pieces whose lengths have no common period. Its elements add to the truth if areRecords is set.
func (d document) array(share float64, areRecords bool, record recordMaker) document {
	const pieces, pieceBytes = 24, 40 << 10
	d.text("[")
	for i := range pieces + 1 {
		var text bytes.Buffer
		var n int
		for text.Len() < pieceBytes && (i < pieces || n == 0) {
			n++
			value := record(d.r, float64(i)/pieces)
			if d.indent == "" {
				text.WriteString(value + ",")
				continue
			}
			text.WriteString("\n" + d.indent)
			_ = json.Indent(&text, []byte(value), d.indent, "  ")
			text.WriteByte(',')
		}
		times := max(1, int(share*float64(*coverageMB*1e6)/pieces)/text.Len())
		if i == pieces {
			text.Truncate(text.Len() - 1)
			times = 1
		}
		if !areRecords {
			n = 0
		}
		d.Add(virtual.NewPiece(text.String(), n), times)
	}
	return d.text("]")
}

func words(r *rand.Rand, most int) string { return strings.Repeat("sand, ", r.IntN(most)) }

func flat(r *rand.Rand, _ float64) string {
	return fmt.Sprintf(`{"id":%d,"note":"%s","kg":%g,"paid":true}`, r.IntN(1e9), words(r, 20), r.Float64())
}

func drifting(r *rand.Rand, at float64) string {
	return fmt.Sprintf(`{"id":%d,"note":"%s"}`, r.IntN(1e9), words(r, 2+int(200*at*at)))
}

func order(r *rand.Rand, at float64) string {
	return fmt.Sprintf(`{"id":%d,"buyer":{"id":1},"lines":[%s],"tags":["a"]}`, r.IntN(1e9), joined(r.IntN(3+int(40*at)), `{"id":%,"buyer":null}`))
}

func quoting(r *rand.Rand, at float64) string {
	inner, _ := json.Marshal("[" + joined(r.IntN(2+int(150*at)), `{"id":%,"body":"\\"}`) + "]")
	return fmt.Sprintf(`{"id":%d,"body":%s}`, r.IntN(1e9), inner)
}

func feature(r *rand.Rand, _ float64) string {
	return `{"type":"Feature","geometry":{"coordinates":[[` + joined(1+int(math.Exp(4+1.5*r.NormFloat64())), "[%.5,7.25]") + `]]}}`
}

func tree(r *rand.Rand, at float64) string {
	return `{"id":1,"replies":[` + joined(r.IntN(2+int(600*at)), `{"id":%,"replies":[]}`) + `]}`
}

func address(r *rand.Rand, _ float64) string {
	return fmt.Sprintf(`{"id":%d,"town":"Alder"}`, r.IntN(1e9))
}

// changing writes one kind of record between two fractions, and another elsewhere.
func changing(from, to float64, within, elsewhere recordMaker) recordMaker {
	return func(r *rand.Rand, at float64) string {
		if from <= at && at < to {
			return within(r, at)
		}
		return elsewhere(r, at)
	}
}

func bare(indent string, record recordMaker) func(document) document {
	return func(d document) document {
		d.indent = indent
		return d.array(1, true, record)
	}
}

// shapes with a halfWidth of 0 may have no interval, or one of any width.
var shapes = []struct {
	name      string
	halfWidth float64
	make      func(document) document
}{
	{"on one line", 0.01, bare("", flat)},
	{"pretty-printed", 0.01, bare("  ", flat)},
	{"drifting sizes", 0.02, bare("", drifting)},
	{"nested arrays of objects", 0.02, bare("", order)},
	{"nested arrays, pretty-printed", 0.02, bare("\t", order)},
	{"strings that hold JSON", 0.02, bare("", quoting)},
	{"rows of values", 0.01, bare("", func(r *rand.Rand, _ float64) string { return fmt.Sprintf(`[%d,"%s",null]`, r.IntN(1e9), words(r, 9)) })},
	{"rows of values under a header", 0.01, func(d document) document {
		d.text(`[["town","year"]`).Add(virtual.NewPiece(`,["Alder",1984]`, 1), 1e6)
		return d.text("]")
	}},
	{"numbers", 0.01, bare("", func(r *rand.Rand, at float64) string { return fmt.Sprint(r.IntN(10 << int(30*at))) })},
	{"trees, pretty-printed", 0.05, bare("  ", tree)},
	{"log-normal features of a map", 0.05, func(d document) document {
		return d.text(`{"type":"FeatureCollection","features":`).array(1, true, feature).text("}")
	}},
	{"a map with metadata before and after", 0.02, func(d document) document {
		d.indent = "    "
		d.text("{\n" + `"meta":{"by":["a"]},"type":"FeatureCollection","features":`)
		return d.array(1, true, order).text(`,"errors":[{"id":1}],"next":"]}"}` + "\n")
	}},
	{"numbered, under any name", 0, func(d document) document {
		d.text(`{"orders":[`).Add(virtual.NewPiece(joined(400_000, `{"id":%,"town":"Alder"}`), 400_000), 1)
		return d.text(`],"next":null}`)
	}},
	{"other members in a tenth", 0.25, bare("", changing(0.4, 0.5, address, flat))},
	{"short records in the first 0.02%", 0.05, func(d document) document {
		d.text("[").Add(virtual.NewPiece(`{"id":1},`, 1), int(*coverageMB*25))
		d.Add(virtual.NewPiece(`{"id":1,"note":"`+strings.Repeat("x", 900)+`"},`, 1), int(*coverageMB*1100))
		d.Add(virtual.NewPiece(`{"id":1}]`, 1), 1)
		return d
	}},
	{"trees on one line", 0, bare("", tree)},
	{"trees only in the middle", 0, bare("", changing(0.3, 0.7, tree, func(*rand.Rand, float64) string { return `{"id":1,"replies":[]}` }))},
	{"a second array", 0, func(d document) document {
		return d.text(`{"data":`).array(0.6, true, flat).text(`,"included":`).array(0.4, false, address).text("}")
	}},
	{"a second array with one more member", 0, func(d document) document {
		more := func(r *rand.Rand, at float64) string { return `{"gone":1,` + flat(r, at)[1:] }
		return d.text(`{"data":`).array(0.6, true, flat).text(`,"deleted":`).array(0.4, false, more).text("}")
	}},
	{"a second array before a like third", 0, func(d document) document {
		return d.text(`{"data":`).array(0.5, true, flat).text(`,"b":`).array(0.3, false, address).text(`,"c":`).array(0.2, false, flat).text("}")
	}},
	{"a like array whose ids start again", 0, func(d document) document {
		d.text(`{"data":[`).Add(virtual.NewPiece(joined(300_000, `{"id":%,"town":"Alder"}`), 300_000), 1)
		return d.text(`],"gone":` + "[" + joined(100_000, `{"id":%,"town":"Alder"}`) + "]}")
	}},
	{"a like array after one with a usual name", 0, func(d document) document {
		return d.text(`{"data":`).array(0.7, true, flat).text(`,"deleted":`).array(0.3, false, flat).text("}")
	}},
	{"a like array whose ids go on", 0, func(d document) document {
		rows := joined(400_000, `{"id":%,"town":"`+strings.Repeat("a", 160)+`"}`) // Too much to count.
		train, test, _ := strings.Cut(rows, `,{"id":300000,`)
		d.text(`{"version":1,"train":[`).Add(virtual.NewPiece(train, strings.Count(train, "{")), 1)
		return d.text(`],"test":[{"id":300000,` + test + "]}")
	}},
	{"features that are not those of a map", 0, func(d document) document {
		return d.text(`{"features":`).array(0.7, true, flat).text(`,"held_out":`).array(0.3, false, flat).text("}")
	}},
	{"two like arrays", 0, func(d document) document {
		return d.text(`{"version":1,"train":`).array(0.8, true, flat).text(`,"test":`).array(0.2, false, flat).text("}")
	}},
}

func estimate(t *testing.T, file *virtual.File, seed int) weight.FileEstimate {
	t.Helper()
	e, err := measure.Estimate(t.Context(), []string{"t.json"}, measure.Options{FS: virtual.FS{"t.json": file}, Seed: uint64(seed)})
	counttest.Must(t, err)
	return e.Files[0]
}

func newDocument() document {
	return document{File: new(virtual.File), r: rand.New(rand.NewPCG(*coverageData, 0))}
}

// runTrial gives the half-width of each interval that it got, and how many of those held.
func runTrial(t *testing.T, file *virtual.File, runs int, needsInterval bool) (held int, halfWidths []float64, mostRead int64) {
	t.Helper()
	for seed := range runs {
		a := estimate(t, file, int(*coverageData)*runs+seed+1).Approximation
		if a != nil && a.Exact && a.Records == file.Records && !needsInterval {
			continue
		}
		if a == nil || a.Lines != 0 || a.AtLeast > file.Records || a.Interval == nil && (needsInterval || a.AtLeast == 0) {
			t.Fatalf("seed %d: got %+v for %d records", seed, a, file.Records)
		}
		mostRead = max(mostRead, a.BytesRead)
		if a.Interval == nil {
			continue
		}
		halfWidths = append(halfWidths, float64(a.High-a.Low)/2/float64(file.Records))
		if a.Low <= file.Records && file.Records <= a.High {
			held++
		} else if miss := max(a.Low-file.Records, file.Records-a.High); 4*miss > 3*(a.High-a.Low) {
			t.Errorf("seed %d: %d to %d is far from %d", seed, a.Low, a.High, file.Records)
		}
	}
	return held, halfWidths, mostRead
}

func TestJSONEstimateCoverage(t *testing.T) {
	runs := cmp.Or(*coverageSeeds, 1)
	var intervals, allHeld int
	for _, shape := range shapes {
		t.Run(shape.name, func(t *testing.T) {
			file := shape.make(newDocument()).File
			held, halfWidths, mostRead := runTrial(t, file, runs, shape.halfWidth > 0)
			if len(halfWidths) == 0 {
				t.Log("no interval")
				return
			}
			slices.Sort(halfWidths)
			median := halfWidths[len(halfWidths)/2]
			intervals, allHeld = intervals+len(halfWidths), allHeld+held
			t.Logf("holds %d of %d, ±%.2f%%, most read %.1f MiB", held, len(halfWidths), 100*median, float64(mostRead)/(1<<20))
			if shape.halfWidth > 0 && median > 1.02*shape.halfWidth || len(halfWidths) >= 100 && held < 88*len(halfWidths)/100 {
				t.Error("the interval is too wide, or holds too seldom")
			}
		})
	}
	t.Logf("holds %d of %d in all", allHeld, intervals)
	if intervals >= 500 && allHeld < 93*intervals/100 {
		t.Error("that is under 93%")
	}
}

func TestTheEstimateOfJSONThatIsCutOffFails(t *testing.T) {
	for _, end := range []string{``, `{"id":1,"note":"sa`, `{"id":1,"buyer":{"id":1}`, `{"id":1,"lines":[{"id":1}]`, `{"id":1}`} {
		d := newDocument().text("[")
		d.Add(virtual.NewPiece(`{"id":1,"lines":[{"n":2}]},`, 1), 1e6)
		if got := estimate(t, d.text(" "+end).File, 1); got.Status != storage.StatusCutOff {
			t.Errorf("ending in %s: got %s, %+v", end, got.Status, got.Approximation)
		}
	}
}

func TestALongLastStringIsNotTakenForACut(t *testing.T) {
	d := newDocument().text("[")
	d.Add(virtual.NewPiece(`{"id":1,"list":""},`, 1), 1e6)
	if got := estimate(t, d.text(`{"id":1,"list":"`+strings.Repeat("[1,", 9000)+`"}]`).File, 1); got.Approximation == nil {
		t.Errorf("got %s: %s", got.Status, got.Error)
	}
}

func BenchmarkEstimateOfAnArray(b *testing.B) {
	fs := virtual.FS{"t.json": bare("", order)(newDocument()).File}
	for b.Loop() {
		_, err := measure.Estimate(b.Context(), []string{"t.json"}, measure.Options{FS: fs, Seed: 1})
		counttest.Must(b, err)
	}
}

func TestJSONThatCostsLessToCountThanToSampleIsCounted(t *testing.T) {
	rows := func(before string, n int, after string) *virtual.File {
		d := newDocument().text(before)
		d.Add(virtual.NewPiece(`{"id":1,"town":"Alder"},`, 1), n)
		return d.Add(virtual.NewPiece(`{"id":1}`+after, 1), 1)
	}
	amongMany := virtual.FS{"t.json": rows("[", 100_000, "]")}
	for i := range 40 {
		amongMany[fmt.Sprint("z", i)] = new(virtual.File)
	}
	for name, c := range map[string]struct {
		fs     virtual.FS
		within float64
	}{
		"small, among many files": {amongMany, 0},
		"with a narrow target":    {virtual.FS{"t.json": rows("[", 600_000, "]")}, 1e-7},
		"with no interval":        {virtual.FS{"t.json": rows(`{"data":[`, 600_000, "]}")}, 0},
	} {
		e, err := measure.Estimate(t.Context(), []string{"."}, measure.Options{FS: c.fs, Seed: 1, Within: c.within})
		counttest.Must(t, err)
		if !e.Total.Exact || e.Total.Records != c.fs["t.json"].Records {
			t.Errorf("%s: got %+v", name, e.Total.Approximation)
		}
	}
}
