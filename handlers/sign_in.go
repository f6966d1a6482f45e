package handlers

import (
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/web"
)

const (
	signInPath = "/signin"

	// LinkLifetime is how long a sign-in link works.
	LinkLifetime   = 15 * time.Minute
	signInLifetime = 90 * 24 * time.Hour
)

// signInLink is a code that works once, so that one left in a terminal or a log is worth nothing.
type signInLink struct {
	mu      sync.Mutex
	code    string
	expires time.Time
}

func (l *signInLink) renew(now time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Round drops the monotonic clock, which stands still while a laptop sleeps.
	l.code, l.expires = rand.Text(), now.Add(LinkLifetime).Round(0)
	return l.code
}

func (l *signInLink) redeem(code string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !sameSecret(code, l.code) || now.After(l.expires) {
		return false
	}
	l.code = ""
	return true
}

// NewSignInLink returns the path and query of a link that signs one browser in.
func (s *Server) NewSignInLink() string { return signInPath + "?code=" + s.link.renew(time.Now()) }

func (s *Server) showSignIn(c echo.Context) error {
	code, next := c.QueryParam("code"), c.QueryParam("next")
	if s.link.redeem(code, time.Now()) {
		return s.admit(c, next)
	}
	switch signedIn, err := s.authorized(c.Request()); {
	case err != nil:
		return err
	case signedIn:
		return c.Redirect(http.StatusSeeOther, localPath(next))
	case code != "":
		return s.renderSignIn(c, http.StatusUnauthorized, next,
			"That link has been used or has expired. Enter the token, or restart the server for a new link.")
	default:
		return s.renderSignIn(c, http.StatusOK, next, "")
	}
}

func (s *Server) signIn(c echo.Context) error {
	form, err := readForm(c)
	if err != nil {
		return err
	}
	if !sameSecret(strings.TrimSpace(form.Get("token")), s.config.Token) {
		return s.renderSignIn(c, http.StatusUnauthorized, form.Get("next"), "That is not this server's token.")
	}
	return s.admit(c, form.Get("next"))
}

func (s *Server) renderSignIn(c echo.Context, status int, next, fault string) error {
	form := web.SignIn{TokenFile: s.config.TokenFile, Next: localPath(next), Error: fault}
	return render(c, status, web.Page{Title: "Sign in", Content: web.SignInPage(form)})
}

func (s *Server) admit(c echo.Context, next string) error {
	value := rand.Text()
	if err := s.config.Store.AddSignIn(c.Request().Context(), s.cookieDigest(value), time.Now().Add(signInLifetime)); err != nil {
		return err
	}
	s.setCookie(c, value, int(signInLifetime.Seconds()))
	return c.Redirect(http.StatusSeeOther, localPath(next))
}

func (s *Server) signOut(c echo.Context) error {
	for _, cookie := range c.Request().CookiesNamed(s.cookieName()) {
		if err := s.config.Store.DeleteSignIn(c.Request().Context(), s.cookieDigest(cookie.Value)); err != nil {
			return err
		}
	}
	s.signOuts.Add(1)
	s.setCookie(c, "", -1)
	return c.Redirect(http.StatusSeeOther, signInPath)
}

func (s *Server) setCookie(c echo.Context, value string, maxAge int) {
	c.SetCookie(&http.Cookie{
		Name: s.cookieName(), Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: c.Scheme() == "https", SameSite: http.SameSiteLaxMode,
	})
}

// localPath keeps a redirect on this server. Browsers read a backslash as a slash and skip tabs,
// and the two slashes that result would name another host.
func localPath(target string) string {
	if !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") ||
		strings.ContainsFunc(target, func(r rune) bool { return r == '\\' || unicode.IsControl(r) }) {
		return "/"
	}
	return target
}
