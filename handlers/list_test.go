package handlers

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"
)

func table(header string, records int) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range records {
		fmt.Fprintf(&text, "%d%s\n", i, strings.Repeat(",Grace", strings.Count(header, ",")))
	}
	return text.String()
}

// weighMany starts runs, and waits for them to end.
func (a *testServer) weighMany(query, body string) {
	a.t.Helper()
	for _, id := range decode[struct{ IDs []int64 }](a.expect(202, "POST", "/api/v1/runs"+query, body).body).IDs {
		a.awaitRun(id, ended)
	}
}

func (a *testServer) names(query string) string {
	var names []string
	for _, source := range decode[struct{ Sources []api.Source }](a.page("/api/v1/sources?" + query)).Sources {
		names = append(names, source.Name)
	}
	return strings.Join(names, " ")
}

func (a *testServer) summary(query string) api.Summary {
	return decode[api.Summary](a.page("/api/v1/summary?" + query))
}

func TestSourcesAreFilteredAndSorted(t *testing.T) {
	a := newApp(t)
	for name, records := range map[string]int{"a.csv": 20, "b.csv": 5, "Été.csv": 300} {
		a.write("in/"+name, table("id,name", records))
	}
	a.add(`{"path": "in/a.csv", "group": "Dump"}`)
	a.add(`{"path": "in/b.csv", "group": "Vendor"}`)
	a.add(`{"path": "in/Été.csv", "group": "dump"}`)
	a.add(`{"path": "gone_100%.csv", "group": "Vendor"}`)
	a.weighMany("?group=Dump", `{"mode": "estimate"}`)
	a.weighMany("", `{"ids": [1, 2, 4]}`)
	a.addSource("new.csv")
	for query, want := range map[string]string{
		"group=dump": "a.csv Été.csv", "q=" + url.QueryEscape("éTÉ"): "Été.csv", "q=vendor+in/": "b.csv", "q=%25": "gone_100%.csv",
		"status=counted": "a.csv b.csv", "status=estimated": "Été.csv", "status=failed": "gone_100%.csv", "status=unweighed": "new.csv",
		"status=warned": "", "status=counted&group=Vendor": "b.csv", "sort=-records&limit=2&offset=1": "a.csv b.csv",
		"sort=size": "b.csv a.csv Été.csv gone_100%.csv new.csv", "sort=-group&limit=1": "b.csv",
	} {
		got := a.names(query)
		if got != want {
			t.Errorf("%s gave %q, want %q", query, got, want)
		}
	}
	a.page("/?group=Dump&sort=-records", ">320<", "2 of 5", `action="/runs?group=Dump"`)
	a.page("/?q=nothing", "No source matches")
	a.page("/api/v1/groups", `{"name":"Vendor","sources":2}`)
	a.expect(400, "POST", "/api/v1/runs?status=faild", "", "failed")
	a.expect(400, "GET", "/api/v1/sources?sort=weight", "", "records")
}

func TestASelectionIsDeletedOnlyAfterAQuestion(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		a.addSource(name)
	}
	a.expect(303, "POST", "/selection/group", "source=1&source=2&to=Old")
	asked := a.expect(303, "POST", "/selection/delete?group=Old", "source=1&all=on")
	a.page(asked.header.Get("Location"), "Delete 2 sources?", `value="1 2"`)
	a.expect(400, "POST", "/selection/delete", "sure=true")
	a.expect(400, "POST", "/api/v1/sources/delete", "{}")
	got := a.names("")
	if got != "a b c d" {
		t.Fatalf("left %q", got)
	}
	a.expect(303, "POST", "/selection/delete", "source=1+2&sure=true")
	a.expect(200, "POST", "/api/v1/sources/delete", `{"ids": [1, 4]}`, `"deleted":1`)
	got = a.names("")
	if got != "c" {
		t.Errorf("left %q", got)
	}
}
