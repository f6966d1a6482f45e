// Package channelpage renders the pages of alert channels. None of them shows a channel's URL.
package channelpage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/catalog"
	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// URL is the address of a channel's page.
func URL(id int64) string { return fmt.Sprintf("/channels/%d", id) }

// List is the page of all channels.
type List struct {
	Channels  []app.Channel
	Groups    []app.Group
	PublicURL string
}

// Detail is the page of one channel.
type Detail struct {
	app.Channel
	Groups                     []app.Group
	Attempts                   []app.Attempt
	Unsent                     []app.OutboxMessage
	AttemptsPager, UnsentPager web.Pager
}

// Form adds a channel or, if Stored has an ID, edits one.
type Form struct {
	web.Form
	Stored   app.Channel
	Settings app.ChannelSettings
	Kind     channel.Kind
	Kinds    []channel.Kind
	Groups   []app.Group
}

// Title heads the form.
func (f Form) Title() string {
	if f.Stored.ID == 0 {
		return "Add a channel"
	}
	return "Edit " + f.Stored.Name
}

func (f Form) action() string {
	if f.Stored.ID == 0 {
		return "/channels"
	}
	return URL(f.Stored.ID)
}

func newURL(kind channel.Kind) string { return "/channels/new?kind=" + kind.Name }

func (f Form) kindTabs() (tabs []web.Link) {
	for _, kind := range f.Kinds {
		tabs = append(tabs, web.Link{URL: newURL(kind), Label: kind.Label})
	}
	return tabs
}

// groupNames includes the chosen groups that have no source.
func (f Form) groupNames() (names []string) {
	for _, group := range f.Groups {
		if group.Name != "" {
			names = append(names, group.Name)
		}
	}
	return append(names, emptyGroups(f.Settings.Groups, f.Groups)...)
}

func (f Form) hasGroup(name string) bool {
	return app.Channel{Groups: f.Settings.Groups}.HasGroup(name)
}

func emptyGroups(names []string, groups []app.Group) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(groups, func(g app.Group) bool { return catalog.NameKey(g.Name) == catalog.NameKey(name) })
	})
}

// badge says Working only of a channel whose receiver has taken a message.
func badge(c app.Channel) web.Badge {
	switch {
	case c.Error != "":
		return web.Badge{Label: "Failing", Tone: "bad"}
	case c.Undelivered > 0:
		return web.Badge{Label: wording.Number(c.Undelivered) + " undelivered", Tone: "bad"}
	case c.LastSentAt.IsZero():
		return web.Badge{Label: "Not tried yet", Tone: "idle"}
	default:
		return web.Badge{Label: "Working", Tone: "good"}
	}
}

func describeFilter(c app.Channel) string {
	text := "Every incident"
	if len(c.Kinds) > 0 {
		var kinds []string
		for _, kind := range c.Kinds {
			kinds = append(kinds, strings.ToLower(wording.CodeLabel(string(kind))))
		}
		text = wording.Sentence(strings.Join(kinds, ", "))
	}
	if len(c.Groups) > 0 {
		text += " in " + strings.Join(c.Groups, ", ")
	}
	return text
}

func failing(channels []app.Channel) []app.Channel {
	return slices.DeleteFunc(slices.Clone(channels), func(c app.Channel) bool { return !c.Failing() })
}
