package detect

import (
	"math"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

func TestEachFaultLowersTheScoreByItsOwnShare(t *testing.T) {
	const threeRows = "a,b\n1,2\n3,4\n"
	for name, c := range map[string]struct {
		lastRow string
		want    float64
	}{
		"none":                       {"5,6\n", 1},
		"a row too wide":             {"5,6,7\n", 3.5 / 4},
		"a stray quote":              {"5,6\" pipe\n", 3.95 / 4},
		"text after a quote":         {"5,\"6\"x\n", 3.6 / 4},
		"a quote that joins 3 lines": {"5,\"6\n7,8\n9,\"x\n", 3.6 / 6},
		"good quotes earn a bonus":   {"5,\"6\n7\"\n", 1.004},
	} {
		d := detector{scanner: newScanner(), data: []byte(threeRows + c.lastRow), isWhole: true, rowLimit: quickRows}
		got := d.score(scan.Syntax{Delimiter: ",", Quote: '"'}).score
		if math.Abs(got-c.want) > 1e-9 {
			t.Errorf("%s: got the score %v, want %v", name, got, c.want)
		}
	}
}

func TestTheDelimiterThatExplainsTheRowsWins(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"decimal commas do not divide":            {numbered("%d;2,5;3,5\n", 4), ";"},
		"a comma before a space is prose":         {numbered("%d|Lee, Ann\n", 4), "|"},
		"the outer of two leaves fewer in cells":  {numbered("a;b,c,d,e;%d\n", 4), ";"},
		"a tab beats a comma":                     {numbered("%d\ta,b\n", 4), "\t"},
		"a reserved byte beats a usual delimiter": {numbered("%d\x01a,b,c\n", 4), "\x01"},
		"unless only the usual one gives numbers": {numbered("%d,a\x1fb,x\n", 4), ","},
		"a rare delimiter under a header":         {"id^item\n" + numbered("%d^sand\n", 4), "^"},
		"a colon needs a header":                  {numbered("ann:x:%d\n", 4), ""},
		"a colon with a header":                   {"user:uid\n" + numbered("ann:%d\n", 4), ":"},
		"R's row names":                           {"\"a\" \"b\"\n" + numbered("\"r%d\" 1 2\n", 4), " "},
		"a run of punctuation":                    {"id~|~kg\n" + numbered("%d~|~5\n", 4), "~|~"},
		"a symbol":                                {"id¦kg\n" + numbered("%d¦5\n", 4), "¦"},
		"a tag":                                   {"id<EOF>kg\n" + numbered("%d<EOF>5\n", 4), "<EOF>"},
		"two pipes around an empty field":         {"a||c|d\n" + numbered("%d||5|6\n", 4), "|"},
		"the bars in a drawing of a tree":         {numbered("│   ├── file%d\n", 4), ""},
		"a delimiter in under half of the rows":   {"name\nAnn\nBo;b\nCy\nDi\n", ""},
		"Excel's sep line":                        {"sep=;\na,b;c\n1,2;3\n", ";"},
		"more notes than rows below a gap":        {"id;kg\n1;2\n3;4\n\n" + numbered("See note %d\n", 6), ";"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := mustDetect(t, "t.csv", c.text, dialect.Settings{}).Syntax.Delimiter; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestQuotesEscapesAndCommentsNeedEvidence(t *testing.T) {
	type syntax struct {
		quote, escape, comment string
		padded                 bool
	}
	standard := syntax{quote: `"`, escape: `"`}
	for name, c := range map[string]struct {
		rows string
		want syntax
	}{
		"apostrophes enclose no field":    {"1,'tis\n2,Ann's\n3,x\n", standard},
		"single quotes around delimiters": {"1,'a,b'\n2,'c,d'\n3,'e'\n", syntax{quote: "'", escape: "'"}},
		"a backslash before a quote":      {`1,"a \"b\", c"` + "\n2,x\n3,y\n", syntax{quote: `"`, escape: `\`}},
		"a path that ends in a backslash": {`1,"C:\dir\"` + "\n2,x\n3,y\n", standard},
		"spaces before opening quotes":    {"1, \"a,b\"\n2, \"c,d\"\n", syntax{quote: `"`, escape: `"`, padded: true}},
		"escaped delimiters":              {"1,a\\,b\n2,c\\,d\n3,\\N\n4,e\n", syntax{escape: `\`}},
		"escaped line breaks":             {"1,a\\\nb\n2,c\n3,\\N\n4,e\n", syntax{escape: `\`}},
		"folders at the ends of rows":     {"1,C:\\\n2,D:\\\n3,E:\\\n", standard},
		"comment lines":                   {"1,a\n// later\n2,b\n", syntax{quote: `"`, escape: `"`, comment: "//"}},
		"ids that start with #":           {"#1,a\n#2,b\n3,c\n", standard},
	} {
		t.Run(name, func(t *testing.T) {
			f := mustDetect(t, "t.csv", "id,note\n"+c.rows, dialect.Settings{}).Format
			if got := (syntax{f.Quote, f.Escape, f.Comment, f.Padded}); got != c.want {
				t.Errorf("got %+v, want %+v", got, c.want)
			}
		})
	}
}

func TestATableIsRaggedOnlyIfShortRowsStandAmongFullOnes(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want bool
	}{
		"under a header that no row exceeds":  {"id,a,b,c\n1,x\n2,x,y,z\n3,x,y\n4\n5,x,y,z\n", true},
		"with quotes that explain the commas": {"1,\"a,b\"\n2,\"c\",d,e\n3,\"f\",g\n4,\"h\"\n", true},
		"a title above":                       {"Loads\n" + orders, false},
		"notes below":                         {orders + "Source: the gate\nAll rights reserved\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := mustDetect(t, "t.csv", c.text, dialect.Settings{})
			if r.isRagged != c.want || r.Syntax.Columns != 4 {
				t.Errorf("got ragged %v and %d columns; want %v and 4", r.isRagged, r.Syntax.Columns, c.want)
			}
		})
	}
}

func TestBackslashesAreJudgedByTheBytesAroundThem(t *testing.T) {
	for text, want := range map[string]backslashEvidence{
		"1,\\N\n":           nullsSeen,
		"1,C:\\,x\n":        foldersSeen,
		"1,logs\\\n2,tmp\n": foldersSeen,
		"1,one\\\ntwo\n":    noEvidence,
		"1,a\\Nb\n":         noEvidence,
	} {
		d := detector{data: []byte(text)}
		if got := d.checkBackslashes(","); got != want {
			t.Errorf("%q: got evidence %d, want %d", text, got, want)
		}
	}
}
