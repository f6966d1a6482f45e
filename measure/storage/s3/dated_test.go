package s3

import (
	"net/http"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func TestDatedKeys(t *testing.T) {
	s := startStore(t,
		"t/dt=2027-01-03/p-0.csv", "t/dt=2027-01-04/p-0.csv", "t/dt=2027-01-04/p-1.csv", "t/dt=2027-01-04/_SUCCESS",
		"y/2026/12/31.csv", "y/2027/01/01.csv", "o_13.01.2027.csv", "o_01.02.2027.csv", "real_{date}.csv",
	)
	served, err := storage.NewServed([]string{"s3://lake/t"}, storage.DataFolder{})
	must(t, err)
	for _, c := range []struct {
		fs             storage.FS
		location, want string
	}{
		{served, "s3://lake/t/dt={date}/p-*.csv", "t/dt=2027-01-04/p-0.csv t/dt=2027-01-04/p-1.csv t/dt=2027-01-04/_SUCCESS+"},
		{served, "s3://lake/y/{date}.csv", "y/{date}.csv:not_served"},
		{nil, "S3://lake/y/{date}.csv", "y/2027/01/01.csv"},
		{nil, "s3://lake/y/{date:%Y/%m/%d}.csv", "y/2027/01/01.csv"},
		{nil, "s3://lake/o_{date}.csv", "o_01.02.2027.csv"},
		{nil, "s3://lake/real_{date}.csv", "real_{date}.csv"},
		{nil, "s3://lake/gone_{date}.csv", "gone_{date}.csv:no_match"},
	} {
		entries, _, err := measure.ListWithCompanions(t.Context(), c.location, measure.Options{FS: c.fs})
		if got := describe(entries); got != c.want {
			t.Errorf("%s: got %s, %v", c.location, got, err)
		}
	}

	dates, err := measure.ListDates(t.Context(), "s3://lake/t/dt={date}/p-*.csv", measure.Options{})
	must(t, err)
	s.setIntercept(func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.String(), "2027-01-03") {
			t.Errorf("listing one date asked for %s", r.URL)
		}
		s.serve(w, r)
	})
	entries, err := measure.List(t.Context(), []string{dates[0].Location}, measure.Options{})
	if got := describe(entries); got != "t/dt=2027-01-03/p-0.csv" {
		t.Errorf("got %s, %v", got, err)
	}
}
