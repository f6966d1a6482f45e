package landing

import (
	"crypto/md5"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/blocks"
)

func TestWhatCountRefusesOrATrailerContradictsHasNotLanded(t *testing.T) {
	const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e5e\nsize 48211907\n"
	trailed := func(rows, stated int) string {
		return "HDR|ORDERS\n" + strings.Repeat("DTL|7|sand|20\n", rows) + fmt.Sprintf("TRL|%d\n", stated)
	}
	for name, c := range map[string]struct{ text, state, part string }{
		"pointer.csv":    {pointer, "stuck", "LFS"},
		"pointer.csv.gz": {gzipped(pointer), "stuck", "only what can be counted lands"},
		"page.csv":       {"<html><body>Sign in</body></html>", "stuck", "HTML"},
		"a.pdf":          {"%PDF-1.7\n", "stuck", "only what can be counted lands"},
		"short.txt":      {trailed(24, 27), "stuck", "count of 27"},
		"short.txt.gz":   {gzipped(trailed(24, 27)), "stuck", "count of 27"},
		"large.txt":      {trailed(200_000, 200_005), "stuck", "count of 200005"},
		"whole.txt":      {trailed(24, 24), "landed", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			put(t, "d/"+name, c.text)
			expect(t, checkWhenQuiet(t, "d", Policy{}), c.state, c.part)
			put(t, "d/"+name+".md5", fmt.Sprintf("%x", md5.Sum([]byte(c.text))), "d/_SUCCESS", "")
			expect(t, checkWhenQuiet(t, "d", Policy{Marker: "_SUCCESS", Checksums: AnyChecksums}), c.state, c.part)
			for i := range manyFiles {
				put(t, fmt.Sprint("d/", i, ".csv"), table)
			}
			expect(t, checkWhenQuiet(t, "d", Policy{}), c.state, c.part)
		})
	}
}

func TestReadingOnlyTheEndsSaysSo(t *testing.T) {
	t.Chdir(t.TempDir())
	checkEnds := func() Status {
		w := NewWatcher([]string{"d"}, Policy{QuietFor: 1}, measure.Options{})
		check(t, w)
		return check(t, w)
	}
	put(t, "d/a.csv", table, "d/b.csv.gz", gzipped(table))
	expect(t, checkEnds(), "landed", "only the ends of 1 file were read")
	expect(t, checkEnds(), "landed", "only the start of 1 packed or JSON file was read")
	put(t, "d/manifest", `{"entries": [{"url": "s3://lake/b.csv.gz", "meta": {"record_count": 9}}]}`)
	expect(t, checkEnds(), "stuck", "has 2 records, but d/manifest gives 9")
}

func TestAManifestMustAgreeWithItsParts(t *testing.T) {
	unload := func(entries ...string) string {
		return `{"entries": [{"url": "s3://lake/out/` + strings.Join(entries, `}, {"url": "s3://lake/out/`) + "}]}"
	}
	verbose := func(bytes, records int) string {
		return unload(fmt.Sprintf(`v0000_part_00", "meta": {"content_length": %d, "record_count": %d}`, bytes, records))
	}
	const part = `v0000_part_00"`
	for name, c := range map[string]struct{ manifest, location, state, part string }{
		"whole":                 {unload(part), "d", "landed", "a manifest lists 1 of 2 files"},
		"a part missing":        {unload(part, `v0001_part_00"`), "d", "stuck", "d/v0001_part_00: is listed in d/vmanifest"},
		"missing from a glob":   {unload(part, `v0001_part_00"`), "d/*_part_*", "stuck", "d/v0001_part_00"},
		"missing, but not ours": {unload(part, `v0001_part_00"`), "d/v0000*", "landed", ""},
		"not mandatory":         {unload(part, `v0001_part_00", "mandatory": false`), "d", "landed", ""},
		"a partition missing":   {unload(`day=1/v0000_part_00"`, `day=2/v0000_part_00"`), "d", "stuck", "d/day=2/v0000_part_00"},
		"unpacked since":        {unload(`v0000_part_00.gz", "meta": {"content_length": 9}`), "d", "landed", ""},
		"with its header":       {verbose(len(table), 3), "d", "landed", ""},
		"without its header":    {verbose(len(table), 2), "d", "landed", ""},
		"another size":          {verbose(99, 3), "d/v0000_part_00", "stuck", "has 32 bytes, but d/vmanifest gives 99"},
		"other records":         {verbose(len(table), 4), "d", "stuck", "has 2 records, but d/vmanifest gives 4"},
		"cut off":               {unload(part)[:30], "d", "stuck", "d/vmanifest: is a manifest that cannot be read"},
		"empty":                 {"", "d/*_part_*", "stuck", "cannot be read"},
		"prose":                 {"see the portal\n", "d", "stuck", "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			put(t, "d/v0000_part_00", table, "d/day=1/v0000_part_00", table, "d/vmanifest", c.manifest)
			expect(t, checkWhenQuiet(t, c.location, Policy{}), c.state, c.part)
		})
	}
}

func TestAnUncommittedMagicJobHasNotLanded(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "d/a.csv", table, "d/_SUCCESS", "", "d/__magic_job-7/tasks/1/__base/b.csv.pending", "{}")
	expect(t, checkWhenQuiet(t, "d", Policy{}), "waiting", "d/__magic_job-7 shows that a job is still writing")
}

func TestThePartsOfASplitLandOnlyTogether(t *testing.T) {
	for _, isGzipped := range []bool{false, true} {
		t.Chdir(t.TempDir())
		put(t, "t.csv", otherTable)
		source, err := measure.OpenIndexed(t.Context(), "t.csv", measure.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer source.File.Close()
		parts, err := blocks.WriteParts(t.Context(), source, blocks.ByRecords(2), "d", isGzipped, measure.NewPool(1))
		if err != nil {
			t.Fatal(err)
		}
		expect(t, checkWhenQuiet(t, "d", Policy{}), "landed", "a manifest lists 2 of 2 files")
		put(t, parts[0].Path, table[:22])
		expect(t, checkWhenQuiet(t, "d", Policy{}), "stuck", "has 22 bytes")
		if err := os.Remove(parts[0].Path); err != nil {
			t.Fatal(err)
		}
		expect(t, checkWhenQuiet(t, "d/*.csv*", Policy{}), "stuck", "has not come")
	}
}
