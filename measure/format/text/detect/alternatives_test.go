package detect

import (
	"slices"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format/text/scan"
)

// detectBeforeRows detects from a long, regular sample, and scans a body in which further rows follow the sample.
func detectBeforeRows(t *testing.T, rows string, settings dialect.Settings) (r Reading, tallyWith func(scan.Syntax) *scan.Tally) {
	t.Helper()
	sample := "id,note\n" + numbered("%d,sand\n", 100)
	r, err := detectSample(newScanner(), fileSample{Name: "t.csv", Head: []byte(sample)}, settings)
	if err != nil {
		t.Fatal(err)
	}
	return r, func(syntax scan.Syntax) *scan.Tally {
		s := scan.New(syntax)
		s.Feed([]byte(sample[r.BodyStart:] + rows + "9,end\n"))
		return new(s.Finish())
	}
}

func TestAFaultAfterTheSampleSuggestsTheSyntaxThatMendsIt(t *testing.T) {
	for name, c := range map[string]struct {
		rows     string
		settings dialect.Settings
		want     string
	}{
		"no fault":                 {rows: "1,\"a,\nb\"\n"},
		"an escaped quote":         {rows: `1,"a \", b"` + "\n", want: "escape to backslash"},
		"a space before a quote":   {rows: "1, \"a,b\"\n", want: "padding to yes"},
		"a comment":                {rows: "# later\n", want: "comment to #"},
		"a quote that stays open":  {rows: "1,\"a\n", want: "quote to none"},
		"single quotes":            {rows: "1,'a,b'\n", want: "quote to single"},
		"an escaped delimiter":     {rows: "1,a\\,b\n", want: "quote to none and escape to backslash"},
		"a CR in a value":          {rows: "1,a\rb\n", settings: dialect.Settings{Escape: "none"}, want: `row-end to \n`},
		"a setting is not doubted": {rows: "# later\n", settings: dialect.Settings{Comment: "none"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, tallyWith := detectBeforeRows(t, c.rows, c.settings)
			var got string
			for _, other := range r.Alternatives(tallyWith(r.Syntax)) {
				if !slices.ContainsFunc(r.PossibleAlternatives(),
					func(possible Reading) bool { return possible.Syntax == other.Syntax }) {
					t.Errorf("a pipe would not be scanned with %s", other.Setting)
				}
				tally := tallyWith(other.Syntax)
				if got == "" && other.Wins && !other.IsRuledOut(tally) && tally.UnclosedLine == 0 {
					got = other.Setting.String()
				}
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestAFirstRaggedRowMayShowALateCommentPrefix(t *testing.T) {
	for rows, want := range map[string]string{"// later\n": "//", "-- later\n": "--", "later\n// on\n": "", "//,x\n": ""} {
		r, tallyWith := detectBeforeRows(t, rows, dialect.Settings{})
		if got := r.LateComment(tallyWith(r.Syntax)); got != want {
			t.Errorf("%q: got %q, want %q", rows, got, want)
		}
	}
}

func TestADoubtGivesTheOtherCountAndItsSetting(t *testing.T) {
	d := Doubt{If: "it is so", Setting: Choice{Skip: "2"}, Difference: -2, Lines: []int64{1, 2}}
	for got, want := range map[string]string{
		d.Finding(10).Message:       "The count is 10 as read, but 8 if it is so. For that reading, set skip to 2.",
		d.RelativeFinding().Message: "The file has 2 records fewer if it is so. For that reading, set skip to 2.",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnOpenQuoteInTheLastLineMeansACutOffFileAndNotText(t *testing.T) {
	r, _ := detectBeforeRows(t, "", dialect.Settings{})
	for line, want := range map[int64]bool{50: true, 100: false} {
		tally := &scan.Tally{Lines: 100, Records: line - 1, UnclosedLine: line, Unterminated: true}
		got := slices.ContainsFunc(r.Alternatives(tally), func(other Alternative) bool {
			return other.Setting == Choice{Quote: "none"}
		})
		if got != want {
			t.Errorf("a quote open from line %d: trying quotes as text is %v", line, got)
		}
	}
}

func TestALastEndMarkerUndoesTheGuessesAtTheTop(t *testing.T) {
	const skipped = "dump\n"
	text := skipped + "id\titem\n1\tsand\n2\tlime\n"
	got := mustDetect(t, "t.tsv", text, dialect.Settings{Skip: "1"}).AsCopyText()
	want := scan.Syntax{Delimiter: "\t", Columns: 2, CopyText: true}
	if got.Syntax != want || got.BodyStart != int64(len(skipped)) || got.Head.Sum() != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestRegularLinesThatStartWithAHashMayStillBeComments(t *testing.T) {
	for text, want := range map[string]bool{orders: false, "# of loads,kg\n1,2\n# of trucks,3\n4,5\n": true} {
		r := mustDetect(t, "t.csv", text, dialect.Settings{})
		got := slices.ContainsFunc(r.Alternatives(&scan.Tally{}), func(other Alternative) bool {
			return other.Syntax.Comment == "#"
		})
		if got != want {
			t.Errorf("%q: trying comments is %v", text, got)
		}
	}
}
