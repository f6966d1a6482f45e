package handlers

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
)

// requireToken guards every route, and every path that has none, except those that it names.
func (s *Server) requireToken(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		switch c.Path() {
		case healthPath, assetsPath, signInPath, sharedPath, sharedDownloadPath:
			return next(c)
		}
		r := c.Request()
		allowed, err := s.authorized(r)
		switch {
		case err != nil:
			return err
		case allowed:
			return next(c)
		case wantsJSON(r):
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return refusal(http.StatusUnauthorized, "sign in, or send the server's token as 'Authorization: Bearer TOKEN'")
		case r.Method == http.MethodGet && r.URL.Path != "/":
			return c.Redirect(http.StatusSeeOther, signInPath+"?next="+url.QueryEscape(r.URL.RequestURI()))
		default:
			return c.Redirect(http.StatusSeeOther, signInPath)
		}
	}
}

func (s *Server) authorized(r *http.Request) (bool, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") && sameSecret(strings.TrimSpace(token), s.config.Token) {
		return true, nil
	}
	if cookies := r.CookiesNamed(s.cookieName()); len(cookies) > 0 {
		return s.config.Store.SignedIn(r.Context(), s.cookieDigest(cookies[0].Value))
	}
	return false, nil
}

// sameSecret compares digests, so that its time tells nothing of the secret, not even its length.
func sameSecret(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}

// cookieName differs between servers, since a browser shares cookies among all the ports of a host.
func (s *Server) cookieName() string {
	digest := sha256.Sum256([]byte(s.config.Instance))
	return "weighbridge_" + hex.EncodeToString(digest[:4])
}

// cookieDigest is what the database keeps: useless to whoever reads it, and void once the token changes.
func (s *Server) cookieDigest(value string) []byte {
	mac := hmac.New(sha256.New, []byte(s.config.Token))
	mac.Write([]byte(value))
	return mac.Sum(nil)
}
