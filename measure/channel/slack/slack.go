// Package slack posts to an incoming webhook of Slack, or of a service that takes the same JSON, such as Mattermost.
package slack

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// maxTextBytes leaves room for a last line below 16,383 characters, where Mattermost splits a post. Slack cuts at 40,000.
const maxTextBytes = 15_000

// Kind is the Slack channel.
var Kind = channel.Kind{
	Name: "slack", Label: "Slack or Mattermost", Example: "https://hooks.slack.com/services/…", Batches: true, Open: open,
}

type sender struct{ channel.Endpoint }

func open(url, _ string) (channel.Sender, error) {
	endpoint, err := channel.ParseEndpoint(url)
	return sender{endpoint}, err
}

func (s sender) Send(ctx context.Context, message channel.Message) *channel.Failure {
	// Unfurling would have the service fetch each link, and show what a share link holds.
	body, _ := json.Marshal(map[string]any{"text": text(message), "unfurl_links": false, "unfurl_media": false})
	return s.Post(ctx, nil, body)
}

// text starts each line with words of ours, since Markdown reads much at the start of a line as markup.
func text(message channel.Message) string {
	var lines strings.Builder
	lines.WriteString("Weighbridge: " + escape(message.Title))
	for i, item := range message.Items {
		next := line(item)
		if lines.Len()+len(next) > maxTextBytes {
			lines.WriteString(line(channel.Item{Text: "and " + wording.Number(len(message.Items)-i) + " more", URL: message.URL}))
			break
		}
		lines.WriteString(next)
	}
	return lines.String()
}

func line(item channel.Item) string {
	if item.URL == "" {
		return "\n• " + escape(item.Text)
	}
	return "\n• " + escape(item.Text) + " <" + item.URL + "|Open>"
}
