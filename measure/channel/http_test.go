package channel

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

const secretPart = "/hunter2?key=hunter2"

func post(ctx context.Context, t *testing.T, url string) *Failure {
	t.Helper()
	endpoint, err := ParseEndpoint(url + secretPart)
	if err != nil {
		t.Fatal(err)
	}
	failure := endpoint.Post(ctx, nil, []byte("{}"))
	if text := fmt.Sprint(failure, endpoint.Receiver()); strings.Contains(text, "hunter2") {
		t.Errorf("the secret is in %s", text)
	}
	return failure
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestAnswersAreToldApart(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	for _, c := range []struct {
		status     int
		retryAfter string
		want       *Failure
	}{
		{200, "", nil},
		{204, "", nil},
		{302, "", &Failure{Refused: true}},
		{307, "", &Failure{Refused: true}},
		{400, "", &Failure{Refused: true}},
		{500, "soon", &Failure{Refused: true}},
		{429, "30", &Failure{RetryAfter: 30 * time.Second}},
		{429, "-5", &Failure{}},
		{429, "99999999999999999999", &Failure{RetryAfter: time.Hour}},
		{503, "Fri, 01 Jan 2100 00:00:00 GMT", &Failure{RetryAfter: time.Hour}},
		{503, "Sat, 01 Jan 2000 00:00:00 GMT", &Failure{}},
	} {
		got := post(t.Context(), t, serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", elsewhere+r.RequestURI)
			w.Header().Set("Retry-After", c.retryAfter)
			http.Error(w, r.RequestURI, c.status)
		}))
		if got == nil || c.want == nil {
			if got != c.want {
				t.Errorf("%d gave %+v", c.status, got)
			}
		} else if got.Refused != c.want.Refused || got.RetryAfter != c.want.RetryAfter || !strings.Contains(got.Reason, fmt.Sprint(c.status)) {
			t.Errorf("%d with Retry-After %q gave %+v", c.status, c.retryAfter, got)
		}
	}
}

func TestAReceiverOutOfReachIsExplained(t *testing.T) {
	// answer writes raw bytes, with the request's secret in place of %s.
	answer := func(raw string) string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprint(conn, strings.ReplaceAll(raw, "%s", r.RequestURI))
			_ = conn.Close()
		})
	}
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	for url, want := range map[string]string{
		answer(""):                        "closed the connection",
		answer("%s\r\n\r\n"):              "not understood",
		answer("HTTP/1.1 404 %s\r\n\r\n"): "404 Not Found",
		untrusted.URL:                     "TLS certificate",

		strings.Replace(answer(""), "http:", "https:", 1): "does not speak TLS",
	} {
		if got := post(t.Context(), t, url); got == nil || !strings.Contains(got.Reason, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}

	hangs := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if got := post(ctx, t, hangs); got == nil || got.Refused || !strings.Contains(got.Reason, "in time") {
		t.Errorf("a receiver that hangs gave %+v", got)
	}
}
