package parquet

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/plan"
	"github.com/weighbridge/weighbridge/measure/target"
	"github.com/weighbridge/weighbridge/measure/target/targettest"
)

var python = flag.String("python", "", "a Python with pyarrow, to check the recorded sizes against")

var arrowTypes = map[ddl.Kind]string{
	ddl.Boolean: "bool", ddl.Integer: "int32", ddl.BigInt: "int64", ddl.Real: "float32", ddl.Double: "float64", ddl.Decimal: "decimal",
	ddl.Date: "date32", ddl.Timestamp: "timestamp[us]", ddl.UUID: "uuid", ddl.Text: "string",
}

func oneColumn(t ddl.Type, records int, value func(i int, r *rand.Rand) any) *target.Table {
	random := rand.New(rand.NewPCG(2, 3))
	definition := ddl.Table{Columns: []ddl.Column{{Name: ddl.Name{Text: "value"}, Type: t}}}
	return targettest.Whole(definition, records, func(i int) []string { return []string{fmt.Sprint(value(i, random))} })
}

func sizeOf(t *testing.T, table *target.Table) plan.Loaded {
	t.Helper()
	loaded, err := Model.Size(t.Context(), table, target.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func pyarrowSize(t *testing.T, table *target.Table) (size int64) {
	t.Helper()
	var values bytes.Buffer
	for _, row := range table.Rows {
		if row.Values[0].Null {
			values.WriteString(targettest.Null)
		}
		values.WriteString(row.Values[0].Text + "\n")
	}
	cmd := exec.Command(*python, "testdata/size.py", arrowTypes[table.Columns[0].Type.Kind])
	cmd.Stdin = &values
	out, err := cmd.CombinedOutput()
	if _, scanErr := fmt.Sscan(string(out), &size); errors.Join(err, scanErr) != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return size
}

func TestSizeIsPyarrows(t *testing.T) {
	type random = *rand.Rand
	skewed := func(values float64, r random) int { return int(math.Pow(values, r.Float64())) }
	second := func(n int) time.Time { return time.Unix(1_600_000_000+int64(n), 0).UTC() }
	words := func(n int, r random) string {
		var text []byte
		for range n {
			text = append(strconv.AppendInt(text, int64(skewed(20_000, r))*1_327_217_885%math.MaxInt32, 36), ' ')
		}
		return string(text)
	}
	for _, c := range []struct {
		name    string
		kind    ddl.Kind
		records int
		value   func(i int, r random) any
		// written is the size of pyarrow 25's file.
		written int64
	}{
		{"no rows", ddl.Integer, 0, nil, 355},
		{"ten rows", ddl.Text, 10, func(_ int, r random) any { return words(2, r) }, 627},
		{"read whole", ddl.Decimal, 5000, func(_ int, r random) any { return fmt.Sprintf("%.2f", 50*r.NormFloat64()) }, 28203},
		{"only NULL", ddl.Text, 100_000, func(int, random) any { return targettest.Null }, 553},
		{"counter", ddl.BigInt, 300_000, func(i int, _ random) any { return i }, 1473014},
		{"two row groups", ddl.Integer, 1_300_000, func(_ int, r random) any { return r.IntN(150_000) }, 3926215},
		{"dictionary overflows late", ddl.BigInt, 400_000, func(_ int, r random) any { return r.IntN(200_000) }, 1944047},
		{"power law", ddl.Text, 400_000, func(_ int, r random) any { return fmt.Sprint("/products/", skewed(1e6, r)) }, 1963912},
		{"log-normal", ddl.Decimal, 300_000, func(_ int, r random) any { return fmt.Sprintf("%.2f", math.Exp(4+r.NormFloat64())) }, 744363},
		{"few values", ddl.Text, 200_000, func(_ int, r random) any { return []string{"paid", "open", "returned"}[r.IntN(3)] }, 51399},
		{"short repeats", ddl.BigInt, 300_000, func(i int, _ random) any { return i / 4 }, 731335},
		{"long repeats", ddl.Date, 300_000, func(i int, _ random) any { return second(i / 60 * 86400).Format(time.DateOnly) }, 36428},
		{"drifting", ddl.Integer, 300_000, func(i int, r random) any { return i/100 + r.IntN(300) }, 435234},
		{"cycle", ddl.Integer, 300_000, func(i int, _ random) any { return i % 1000 }, 47909},
		{"times", ddl.Timestamp, 200_000, func(i int, r random) any { return second(7*i + r.IntN(60)).Format(time.DateTime) }, 1458294},
		{"mostly NULL", ddl.Double, 300_000, func(_ int, r random) any {
			return map[bool]any{true: r.Float64(), false: targettest.Null}[r.IntN(10) == 0]
		}, 333845},
		{"rare flags", ddl.Boolean, 300_000, func(_ int, r random) any { return r.IntN(20) == 0 }, 25754},
		{"reals", ddl.Real, 200_000, func(_ int, r random) any { return r.Float32() }, 1221702},
		{"UUIDs", ddl.UUID, 100_000, func(_ int, r random) any { return fmt.Sprintf("%016x%016x", r.Uint64(), r.Uint64()) }, 1731679},
		{"prose", ddl.Text, 60_000, func(_ int, r random) any { return words(1+r.IntN(30), r) }, 4046508},
	} {
		t.Run(c.name, func(t *testing.T) {
			table := oneColumn(ddl.Type{Kind: c.kind, Length: 12, Scale: 2}, c.records, c.value)
			if *python != "" {
				if size := pyarrowSize(t, table); size != c.written {
					t.Fatalf("pyarrow writes %d bytes", size)
				}
			}
			if c.records > 20_000 {
				table = targettest.Sample(table, 200, 80)
			}
			got := sizeOf(t, table)
			off := float64(got.Bytes)/float64(c.written) - 1
			t.Logf("%+.1f%%, from %d to %d", 100*off, got.LowBytes, got.HighBytes)
			if math.Abs(off) > 0.15 || c.written < got.LowBytes || c.written > got.HighBytes || got.HighBytes > 2*got.LowBytes && c.name != "cycle" {
				t.Errorf("got %+v, want about %d", got, c.written)
			}
		})
	}
}

func TestBillionsOfRowsRepeatTheRowGroup(t *testing.T) {
	table := targettest.Sample(oneColumn(ddl.Type{Kind: ddl.Integer}, 50_000, func(_ int, r *rand.Rand) any { return r.IntN(1000) }), 100, 100)
	const factor = 1_000_000
	table.Records *= factor
	for i := range table.Rows {
		table.Rows[i].Weight *= factor
		table.Rows[i].Number *= factor
	}
	if bits := 8 * float64(sizeOf(t, table).Bytes) / float64(table.Records); bits < 10 || bits > 10.2 {
		t.Errorf("a choice of 1000 values takes %.2f bits", bits)
	}
}

func TestWeightsUndoASampleThatFavoursLongRows(t *testing.T) {
	const every = 10
	whole := oneColumn(ddl.Type{Kind: ddl.Text}, 20_000, func(i int, r *rand.Rand) any {
		if i%every == 0 {
			return strings.Repeat(fmt.Sprint(r.Uint64()), 20)
		}
		return r.Uint64()
	})
	sample := *whole
	sample.Whole, sample.Rows = false, nil
	for i, row := range whole.Rows {
		row.Record.StartsRun = true
		if i%every == 1 {
			row.Weight = every - 1
		}
		if i%every <= 1 {
			sample.Rows = append(sample.Rows, row)
		}
	}
	got, want := sizeOf(t, &sample), sizeOf(t, whole)
	if math.Abs(float64(got.Bytes)/float64(want.Bytes)-1) > 0.15 {
		t.Errorf("got %+v, want about %d", got, want.Bytes)
	}
}

func TestUncoveredIsNamed(t *testing.T) {
	for want, kind := range map[string]ddl.Type{
		"of type geometry, is sized as strings": {Kind: ddl.Other, Written: "geometry"},
		"of type int[], is sized as strings":    {Kind: ddl.Integer, Array: true, Written: "int[]"},
		`not of its type, such as "x9"`:         {Kind: ddl.Date},
	} {
		got := sizeOf(t, oneColumn(kind, 10, func(i int, _ *rand.Rand) any { return fmt.Sprint("x", i) }))
		if len(got.Uncovered) != 1 || !strings.Contains(got.Uncovered[0], want) || got.LowBytes > got.Bytes*4/5 {
			t.Errorf("got %+v, want a wide range and %q", got, want)
		}
	}
}

func TestPlainValues(t *testing.T) {
	for _, c := range []struct {
		kind       ddl.Type
		text, want string
	}{
		{ddl.Type{Kind: ddl.SmallInt}, "-2", "feffffff"},
		{ddl.Type{Kind: ddl.BigInt, Unsigned: true}, "18446744073709551615", "ffffffffffffffff"},
		{ddl.Type{Kind: ddl.Decimal, Length: 9, Scale: 2}, "-2.5", "ffffff06"},
		{ddl.Type{Kind: ddl.Decimal, Length: 10, Scale: 2}, "1.5E+01", "00000005dc"},
		{ddl.Type{Kind: ddl.Decimal}, ".25", "00000000000000000000000000000019"},
		{ddl.Type{Kind: ddl.Date}, "1970-01-03", "02000000"},
		{ddl.Type{Kind: ddl.TimeTZ}, "00:00:00.000001+02:00", "0100000000000000"},
		{ddl.Type{Kind: ddl.Binary}, `\x0aff`, "020000000aff"},
	} {
		got, ok := storageOf(c.kind, []string{c.text}).appendPlain(nil, c.text)
		if !ok || fmt.Sprintf("%x", got) != c.want {
			t.Errorf("%s %s: got %x, %t, want %s", c.kind.Kind, c.text, got, ok, c.want)
		}
	}
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Model.Size(ctx, oneColumn(ddl.Type{}, 0, nil), target.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
