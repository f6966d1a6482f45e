package app_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/landing"
)

func TestWeightByKeyWarnsOfFilesThatHaveNotLanded(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		f.write("in/a.csv", table("id,name", 10))
		id := f.add(app.Source{Path: "in", Landing: landing.Policy{Marker: "_SUCCESS"}})
		expect := func(want string) {
			t.Helper()
			got := must(f.WeighKeys(f.ctx, id, "id", 1)).Warning
			if !strings.Contains(got, want) || (got == "") != (want == "") {
				t.Errorf("got the warning %q, want %q", got, want)
			}
		}
		expect("not known to have landed")
		run := f.queue(id, app.Both)
		elapse(time.Minute)
		expect("have not landed")
		f.write("in/_SUCCESS", "")
		f.await(run)
		expect("")
		f.write("in/b.csv", table("id,name", 3))
		expect("have changed")
	})
}
