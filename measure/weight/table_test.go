package weight

import (
	"encoding/json"
	"testing"

	"github.com/weighbridge/weighbridge/measure/storage"
)

func TestWhichTablesAreTheSame(t *testing.T) {
	file := storage.Identity{Node: "8:12", SizeBytes: 100, ModifiedNS: 5}
	reusedNode := storage.Identity{Node: "8:12", SizeBytes: 100, ModifiedNS: 6}
	noNode := storage.Identity{SizeBytes: 100, ModifiedNS: 5}
	for name, c := range map[string]struct {
		a, b TableID
		same bool
	}{
		"a link":                  {IdentifyTable("a", file, "", ""), IdentifyTable("b", file, "", ""), true},
		"one path, with no node":  {IdentifyTable("a", noNode, "", ""), IdentifyTable("a", noNode, "", ""), true},
		"two paths, with no node": {IdentifyTable("a", noNode, "", ""), IdentifyTable("b", noNode, "", ""), false},
		"a reused node":           {IdentifyTable("a", file, "", ""), IdentifyTable("b", reusedNode, "", ""), false},
		"two sheets":              {IdentifyTable("a", file, "x", ""), IdentifyTable("a", file, "y", ""), false},
		"two JSON keys":           {IdentifyTable("a", file, "", "x"), IdentifyTable("a", file, "", "y"), false},
	} {
		if (c.a == c.b) != c.same {
			t.Errorf("%s: %+v and %+v", name, c.a, c.b)
		}
	}
}

func TestATableKeepsItsStoredForm(t *testing.T) {
	member := Outcome{Path: "a.zip/b.csv", Member: "b.csv", Identity: storage.Identity{Node: "8:12", SizeBytes: 100, ModifiedNS: -5}}
	got, err := json.Marshal(NewTable(&member, &Figures{Bytes: 60, ExpandedBytes: 90, Records: 7}))
	const want = `{"p":-4864024421882091677,"i":-4333169657964997812,"part":"b.csv","f":100,"b":60,"r":7}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
