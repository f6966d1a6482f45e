package text_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:5e5e5e5e\nsize 48211907\n"
	plainDump  = "--\n-- PostgreSQL database dump\n--\n\n\\restrict abc\n\nSET statement_timeout = 0;\n" +
		"COPY public.a (id, name) FROM stdin;\n1\tAnn\n2\t\\N\n\\.\n\nCOPY public.b (id) FROM stdin;\n1\n\\.\n"
)

func expectRefusal(t *testing.T, label string, got weight.Outcome, what string) {
	t.Helper()
	if got.Status != storage.StatusUnsupported || !strings.Contains(got.Error, what) {
		t.Errorf("%s: got %s (%s), want it refused as %s", label, got.Status, got.Error, what)
	}
}

func TestWhatIsNoTableIsRefusedHoweverItArrives(t *testing.T) {
	for text, what := range map[string]string{
		lfsPointer: "Git LFS pointer",
		"/annex/objects/SHA256E-s482--5e5e.csv\n":                       "git-annex pointer",
		"../.git/annex/objects/Xk/9w/MD5E-s4--5e.csv/MD5E-s4--5e.csv":   "git-annex pointer",
		"outs:\n- md5: 5e5e\n  size: 482\n  hash: md5\n  path: a.csv\n": "DVC pointer",

		"<api:error xmlns:api=\"http://example.org/api\">\n  <api:message id=\"7\">Unknown format</api:message>\n</api:error>\n": "XML or HTML",
		"<Error><Code>NoSuchKey</Code><Message>Gone, sorry</Message></Error>":                                                    "XML or HTML",
		"\ufeff\r\n<!-- proxy -->\r\n<h1>Zugriff verweigert</h1>\r\nBitte anmelden\r\n":                                          "XML or HTML",
		"<エラー 理由=\"認証\"/>": "XML or HTML",
		"<table>\n" + strings.Repeat("<tr><td>1,5</td><td>Ann</td></tr>\n", 20_000) + "</table>\n": "XML or HTML",
		strings.Repeat("<tr><td>1</td><td>Ann</td></tr>\n", 9):                                     "XML or HTML",

		"{\n  \"message\": \"Too many calls; try later\"\n}\n":                           "error message in JSON",
		`{"error":{"code":403,"errors":[{"reason":"a"},{"reason":"b"},{}]}}`:             "error message in JSON",
		`[{"errorCode":"INVALID_SESSION_ID","message":"Session expired"}]`:               "error message in JSON",
		`{"type":"about:blank","title":"Not Found","status":404}`:                        "error message in JSON",
		`{"cod":401,"message":"Invalid API key"}`:                                        "error message in JSON",
		`{"help":"https://example.org","success":false,"error":{"message":"Not found"}}`: "error message in JSON",
		`{"data":[],"message":"Unauthorized"}`:                                           "error message in JSON",
		"404: Not Found":                                                                 "only a short text",

		"MIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n boundary=x\r\n\r\n--x\r\n":        "MIME",
		"Received: from a\n\tby b\nSubject: Orders\nMessage-ID: <1@a>\n\nid,n\n1,2\n":                "MIME",
		"--x\r\nContent-Disposition: form-data; name=\"f\"\r\n\r\nid,n\r\n1,2\r\n\r\n--x--\r\n":      "MIME",
		"HTTP/2 503 \r\ndate: Sat, 02 Jan 2027 10:00:00 GMT\r\ncontent-type: text/plain\r\n\r\nno\n": "HTTP response",

		"ORC\n\x06\x12\x04\x08\x03P\x00\n\x13\n\x03\x00\x00\x00":            "ORC",
		"ARROW1\x00\x00\xff\xff\xff\xff":                                    "Arrow",
		"\xff\xff\xff\xff\xa8\x00\x00\x00\x10\x00\x00\x00\x00\x00\n\x00":    "Arrow",
		"-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----\n": "PGP",
	} {
		data, label := []byte(text), fmt.Sprintf("%.40q", text)
		for name, packed := range map[string][]byte{
			"t.csv": data, "t": data, "t.gz": counttest.Compress(t, "gzip", data), "t.tar": counttest.TarOf(t, counttest.NewMember("t.txt", data)),
		} {
			path := counttest.SaveFile(t, t.TempDir(), name, packed)
			expectRefusal(t, label+" in "+name, counttest.MustCount(t, measure.Options{}, path).Files[0].Outcome, what)
			estimates, err := measure.Estimate(t.Context(), []string{path}, measure.Options{})
			counttest.Must(t, err)
			expectRefusal(t, label+" estimated in "+name, estimates.Files[0].Outcome, what)
		}
		expectRefusal(t, label+" in a pipe", counttest.MustCount(t, measure.Options{Stdin: bytes.NewReader(data)}, "-").Files[0].Outcome, what)
	}
}

func TestAMessageIsRefusedUnderANameThatPromisesMore(t *testing.T) {
	for _, c := range []struct{ name, text, what string }{
		{"t.xlsx", "Access Denied\n", "promises a workbook"},
		{"t.csv.gz", "Zugriff verweigert\n", "promises compressed data"},
		{"t.parquet", "Запрещено\n", "Запрещено"},
		{"t.zip", "Der Dienst wird gerade gewartet.\nBitte versuchen Sie es später.\n", "promises an archive"},
		{"t.json", "Accès refusé", "promises JSON"},
		{"t.json", "null\n", "promises JSON"},
		{"t.jsonl", "Non autorisé\n", "promises JSON"},
		{"t.csv", "Forbidden", "promises a table"},
		{"t.csv", "403 Verboten\n", "promises a table"},
		{"t.csv", "error code: 1020", "promises a table"},
		{"t.csv", "Demasiadas solicitudes, inténtelo más tarde.\n", "promises a table"},
		{"t.tsv", "アクセスが拒否されました。\n", "promises a table"},
		{"t.csv", "404 Not Found\n\nThe resource could not be found.\n\n", "promises a table"},
		{"t.csv", "psql: error: connection to server at \"db\", port 5432 failed\n\tIs the server running on that host?\n", "a program's error"},
		{"t.csv", "ERROR:\nORA-01017: invalid username/password; logon denied\n", "a program's error"},
		{"t.csv", "Msg 208, Level 16, State 1, Line 1\nInvalid object name 'a'.\n", "a program's error"},
		{"t.tsv", "Traceback (most recent call last):\n" + strings.Repeat("  File \"x.py\", line 1, in f\n    f()\n", 9) + "KeyError: 'a'\n", "a program's error"},
		{"t.csv", `{"erfolg":false,"meldung":"Kein Zugriff"}`, "one JSON object"},
		{"t.xlsx", "{\n \"fehler\": [{\"nr\": 1}, {\"nr\": 2}]\n}\n", "one JSON object"},
	} {
		expectRefusal(t, c.text, counttest.CountData(t, c.name, []byte(c.text), dialect.Settings{}).Files[0].Outcome, c.what)
	}
}

func TestADumpIsNeverReadAsAnotherKind(t *testing.T) {
	for _, settings := range []dialect.Settings{{Kind: "delimited", Header: "yes"}, {Kind: "pgtext"}, {Skip: "1"}} {
		expectRefusal(t, fmt.Sprint(settings), counttest.CountData(t, "t.csv", []byte(plainDump), settings).Files[0].Outcome, "SQL dump")
	}
	got := counttest.CountData(t, "t.sql", []byte(plainDump), dialect.Settings{Kind: "text"}).Total
	if got.Failed > 0 || got.Lines != int64(strings.Count(plainDump, "\n")) {
		t.Errorf("as text: got %+v", got)
	}
}

func TestOnlyTheKindTextCountsWhatIsNoTable(t *testing.T) {
	for text, what := range map[string]string{
		lfsPointer: "Git LFS", "<html>\n<p>No</p>\n</html>\n": "HTML", "{\"error\":\"no\"}\n": "JSON", "Not Found\n": "short text",
	} {
		for _, settings := range []dialect.Settings{{Delimiter: ";"}, {Kind: "delimited", Header: "yes"}, {Kind: "pgtext"}, {Skip: "1"}} {
			expectRefusal(t, fmt.Sprintf("%.20q, %+v", text, settings), counttest.CountData(t, "t.csv", []byte(text), settings).Files[0].Outcome, what)
		}
		if got := counttest.CountData(t, "t.csv", []byte(text), dialect.Settings{Kind: "text"}).Total; got.Failed > 0 || got.Lines != int64(strings.Count(text, "\n")) {
			t.Errorf("%.20q as text: got %+v", text, got)
		}
	}
}

func TestTablesThatResembleOtherThingsAreCounted(t *testing.T) {
	for _, c := range []struct {
		name, text string
		records    int64
	}{
		{"t.csv", "id,name\n", 0},
		{"t.csv", "email\n", 0},
		{"t.csv", "1 2 3 4 5 6 7\n", 1},
		{"t.csv", "First Name, Last Name, Purchase Order No.\n", 0},
		{"t.csv", "How did you first hear about our shop?\n", 0},
		{"t.csv.gz", "id;name\n", 0},
		{"t.xls", "id\tname\n1\tAnn\n", 1},
		{"t.csv.gz", "id\n1\n2\n", 2},
		{"t.json", "id,name\n1,Ann\n", 1},
		{"t.txt", "The load ran well and nothing is missing.\n", 1},
		{"t.csv", "404,Not Found\n500,Internal Server Error\n", 2},
		{"t.csv", "ORCID,name\n1,Ann\n", 1},
		{"t.csv", "Obj\x01n\n1\x012\n", 1},
		{"t.csv", "<TICKER>,<DATE>,<CLOSE>\nABC,20240105,1.5\n", 1},
		{"t.csv", "<TICKER>,<DATE>,<CLOSE>\n", 0},
		{"t.csv", "<b>id</b>,<b>note</b>\n1,<i>dry</i>\n2,<i>wet</i>\n", 2},
		{"t.tsv", "<a>x</a>\t1\n<b>y</b>\t2\n", 2},
		{"t.txt", strings.Repeat("<order><id>1</id><note>well and truly dry</note></order>\n", 4), 4},
		{"t.nt", strings.Repeat("<http://a/> <http://b/> <http://c/> .\n", 3), 3},
		{"t.csv", "query\nCREATE TABLE a (id int)\nINSERT INTO a VALUES (1)\n", 2},
		{"t.tsv", "CREATE TABLE a (id int);\t12\nINSERT INTO a VALUES (1,2);\t7\nDROP TABLE a;\t3\n", 3},
		{"t.csv", "id,sql\n1,\"--\nCOPY a FROM stdin;\nINSERT INTO a VALUES (1);\"\n2,x\n", 2},
		{"t.csv", "Set name;Use;\nA;1;\nB;2;\n", 2},
		{"t.csv", "-- dump of orders\nid,n\n1,2\n", 1},
		{"t.csv", "Subject: orders\nDate: 2024-01-05\n\nid,n,kg\n1,2,3\n4,5,6\n", 2},
		{"t.sql", "1\tAnn\n2\t\\N\n\\.\n", 2},
		{"t.csv", "{\"a\":1}\n{\"a\":2}\n", 2},
		{"t.csv", `{"data":[{"a":1},{"a":2},{"a":3}]}`, 3},
		{"t.jsonl", "{\"timestamp\":5,\"message\":\"started\"}\n", 1},
		{"t.json", `{"error":null,"message":"ok","data":[{"a":1},{"a":2}]}`, 2},
		{"t.json", `{"data":[],"message":"No orders today","status":200}`, 0},
		{"t.json", `{"code":0,"msg":"success","data":[]}`, 0},
		{"t.json", `{"success":false,"error":"one shard failed","data":[{"a":1},{"a":2}]}`, 2},
		{"t.jsonl", `{"status":404,"message":"no such page","ip":"a"}`, 1},
		{"t.csv", "error\ndisk full\nno route\n", 2},
		{"t.csv", "Error: 2 rows were skipped\nid,kg,n\n1,20,3\n2,30,4\n", 2},
		{"t.json", `{"id":7,"error":"disk full"}`, 1},
	} {
		if got := counttest.CountData(t, c.name, []byte(c.text), dialect.Settings{}); got.Total.Weight == nil || got.Total.Records != c.records {
			t.Errorf("%s, %q: got %s (%s), want %d", c.name, c.text, counttest.Outline(got), got.Files[0].Error, c.records)
		}
	}
}

func TestAFewWordsAloneAreInDoubt(t *testing.T) {
	if got := counttest.Outline(counttest.CountData(t, "t.csv", []byte("Zugriff verweigert\n"), dialect.Settings{})); !strings.HasPrefix(got, "0+ambiguous") {
		t.Errorf("got %s, want no records, in doubt", got)
	}
}
