package dump_test

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const fileName = "dump.sql"

var oneThread, threeThreads = pool.New(1), pool.New(3)

func fileOf(text string) *virtual.File { return new(virtual.File).Add(virtual.NewPiece(text, 0), 1) }

func openFile(t testing.TB, file *virtual.File, workers *pool.Pool, chunkBytes int64) *format.Input {
	job := format.NewJob(virtual.FS{fileName: file}, workers)
	job.ChunkBytes, job.DDL = chunkBytes, true
	return format.NewFileInput(t.Context(), job, fileName, file, dialect.Settings{}, nil)
}

func walk(t testing.TB, in *format.Input) []weight.FileCount {
	defer in.Close()
	results, _, err := in.Complete(format.Walk(t.Context(), in, format.NewCounter()))
	if err != nil {
		return []weight.FileCount{{Outcome: weight.FailedOutcome("", err)}}
	}
	return format.Counts(results)
}

func countFile(t testing.TB, text string) []weight.FileCount {
	return walk(t, openFile(t, fileOf(text), oneThread, 0))
}

// count counts a dump as a file, in small chunks on several threads, and from a pipe that trickles. All must agree.
func count(t testing.TB, text string) []weight.FileCount {
	t.Helper()
	want := countFile(t, text)
	pipe := io.Reader(strings.NewReader(text))
	if len(text) < 20_000 {
		pipe = iotest.OneByteReader(pipe)
	}
	job := format.NewJob(nil, oneThread)
	job.DDL = true
	for way, in := range map[string]*format.Input{
		"in tiny chunks":  openFile(t, fileOf(text), threeThreads, int64(len(text)/97+13)),
		"in large chunks": openFile(t, fileOf(text), threeThreads, int64(len(text)/7+1)),
		"from a pipe":     format.NewPipeInput(t.Context(), job, fileName, pipe, dialect.Settings{}, nil),
	} {
		got := walk(t, in)
		if want[0].Format.Dump+got[0].Format.Dump+want[0].Error != "" && !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %s %s\nbut as one file: %s %s", way, outline(got), got[0].Error, outline(want), want[0].Error)
		}
	}
	return want
}

// outline gives each table as name=records, followed by the codes of its findings, or as name=status.
func outline(counts []weight.FileCount) string {
	var tables []string
	for _, c := range counts {
		if c.Weight == nil {
			tables = append(tables, strings.TrimPrefix(fmt.Sprintf("%s=%s", c.Member, c.Status), "="))
			continue
		}
		table := []string{fmt.Sprintf("%s=%d", c.Member, c.Records)}
		for _, f := range c.Findings {
			if f.Code != "no_end_mark" {
				table = append(table, f.Code)
			}
		}
		tables = append(tables, strings.Join(table, ","))
	}
	return strings.Join(tables, " ")
}

func checkEnd(t testing.TB, file *virtual.File) error {
	t.Helper()
	in := openFile(t, file, oneThread, 0)
	defer in.Close()
	tables, err := format.Open(t.Context(), in)
	if err == nil {
		_, err = tables.(format.EndChecker).CheckEnd(t.Context())
	}
	return err
}

func statusOf(err error) storage.Status {
	if err == nil {
		return storage.StatusOK
	}
	return weight.FailedOutcome("", err).Status
}

// utf16 is how SQL Server Management Studio saves a script.
func utf16(text string) string {
	out := bytes.NewBufferString("\xff\xfe")
	for _, r := range strings.ReplaceAll(text, "\n", "\r\n") {
		out.Write([]byte{byte(r), byte(r >> 8)})
	}
	return out.String()
}
