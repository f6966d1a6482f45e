package sampling_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/sampling"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/internal/virtual"
)

// workshop is a folder of plain files, each written when it is first needed, that real tools then pack.
type workshop struct {
	virtual.Maker
	seed uint64
	dir  string
	// records has those of each file or folder that has been written.
	records map[string]int64
}

func newWorkshop(t *testing.T, size int64, seed uint64) *workshop {
	return &workshop{virtual.Maker{Size: size}, seed, t.TempDir(), map[string]int64{}}
}

// table writes rows until it has size bytes. row is told how far along it is, from 0 to 1.
func (w *workshop) table(t *testing.T, name, header string, size int64, row func(along float64) string) (records int64) {
	data := bytes.NewBufferString(header)
	for ; int64(data.Len()) < size; records++ {
		data.WriteString(row(float64(data.Len()) / float64(size)))
	}
	path := filepath.Join(w.dir, name)
	counttest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	counttest.Must(t, os.WriteFile(path, data.Bytes(), 0o600))
	return records
}

// driftRow grows to ten times its first length, as in an export that is sorted by date.
func (w *workshop) driftRow(along float64) string {
	n := int(40 * along)
	return w.Row(w.Words(n+3, 2*n+5))
}

func (w *workshop) proseRow(float64) string { return w.Row(virtual.Quoted(w.Prose(w.IntN(9)))) }

func (w *workshop) copyRow(float64) string {
	return fmt.Sprintf("%d\t\\N\t%s\t%d\t%s\n", w.IntN(1e9), w.Words(1, 3), w.IntN(99), w.Words(1, 2))
}

func (w *workshop) jsonRow(float64) string {
	return fmt.Sprintf(`{"id": %d, "note": "%s"}`+"\n", w.IntN(1e9), w.Words(5, 60))
}

func (w *workshop) write(t *testing.T, name string) (records int64) {
	switch name {
	case "drift.csv":
		return w.table(t, name, virtual.TableHeader, w.Size, w.driftRow)
	case "prose.csv":
		return w.table(t, name, virtual.TableHeader, w.Size, w.proseRow)
	case "packs.csv":
		// Stretches of copies of one row take few stored bytes, so that blocks differ widely in their size.
		var row string
		var until float64
		var isCopy bool
		return w.table(t, name, virtual.TableHeader, w.Size, func(along float64) string {
			if along >= until {
				until, isCopy = along+w.ExpFloat64()/20, !isCopy
			}
			if !isCopy || w.IntN(4) == 0 {
				row = w.PlainRow()
			}
			return row
		})
	case "unlike":
		w.table(t, "unlike/.hidden", "", 5000, w.copyRow)
		w.table(t, "unlike/_SUCCESS", "", 0, nil)
		return w.table(t, "unlike/a.csv", virtual.TableHeader, w.Size*3/10, w.driftRow) + w.table(t, "unlike/b", "", w.Size/5, w.copyRow) +
			w.table(t, "unlike/c.jsonl", "", w.Size/5, w.jsonRow) + w.table(t, "unlike/d.csv", virtual.TableHeader, w.Size*3/10, w.proseRow)
	default:
		const files = 400
		for i := range files {
			size := int64((0.1 + 0.9*w.ExpFloat64()) * float64(w.Size) / files)
			records += w.table(t, fmt.Sprintf("%s/%03d.csv", name, i), virtual.TableHeader, size, func(float64) string { return w.driftRow(float64(i) / files) })
		}
		return records
	}
}

// pack runs a shell command that makes $OUT of the plain file or folder $IN. The budget for unpacking, and the tools'
// usual blocks as far as they can be, are scaled down so that it is estimated as that many gigabytes would be.
func (w *workshop) pack(t *testing.T, plain, command string, gigabytes float64) (path string, records int64) {
	t.Helper()
	for _, program := range []string{"sh", "bzip2", "lbzip2", "xz", "pzstd", "bgzip", "tar", "zip"} {
		if _, err := exec.LookPath(program); err != nil {
			scantest.Lack(t, program)
		}
	}
	if w.records[plain] == 0 {
		w.Rand = rand.New(rand.NewPCG(w.seed, uint64(crc32.ChecksumIEEE([]byte(plain)))))
		w.records[plain] = w.write(t, plain)
	}
	path = filepath.Join(t.TempDir(), "packed")
	divisor := max(int64(gigabytes*1e9)/w.Size, 1)
	sampling.ScaleWork(t, divisor)
	cmd := exec.Command("sh", "-ec", command)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), "IN="+plain, "OUT="+path, fmt.Sprintf("BZIP2_LEVEL=-%d", max(9/divisor, 1)),
		fmt.Sprintf("XZ_OPT=-0 -T2 --block-size=%d", w.Size/80), fmt.Sprintf("PART_BYTES=%d", max(8<<20/divisor, 32<<10)))
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", strings.Fields(command)[0], err, out)
	}
	return path, w.records[plain]
}

// packedShape is a way to pack a plain file or folder.
type packedShape struct {
	name, plain, command string
	// gigabytes is the unpacked size that it stands for, which is too much to count.
	gigabytes float64
	// halfWidth is the most that the median may be, where the blocks have shrunk as much as the budget.
	halfWidth float64
}

const (
	// A time, an owner or a mode of the moment would move the compressed blocks, and with them the seeded sample.
	toTar   = `tar --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go= -cf - $IN`
	toZip   = ` -qr - $IN > $OUT`
	gzipAll = `cp -r $IN $OUT; gzip -1 $OUT/*`
)

var packedShapes = []packedShape{
	{"drift, tar", "drift.csv", toTar + ` > $OUT`, 1, 0.01},
	{"drift, bzip2", "drift.csv", `bzip2 $BZIP2_LEVEL < $IN > $OUT`, 1, 0.05},
	// It has as many blocks as 2 GB. What is read of each does not shrink with them, so the budget shrinks less.
	{"drift, xz -T", "drift.csv", `xz < $IN > $OUT`, 0.5, 0.05},
	{"drift, pzstd", "drift.csv", `split -b $PART_BYTES --filter 'pzstd -1 -p1 -c' $IN > $OUT`, 10, 0.05},
	{"drift, bgzip", "drift.csv", `bgzip -l1 < $IN > $OUT`, 4, 0.01},
	{"drift, concatenated gzip", "drift.csv", `split -b $PART_BYTES --filter 'gzip -1' $IN > $OUT`, 10, 0.05},
	{"quoted line breaks, lbzip2", "prose.csv", `lbzip2 $BZIP2_LEVEL < $IN > $OUT`, 1, 0.05},
	{"stretches that pack well, lbzip2", "packs.csv", `lbzip2 $BZIP2_LEVEL < $IN > $OUT`, 1, 0.06},
	{"unlike tables, stored zip", "unlike", `zip -0` + toZip, 1, 0.01},
	{"unlike tables, tar and lbzip2", "unlike", toTar + ` | lbzip2 $BZIP2_LEVEL > $OUT`, 1, 0.05},
	{"400 tables, tar", "many", toTar + ` > $OUT`, 1, 0.01},
	{"400 tables, tar and lbzip2", "many", toTar + ` | lbzip2 $BZIP2_LEVEL > $OUT`, 1, 0.05},
	{"400 tables, deflated zip", "many", `zip -1` + toZip, 4, 0.05},
	{"400 tables, each in gzip", "many", gzipAll, 4, 0.05},
}
