package text_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/internal/counttest"
	"github.com/weighbridge/weighbridge/measure/weight"
)

func excerptsOf(count weight.FileCount) (all []weight.Excerpt) {
	for _, finding := range count.Findings {
		all = append(all, finding.Excerpts...)
	}
	slices.SortFunc(all, func(a, b weight.Excerpt) int { return int(a.Line - b.Line) })
	return all
}

func TestAnAmbiguousFindingQuotesItsLines(t *testing.T) {
	const top, bottom = "Größe,2024-01-01,Süd,viel", "Köln,spät,Süd,viel"
	for _, records := range []int{30, 40_000} {
		want := []weight.Excerpt{{Line: 2, Text: top}, {Line: int64(records + 3), Text: bottom}}
		for _, lineEnding := range []string{"\n", "\r\n", "\r"} {
			text := strings.ReplaceAll(ordersHeader+top+"\n"+orders(records)+bottom+"\n", "\n", lineEnding)
			utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			counttest.Must(t, err)
			latin, err := charmap.Windows1252.NewEncoder().String(text)
			counttest.Must(t, err)
			asLatin := dialect.Settings{Encoding: "windows-1252"}
			for form, count := range map[string]weight.FileCount{
				"file":                weighText(t, "a.csv", text, dialect.Settings{}),
				"pipe":                weighPipe(t, text),
				"UTF-16":              weighText(t, "a.csv", utf16, dialect.Settings{}),
				"piped UTF-16":        weighPipe(t, utf16),
				"Windows-1252":        weighText(t, "a.csv", latin, asLatin),
				"packed Windows-1252": weighText(t, "a.csv.gz", string(counttest.Compress(t, "gzip", []byte(latin))), asLatin),
			} {
				got := excerptsOf(count)
				if !slices.Equal(got, want) {
					t.Errorf("%s of %d records, ended by %q: %v, from %s", form, records, lineEnding, got, describeCount(count))
				}
			}
		}
	}
}

func TestEitherQuoteSettingEndsTheDoubtAboutQuotes(t *testing.T) {
	text := "id,note,kg\n" + numbered(50, "%,\"a, b\",5\n") + "51,\"now\nsay \"hi\" later\",5\n" + numbered(50, "%,\"a, b\",5\n")
	doubt := findingOf(t, weighText(t, "a.csv", text, dialect.Settings{}), weight.Ambiguous)
	if doubt.ThisReading == nil || doubt.OtherReading == nil {
		t.Fatalf("a reading has no setting: %+v", doubt)
	}
	kept := weighText(t, "a.csv", text, *doubt.ThisReading)
	if kept.InDoubt() || !hasFindingCode(kept.Findings, "text_after_quote") {
		t.Errorf("with %+v: %s", *doubt.ThisReading, describeCount(kept))
	}
}
