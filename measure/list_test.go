package measure_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

// writeInOrder writes one-record files below a folder, each newer than the one before.
func writeInOrder(tb testing.TB, dir string, names ...string) {
	tb.Helper()
	for i, name := range names {
		path := filepath.Join(dir, name)
		modified := time.Unix(1_700_000_000+int64(i), 0)
		err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700),
			os.WriteFile(path, []byte("id,name\n1,a\n"), 0o600), os.Chtimes(path, modified, modified))
		if err != nil {
			tb.Fatal(err)
		}
	}
}

func paths(entries []storage.Entry) (paths []string) {
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	return paths
}

func TestListDates(t *testing.T) {
	// want has each date with its number of files.
	for _, c := range []struct{ location, files, want string }{
		{"o_{date}.csv", "o_2027-01-04.csv o_2026-12-31.csv o_latest.csv o_eu_2027-01-05.csv", "2026-12-31:1 2027-01-04:1"},
		{"o_{date}.csv", "o_20270104.csv o_2027_01_05.csv o_2027.01.06.csv o_07Jan2027.csv", "2027-01-04:1 2027-01-05:1 2027-01-06:1 2027-01-07:1"},
		{"o_{ DATE }.csv", "o_04-01-2027.csv o_13-01-2027.csv", "2027-01-04:1 2027-01-13:1"},
		{"o_{date}.csv", "o_01042027.csv o_01202027.csv", "2027-01-04:1 2027-01-20:1"},
		{"o_{date}.csv", "o_04JAN2027.csv o_4-january-2027.csv", "2027-01-04:2"},
		{"o_{date}.csv", "o_202612.csv o_2027-01.csv o_Feb2027.csv", "2026-12:1 2027-01:1 2027-02:1"},
		{"o_{date}.csv", "o_2027-01-04T06.csv o_2027010407.csv o_20270104_08.csv", "2027-01-04T06:1 2027-01-04T07:1 2027-01-04T08:1"},
		{"o_{date}.csv", "o_20270104T063001Z.csv o_20270104T063059Z.csv", "2027-01-04T06:30:2"},
		{"o_{date}*.csv", "o_20270104_0630.csv o_20270104_0930.csv", "2027-01-04:2"},
		{"o_{date}*.csv", "o_2027-1-1.csv o_2027-1-1_b.csv o_2027-1-10.csv", "2027-01-01:2 2027-01-10:1"},
		{"*{date:D.M.YYYY}.csv", "a4.1.2027.csv a14.1.2027.csv", "2027-01-04:1 2027-01-14:1"},
		{"*{date}*", "a_2027-01-04_063012.csv b20270105.csv", "2027-01-04:1 2027-01-05:1"},
		{"{date}.csv", "2027/01/04.csv 2027-01-05.csv", "2027-01-04:1 2027-01-05:1"},
		{"{date}", "2027/01/04/a.csv 2027/01/04/06/b.csv 2027/01/04/_SUCCESS", "2027-01-04:2"},
		{"{date}/", "2027/01/a.csv 2027/02/a.csv", "2027-01:1 2027-02:1"},
		{"t/{date}/*.csv", "t/year=2027/month=1/day=4/a.csv t/year=2027/month=01/day=10/a.csv", "2027-01-04:1 2027-01-10:1"},
		{"year={date}/a.csv", "year=2027/month=01/day=04/hour=6/a.csv", "2027-01-04T06:1"},
		{"./dt={date}//part-*.csv", "dt=2027-01-04/part-0.csv dt=2027-01-04/part-1.csv dt=2027-01-05/other.csv", "2027-01-04:2"},
		{"{date}/o_{date}.csv", "2027-01-04/o_20270104.csv 2027-01/o_20270105.csv 2027/o_2027-01-06.csv", "2027-01-04:1 2027-01-05:1 2027-01-06:1"},
		{"{date}/o_{date}.csv", "2027-01-04/o_04-01-2027.csv", "2027-01-04:1"},
		{"{date:YYYY}/{date:MMM}/o_{date:DD}.csv", "2027/Jan/o_04.csv", "2027-01-04:1"},
		{"{eu,us}/o_{date}.{csv,tsv}", "eu/o_2027-01-04.csv us/o_2027-01-04.tsv uk/o_2027-01-04.csv", "2027-01-04:2"},
		{"**/o_{date}.csv", "o_2027-01-04.csv a/b/o_2027-01-04.csv", "2027-01-04:2"},
		{"[x]/o_{date}.csv", "[x]/o_2027-01-04.csv", "2027-01-04:1"},
		{"o_{date:%d.%m.%y-%Hh%M}.csv", "o_04.01.27-06h30.csv", "2027-01-04T06:30:1"},
		{"o_{date:yyyymmddhhmm}.csv", "o_202701040630.csv", "2027-01-04T06:30:1"},
		{"o_{date:YYYYMMDD}*.csv", "o_20270104063012.csv", "2027-01-04:1"},
		{"o_{date:YYYYDDD}.csv", "o_2027032.csv", "2027-02-01:1"},
		{"{date:y=YYYY/MM'x'DD}/a.csv", "y=2027/01x04/a.csv", "2027-01-04:1"},
	} {
		t.Run(strings.NewReplacer("{", "", "[", "").Replace(c.location), func(t *testing.T) {
			// The date in the served folder's own name is no part of a relative location.
			dir := filepath.Join(t.TempDir(), "2020-02-02")
			writeInOrder(t, dir, strings.Fields(c.files)...)
			served, err := storage.NewServed([]string{dir}, storage.DataFolder{})
			if err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			for _, opts := range []measure.Options{{}, {FS: served}} {
				checkDates(t, c.location, opts, c.want)
				checkDates(t, dir+"/"+c.location, opts, c.want)
				checkDates(t, `"`+c.location+`" `, opts, c.want)
			}
		})
	}
}

func checkDates(t *testing.T, location string, opts measure.Options, want string) {
	t.Helper()
	dates, err := measure.ListDates(t.Context(), location, opts)
	if err != nil {
		t.Fatalf("%s: %v", location, err)
	}
	var got []string
	for i, d := range dates {
		got = append(got, fmt.Sprintf("%s:%d", d.Date, len(d.Entries)))
		same := []string{d.Location}
		if i == len(dates)-1 {
			same = append(same, location)
		}
		for _, location := range same {
			listed, _ := measure.List(t.Context(), []string{location}, opts)
			if got, want := paths(listed), paths(d.Entries); len(got) != len(want) || filepath.Clean(got[0]) != filepath.Clean(want[0]) {
				t.Errorf("%s lists %q, want %q", location, got, want)
			}
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s: got %s, want %s", location, got, want)
	}
}

func TestListDatesFails(t *testing.T) {
	for _, c := range []struct{ location, files, want string }{
		{"o_{date}.csv", "o_01-01-2027.csv o_04-01-2027.csv", "could be 2027-01-04 or 2027-04-01; write o_{date:DD-MM-YYYY}.csv or o_{date:MM-DD-YYYY}.csv"},
		{"o_{date}.csv", "o_01-01-2027.csv", "whether the day or the month comes first"},
		{"o_{date}.csv", "o_01-02-2027.csv o_13-01-2027.csv o_01-14-2027.csv", "o_13-01-2027.csv have their dates in different orders"},
		{"*{date}*", "update.csv", "matches no dated files"},
		{"o_{date}.csv", "o_270104.csv", "o_{date:YYMMDD}.csv or o_{date:DDMMYY}.csv"},
		{"o_{date}.csv", "o_2027-01.csv o_2027-01-04.csv", "o_2027-01.csv is for a month, and o_2027-01-04.csv for a day"},
		{"{date}/a.csv", "2027/01/04/a.csv 2027/1/4/a.csv", "written both as"},
		{"o_{date}*.csv", "o_2027-02-28.csv o_2027-02-30.csv", "o_2027-02-30.csv has 2027-02-30, which is not in the calendar"},
		{"o_{date}.csv", "o_20270104.csv o_2027015.csv", "o_2027015.csv has 2027015 in place of a date"},
		{"{date}/o_{date}.csv", "2027-01-04/o_2027-01-03.csv", "are not the same date"},
		{"*{date}*", "2027-01-01_2027-01-04.csv", "has both 2027-01-01 and 2027-01-04"},
		{"o_{date:DD.MM.YYYY}.csv", "o_2027-01-04.csv", "not in the spelling of the path"},
		{"o_{date}.csv", "o_2027W01.csv", "though there is o_2027W01.csv"},
		{"o_{date}.csv", "a.csv", "matches no dated files"},
		{"in/o_{date}.csv", "a.csv", "the folder in/ does not exist"},
		{"o_{date:YYYY-QQ}.csv", "a.csv", `"QQ"`},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeInOrder(t, ".", strings.Fields(c.files)...)
			_, err := measure.ListDates(t.Context(), c.location, measure.Options{})
			if !errors.As(err, new(*storage.Error)) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
			counts, _ := measure.Count(t.Context(), []string{c.location}, measure.Options{})
			if counts.Files[0].Weight != nil || !strings.Contains(counts.Files[0].Error, c.want) {
				t.Errorf("counted %+v", counts.Files[0].Outcome)
			}
		})
	}
}

func TestCountOfDatedPathSaysWhatItLeftOut(t *testing.T) {
	for _, c := range []struct{ location, files, weighed, finding string }{
		{"o_{date}.csv", "o_2027-03-01.csv o_2027-02-28.csv", "o_2027-03-01.csv", ""},
		{"o_{date}.csv", "o_2027-02-30.csv o_2027-03-01.csv", "o_2027-03-01.csv", "not_a_date"},
		{"o_{date:YYYY-MM-DD}.csv", "o_2027-03-01.csv o_2027-03.csv", "o_2027-03-01.csv", "not_a_date"},
		{"o_{date}.csv", "o_13-01-2027.csv o_01-02-2027.csv", "o_01-02-2027.csv", "date_order"},
		{"o_{date}.csv", "o_2099-01-04.csv o_2027-01-04.csv", "o_2027-01-04.csv", "not_a_date"},
		{"o_{date}.csv", "o_{date}.csv", "o_{date}.csv", ""},
		{"{date}/*.csv", "{date}/a.csv", "{date}/a.csv", ""},
		{"o_{date:x}.csv", "o_{date:x}.csv", "o_{date:x}.csv", ""},
		{"o_{date}.csv", "o_{date}.csv o_2027-03-01.csv", "o_{date}.csv", "date_in_name"},
		{`o_\{date\}*`, "o_{date}.csv o_2027-03-01.csv", "o_{date}.csv", ""},
		{"o_{date,time}.csv", "o_time.csv o_2027-03-01.csv", "o_time.csv", ""},
	} {
		t.Run(c.files, func(t *testing.T) {
			t.Chdir(t.TempDir())
			writeInOrder(t, ".", strings.Fields(c.files)...)
			counts, err := measure.Count(t.Context(), []string{c.location}, measure.Options{})
			if err != nil || len(counts.Files) != 1 || counts.Files[0].Path != c.weighed || counts.Files[0].Weight == nil {
				t.Fatalf("got %+v, %v", counts, err)
			}
			var codes []string
			for _, f := range counts.Files[0].Findings {
				codes = append(codes, f.Code)
			}
			if strings.Join(codes, " ") != c.finding {
				t.Errorf("findings: %+v", counts.Files[0].Findings)
			}
			_, err = measure.ListDates(t.Context(), c.location, measure.Options{})
			if isDated := strings.Contains(c.weighed, "2027"); errors.Is(err, measure.ErrNotDated) == isDated {
				t.Errorf("ListDates: %v", err)
			}
		})
	}
}

func TestAnotherToolsMarkForADateGetsAHint(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{"o_{YYYY-MM-DD}.csv", "o_%Y%m%d.csv", "o_{{ ds }}.csv"} {
		entries, _ := measure.List(t.Context(), []string{location}, measure.Options{})
		if !strings.Contains(fmt.Sprint(entries[0].Err), "write {date}") {
			t.Errorf("%s: %v", location, entries[0].Err)
		}
	}
}

func TestTransferUnderWayIsTheLatestDateToWaitFor(t *testing.T) {
	for _, c := range []struct{ location, files, want string }{
		{"o_{date}.csv", "o_2027-01-04.csv o_2027-01-05.csv.part", "o_2027-01-05.csv"},
		{"dt={date}/p-*.csv", "dt=2027-01-04/p-0.csv dt=2027-01-05/_temporary/0/p-0.csv", "dt=2027-01-05/p-*.csv"},
		{"o_{date}.csv", "o_2027-01-04.csv other_2027-01-05.csv.part o_2027-01-03.csv.part", "o_2027-01-04.csv"},
	} {
		t.Chdir(t.TempDir())
		writeInOrder(t, ".", strings.Fields(c.files)...)
		if _, got, _ := measure.ListWithCompanions(t.Context(), c.location, measure.Options{}); got != c.want {
			t.Errorf("among %s it waits for %s", c.files, got)
		}
		checkDates(t, c.location, measure.Options{}, "2027-01-04:1")
	}
}

func TestDateThatCannotBeListedFailsAndHidesNoOther(t *testing.T) {
	if os.Getuid() <= 0 {
		t.Skip("permissions do not bind this user")
	}
	t.Chdir(t.TempDir())
	writeInOrder(t, ".", "dt=2027-01-04/p-0.csv")
	if err := os.Mkdir("dt=2027-01-05", 0); err != nil {
		t.Fatal(err)
	}
	dates, err := measure.ListDates(t.Context(), "dt={date}/p-*.csv", measure.Options{})
	if err != nil || len(dates) != 2 || !storage.HasStatus(dates[1].Entries[0].Err, storage.StatusDenied) {
		t.Errorf("got %+v, %v", dates, err)
	}
	counts, _ := measure.Count(t.Context(), []string{"dt={date}/p-*.csv"}, measure.Options{})
	if counts.Files[0].Status != storage.StatusDenied {
		t.Errorf("counted %+v", counts.Files[0].Outcome)
	}
}

func BenchmarkListDates(b *testing.B) {
	for name, layout := range map[string][2]string{
		"files": {"o_{date}.csv", "o_2006-01-02.csv"}, "folders": {"dt={date}/p-*.csv", "dt=2006-01-02/p-a.csv"},
	} {
		b.Run(name, func(b *testing.B) {
			const dates = 20_000
			dir := b.TempDir()
			for i := range dates {
				writeInOrder(b, dir, time.Date(1970, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(layout[1]))
			}
			for b.Loop() {
				if found, err := measure.ListDates(b.Context(), filepath.Join(dir, layout[0]), measure.Options{}); len(found) != dates {
					b.Fatal(len(found), err)
				}
			}
		})
	}
}
