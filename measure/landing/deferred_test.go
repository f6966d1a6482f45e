package landing

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/sample"
)

func TestACountCastsDoubtOnEveryFileThatEndsBadly(t *testing.T) {
	texts := map[string][]byte{"fixed.txt": bytes.Repeat([]byte("0001  Ada      London   \n0002  Grace    New York \n"), 20)}
	for name, text := range map[string]string{
		"crlf.csv":     "id,note,kg\r\n" + strings.Repeat("1,\"a\r\nb\",2\r\n,x,\r\n", 9),
		"padded.txt":   "Export\n\nid | note | kg\n" + strings.Repeat(" 1 | a    | 2\n", 12) + "(12 rows)\n",
		"copy":         strings.Repeat("1\t\\N\ta\\tb\n", 20) + "\\.\n",
		"trailing.csv": "a;b;c;\n# note\n" + strings.Repeat("1;x;;\n", 25),
	} {
		texts[name] = []byte(text)
	}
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
		for cut := range 150 {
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
		bad++
		if !mayEndBadly(counts.Files[i]) {
			t.Errorf("%s ends badly, but its count is %+v", paths[i], counts.Files[i])
		}
	}
	if bad < len(paths)/4 {
		t.Errorf("only %d of %d files end badly", bad, len(paths))
	}
}
