package slack

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/wording"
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

func TestALongMessageFitsOnePostAndNamesOrCountsTheRest(t *testing.T) {
	for _, n := range []int{1, 20, 50, 150, 10_000} {
		message := channel.Message{Title: "Late", URL: "https://a.example/all"}
		for i := range n {
			name := fmt.Sprintf("<feed %d>", i)
			message.Items = append(message.Items, channel.Item{Name: name, Text: name + strings.Repeat("x", 100), URL: "https://a.example/1"})
		}
		got := text(message)
		whole, named := strings.Count(got, "/1|Open>"), strings.Count(got, "&lt;feed ")
		if len(got) > 4000 || whole < min(n, 5) || n <= 150 && named != n || n <= 20 && whole != n {
			t.Errorf("of %d items, %d are whole and %d named in %d bytes", n, whole, named, len(got))
		}
		if whole < n && (!strings.Contains(got, "and "+wording.Number(n-whole)+" more") || !strings.HasSuffix(got, "/all|Open>")) {
			t.Errorf("%d items end in %q", n, got[len(got)-80:])
		}
	}
}
