package packed_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/internal/scantest"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// inShell runs a script in a new folder, where "table N" prints a table of N records, and returns the folder.
func inShell(t *testing.T, script string, programs ...string) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("this test needs GNU tar and Info-ZIP")
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			scantest.Lack(t, program)
		}
	}
	const table = `table() { echo id,cargo; seq "$1" | sed 's/.*/&,sand &/'; }; `
	cmd := exec.Command("sh", "-ec", table+script)
	cmd.Dir = t.TempDir()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return cmd.Dir
}

// handedOver is how many lines Read gives, or its error.
func handedOver(t *testing.T, location string, opts measure.Options) (lines int64, err error) {
	t.Helper()
	err = measure.Read(t.Context(), location, opts, func(body *format.Rows) error {
		rows, err := io.ReadAll(body.Text)
		lines += int64(bytes.Count(rows, []byte("\n")))
		return err
	})
	return lines, err
}

func TestArchivesCountAsTheirExtractionDoes(t *testing.T) {
	const links = `mkdir d .v1 .v2; table 2 >d/a.csv; table 3 >.v1/b.csv; table 5 >.v2/c.csv
		ln -s d/a.csv same.csv; ln -s d folder; ln -s .v1 ..data; ln -s ..data/b.csv b.csv; ln -s .v2 now; ln -s gone .lock; `
	for name, c := range map[string]struct{ script, want string }{
		"updated.tar": {
			"table 9 >a.csv; table 2 >b.csv; tar cf $A ./a.csv b.csv; table 4 >a.csv; touch -d tomorrow a.csv; tar uf $A a.csv",
			"b.csv:2 a.csv:4+replaced_member",
		},
		"updated.tar.gz":  {"table 9 >a.csv; tar cf t a.csv; table 4 >a.csv; tar rf t a.csv; gzip <t >$A", "a.csv:4+replaced_member"},
		"named twice.tar": {"table 3 >a.csv; tar cf $A a.csv ./a.csv", "a.csv:3"},
		"hard links.tar": {
			"table 3 >.a; ln .a a.csv; table 4 >z.csv; ln z.csv b.csv; tar cf $A .a a.csv z.csv b.csv",
			"a.csv:3 z.csv:4+same_file",
		},
		"links.tar.gz": {links + "tar czf $A --sort=name .", "b.csv:3 now/c.csv:5 d/a.csv:2+same_file"},
		"links.zip":    {links + "zip -qry $A .v1 .v2 d ..data .lock b.csv folder now same.csv", "b.csv:3 now/c.csv:5 d/a.csv:2+same_file"},
		"no content.tar": {
			"table 2 >a.csv; mkfifo f.csv; ln -s gone g.csv; ln -s loop loop; tar cf $A a.csv f.csv g.csv loop",
			"a.csv:2 f.csv:not_regular g.csv:missing loop:unreadable",
		},
		"incremental.tar": {"mkdir d; table 2 >d/a.csv; tar -g .snar -V label -cf $A d", "d/a.csv:2"},
		"sparse.tar":      {"truncate -s 1T .disk; table 2 >a.csv; tar -S -cf $A .disk a.csv", "a.csv:2"},
		"piped.zip":       {"table 6 | zip -q $A -", "-:6"},
	} {
		t.Run(name, func(t *testing.T) {
			extract := `tar xf "$A" -C out`
			if strings.HasSuffix(name, ".zip") {
				extract = `unzip -qo "$A" -d out`
			}
			archive := "archive" + name[strings.IndexByte(name, '.'):]
			dir := inShell(t, fmt.Sprintf("mkdir in out; A=$PWD/%s; (cd in; %s); %s", archive, c.script, extract), "tar", "zip", "unzip")
			path := filepath.Join(dir, archive)
			got, extracted := counttest.MustCount(t, measure.Options{}, path), counttest.MustCount(t, measure.Options{}, filepath.Join(dir, "out")).Total
			if counttest.Outline(got) != c.want || got.Total.Records != extracted.Records || got.Total.Failed != extracted.Failed {
				t.Errorf("got %s, want %s; extraction gives %d records and %d failures", counttest.Outline(got), c.want, extracted.Records, extracted.Failed)
			}

			estimate, err := measure.Estimate(t.Context(), []string{path}, measure.Options{})
			if err != nil || estimate.Total.Records != extracted.Records || len(estimate.Files) != len(got.Files) {
				t.Errorf("the estimate is %+v, %v", estimate.Total.Approximation, err)
			}
			preview, err := measure.Preview(t.Context(), path, measure.Options{})
			if err != nil || preview.Path != got.Files[0].Path || int64(len(preview.Rows)) != got.Files[0].Records+1 {
				t.Errorf("the preview is %+v, %v", preview, err)
			}
			lines, err := handedOver(t, path, measure.Options{})
			if (err != nil) != (extracted.Failed > 0) || err == nil && lines != extracted.Records {
				t.Errorf("Read gives %d lines and %v", lines, err)
			}
		})
	}
}

func TestALargeUpdatedTar(t *testing.T) {
	old, updated := counttest.RowsOfTable(500_000), counttest.RowsOfTable(600_000)
	archive := counttest.TarOf(t, counttest.NewMember("a.csv", old), counttest.NewMember("a.csv", updated))
	dir := t.TempDir()
	e, err := measure.Estimate(t.Context(), []string{counttest.SaveFile(t, dir, "t.tar", archive)}, measure.Options{})
	if err != nil || math.Abs(float64(e.Total.Records)/600_000-1) > 0.05 {
		t.Errorf("the estimate is %+v, %v", e.Total.Approximation, err)
	}
	if lines, err := handedOver(t, counttest.SaveFile(t, dir, "t.tgz", counttest.Compress(t, "gzip", archive)), measure.Options{}); err != nil || lines != 600_000 {
		t.Errorf("Read gives %d lines and %v", lines, err)
	}
}

func TestAPipeFailsForWhatItCannotTakeBack(t *testing.T) {
	table := counttest.RowsOfTable(3)
	for name, data := range map[string][]byte{
		"replaced": counttest.TarOf(t, counttest.NewMember("a.csv", table), counttest.NewMember("a.csv", table)),
		"no table": counttest.ZipOf(t, counttest.NewMember("a.csv", table), counttest.NewMember("logo.png", bytes.Repeat([]byte{0x89, 2, 3, 4}, 50))),
	} {
		if _, err := handedOver(t, "-", measure.Options{Stdin: bytes.NewReader(data)}); err == nil {
			t.Errorf("%s: Read gives no error", name)
		}
	}

	var link bytes.Buffer
	w := tar.NewWriter(&link)
	counttest.Must(t, w.WriteHeader(&tar.Header{Name: "a.csv", Typeflag: tar.TypeLink, Linkname: ".a"}))
	counttest.Must(t, w.Close())
	piped := bytes.NewReader(slices.Concat(counttest.TarOf(t, counttest.NewMember(".a", table)), link.Bytes()))
	if got := counttest.Outline(counttest.MustCount(t, measure.Options{Stdin: piped}, "-")); got != "a.csv:unsupported" {
		t.Errorf("a link to a hidden member gives %s", got)
	}
}

func TestZipNames(t *testing.T) {
	const shiftJIS = "\x95\x5c.csv" // 表.csv
	unicodePath := binary.LittleEndian.AppendUint32([]byte{0x75, 0x70, 12, 0, 1}, crc32.ChecksumIEEE([]byte(shiftJIS)))
	onUnix := zip.FileHeader{Name: `a\.csv`}
	onUnix.SetMode(0o644)
	device := zip.FileHeader{Name: "a.csv"}
	device.SetMode(fs.ModeDevice | fs.ModeCharDevice | 0o644)
	for want, headers := range map[string][]zip.FileHeader{
		"ò%5C.csv:3":                {{Name: shiftJIS}},
		"â%7E:3":                    {{Name: "\x83\x7e"}},
		"表.csv:3":                   {{Name: shiftJIS, Extra: append(unicodePath, "表.csv"...)}},
		"Müller.csv:3":              {{Name: "M\x81ller.csv"}},
		"表/a.csv:3":                 {{Name: `表\a.csv`}, {Name: `表\.hidden`}},
		`a\.csv:3`:                  {onUnix},
		"a.csv:3":                   {device},
		"d/a.csv:3+replaced_member": {{Name: "./d/a.csv"}, {Name: `d\a.csv`}, {Name: "/d/a.csv"}},
	} {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		for _, header := range headers {
			part, err := w.CreateHeader(&header)
			counttest.Must(t, err)
			_, err = part.Write(counttest.RowsOfTable(3))
			counttest.Must(t, err)
		}
		counttest.Must(t, w.Close())
		counttest.ExpectOutline(t, "names.zip", out.Bytes(), dialect.Settings{}, want)
	}
}

func TestSplitZips(t *testing.T) {
	const tables = "mkdir parts; table 20000 >a.csv; table 30000 >b.csv; table 3 >c.csv; "
	for name, c := range map[string]struct{ script, main, other string }{
		"deflated": {"zip -q -s 64k parts/x.zip *.csv", "x.zip", "x.z02"},
		"stored":   {"zip -q -0 -s 64k parts/x.zip *.csv", "x.zip", "x.z02"},
		"Zip64":    {"zip -q -fz -s 64k parts/X.ZIP *.csv; cd parts; for f in *.z*; do mv $f X.Z${f#*.z}; done; cd ..", "X.ZIP", "X.Z01"},
		"cut":      {"zip -q -0 x.zip *.csv; split -b 100k -a 3 --numeric-suffixes=1 x.zip parts/x.zip.", "x.zip.001", "x.zip.003"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(inShell(t, tables+c.script, "zip"), "parts")
			main, other := filepath.Join(dir, c.main), filepath.Join(dir, c.other)
			var storedBytes int64
			parts, err := os.ReadDir(dir)
			counttest.Must(t, err)
			for _, part := range parts {
				info, err := part.Info()
				counttest.Must(t, err)
				storedBytes += info.Size()
			}
			for _, location := range []string{dir, main} {
				if got := counttest.MustCount(t, measure.Options{}, location); counttest.Outline(got) != "a.csv:20000 b.csv:30000 c.csv:3" || got.Total.Bytes != storedBytes {
					t.Errorf("%s gives %s (%s) and %+v", location, counttest.Outline(got), got.Files[0].Error, got.Total.Weight)
				}
				if lines, err := handedOver(t, location, measure.Options{}); err != nil || lines != 50_003 {
					t.Errorf("reading %s gives %d lines, %v", location, lines, err)
				}
			}
			if got := counttest.MustCount(t, measure.Options{}, other).Files[0]; got.Status != storage.StatusUnsupported || !strings.Contains(got.Error, c.main) {
				t.Errorf("one part gives %+v", got.Outcome)
			}
			counttest.Must(t, os.Remove(other))
			if got := counttest.MustCount(t, measure.Options{}, dir); got.Total.Weight != nil || !strings.Contains(got.Files[0].Error, c.other) {
				t.Errorf("without a part it gives %s (%s)", counttest.Outline(got), got.Files[0].Error)
			}
		})
	}

	dir := t.TempDir()
	counttest.SaveFile(t, dir, "zone.z01", counttest.RowsOfTable(2))
	counttest.SaveFile(t, dir, "zone.zip", counttest.ZipOf(t, counttest.NewMember("a.csv", counttest.RowsOfTable(3))))
	if got := counttest.Outline(counttest.MustCount(t, measure.Options{}, dir)); got != "2 a.csv:3" {
		t.Errorf("a table that is only named like a part gives %s", got)
	}
}

func TestNoZipIsReadInPart(t *testing.T) {
	first, second := counttest.ZipOf(t, counttest.NewMember("a.csv", counttest.RowsOfTable(3))), counttest.ZipOf(t, counttest.NewMember("b.csv", counttest.RowsOfTable(5)))
	counttest.ExpectOutline(t, "joined", slices.Concat(first, second), dialect.Settings{}, "unsupported")
	counttest.ExpectOutline(t, "cut off after a stored zip", slices.Concat(first[:40], second, first[:20]), dialect.Settings{}, "cut_off")
}
