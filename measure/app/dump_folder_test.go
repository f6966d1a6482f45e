package app_test

import (
	"os"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

func TestWeighChangedTakesADumpFolderAsAWhole(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		state := func(rows string) {
			f.write("in/metadata", "# Started dump at: 1\n[`d`.`t`]\nrows = "+rows+"\n# Finished dump at: 2\n")
		}
		state("3")
		f.write("in/d.t-schema.sql", "CREATE TABLE `t` (\n  `id` int\n);\n")
		f.write("in/d.t.00000.sql", "INSERT INTO `t` VALUES(1),(2);\n")
		f.write("in/d.t.00001.sql", "INSERT INTO `t` VALUES(3);\n")
		f.write("in/beside.csv", table("id,name", 10))
		f.addPath("in")
		changed := app.RunRequest{Mode: app.Both, Changed: true, SkipLanding: true}
		expect := func(files, failed, reused int, want int64) {
			t.Helper()
			runs := f.weighAll(changed)
			if len(runs) != 1 || runs[0].Count == nil {
				t.Fatalf("got %+v", runs)
			}
			total := runs[0].Count.Total
			if total.Files != files || total.Failed != failed || runs[0].ReusedFiles != reused || total.Records != want {
				t.Errorf("got %+v of %+v, with %d reused", total, total.Weight, runs[0].ReusedFiles)
			}
		}
		expect(3, 0, 0, 13)
		if again := f.weighAll(changed); len(again) != 0 {
			t.Errorf("nothing has changed, and there are %d runs", len(again))
		}
		f.write("in/beside.csv", table("id,name", 20))
		expect(3, 0, 2, 23)
		state("40")
		expect(3, 2, 1, 20)
		state("3")
		f.check(os.Remove(f.path("in/d.t-schema.sql")))
		f.write("in/d.u-schema.sql", "CREATE TABLE `u` (\n  `id` int\n);\n")
		expect(5, 1, 1, 23)
	})
}
