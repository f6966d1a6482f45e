package detect

import (
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/storage"
)

func TestACustomRowEndMustMakeTheRowsRegular(t *testing.T) {
	endingIn := func(rowEnd string) string {
		return strings.Replace(strings.ReplaceAll(orders, "\n", rowEnd), "lime", "quick\nlime", 1)
	}
	for name, c := range map[string]struct{ text, setting, want string }{
		"a control byte":                {text: endingIn("\x02"), want: "\x02"},
		"a tag before the line ending":  {text: endingIn("<EOR>\n"), want: "<EOR>\n"},
		"a pipe before the line ending": {text: endingIn("|\n"), want: "|\n"},
		"a tag, though one row is ragged": {text: endingIn("<EOR>\n") + "6,x<EOR>\n7,2024-01-11,slag,5<EOR>\n",
			want: "<EOR>\n"},
		"CRLF, with a bare LF in a value": {text: endingIn("\r\n"), want: "\r\n"},
		"a pipe in a file of one line":    {text: strings.ReplaceAll(orders, "\n", "|"), want: "|"},
		"a pipe after regular lines":      {text: strings.ReplaceAll(orders, "\n", "|\n")},
		"mixed line endings":              {text: ordersHeader + strings.ReplaceAll(ordersRecords, "\n", "\r\n")},
		"a setting takes in the CRLF":     {text: endingIn("&|\r\n"), setting: "&|", want: "&|\r\n"},
		"the setting newline":             {text: endingIn("\r\n"), setting: "newline"},
	} {
		t.Run(name, func(t *testing.T) {
			r := mustDetect(t, "t.csv", c.text, dialect.Settings{RowEnd: c.setting})
			if r.Syntax.RowEnd != c.want || !strings.HasPrefix(c.text[r.BodyStart:], "1,2024") {
				t.Errorf("got %q and a body from byte %d; want %q", r.Syntax.RowEnd, r.BodyStart, c.want)
			}
		})
	}
}

func TestOneLineOfTextOnlyMayHaveRowEnds(t *testing.T) {
	r := mustDetect(t, "t.csv", "name,city|Ann,Oslo|Bo,Rome|Cy,Bern|Di,Riga|", dialect.Settings{})
	if doubts := describeDoubts(r.Doubts); r.Syntax.RowEnd != "" || doubts != "+4 by row-end to |" {
		t.Errorf("got the row end %q and the doubts %q", r.Syntax.RowEnd, doubts)
	}
}

func TestARowEndThatIsSetMustOccur(t *testing.T) {
	if _, err := tryDetect("t.csv", orders, dialect.Settings{RowEnd: "&|"}); statusOf(err) != storage.StatusNoMatch {
		t.Errorf("got %v", err)
	}
}

func TestAFooterIsMeasuredInTheBytesOfItsRowEnds(t *testing.T) {
	const footer = "Source: the\ngate<EOR>\n" // with a line ending that an editor added
	text := strings.ReplaceAll(orders, "\n", "<EOR>") + footer
	tail := mustReadTail(t, mustDetect(t, "t.csv", text, dialect.Settings{RowEnd: "<EOR>"}), text)
	if tail.Bytes != int64(len(footer)) || tail.Lines.Footer != 1 || tail.Lines.Continuation != 1 {
		t.Errorf("got %+v", tail)
	}
}
