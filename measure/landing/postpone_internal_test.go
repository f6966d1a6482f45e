package landing

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/sample"
)

func TestACountCastsDoubtOnEveryFileThatEndsBadly(t *testing.T) {
	texts := map[string][]byte{"fixed.txt": bytes.Repeat([]byte("0001  Ada      London   \n0002  Grace    New York \n"), 20)}
	for _, shape := range sample.Shapes {
		var text bytes.Buffer
		if _, err := sample.Write(&text, shape, 4<<10, 1); err != nil {
			t.Fatal(err)
		}
		texts[shape.FileName] = text.Bytes()[:min(text.Len(), 20<<10)]
	}
	var paths []string
	folder := t.TempDir()
	for name, text := range texts {
		for cut := 0; cut < 150; cut += 2 {
			paths = append(paths, filepath.Join(folder, fmt.Sprint(cut, "-", name)))
			if err := os.WriteFile(paths[len(paths)-1], text[:len(text)-cut], 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	endings, err := measure.Endings(t.Context(), paths, measure.Options{})
	counts, countErr := measure.Count(t.Context(), paths, measure.Options{})
	if err != nil || countErr != nil {
		t.Fatal(err, countErr)
	}
	var bad int
	for i, ending := range endings {
		if ending.Err == nil && !ending.ShortRow {
			continue
		}
		if bad++; !mayEndBadly(counts.Files[i]) {
			t.Errorf("%s ends badly, but its count is %+v", paths[i], counts.Files[i])
		}
	}
	if bad < len(paths)/4 {
		t.Errorf("only %d of %d files end badly", bad, len(paths))
	}
}
