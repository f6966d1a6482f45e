// Package webhook posts a message's payload, signed as version 1.0.0 of Standard Webhooks describes.
package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/channel"
)

const secretPrefix = "whsec_"

// Kind is the webhook channel.
var Kind = channel.Kind{
	Name: "webhook", Label: "Webhook", Example: "https://example.com/hooks/weighbridge", NewSecret: newSecret, Open: open,
}

func newSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}

type sender struct {
	channel.Endpoint
	key []byte
}

func open(url, secret string) (channel.Sender, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, secretPrefix))
	if err != nil {
		return nil, errors.New("the signing secret is damaged; make a new one")
	}
	endpoint, err := channel.ParseEndpoint(url)
	return sender{endpoint, key}, err
}

func (s sender) Send(ctx context.Context, message channel.Message) *channel.Failure {
	body, err := json.Marshal(message.Payload)
	if err != nil {
		return &channel.Failure{Reason: "the message cannot be written as JSON", Refused: true}
	}
	timestamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(message.ID + "." + timestamp + "."))
	mac.Write(body)
	// The specification spells the names in lower case, which Header.Set would change.
	return s.Post(ctx, http.Header{
		"webhook-id":        {message.ID},
		"webhook-timestamp": {timestamp},
		"webhook-signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	}, body)
}
