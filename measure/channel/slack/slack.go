// Package slack posts to an incoming webhook of Slack, or of a service that takes the same JSON, such as Mattermost.
package slack

import (
	"context"
	"encoding/json"

	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/wording"
)

const (
	// maxTextBytes is the length in characters past which Slack splits a post, even in the middle of a link.
	maxTextBytes = 4000
	// maxNamesBytes leaves room for the first few items in full.
	maxNamesBytes = 3000
)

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
	lines := "Weighbridge: " + escape(message.Title)
	for i, item := range message.Items {
		next := line(item)
		if len(lines)+len(next)+len(lastLine(message.Items[i+1:], message.URL)) > maxTextBytes {
			return lines + lastLine(message.Items[i:], message.URL)
		}
		lines += next
	}
	return lines
}

// lastLine counts the items that have no line of their own, and names as many as it can.
func lastLine(rest []channel.Item, url string) string {
	if len(rest) == 0 {
		return ""
	}
	words, separator := "and "+wording.Number(len(rest))+" more", ": "
	size := len(line(channel.Item{Text: words, URL: url}))
	for _, item := range rest {
		size += len(escape(separator + item.Name))
		if item.Name == "" {
			break
		} else if size > maxNamesBytes {
			words += "…"
			break
		}
		words, separator = words+separator+item.Name, ", "
	}
	return line(channel.Item{Text: words, URL: url})
}

func line(item channel.Item) string {
	if item.URL == "" {
		return "\n• " + escape(item.Text)
	}
	return "\n• " + escape(item.Text) + " <" + item.URL + "|Open>"
}
