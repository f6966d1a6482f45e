package text_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// fileCase is a file and what counting it should give.
type fileCase struct {
	// name is followed by the file's extension, if it has one.
	name, text string
	records    int64
	// findings is all of the codes, in order and with spaces between.
	findings string
}

// weighText counts text as a file, whole and in small chunks, which must agree.
func weighText(t testing.TB, name, text string, settings dialect.Settings) weight.FileCount {
	t.Helper()
	var counts [2]weight.FileCount
	for i, chunkBytes := range []int64{0, int64(len(text)/7 + 1)} {
		counts[i] = weighFile(t, name, fileOf(text), settings, chunkBytes)
	}
	if !reflect.DeepEqual(counts[0], counts[1]) {
		t.Errorf("%s: whole %s, but in chunks %s", name, describeCount(counts[0]), describeCount(counts[1]))
	}
	if w := counts[0].Weight; w != nil && w.LineCount != nil && (w.Lines != w.Records+w.OtherLines.Sum() || w.OtherLines.Continuation < 0) {
		t.Errorf("%s: the lines do not add up: %s", name, describeCount(counts[0]))
	}
	return counts[0]
}

func fileOf(text string) *virtual.File { return new(virtual.File).Add(virtual.NewPiece(text, 0), 1) }

func weighFile(t testing.TB, name string, file *virtual.File, settings dialect.Settings, chunkBytes int64) weight.FileCount {
	t.Helper()
	job := format.NewJob(virtual.FS{name: file}, pool.New(0))
	job.ChunkBytes = chunkBytes
	in := format.NewFileInput(t.Context(), job, name, file, settings, nil)
	defer in.Close()
	results, _, err := in.Complete(format.Walk(t.Context(), in, format.NewCounter()))
	if err != nil {
		return weight.FileCount{Outcome: weight.FailedOutcome("", err)}
	}
	count := results[0].FileCount
	count.Status = storage.StatusOK
	return count
}

func weighPipe(t *testing.T, text string) weight.FileCount {
	t.Helper()
	counts, err := measure.Count(t.Context(), []string{measure.StdinPath}, measure.Options{Stdin: strings.NewReader(text)})
	if err != nil {
		t.Fatal(err)
	}
	return counts.Files[0]
}

func findingCodes(count weight.FileCount) string {
	var codes []string
	for _, finding := range count.Findings {
		codes = append(codes, finding.Code)
	}
	return strings.Join(codes, " ")
}

func findingOf(t *testing.T, count weight.FileCount, code string) weight.Finding {
	t.Helper()
	i := slices.IndexFunc(count.Findings, func(f weight.Finding) bool { return f.Code == code })
	if i < 0 {
		t.Fatalf("no %s in %s", code, describeCount(count))
	}
	return count.Findings[i]
}

func describeCount(count weight.FileCount) string {
	if count.Weight == nil {
		return fmt.Sprintf("%s: %s", count.Status, count.Error)
	}
	return fmt.Sprintf("%d records [%s] %+v %+v", count.Records, findingCodes(count), count.Format, count.LineCount)
}

// checkFiles counts each file as it stands, and with the other line endings and a byte-order mark.
func checkFiles(t *testing.T, cases []fileCase) {
	t.Helper()
	for _, c := range cases {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n"), strings.ReplaceAll(c.text, "\n", "\r")} {
			got := weighText(t, c.name, text, dialect.Settings{})
			if got.Weight == nil || got.Records != c.records || findingCodes(got) != c.findings {
				t.Errorf("%s: got %s, want %d records [%s]", c.name, describeCount(got), c.records, c.findings)
				break
			}
			if text == c.text {
				checkDoubts(t, c.name, text, got)
			}
		}
	}
}

// numbered repeats a row, putting its number in place of each %.
func numbered(n int, row string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(row, "%", fmt.Sprint(i+1)))
	}
	return b.String()
}

func hasFindingCode(findings []weight.Finding, code string) bool {
	return slices.ContainsFunc(findings, func(f weight.Finding) bool { return f.Code == code })
}
