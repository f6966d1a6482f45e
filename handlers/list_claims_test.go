package handlers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// press sends a form as the page's script does, and checks the notice that answers it.
func (a *testServer) press(path, form, want string) {
	a.t.Helper()
	got := a.send("POST", path, form, "Content-Type", "application/x-www-form-urlencoded", "Accept", "application/json")
	notice := decode[struct{ Notice string }](got.body).Notice
	if notice != want {
		a.t.Errorf("%s with %s said %q, and should say %q", path, form, notice, want)
	}
}

func TestAMoveSaysWhatBecameOfTheSchemaAndRates(t *testing.T) {
	a := newApp(t)
	a.addGrouped()
	a.expect(200, "PUT", "/api/v1/plan/schema?group=North", "a,b")
	a.press("/selection/group", "source=1+2&to=West", "Moved 2 sources to West. The schema, rates and schedules of North went with them.")
	a.press("/selection/group", "source=1&to=East", "Moved 1 source to East. The schema, rates and schedules of West stay under that name.")
	a.press("/selection/group", "source=2&ungroup=true", "Ungrouped 1 source. The schema, rates and schedules of West stay under that name.")
	a.press("/selection/group", "source=3&to=Far", "Moved 1 source to Far.")
}

func TestWeighingManySaysWhichAreBusyWithAnotherKindOfRun(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"a.csv", "b.csv"} {
		a.write(name, smallCSV)
		a.add(`{"path": "` + name + `", "landing": {"marker": "_SUCCESS"}}`)
	}
	a.startRun(1, app.EstimateOnly)
	const busy = "Left out 1 source with another kind of run under way."
	a.press("/selection/runs", "source=1&mode=both", busy)
	a.press("/runs", "mode=both", "Weighing 1 of 2 sources. "+busy)
	a.press("/runs", "mode=estimate", "Estimating 2 sources.")
}

func TestAPartlyFailedFolderIsNotCalledCounted(t *testing.T) {
	a := newApp(t)
	a.write("in/a.csv", smallCSV)
	a.write("b.csv", smallCSV)
	a.check(os.Symlink("gone.csv", filepath.Join(a.dir, "in/link.csv")))
	a.weigh(a.addSource("in"), app.Both)
	a.weigh(a.addSource("b.csv"), app.Both)
	a.page("/", wording.NonBreaking("1 counted")+" · "+wording.NonBreaking("1 partly failed"))
	a.page("/sources/1", "Records, incomplete")
}

func TestOpeningAPageNoticesThatAnUnwatchedFileHasChanged(t *testing.T) {
	for _, page := range []string{"/", "/sources/1", "/compare"} {
		a := newApp(t)
		a.write("a.csv", smallCSV)
		a.weigh(a.addSource("a.csv"), app.Both)
		expectStale := func(want bool) {
			t.Helper()
			eventually(t, func() (bool, any) {
				body := a.page(page)
				return strings.Contains(body, "Stale: its files have changed") == want, body
			})
		}
		expectStale(false)
		a.check(os.Rename(a.dir, a.dir+".away"))
		expectStale(true)
		a.check(os.Rename(a.dir+".away", a.dir))
		expectStale(false)
		a.write("a.csv", smallCSV+smallCSV)
		expectStale(true)
	}
}
