package handlers

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/runs"
)

const manyFiles = 250

func (a *app) addFolderOfMany() int64 {
	for i := range manyFiles {
		a.write(fmt.Sprintf("many/%03d.csv", i), table("id,name,town", 5))
	}
	return a.addSource("many")
}

func TestEachOfManyFilesIsOpenedOnce(t *testing.T) {
	a := newApp(t)
	run := a.weigh(a.addFolderOfMany(), runs.ExactOnly)
	if opened := a.gate.takeOpened(); run.State != runs.Done || run.Exact.Records != 5*manyFiles || len(opened) != manyFiles {
		t.Errorf("%d opens gave %+v", len(opened), run)
	}
}

func TestOneOfManyFilesThatIsCutOffHasNotLanded(t *testing.T) {
	a := newApp(t)
	id := a.addFolderOfMany()
	a.write("many/123.csv", table("id,name,town", 5)+"5,Gra")
	run := a.weigh(id, runs.Both)
	if run.State != runs.Failed || !run.NotLanded || !strings.Contains(run.Error, "123.csv") || run.Exact.Records != 5*(manyFiles-1) {
		t.Errorf("got %+v", run)
	}
}

func TestAFileThatComesAfterTheLandingIsCounted(t *testing.T) {
	a := newApp(t)
	records := a.writeLarge("large.csv", 1)
	a.gate.holdAt(largeBytes / 2)
	run := a.awaitRun(a.startRun(a.addSource("*.csv"), runs.ExactOnly), partWay)
	a.write("late.csv", smallCSV)
	a.gate.open()
	if run = a.awaitRun(run.ID, ended); run.State != runs.Done || run.Exact.Records != records+3 {
		t.Errorf("got %+v", run)
	}
}

func TestEveryPageOfManyFilesHasJustItsOwn(t *testing.T) {
	a := newApp(t)
	run := a.weigh(a.addFolderOfMany(), runs.Both)
	for _, page := range [][2]int{{0, 1}, {0, 100}, {99, 2}, {100, 100}, {150, 1000}, {249, 5}, {250, 5}, {900, 5}} {
		var got, want []string
		answer := a.page(fmt.Sprintf("%s/files?offset=%d&limit=%d", runPath(run.ID), page[0], page[1]))
		for _, file := range decode[struct{ Files []measure.FileCount }](answer).Files {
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
