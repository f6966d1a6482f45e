package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/api"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
)

type lockedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *lockedText) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func TestNoSecretReachesTheLog(t *testing.T) {
	var log lockedText
	a := newApp(t, func(a *testServer) { a.log = &log })
	// These fail as a careless handler might, with all of the request in their words.
	blab := func(c echo.Context) string { return fmt.Sprint(c.Request().URL, c.Request().Header) }
	a.server.echo.GET("/fails/:code", func(c echo.Context) error { return errors.New(blab(c)) })
	a.server.echo.GET("/panics/:code", func(c echo.Context) error { panic(blab(c)) })
	calls, cookie := a.everyCall(), a.signIn()
	shareURL := decode[api.Report](a.expect(200, "POST", a.freeze("", "")+"/share", "").body).ShareURL
	_, shareCode, _ := strings.Cut(shareURL, "/shared/")
	_, linkCode, _ := strings.Cut(a.server.NewSignInLink(), "code=")
	_, cookieValue, _ := strings.Cut(cookie, "=")
	a.weigh(a.addSource(testToken), app.Both)
	got := a.send("GET", "/panics/code", "")
	if got.status != http.StatusInternalServerError || strings.Contains(got.body, testToken) {
		t.Errorf("a panic gave %d %s", got.status, got.body)
	}

	// With the database gone, nearly every route fails and is logged.
	a.check(a.server.config.App.Close(t.Context()))
	a.check(a.store.Close())
	defer a.start()
	defer a.http.Close()
	for _, c := range calls {
		query := "?token=" + testToken + "&path=" + testToken + "&view=sources&code=" + linkCode
		for _, path := range []string{strings.Replace(c.path, "/code", "/"+shareCode, 1) + query, strings.Replace(c.path, "/1", "/"+testToken, 1)} {
			a.anonymous(c.method, path, "", "Cookie", cookie)
			a.send(c.method, path, "token="+testToken, "Cookie", cookie)
		}
	}
	for _, sign := range []string{"panic: /panics/[secret]", "route=/fails/:code", "route=/shared/:code", "route=/signin", "route=/ws"} {
		if !strings.Contains(log.String(), sign) {
			t.Errorf("the log has no %q", sign)
		}
	}
	for name, secret := range map[string]string{"token": testToken, "share code": shareCode, "link's code": linkCode, "cookie": cookieValue} {
		before, _, found := strings.Cut(log.String(), secret)
		if found {
			t.Errorf("the log has the %s after %s", name, before[strings.LastIndex(before, "\n")+1:])
		}
	}
}

func TestARefusalIsNotBlottedOutByAWordThatIsAlsoASecret(t *testing.T) {
	a := newApp(t, func(a *testServer) { a.token = "name" })
	a.add(`{"name": "a", "path": "a.csv"}`)
	got := a.send("POST", "/api/v1/sources", `{"name": "a", "path": "b.csv"}`, "Cookie", "mood=different")
	if decode[respond.ErrorBody](got.body).Error != app.ErrNameTaken.Error() {
		t.Errorf("got %s", got.body)
	}
}
