package landing

import (
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure"
)

func TestDatedLocationLandsWithItsLatestDate(t *testing.T) {
	const lake, flat = "dt=2027-01-03/p-0.csv dt=2027-01-03/_SUCCESS dt=2027-01-04/p-0.csv", "a_20270103.csv 20270103.ok a_20270104.csv b_20270104.csv"
	for _, c := range []struct{ files, location, marker, state, part string }{
		{lake, "dt={date}/p-*.csv", "_SUCCESS", "waiting", "dt=2027-01-04/_SUCCESS has not come"},
		{lake + " _SUCCESS", "dt={date}", "_SUCCESS", "waiting", "dt=2027-01-04/_SUCCESS has not come"},
		{lake + " dt=2027-01-04/_SUCCESS", "dt={date}/p-*.csv", "_SUCCESS", "landed", "the latest date is that of dt=2027-01-04/p-*.csv"},
		{lake + " dt=2027-01-05/_temporary/0/p-0.csv", "dt={date}/p-*.csv", "", "waiting", "2027-01-05"},
		{flat, "*_{date}.csv", "{date}.ok", "waiting", "20270104.ok has not come"},
		{flat + " 20270104.ok", "*_{date}.csv", "{date}.ok", "landed", "marker"},
	} {
		t.Chdir(t.TempDir())
		for name := range strings.FieldsSeq(c.files) {
			put(t, name, table)
		}
		policy := Policy{Marker: c.marker, QuietFor: time.Nanosecond}
		expect(t, check(t, NewWatcher([]string{c.location}, policy, measure.Options{})), c.state, c.part)
	}
}
