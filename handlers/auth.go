package handlers

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/handlers/pages"
	"github.com/weighbridge/weighbridge/measure/app"
)

// requireSignIn guards every path except the routes that it names, and records the request's actor.
func (s *Server) requireSignIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		switch c.Path() {
		case healthPath, assetsPath, signInPath, pages.SharedPath, pages.SharedDownloadPath, pages.SharedRoot, pages.SharedOtherPath:
			return next(c)
		}
		r := c.Request()
		actor, err := s.authenticate(r)
		switch {
		case err == nil:
			request.SetActor(c, actor)
			return next(c)
		case !errors.Is(err, app.ErrNotSignedIn):
			return err
		case request.WantsJSON(r):
			c.Response().Header().Set("WWW-Authenticate", "Bearer")
			return respond.Errorf(http.StatusUnauthorized, "sign in, or send the server's token as 'Authorization: Bearer TOKEN'")
		case r.Method == http.MethodGet && r.URL.Path != "/":
			return c.Redirect(http.StatusSeeOther, signInPath+"?next="+url.QueryEscape(r.URL.RequestURI()))
		default:
			return c.Redirect(http.StatusSeeOther, signInPath)
		}
	}
}

func (s *Server) authenticate(r *http.Request) (app.Actor, error) {
	var given app.Credentials
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") {
		given.Token = strings.TrimSpace(token)
	}
	if cookie, err := r.Cookie(s.cookieName()); err == nil {
		given.Cookie = cookie.Value
	}
	return s.config.App.Authenticate(r.Context(), given)
}

// signedIn is also false if the credentials could not be checked.
func (s *Server) signedIn(r *http.Request) bool {
	_, err := s.authenticate(r)
	return err == nil
}

// cookieName differs between servers, since a browser shares cookies among all the ports of a host.
func (s *Server) cookieName() string {
	digest := sha256.Sum256([]byte(s.config.Instance))
	return "weighbridge_" + hex.EncodeToString(digest[:4])
}
