package detect

import (
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

// refusalCase has a part of the error that a file gets, or "" if the file is accepted.
type refusalCase struct{ fileName, text, want string }

func checkRefusals(t *testing.T, settings dialect.Settings, cases map[string]refusalCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := tryDetect(c.fileName, c.text, settings)
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestBinaryDataIsRefusedByItsSignatureOrControlBytes(t *testing.T) {
	checkRefusals(t, dialect.Settings{}, map[string]refusalCase{
		"a strong signature":           {"t.csv", "%PDF-1.7\n", "a PDF document"},
		"a weak one before binary":     {"t.csv", "ORC\x00\x00\x00\x11", "an ORC file"},
		"a weak one before text":       {"t.csv", "ORCID,name\n1,Ann\n", ""},
		"a signature at an offset":     {"t", "12345678DUCK\x00\x00\x00\x01", "a DuckDB database"},
		"Obj before Hive's delimiter":  {"t", "Obj\x011\nCar\x012\n", ""},
		"many different control bytes": {"t", "a\x02b\x03c\x04d\x05e\x06", "is binary"},
		"UTF-16 with no mark":          {"t.csv", "i\x00d\x00\n\x001\x00\n\x00", "UTF-16 text"},
		"only NULs":                    {"t.csv", strings.Repeat("\x00", 100), "gives way to NUL"},
		"a hole after text": {
			"t.csv", numbered("%d,sand\n", 100) + strings.Repeat("\x00", 4096) + "1,x\n", "gives way to NUL",
		},
		"the first byte of a gzip": {"t.csv.gz", "\x1f", "has only 1 byte, too few for a packed file"},
	})
}

func TestDocumentsAndPointersAreToldFromTablesThatQuoteThem(t *testing.T) {
	checkRefusals(t, dialect.Settings{}, map[string]refusalCase{
		"a Git LFS pointer": {
			"t.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n", "Git LFS",
		},
		"a git-annex pointer":      {"t.csv", "../.git/annex/objects/ab/cd", "git-annex"},
		"a DVC pointer":            {"t.csv", "outs:\n- md5: ab\n  path: t.csv\n", "DVC"},
		"a declared document":      {"t.csv", "<!DOCTYPE html>\n<p>Sign in\n", "XML or HTML"},
		"markup with no prolog":    {"t.csv", "<rows>\n<row id='1'/>\n</rows>\n", "XML or HTML"},
		"names in angle brackets":  {"t.csv", "<DATE>,<OPEN>\n20240105,1.5\n", ""},
		"one element on each line": {"t.csv", numbered("<b>%d</b>\n", 4), ""},
		"an HTTP response":         {"t.csv", "HTTP/1.1 200 OK\nServer: x\n\n" + orders, "HTTP response"},
		"an email": {
			"t.csv", "From: a@b.org\nSubject: loads\n again\nMIME-Version: 1.0\n\n", "MIME message",
		},
		"a form's upload":             {"t.csv", "--x\nContent-Disposition: form-data\n\n" + orders, "MIME message"},
		"metadata above a table":      {"t.csv", "Site: North\nDate: today\n" + orders, ""},
		"a script below its comments": {"t.txt", "/* loads */\n-- v2\nCREATE TABLE t (id int);\n", "SQL dump"},
		"any statement named .sql":    {"t.sql", "select 1;\n", "SQL dump"},
		"a column of SQL":             {"t.csv", numbered("insert into t values (1),%d\n", 3), ""},
		"a name that is a verb":       {"t.csv", "update time\n10:00\n11:00\n", ""},
	})
}

func TestAShortTextIsRefusedIfItReadsAsAnError(t *testing.T) {
	checkRefusals(t, dialect.Settings{}, map[string]refusalCase{
		"an error in JSON":              {"t.json", `{"error":"denied","code":403}`, "error message in JSON"},
		"a failing status":              {"t.json", `{"status":500,"message":"oops","host":"a"}`, "error message in JSON"},
		"an error in an array":          {"t.json", `[{"errorCode":"X","message":"no"}]`, "error message in JSON"},
		"an error beside rows":          {"t.json", `{"status":500,"error":"x","data":[{"a":1},{"a":2}]}`, ""},
		"an empty answer":               {"t.json", `{"status":"ok","message":"none","data":[]}`, ""},
		"a record with a message":       {"t.jsonl", `{"message":"hello"}`, ""},
		"one object named as a table":   {"t.csv", `{"job":7}`, "where its name promises a table"},
		"an HTTP status":                {"t.csv", "404 Not Found", "only a short text"},
		"a reason phrase with any name": {"t", "Access Denied", "only a short text"},
		"a reason phrase in a log":      {"t.log", "Access Denied", ""},
		"a sentence":                    {"t.csv", "Your session has expired.", "only a short text"},
		"a sentence in Japanese":        {"t.csv", "ファイルが見つかりません。", "only a short text"},
		"a question names a column":     {"t.csv", "How did you first hear about us?\n", ""},
		"an abbreviation names one too": {"t.csv", "Order Qty.\n", ""},
		"any word named as compressed":  {"t.csv.gz", "unavailable\n", "promises compressed data"},
		"a client's error": {
			"t.csv", "psql: error: connection refused\nIs the server running?\n", "program's error",
		},
	})
}

func TestOnlyTheKindTextTurnsOffTheChecksOfText(t *testing.T) {
	const page = "<html>\n<p>Sign in</p>\n</html>\n"
	checkRefusals(t, dialect.Settings{Kind: "delimited"},
		map[string]refusalCase{"delimited": {"t.csv", page, "XML or HTML"}})
	checkRefusals(t, dialect.Settings{Kind: "text"}, map[string]refusalCase{
		"text":                     {"t.csv", page, ""},
		"a signature still counts": {"t.csv", "%PDF-1.7\n", "a PDF document"},
	})
}

func TestAFewWordsAsTheOnlyLineAreInDoubt(t *testing.T) {
	checkHeads(t, "t.csv", map[string]headCase{
		"one word":  {text: "weight\n", header: 1},
		"two words": {text: "net weight\n", header: 1, doubts: "+1 by header to no"},
	})
}
