package handlers

import (
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/handlers/api"
)

func TestEveryPreviewSaysWhatIsWrongWithAPath(t *testing.T) {
	a := newApp(t)
	a.write("my file.csv", smallCSV)
	a.write("taken.csv", smallCSV)
	a.addSource("./taken.csv")
	for path, want := range map[string]string{
		"later.csv":          "once its files are there",
		"later/*.csv":        "does not exist",
		"my\u00a0file.csv":   `U+00A0 after "my"`,
		"my\u200b file.csv":  `U+200B after "my"`,
		"\ufeffmy file.csv":  "U+FEFF at its start",
		"lat\u202eer.csv":    `U+202E after "lat"`,
		`C:\data\orders.csv`: "Windows path",
		`\\nas\data\a.csv`:   "Windows path",
		`data\a.csv`:         "backslash",
		"taken.csv":          `"taken.csv" has the same path`,
	} {
		quoted := `"` + strings.ReplaceAll(path, `\`, `\\`) + `"`
		for _, list := range []string{
			"sources: [{name: n, path: " + quoted + "}]",
			"csv-configs: {n: {file-location: " + a.dir + ", file-name: " + quoted + "}}",
		} {
			if strings.Contains(list, "csv-configs") && (strings.Contains(path, `\`) || path[0] > 127) {
				continue // These are faults of a whole path, and not of a name in a folder.
			}
			step := decode[api.Proposal](a.expect(200, "POST", "/api/v1/import?preview=true", list).body).Sources[0]
			if step.Action != "add" || strings.Count(strings.Join(step.Warnings, "\n"), want) != 1 {
				t.Errorf("%+q is previewed as %+v", list, step)
			}
		}
		form := url.Values{"path": {path}, "yaml": {"sources: [{name: n, path: " + quoted + "}]"}}.Encode()
		for _, preview := range []string{"/sources/preview", "/sources/import/preview"} {
			page := html.UnescapeString(a.send("POST", preview, form, "Content-Type", "application/x-www-form-urlencoded").body)
			if !strings.Contains(page, want) {
				t.Errorf("%s of %+q lacks %q: %s", preview, path, want, page)
			}
		}
	}
}

func TestAPreviewWarnsOnlyOfWhatIsAmiss(t *testing.T) {
	a := newApp(t)
	a.write("in/a\u200b.csv", smallCSV)
	a.write("in/نامه\u200cها.csv", smallCSV)
	a.write("in/b.csv", smallCSV)
	warned := func(path, body string) (names string) {
		for _, step := range decode[api.Proposal](a.expect(200, "POST", path+"?preview=true", body).body).Sources {
			if len(step.Warnings) > 0 {
				names += step.Name + ";"
			}
		}
		return names
	}
	got := warned("/api/v1/sources/bulk", `{"path": "in"}`)
	if got != "a\u200b.csv;" {
		t.Errorf("the folder has warnings for %+q", got)
	}
	got = warned("/api/v1/import", "sources: [in/b.csv, {name: again, path: in/b.csv}, {name: sheet, path: in/b.csv, sheet: Two}]")
	if got != "again;" {
		t.Errorf("the list has warnings for %+q", got)
	}
}

func TestAListOfTwoKindsNamesTheDocumentThatItLeavesOut(t *testing.T) {
	a := newApp(t)
	const native, spring = "sources: [a.csv]\n", "csv-configs: {b: {file-location: in, file-name: b.csv}}\n"
	for _, list := range []string{native + "---\n" + spring, spring + "---\n" + native} {
		a.expect(200, "POST", "/api/v1/import?preview=true", list, "left out the document on line 3")
	}
}

func TestTheAPINotesAPathThatAnotherSourceHas(t *testing.T) {
	a := newApp(t)
	first := a.expect(201, "POST", "/api/v1/sources", `{"path": "a.csv"}`).body
	if strings.Contains(first, `"notes"`) {
		t.Errorf("the first source is %s", first)
	}
	a.expect(201, "POST", "/api/v1/sources", `{"name": "again", "path": "./a.csv"}`, `"notes":["the source \"a.csv\" has the same path`)
	for i, spellings := range [][2]string{{".", a.dir}, {"In/Größe *.csv", a.dir + "/In/Größe *.csv"}, {"in/", "in"}} {
		for j, path := range spellings {
			id := a.add(fmt.Sprintf(`{"name": "first", "path": %q}`, path))
			a.expect(201, "POST", "/api/v1/sources", fmt.Sprintf(`{"name": "%d-%d", "path": %q}`, i, j, spellings[1-j]), `\"first\" has the same path`)
			a.expect(200, "POST", "/api/v1/sources/delete", fmt.Sprintf(`{"ids": [%d, %d]}`, id, id+1), `"deleted":2`)
		}
	}
}

func TestBrowseAndPreviewsBreakALongNameBetweenItsWords(t *testing.T) {
	const broken = "customer_<wbr>orders_<wbr>2027-01-04"
	a := newApp(t)
	a.write("customer_orders_2027-01-04/customer_orders_2027-01-04.csv", smallCSV)
	a.page("/browse", broken)
	a.page("/browse?path=customer_orders_2027-01-04", broken+".csv")
	a.page("/sources/bulk?path=customer_orders_2027-01-04", broken+".csv")
}
