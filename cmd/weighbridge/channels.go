package main

import (
	"github.com/weighbridge/weighbridge/measure/channel"
	"github.com/weighbridge/weighbridge/measure/channel/email"
	"github.com/weighbridge/weighbridge/measure/channel/slack"
	"github.com/weighbridge/weighbridge/measure/channel/webhook"
)

// channelKinds are the ways in which the server can send alerts, in the order of the form.
func channelKinds() []channel.Kind { return []channel.Kind{slack.Kind, email.Kind, webhook.Kind} }
