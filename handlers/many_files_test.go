package handlers

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const manyFiles = 250

func (a *testServer) addFolderOfMany() int64 {
	for i := range manyFiles {
		a.write(fmt.Sprintf("many/%03d.csv", i), table("id,name,town", 5))
	}
	return a.addSource("many")
}

func TestEachOfManyFilesIsOpenedOnce(t *testing.T) {
	a := newApp(t)
	run := a.weigh(a.addFolderOfMany(), app.ExactOnly)
	if opened := a.fs.takeOpened(); run.State != app.Done || run.Exact.Records != 5*manyFiles || len(opened) != manyFiles {
		t.Errorf("%d opens gave %+v", len(opened), run)
	}
}

func TestOneOfManyFilesThatIsCutOffHasNotLanded(t *testing.T) {
	a := newApp(t)
	id := a.addFolderOfMany()
	a.write("many/123.csv", table("id,name,town", 5)+"5,Gra")
	run := a.weigh(id, app.Both)
	if run.State != app.Failed || !run.NotLanded || !strings.Contains(run.Error, "123.csv") || run.Exact.Records != 5*(manyFiles-1) {
		t.Errorf("got %+v", run)
	}
}

func TestAFileThatComesAfterTheLandingIsCounted(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("large.csv", 1)
	a.fs.holdAt(largeBytes / 2)
	run := a.awaitRun(a.startRun(a.addSource("*.csv"), app.ExactOnly), partWay)
	a.write("late.csv", smallCSV)
	a.fs.open()
	if run = a.awaitRun(run.ID, ended); run.State != app.Done || run.Exact.Records != records+3 {
		t.Errorf("got %+v", run)
	}
}

func TestOneOfManyFilesThatChangesAfterItsReadLosesThatCount(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		state   app.State
		records int64
	}{
		"grown":   {table("id,name,town", 8), app.Done, 8},
		"cut off": {table("id,name,town", 2) + "2,Gra", app.Failed, 0},
		"deleted": {"", app.Done, 0},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t)
			id := a.addFolderOfMany()
			others := a.writeLarge("many/large.csv", 1) + 5*(manyFiles-1)
			a.fs.holdAt(largeBytes / 2)
			run := a.awaitRun(a.startRun(id, app.ExactOnly), func(r api.Run) bool { return partWay(r) && r.Progress.FilesDone > 0 })
			eventually(t, func() (bool, any) { return slices.Contains(a.fs.takeOpened(), "000.csv"), "000.csv was not read" })
			if a.write("many/000.csv", c.content); c.content == "" {
				a.check(os.Remove(filepath.Join(a.dir, "many/000.csv")))
			}
			a.fs.open()
			if run = a.awaitRun(run.ID, ended); run.State != c.state || run.Exact.Records != others+c.records {
				t.Errorf("got %s (%s) with %d records, want %s with %d", run.State, run.Error, run.Exact.Records, c.state, others+c.records)
			}
		})
	}
}

func TestEveryPageOfManyFilesHasJustItsOwn(t *testing.T) {
	a := newApp(t)
	run := a.weigh(a.addFolderOfMany(), app.Both)
	for _, page := range [][2]int{{0, 1}, {0, 100}, {99, 2}, {100, 100}, {150, 1000}, {249, 5}, {250, 5}, {900, 5}} {
		var got, want []string
		answer := a.page(fmt.Sprintf("%s/files?offset=%d&limit=%d", runPath(run.ID), page[0], page[1]))
		for _, file := range decode[struct{ Files []weight.FileCount }](answer).Files {
			got = append(got, strings.TrimPrefix(file.Path, a.dir))
		}
		for i := page[0]; i < min(page[0]+page[1], manyFiles); i++ {
			want = append(want, fmt.Sprintf("/many/%03d.csv", i))
		}
		if !slices.Equal(got, want) {
			t.Errorf("offset and limit %v gave %v", page, got)
		}
	}
}
