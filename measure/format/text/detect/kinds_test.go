package detect

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

type kindCase struct {
	fileName, text string
	want           dialect.Kind
}

func checkKinds(t *testing.T, cases map[string]kindCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if got := mustDetect(t, c.fileName, c.text, dialect.Settings{}).Format.Kind; got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestTheKindFollowsTheContentAndThenTheName(t *testing.T) {
	tabs := numbered("%d\tsand\n", 3)
	checkKinds(t, map[string]kindCase{
		"tabs with no extension":      {"t", tabs, dialect.CopyText},
		"tabs named .tsv":             {"t.tsv", tabs, dialect.Delimited},
		"tabs from a pipe":            {"-", tabs, dialect.Delimited},
		"tabs with an end marker":     {"t.tsv", tabs + "\\.\n", dialect.CopyText},
		"NULLs under a header":        {"t", "id\titem\n1\t\\N\n2\tsand\n", dialect.Delimited},
		"a list named .csv":           {"t.csv", "apples\npears\n", dialect.Delimited},
		"a list named .txt":           {"t.txt", "apples\npears\n", dialect.Text},
		"a quoted list":               {"t.txt", "\"apples\"\n\"pears\"\n", dialect.Delimited},
		"a log with commas":           {"t.log", numbered("10:00:0%d,120 INFO started\n", 4), dialect.Text},
		"sentences with one comma":    {"t.txt", "Well, it rained.\nStill, we went.\nLater, it cleared.\n", dialect.Text},
		"padded lines of one length":  {"t.txt", "Ann   Oslo\nBo    Rome\nCy    Bern\n", dialect.FixedWidth},
		"an underlined prose heading": {"t.txt", "Notes\n-----\nIt rained all day long.\nWe went.\n", dialect.Text},
		"no bytes":                    {"t.csv", "", dialect.Text},
		"comments among numbers":      {"t.dat", "# run 7\n1.5\n2.5\n3.5\n", dialect.Text},
	})
}

func TestJSONLinesAreToldFromAJSONDocument(t *testing.T) {
	const page = `{"data":[{"a":1},{"a":2}],"next":2}` + "\n"
	checkKinds(t, map[string]kindCase{
		"an object on each line":        {"t.json", "{\"a\":1}\n{\"a\":2}\n", dialect.JSONLines},
		"an array on each line":         {"t", "[1,2]\n[3,4]\n", dialect.JSONLines},
		"objects below a comment":       {"t", "# dump\n{\"a\":1}\n{\"a\":2}\n", dialect.JSONLines},
		"a broken first line":           {"t", "{\"a\":x}\n{\"a\":2}\n", dialect.JSONLines},
		"numbers named .jsonl":          {"t.jsonl", "1\n2\n", dialect.JSONLines},
		"one plain object":              {"t", `{"a":1}`, dialect.JSONLines},
		"one object named .json":        {"t.json", `{"a":1}`, dialect.JSON},
		"one object that holds rows":    {"t", `{"loads":[{"a":1}]}`, dialect.JSON},
		"an indented document":          {"t", "[\n  {\"a\": 1}\n]\n", dialect.JSON},
		"pages of results":              {"t", page + page, dialect.JSON},
		"pages named .jsonl":            {"t.jsonl", page + page, dialect.JSONLines},
		"a log that starts with a date": {"t.log", "[2024-01-05] started\n[2024-01-06] stopped\n", dialect.Text},
	})
}

func TestAFirstArrayOfNamesPutsJSONLinesInDoubt(t *testing.T) {
	checkHeads(t, "t.jsonl", map[string]headCase{
		"above numbers": {text: "[\"id\",\"kg\"]\n[1,2]\n", doubts: "-1 by header to yes"},
		"above strings": {text: "[\"a\",\"b\"]\n[\"c\",\"d\"]\n"},
	})
}

func TestJSONLinesThatStopInsideAValueAreCutOff(t *testing.T) {
	for last, want := range map[string]storage.Status{`{"a":3}`: "", `{"a":{"b":3}`: storage.StatusCutOff} {
		text := "{\"a\":1}\n{\"a\":2}\n" + last
		_, err := mustDetect(t, "t.jsonl", text, dialect.Settings{}).ReadTail(newScanner(), InMemory([]byte(text), true))
		if statusOf(err) != want {
			t.Errorf("%q: got %v, want the status %q", last, err, want)
		}
	}
}

func TestGuessedCopyTextMayHaveAHeaderIfNoTypeRulesThatOut(t *testing.T) {
	checkHeads(t, "t", map[string]headCase{
		"only text":        {text: "Ann\tOslo\nBo\tRome\nCy\tBern\n", doubts: "-1 by header to yes"},
		"numbers":          {text: numbered("%d\tsand\n", 3)},
		"a NULL proves it": {text: "Ann\tOslo\nBo\t\\N\nCy\tBern\n"},
	})
}

func TestJSONLinesAreCheckedForTheBracketsOfTheirFirstValue(t *testing.T) {
	for text, want := range map[string]string{"{}\n{}\n": "{}", "[1]\n[2]\n": "[]", "1\n2\n": ""} {
		r := mustDetect(t, "t.jsonl", text, dialect.Settings{})
		if r.Syntax.Braces != want {
			t.Errorf("%q: got %q, want %q", text, r.Syntax.Braces, want)
		}
	}
}
