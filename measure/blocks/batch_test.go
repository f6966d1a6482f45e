package blocks_test

import (
	"compress/gzip"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
)

type timedBatch struct {
	blocks.Batch
	at time.Duration
}

func (b timedBatch) String() string {
	return fmt.Sprintf("%v %s %s %d", b.at, strings.Join(b.Key, "+"), b.Reason, len(b.Records))
}

func batch(ctx context.Context, location string, opts measure.Options, b blocks.Batcher) (all []timedBatch, err error) {
	start := time.Now()
	b.Release = func(batch blocks.Batch) error {
		all = append(all, timedBatch{batch, time.Since(start)})
		return nil
	}
	err = measure.Read(ctx, location, opts, func(body *format.Rows) error { return b.Run(ctx, body) })
	return all, err
}

// live batches what write sends down a pipe, on a fake clock.
func live(t *testing.T, limits blocks.BatchLimits, write func(w io.Writer, interrupt func())) (all []timedBatch, err error) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		r, w := io.Pipe()
		written := make(chan struct{})
		go func() {
			defer close(written)
			fmt.Fprintln(w, "parcel,truck")
			write(w, interrupt)
			_ = w.Close()
		}()
		all, err = batch(ctx, "-", measure.Options{Stdin: r}, blocks.Batcher{Columns: []string{"truck"}, Limits: limits})
		<-written
		time.Sleep(time.Minute) // for what was left reading to give up
	})
	return all, err
}

func TestTwoHundredParcelsOverTenTrucks(t *testing.T) {
	const gap = 250 * time.Millisecond
	for name, truckOf := range map[string]func(r *rand.Rand, parcel int) int{
		"in turn":  func(_ *rand.Rand, parcel int) int { return parcel % 10 },
		"unevenly": func(r *rand.Rand, _ int) int { return r.IntN(1 + r.IntN(10)) },
	} {
		r := rand.New(rand.NewPCG(1, 0))
		sent := map[string][]string{}
		all, err := live(t, blocks.BatchLimits{Records: 10, Age: 10 * time.Second, Buffered: 100}, func(w io.Writer, _ func()) {
			for parcel := range 200 {
				truck := fmt.Sprint("truck", truckOf(r, parcel))
				line := fmt.Sprintf("%d,%s\n", parcel, truck)
				sent[truck] = append(sent[truck], line)
				fmt.Fprint(w, line)
				time.Sleep(gap)
			}
		})
		must(t, err)
		got, reasons := map[string][]string{}, map[blocks.Reason]int{}
		for _, b := range all {
			var first int
			_, _ = fmt.Sscanf(string(b.Records[0]), "%d", &first)
			// The very first parcel also waits for the format to be detected.
			age := (b.at - time.Duration(first)*gap).Truncate(gap)
			if age > 10*time.Second || b.Reason == blocks.ReachedAge && age != 10*time.Second || (b.Reason == blocks.ReachedCount) != (len(b.Records) == 10) {
				t.Errorf("%s: %v was %v old", name, b, age)
			}
			for _, record := range b.Records {
				got[b.Key[0]] = append(got[b.Key[0]], string(record))
			}
			reasons[b.Reason]++
		}
		if !reflect.DeepEqual(got, sent) || reasons[blocks.ReachedAge] == 0 || (reasons[blocks.ReachedCount] > 0) != (name == "unevenly") {
			t.Errorf("%s: released %v for the reasons %v", name, got, reasons)
		}
	}
}

func TestGroupsAreReleasedWhileTheInputIsSilent(t *testing.T) {
	all, err := live(t, blocks.BatchLimits{Age: 9 * time.Second, Idle: 4 * time.Second, Buffered: 5}, func(w io.Writer, interrupt func()) {
		for _, lines := range []string{"1,a\n2,b\n", "3,a\n", "4,a\n", "", "5,c\n6,d\n7,c\n8,e\n9,e\n10,f\n11,"} {
			fmt.Fprint(w, lines)
			time.Sleep(3 * time.Second)
		}
		interrupt()
		time.Sleep(time.Hour)
	})
	const want = "[4.05s b idle 1 9.05s a age 3 12s c full 2 15.05s d end 1 15.05s e end 2 15.05s f end 1]"
	if got := fmt.Sprint(all); got != want || !errors.Is(err, context.Canceled) {
		t.Errorf("got %s and %v,\nwant %s", got, err, want)
	}
}

func TestAPackedPipeIsLiveToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, w := io.Pipe()
		go func() {
			packed := gzip.NewWriter(w)
			_, _ = packed.Write([]byte("\xff\xfen\x00,\x00k\x00\n\x001\x00,\x00a\x00\n\x00"))
			_ = packed.Flush()
			time.Sleep(time.Hour)
			_ = w.CloseWithError(packed.Close())
		}()
		all, err := batch(t.Context(), "-", measure.Options{Stdin: r}, blocks.Batcher{Columns: []string{"k"}, Limits: blocks.BatchLimits{Age: time.Second}})
		if err != nil || len(all) != 1 || all[0].at > 2*time.Second || string(all[0].Records[0]) != "1,a\n" {
			t.Errorf("got %v, %v", all, err)
		}
	})
}

func TestNoRecordIsLostAlteredOrReordered(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		var file strings.Builder
		w := csv.NewWriter(&file)
		w.UseCRLF = seed%2 == 0
		must(t, w.Write([]string{"id", "Depot", "bay", "note"}))
		want := map[string][][]string{}
		for i := range 3 + r.IntN(4000) {
			pick := func(from ...string) string { return from[r.IntN(len(from))] }
			record := []string{fmt.Sprint(i), pick("a", "a,", "", "é"), pick("b", ",b"), pick("x", `"\`, "\t\x01", "1,2,3,4", " ")}
			key := record[1] + "\n" + record[2]
			want[key] = append(want[key], record)
			must(t, w.Write(record))
		}
		w.Flush()

		location, opts := "-", measure.Options{Stdin: iotest.HalfReader(strings.NewReader(file.String()))}
		switch seed % 3 {
		case 1:
			location = save(t, "t.csv", "Export\n"+file.String()+"\n(3 rows affected)\n")
		case 2:
			location = save(t, "t.gz", string(scantest.Pipe(t, []byte(file.String()), "gzip")))
		}
		limits := blocks.BatchLimits{Records: r.IntN(50), Buffered: r.IntN(200), BufferedBytes: r.IntN(9000)}
		all, err := batch(t.Context(), location, opts, blocks.Batcher{Columns: []string{"depot,3"}, Limits: limits, AsJSON: true})
		must(t, err)
		got := map[string][][]string{}
		for _, b := range all {
			for _, text := range b.Records {
				var record []string
				must(t, json.Unmarshal(text, &record))
				got[strings.Join(b.Key, "\n")] = append(got[strings.Join(b.Key, "\n")], record)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: got %d keys, want %d", seed, len(got), len(want))
		}
	}
}

func TestEscapedTextIsCutAndBatchedByRecords(t *testing.T) {
	const row = "2\ta\\\tb\r\\\nc\t6\n"
	for _, plainRows := range []int{1, 40000} {
		text := strings.Repeat("1\tplain\t\\N\n", plainRows) + strings.Repeat(row, 3000)
		all, err := batch(t.Context(), save(t, "t.txt", text), measure.Options{}, blocks.Batcher{Columns: []string{"2"}})
		must(t, err)
		escaped := 0
		for _, b := range all {
			if b.Key[0] == "a\tb\r\nc" && string(b.Records[0]) == row {
				escaped += len(b.Records)
			}
		}
		if escaped != 3000 {
			t.Errorf("after %d plain rows, %d records have the escaped key", plainRows, escaped)
		}
		parts := cut(t, open(t, "t.txt", text, dialect.Settings{}), blocks.ByRecords(int64(plainRows+2000)))
		if len(parts) != 2 || parts[1].Records != 1000 || text[parts[1].Offset:] != strings.Repeat(row, 1000) {
			t.Errorf("after %d plain rows, the blocks are %+v", plainRows, parts)
		}
	}
}

func TestTextThatIsNotUTF8(t *testing.T) {
	path := save(t, "t.csv", "id,town\n1,Bern\n2,Z\xfcrich\n3,Z\xf6rich\n")
	b := blocks.Batcher{Columns: []string{"town"}, AsJSON: true}
	if all, err := batch(t.Context(), path, measure.Options{}, b); len(all) != 1 || err == nil || !strings.Contains(err.Error(), "--encoding") {
		t.Errorf("as JSON: got %v, %v", all, err)
	}
	if all, err := batch(t.Context(), path, measure.Options{Format: dialect.Settings{Encoding: "latin1"}}, b); err != nil || all[1].Key[0] != "Zürich" {
		t.Errorf("with its encoding: got %v, %v", all, err)
	}
	b.AsJSON = false
	if all, err := batch(t.Context(), path, measure.Options{}, b); err != nil || len(all) != 3 || string(all[2].Records[0]) != "3,Z\xf6rich\n" {
		t.Errorf("as bytes: got %v, %v", all, err)
	}
}

func TestTheHeaviestKeysAreFoundAmongAnyNumber(t *testing.T) {
	for _, distinct := range []int{10, 200_000} {
		var file strings.Builder
		file.WriteString("key,n\n")
		for i := range distinct {
			fmt.Fprintf(&file, "k%d,1\n", i)
			if i%5 == 0 {
				file.WriteString("\"hot\",1\n")
			}
		}
		got, err := blocks.WeighKeys(t.Context(), save(t, "t.csv", file.String()), "KEY", 3, measure.Options{})
		must(t, err)
		hot := blocks.KeyWeight{Value: "hot", Records: int64(distinct / 5), Bytes: int64(distinct / 5 * 8)}
		if len(got.Heaviest) != 3 || got.Heaviest[0] != hot || got.Records != hot.Records+int64(distinct) || !slices.Contains([]int{0, 11}, got.Distinct) || (got.Distinct == 0) != (distinct > 10) {
			t.Errorf("got %+v", got)
		}
	}
}
