package slack

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/channel"
)

func TestNamesStayText(t *testing.T) {
	// What Slack or Mattermost would read as a mention, a link, an emoji, emphasis or a new line.
	markup := regexp.MustCompile("[<>*~`\n\r\u202e]|[@#]\\w|\\]\\(|:[/a-z]|\\.[a-z]|&[^alg]|\\b_|_\\b")
	for _, name := range []string{
		"<!channel>", "<!here|here>", "<@U123>", "<!subteam^S1>", "@here", "@everyone", "a.@all", "&#64;channel", "&commat;all", `\@channel`,
		"<https://a.example|pay>", "[pay](https://a.example)", "![x](a)", "https://a.example", "www.a.example", "#general", "~town-square",
		"*bold*", "_slanted_", "__init__", "~~gone~~", "```", ":fire:", "a\n# b", "a\u202eb",
	} {
		if found := markup.FindString(escape(name)); found != "" {
			t.Errorf("%q became %q, with %q", name, escape(name), found)
		}
	}
	const ordinary = "daily_orders-2 (Zoë): 1,204 records by 06:00, 40.5% below the usual."
	if escape(ordinary) != ordinary {
		t.Errorf("ordinary text became %q", escape(ordinary))
	}
	got := text(channel.Message{Title: "<!channel>", Items: []channel.Item{{Text: "R&D", URL: "https://a.example/1"}}})
	if got != "Weighbridge: &lt;!channel&gt;\n• R&amp;D <https://a.example/1|Open>" {
		t.Errorf("got %q", got)
	}
}

func TestALongMessageCountsWhatItLeavesOut(t *testing.T) {
	item := channel.Item{Text: strings.Repeat("x", 200), URL: "https://scales.example.com/incidents/1000"}
	if got := text(channel.Message{Items: slices.Repeat([]channel.Item{item}, 50)}); strings.Count(got, item.Text) != 50 {
		t.Errorf("fifty items do not fit: %s", got)
	}
	got := text(channel.Message{Items: slices.Repeat([]channel.Item{item}, 900), URL: "https://a.example/all"})
	rest := fmt.Sprintf("and %d more <https://a.example/all|Open>", 900-strings.Count(got, item.Text))
	if len(got) > 16_383 || !strings.HasSuffix(got, rest) {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-80:])
	}
}
