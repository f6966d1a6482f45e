package s3

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// describe writes a listing as keys, each followed by its status if it failed or by + if it is not data.
func describe(entries []storage.Entry) string {
	var words []string
	for _, e := range entries {
		word := strings.TrimPrefix(e.Path, "s3://lake/")
		if e.Err != nil {
			word += ":" + string(statusOf(e.Err))
		} else if e.Role != storage.Data {
			word += "+"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestAKeyIsAnObjectThenAFolderThenAGlob(t *testing.T) {
	startStore(t,
		"d/", "d/_SUCCESS", "d/.hidden/x.csv", "d/a.csv", "d/b.csv.part", "d/day=1/a+é.csv", "d/day=1_$folder$",
		"d/day=2/a.csv", "d/day=3/a.tsv", "d-more/a.csv", "r[1].csv", "r1.csv", "odd[1]/a.csv", "odd1/b.csv",
		"unload/v_0000_part_00", "unload/v_manifest", "markers/_SUCCESS",
	)
	fs := storage.NewRouter()
	for location, want := range map[string]string{
		"s3://lake/d/a.csv":          "d/a.csv",
		"S3:/lake/d/a.csv":           "d/a.csv",
		"s3://lake/d/b.csv.part":     "d/b.csv.part",
		"s3://lake/d":                "d/a.csv d/day=1/a+é.csv d/day=2/a.csv d/day=3/a.tsv",
		"s3://lake/d/day=1/":         "d/day=1/a+é.csv",
		"s3://lake/d/*.csv":          "d/a.csv",
		"s3://lake/d/day=[12]/*.csv": "d/day=1/a+é.csv d/day=2/a.csv",
		"s3://lake/**/day=3":         "d/day=3/a.tsv unload/v_manifest+",
		"s3://lake/r[1].csv":         "r[1].csv",
		"s3://lake/odd[1]":           "odd[1]/a.csv",
		"s3://lake/unload/*_part_*":  "unload/v_0000_part_00 unload/v_manifest+",
		"s3://lake/markers":          "markers:no_match",
		"s3://lake/d/*.json":         "d/*.json:no_match",
		"s3://lake/gone.csv":         "gone.csv:missing",
		"s3://nowhere/a.csv":         "s3://nowhere/a.csv:missing",
		"s3://key:secret@lake/a.csv": "s3://key:secret@lake/a.csv:missing",
		"s3://":                      "s3://:missing",
	} {
		if got := describe(fs.List(t.Context(), location)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", location, got, want)
		}
	}
}

func TestAPageThatFailsFailsTheWholeListing(t *testing.T) {
	s := startStore(t, "d/1", "d/2", "d/3", "d/4")
	s.setIntercept(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("continuation-token") {
			refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		s.serve(w, r)
	})
	if got := describe(storage.NewRouter().List(t.Context(), "s3://lake/d")); got != "d:denied" {
		t.Errorf("got %s", got)
	}
}

func TestListAllFindsCompanions(t *testing.T) {
	s := startStore(t, "d/SHA256SUMS", "d/_SUCCESS", "d/a.csv", "d/a.csv.md5", "d/b.csv", "d/b.csv.md5", "d/c.csv.part")
	fs := storage.NewRouter()
	for location, want := range map[string]string{
		"s3://lake/d":       "d/a.csv d/b.csv d/SHA256SUMS+ d/_SUCCESS+ d/a.csv.md5+ d/b.csv.md5+ d/c.csv.part+",
		"s3://lake/d/b*":    "d/b.csv d/SHA256SUMS+ d/_SUCCESS+ d/a.csv.md5+ d/b.csv.md5+ d/c.csv.part+",
		"s3://lake/d/a.csv": "d/a.csv d/a.csv.md5+ d/_SUCCESS+ d/SHA256SUMS+",
	} {
		if got := describe(fs.ListAll(t.Context(), location)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", location, got, want)
		}
	}

	s.setIntercept(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			refuse(w, http.StatusForbidden, "AccessDenied")
			return
		}
		s.serve(w, r)
	})
	if got := describe(fs.ListAll(t.Context(), "s3://lake/d/a.csv")); got != "d/a.csv" {
		t.Errorf("without permission to list: got %s", got)
	}
}

func TestListingAndOpeningGiveTheSameIdentity(t *testing.T) {
	startStore(t, "d/a.csv")
	fs := storage.NewRouter()
	want := storage.Identity{
		SizeBytes:  7,
		ModifiedNS: uploadTime.Unix() * 1e9,
		Node:       "s3://lake/d/a.csv",
		Version:    strings.Trim(etagOf([]byte("d/a.csv")), `"`),
	}
	file, err := fs.Open(t.Context(), "s3://lake/d/a.csv")
	must(t, err)
	defer file.Close()
	listed := fs.List(t.Context(), "s3://lake/d")[0].Identity
	if listed != want || file.Identity() != want {
		t.Errorf("listed %+v, opened %+v, want %+v", listed, file.Identity(), want)
	}
}

func TestAServerReadsOnlyBelowItsPrefixes(t *testing.T) {
	s := startStore(t, "d/a.csv", "d/_SUCCESS", "d/.hidden/a.csv", "d/sub/a.csv", "d/sub/b.csv", "d/z.csv", "d-more/a.csv")
	served, err := storage.NewServed([]string{"s3://lake/d"}, storage.DataFolder{})
	must(t, err)
	for _, location := range []string{
		"s3://lake", "s3://lake/d-more/a.csv", "s3://lake/d*", "s3://other/d/a.csv", "s3://lake/d/../d-more/a.csv",
		`s3://lake/d/sub\..\..\d-more`, "s3://lake/d/.hidden/a.csv", "fs.go",
	} {
		_, openErr := served.Open(t.Context(), location)
		_, browseErr := served.Browse(t.Context(), location)
		for call, err := range map[string]error{
			"Check": served.Check(location), "List": served.List(t.Context(), location)[0].Err, "Open": openErr, "Browse": browseErr,
		} {
			if statusOf(err) != storage.StatusNotServed {
				t.Errorf("%s(%s): got %v", call, location, err)
			}
		}
	}
	if requests := s.takeRequests(); len(requests) > 0 {
		t.Errorf("refused locations made the requests %q", requests)
	}

	children, err := served.Browse(t.Context(), "s3:/lake/d")
	must(t, err)
	want := []storage.Child{
		{Name: "a.csv", Path: "s3://lake/d/a.csv", SizeBytes: 7, ModifiedNS: uploadTime.Unix() * 1e9},
		{Name: "sub", Path: "s3://lake/d/sub", Folder: true},
		{Name: "z.csv", Path: "s3://lake/d/z.csv", SizeBytes: 7, ModifiedNS: uploadTime.Unix() * 1e9},
	}
	if !slices.Equal(children, want) {
		t.Errorf("browsing gives %+v", children)
	}
}
