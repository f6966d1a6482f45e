package text_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
)

func fragmentSampler(t *testing.T, name string) format.FragmentSampler {
	in := format.NewPipeInput(t.Context(), format.NewJob(nil, pool.New(1)), name, bytes.NewReader(nil), dialect.Settings{}, nil)
	return text.Table{Input: in}
}

func TestFragmentsAddUpToTheCount(t *testing.T) {
	const fragmentBytes = 300_001
	for _, shape := range virtual.Shapes {
		fs := virtual.MakeShape(shape.Name, 8e6)
		if len(fs) > 1 {
			continue
		}
		for name, file := range fs {
			data, _ := io.ReadAll(io.NewSectionReader(file, 0, file.Size))
			reader := fragmentSampler(t, name).NewFragmentReader(data[:fragmentBytes])
			if reader == nil {
				t.Logf("%s: is not read in fragments", shape.Name)
				continue
			}
			var sum format.Figures
			for from := 0; from < len(data); from += fragmentBytes {
				to := min(from+fragmentBytes, len(data))
				figures, ok := reader.Weigh(format.Fragment{Data: data[from:to], AtStart: from == 0, AtEnd: to == len(data)})
				if !ok {
					t.Errorf("%s: the fragment at %d contradicts the format", shape.Name, from)
				}
				sum.Add(figures, 1)
			}
			// A fragment that starts at the very end of a row does not see that it is a record.
			records, slack := float64(file.Records), math.Ceil(float64(len(data))/fragmentBytes/4)
			if sum.Records-sum.DoubtBelow > records+slack || sum.Records+sum.DoubtAbove < records-slack ||
				math.Abs(sum.Records/records-1) > 0.05 || !shape.Slow && sum.DoubtBelow+sum.DoubtAbove > records/50 {
				t.Errorf("%s: got %+v, want %d records", shape.Name, sum, file.Records)
			}
		}
	}
}

func TestOnlyATableIsGuessedFromItsMiddle(t *testing.T) {
	m := virtual.NewMaker(0)
	for name, c := range map[string]struct {
		row     func() string
		isTable bool
	}{
		"CSV":                {m.PlainRow, true},
		"quoted line breaks": {func() string { return m.Row(virtual.Quoted(m.Prose(m.IntN(9)))) }, true},
		"COPY text":          {func() string { return fmt.Sprintf("%d\t\\N\t%s\n", m.IntN(999), m.Words(1, 5)) }, true},
		"JSON Lines":         {func() string { return fmt.Sprintf("{\"id\": %d}\n", m.IntN(999)) }, true},
		"prose":              {func() string { return m.Prose(5) }, false},
		"JSON":               {func() string { return "{\n" + strings.Repeat("\"id\": 5,\n", 400) + "\"z\": 1\n},\n" }, false},
		"indented JSON":      {func() string { return fmt.Sprintf("\t{\n\t\t\"id\": %d,\n\t\t\"z\": 1\n\t},\n", m.IntN(999)) }, false},
		"INSERT":             {func() string { return fmt.Sprintf("INSERT INTO t VALUES (%d,'a'),(2,'b');\n", m.IntN(999)) }, false},
		"XML":                {func() string { return fmt.Sprintf("<a>%d,%d</a>\n", m.IntN(999), m.IntN(9)) }, false},
		"binary":             {func() string { return string([]byte{byte(m.IntN(256)), byte(m.IntN(256))}) }, false},
	} {
		data := []byte(virtual.Repeated(2000, c.row))
		for range 20 {
			from := m.IntN(len(data) / 2)
			if got := fragmentSampler(t, "").GuessFragmentReader(data[from:min(from+64<<10, len(data))]) != nil; got != c.isTable {
				t.Errorf("%s from %d: got %v", name, from, got)
				break
			}
		}
	}
}
