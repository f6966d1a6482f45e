package webhook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/weighbridge/weighbridge/measure/channel"
)

func TestTheReferenceLibraryAcceptsOnlyTheRightSecret(t *testing.T) {
	secret := Kind.NewSecret()
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		t.Fatal(err)
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Header.Get("Webhook-Id") != "msg_1" || string(body) != `{"name":"Zoë"}` {
			t.Errorf("got %v %s", r.Header, body)
		}
		if verifier.Verify(body, r.Header) != nil {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer receiver.Close()
	for key, accepted := range map[string]bool{secret: true, Kind.NewSecret(): false} {
		s, err := Kind.Open(receiver.URL, key)
		if err != nil {
			t.Fatal(err)
		}
		failure := s.Send(t.Context(), channel.Message{ID: "msg_1", Payload: map[string]string{"name": "Zoë"}})
		if (failure == nil) != accepted {
			t.Errorf("with the right secret: %t; got %+v", accepted, failure)
		}
	}
}
