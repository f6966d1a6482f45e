package handlers

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/measure/app"
)

const (
	channelsPath = apiRoot + "/channels"
	hookSecret   = "hunter2"
)

// hook is a receiver on loopback, which repeats the address that it was called at.
type hook struct {
	url    string
	status atomic.Int64

	mu    sync.Mutex
	taken []reply
}

func (a *testServer) newHook(status int64) *hook {
	h := new(hook)
	h.status.Store(status)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status := int(h.status.Load())
		if status == http.StatusOK {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.taken = append(h.taken, reply{header: r.Header, body: string(body)})
		}
		http.Error(w, r.RequestURI, status)
	}))
	a.t.Cleanup(server.Close)
	h.url = server.URL + "/" + hookSecret + "?key=" + hookSecret
	return h
}

// await returns the first request that was taken.
func (h *hook) await(t testing.TB) (got reply) {
	t.Helper()
	eventually(t, func() (bool, any) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if len(h.taken) > 0 {
			got = h.taken[0]
		}
		return len(h.taken) > 0, len(h.taken)
	})
	return got
}

func (a *testServer) addHookChannel(kind string, h *hook) api.Channel {
	a.t.Helper()
	return decode[api.Channel](a.expect(201, "POST", channelsPath, fmt.Sprintf(`{"name": "our %s", "kind": %q, "url": %q}`, kind, kind, h.url)).body)
}

// breakFeed adds a source, and gives it a delivery that is too short.
func (a *testServer) breakFeed(name string) {
	a.write("private/feed.csv", smallCSV)
	id := a.add(fmt.Sprintf(`{"name": %q, "path": "private/feed.csv", "expect": {"min_records": 100}}`, name))
	a.weigh(id, app.ExactOnly)
	a.write("private/feed.csv", smallCSV+"4,Di\n")
	a.weigh(id, app.ExactOnly)
}

func (a *testServer) addFailingChannel() (*hook, api.Channel) {
	h := a.newHook(http.StatusServiceUnavailable)
	added := a.addHookChannel("webhook", h)
	a.breakFeed("<!channel>")
	eventually(a.t, func() (bool, any) {
		body := a.page(fmt.Sprint(channelsPath, "/", added.ID))
		return strings.Contains(body, `"failing":true`), body
	})
	return h, added
}

func TestAnIncidentReachesASignedWebhookAndSlack(t *testing.T) {
	a := newApp(t)
	program, people := a.newHook(200), a.newHook(200)
	verifier := must(standardwebhooks.NewWebhook(a.addHookChannel("webhook", program).Secret))
	a.addHookChannel("slack", people)
	a.breakFeed("<!channel>")

	got := program.await(t)
	a.check(verifier.Verify([]byte(got.body), got.header))
	body := decode[struct {
		Type, URL string
		Incident  app.IncidentSummary
		Source    struct{ Name string }
	}](got.body)
	if body.Type != "incident.opened" || body.Incident.Kind != "smaller" || body.Source.Name != "<!channel>" {
		t.Errorf("the webhook got %s", got.body)
	}
	a.page(strings.TrimPrefix(body.URL, "https://scales.example"), "&lt;!channel&gt;")
	text := decode[struct{ Text string }](people.await(t).body).Text
	if strings.Contains(text, "<!") || !strings.Contains(text, "100") || !strings.Contains(text, "<"+body.URL+"|") {
		t.Errorf("Slack got %s", text)
	}
	if sent := got.body + text; strings.Contains(sent, "private") || strings.Contains(sent, "feed.csv") {
		t.Errorf("a path is in %s", sent)
	}
}

func TestAFailingChannelShowsAndKeepsItsSecrets(t *testing.T) {
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	t.Cleanup(func() { _ = log.Close() })
	a := newApp(t, func(a *testServer) { a.log = log })
	h, added := a.addFailingChannel()
	shown := a.expect(502, "POST", channelsPath+"/1/test", "", "503 Service Unavailable").body +
		a.expect(200, "PATCH", channelsPath+"/1", `{"name": "renamed", "kinds": ["smaller"]}`, `"kinds":["smaller"]`).body +
		a.page("/", "are not getting through") + a.page("/incidents", "are not getting through") +
		a.page("/channels", "Failing") + a.page("/channels/1", "Not sent", "503") + a.page("/channels/1/edit") +
		a.page(channelsPath, `"failing":true`) + a.page(channelsPath+"/1/attempts", "503") + a.page(channelsPath+"/1/messages", `"queued"`)
	shown += string(must(json.Marshal(must(a.store.Events(t.Context(), app.EventQuery{Limit: 1000})))))
	shown += string(must(os.ReadFile(log.Name())))
	if strings.Contains(shown, hookSecret) || strings.Contains(shown, added.Secret) || !strings.Contains(shown, "a channel is failing") {
		t.Errorf("a secret was shown, or the failure was not logged: %s", shown)
	}

	secret := decode[api.Channel](a.expect(200, "POST", channelsPath+"/1/secret", "").body).Secret
	a.expect(204, "POST", channelsPath+"/1/discard", "")
	h.status.Store(200)
	a.expect(204, "POST", channelsPath+"/1/retry", "")
	got := h.await(t)
	a.check(must(standardwebhooks.NewWebhook(secret)).Verify([]byte(got.body), got.header))
	eventually(t, func() (bool, any) { return !strings.Contains(a.page("/"), "not getting through"), "the notice" })
	a.expect(200, "POST", channelsPath+"/1/test", "", "Test of renamed")
	a.expect(204, "DELETE", channelsPath+"/1", "")
	a.expect(404, "GET", channelsPath+"/1/attempts", "")
}

func TestBadChannelSettingsAreNamed(t *testing.T) {
	a := newApp(t)
	h := a.newHook(200)
	a.addHookChannel("slack", h)
	for field, change := range map[string]string{
		"name": `"name": "OUR slack"`, "kind": `"kind": "pager"`, "url": `"url": ""`, "groups": `"groups": [" "]`, "kinds": `"kinds": ["tardy"]`,
	} {
		a.expect(400, "POST", channelsPath, fmt.Sprintf(`{"name": "b", "kind": "slack", "url": %q, %s}`, h.url, change), `"field":"`+field+`"`)
	}
	a.expect(400, "PATCH", channelsPath+"/1", `{"kind": "webhook"}`, "cannot change")
	a.expect(400, "POST", channelsPath+"/1/secret", "", "no signing secret")
	a.page(channelsPath, `"total":1`)
}

func TestTheChannelFormAddsEditsAndDeletes(t *testing.T) {
	a := newApp(t)
	h := a.newHook(200)
	a.add(`{"path": "a.csv", "group": "vendors"}`)
	a.page("/channels/new?kind=webhook", `value="vendors"`)
	const form = "kind=webhook&groups=vendors&groups=gone&kinds=late"
	a.expect(400, "POST", "/channels", form+"&name=ops&url=example.com", "must start with https://", `value="late" checked`, `value="ops"`)
	a.expect(200, "POST", "/channels", form+"&name=ops&url="+url.QueryEscape(h.url), "whsec_")
	a.page("/channels", "Not tried yet", "Late in vendors, gone", "No source is in gone")

	version := regexp.MustCompile(`name="version" value="(\w+)"`).FindStringSubmatch(a.page("/channels/1/edit"))[1]
	a.expect(303, "POST", "/channels/1", "kind=webhook&name=all&url=&version="+version)
	a.expect(400, "POST", "/channels/1", form+"&name=late&version="+version, "Save anyway")
	a.expect(303, "POST", "/channels/1/test", "")
	h.await(t)
	a.page("/channels/1", "Working", "Every incident", "Test of all")
	a.expect(303, "POST", "/channels/1/delete", "")
	a.page("/channels", "Nobody is told yet")
}
