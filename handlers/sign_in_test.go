package handlers

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/weighbridge/weighbridge/measure/app"
)

// signIn returns the value for a Cookie header.
func (a *testServer) signIn() string {
	cookie, _, _ := strings.Cut(a.anonymous("GET", a.server.NewSignInLink(), "").header.Get("Set-Cookie"), ";")
	return cookie
}

func (a *testServer) admits(cookie string) bool {
	return a.anonymous("GET", "/", "", "Cookie", cookie).status == http.StatusOK
}

func TestTheLinkWorksOnceAndIsNotTheToken(t *testing.T) {
	a := newApp(t)
	link := a.server.NewSignInLink()
	_, code, _ := strings.Cut(link, "code=")
	got := a.anonymous("GET", "/api/v1/sources", "", "Authorization", "Bearer "+code)
	if got.status != http.StatusUnauthorized {
		t.Errorf("the code worked as the token: %d", got.status)
	}
	cookie := must(http.ParseSetCookie(a.anonymous("GET", link, "").header.Get("Set-Cookie")))
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.MaxAge <= 0 || !a.admits(cookie.Name+"="+cookie.Value) {
		t.Errorf("the link gave the cookie %v", cookie)
	}
	for _, spent := range []string{link, signInPath + "?code=", signInPath + "?code=" + testToken} {
		got := a.anonymous("GET", spent, "")
		if got.header.Get("Set-Cookie") != "" || !strings.Contains(got.body, a.server.config.TokenFile) {
			t.Errorf("%s gave %d %v", spent, got.status, got.header)
		}
	}
}

func TestSigningOutVoidsOnlyThatCookie(t *testing.T) {
	a := newApp(t)
	kept, dropped := a.signIn(), a.signIn()
	a.anonymous("POST", "/signout", "", "Cookie", dropped)
	if !a.admits(kept) || a.admits(dropped) {
		t.Errorf("signed in %t, signed out %t", a.admits(kept), a.admits(dropped))
	}
}

func TestAChangeIsLoggedUnderTheCredentialsThatMadeIt(t *testing.T) {
	a := newApp(t)
	cookie := a.signIn()
	a.anonymous("POST", "/api/v1/sources", `{"path": "a.csv"}`, "Cookie", cookie)
	a.send("POST", "/sources", "path=b.csv")
	added := must(a.fs.service.Events(t.Context(), app.EventQuery{Action: app.SourceAdded, Limit: 9}))
	if len(added) != 2 || added[0].Actor != app.ActorBrowser || added[1].Actor != app.ActorToken {
		t.Errorf("got %+v", added)
	}
}

func TestTheFormLeadsOnlyToThisServer(t *testing.T) {
	a := newApp(t)
	for next, want := range map[string]string{
		"/compare?sort=error": "/compare?sort=error", "": "/", "//elsewhere.example": "/", `/\elsewhere.example`: "/",
		"/\t/elsewhere.example": "/", "https://elsewhere.example": "/",
	} {
		got := a.anonymous("POST", signInPath, url.Values{"token": {" " + testToken + "\n"}, "next": {next}}.Encode())
		location := got.header.Get("Location")
		if location != want {
			t.Errorf("next=%q led to %q, want %q", next, location, want)
		}
	}
}
