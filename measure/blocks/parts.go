package blocks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage/filename"
)

// MaxParts is the most files that one split writes, since a folder with more is hard to work with.
const MaxParts = 100_000

// Manifest lists the parts of a file. It is written last, so its presence means that they are whole.
type Manifest struct {
	// Source is the file that was split, and Member the table in it if it is an archive. If Format has
	// a packing, the offsets of the blocks are those of the unpacked table.
	Source  string         `json:"source"`
	Member  string         `json:"member,omitempty"`
	Format  dialect.Format `json:"format"`
	Records int64          `json:"records"`
	// HeaderBytes is the length of the header that each part starts with.
	HeaderBytes int     `json:"header_bytes"`
	Gzip        bool    `json:"gzip"`
	Blocks      []Block `json:"blocks"`
	// FileBytes has the size of each block's file.
	FileBytes []int64 `json:"file_bytes"`
}

// WriteParts writes each block after the table's header, as orders-0001.csv and so on, and then
// _orders.csv.manifest.json. When it succeeds they are on the disk, and if it fails it leaves none of
// them. It first removes what a killed split of the same name left.
func WriteParts(ctx context.Context, t *measure.IndexedFile, rule Rule, dir string, gzipped bool, pool *measure.Pool) (parts []Block, err error) {
	for block, err := range Cut(t, rule) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		parts = append(parts, block)
		if len(parts) > MaxParts {
			return nil, errors.New("that would make more than 100,000 parts; make them larger")
		}
	}
	source := t.Name
	set, err := beginSet(dir, source)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, set.close()) }()

	folder := set.folder
	names := append(partNames(source, len(parts), gzipped), filename.SplitManifest(source))
	for _, name := range names {
		if err := folder.checkFree(name); err != nil && folder.Taken(filename.SplitManifest(source)) {
			return nil, fmt.Errorf("%w (an earlier split of %s finished there)", err, source)
		} else if err != nil {
			return nil, err
		}
	}
	for i := range parts {
		parts[i].Path = names[i]
	}
	if err := cmp.Or(stageParts(ctx, t, parts, gzipped, folder, pool), t.File.Verify()); err != nil {
		return nil, err
	}
	manifest := Manifest{
		Source: filepath.Base(t.Outcome.File()), Member: t.Member, Format: t.Format, Records: t.Records, HeaderBytes: len(t.Header),
		Gzip: gzipped, Blocks: append([]Block{}, parts...), FileBytes: make([]int64, len(parts)),
	}
	if err := stageManifest(folder, filename.SplitManifest(source), manifest); err != nil {
		return nil, err
	}
	if err := set.commit(ctx, names); err != nil {
		return nil, err
	}
	for i := range parts {
		parts[i].Path = folder.Path(names[i])
	}
	return parts, nil
}

// stageManifest fills in the sizes of the parts, which have been staged.
func stageManifest(folder *Folder, name string, m Manifest) error {
	for i, block := range m.Blocks {
		staged, err := entryOf(folder.stagedPath(block.Path))
		if err != nil {
			return err
		}
		m.FileBytes[i] = staged.SizeBytes
	}
	return folder.Stage(name, func(w io.Writer) error { return json.NewEncoder(w).Encode(m) })
}

func partNames(source string, n int, gzipped bool) []string {
	suffix := filepath.Ext(source)
	stem := strings.TrimSuffix(source, suffix)
	if gzipped {
		suffix += ".gz"
	}
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%s-%0*d%s", stem, max(4, len(strconv.Itoa(n))), i+1, suffix)
	}
	return names
}
