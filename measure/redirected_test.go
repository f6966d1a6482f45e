package measure_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
)

func TestAFileOnStandardInputIsReadFromWhereItStands(t *testing.T) {
	const row, rows = "1001,tyre\n", 1_000_000
	path := filepath.Join(t.TempDir(), "orders.csv")
	if err := os.WriteFile(path, []byte(strings.Repeat(row, rows)), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	paths, opts := []string{measure.StdinPath}, measure.Options{Stdin: file}

	estimates, err := measure.Estimate(t.Context(), paths, opts)
	if err != nil || estimates.Total.Failed != 0 || estimates.Total.BytesRead > rows*int64(len(row))/2 {
		t.Errorf("it was not sampled: %+v, %v", estimates.Total, err)
	}
	for _, skipped := range []int64{0, 7} {
		if _, err := file.Seek(skipped*int64(len(row)), io.SeekStart); err != nil {
			t.Fatal(err)
		}
		counts, err := measure.Count(t.Context(), paths, opts)
		if err != nil || counts.Total.Failed != 0 || counts.Total.Records != rows-skipped {
			t.Errorf("after %d rows: %+v, %v", skipped, counts.Total, err)
		}
	}
}
