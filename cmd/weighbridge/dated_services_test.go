package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// testDatedSource watches the parts of each date under a prefix. args are further flags of the server.
func (b *bucket) testDatedSource(t *testing.T, args ...string) {
	send := func(day int, content string, records int) {
		for part := range 2 {
			b.put(fmt.Sprintf("feed/dt=2020-01-%02d/part-%d.csv", day, part),
				strings.NewReader("id,name\n"+strings.Repeat(fmt.Sprintf("%d,%s\n", part, content), records/2)))
		}
	}
	for day := 6; day <= 8; day++ {
		send(day, fmt.Sprint("day", day), 100+2*day)
	}
	s := startApp(t, t.TempDir(), append([]string{"s3://lake/feed"}, args...)...)
	s.call("/sources", `{"path": "s3://lake/feed/dt={date}/part-*.csv", "landing": {"quiet_for": "200ms"}, "expect": {"min_records": 50}}`)
	awaitHistory := func(want string) {
		t.Helper()
		eventuallyTrue(t, "the history is "+want, func() bool { return s.history() == want })
	}
	awaitHistory("06=112 07=114 08=116")

	send(6, "day6", 112)
	send(9, "day8", 116)
	send(10, "dayX", 10)
	awaitHistory("06=112 07=114 08=116 09=116:duplicate 10=10:smaller")
}

// history describes the deliveries of the first source by their day, records and faults, oldest first.
func (s runningApp) history() string {
	var page struct {
		Deliveries []struct {
			Date     string
			Records  int
			Warnings []struct{ Code string }
		}
	}
	mustBe(s.t, json.Unmarshal([]byte(s.call("/sources/1/deliveries", "")), &page))
	var all []string
	for _, d := range slices.Backward(page.Deliveries) {
		parts := []string{fmt.Sprint(d.Date[len("2020-01-"):], "=", d.Records)}
		for _, warning := range d.Warnings {
			parts = append(parts, warning.Code)
		}
		all = append(all, strings.Join(parts, ":"))
	}
	return strings.Join(all, " ")
}
