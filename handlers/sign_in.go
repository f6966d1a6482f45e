package handlers

import (
	"errors"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

const signInPath = "/signin"

// NewSignInLink returns the path and query of a link that signs one browser in.
func (s *Server) NewSignInLink() string { return signInPath + "?code=" + s.config.App.NewSignInCode() }

func (s *Server) showSignIn(c echo.Context) error {
	code, next := c.QueryParam("code"), c.QueryParam("next")
	cookie, err := s.config.App.SignInWithCode(c.Request().Context(), code)
	if err == nil {
		return s.finishSignIn(c, cookie, next)
	}
	if errors.Is(err, app.ErrNotSignedIn) {
		_, err = s.authenticate(c.Request())
	}
	switch {
	case err == nil:
		return c.Redirect(http.StatusSeeOther, request.LocalPath(next))
	case !errors.Is(err, app.ErrNotSignedIn):
		return err
	case code != "":
		return s.renderSignIn(c, http.StatusUnauthorized, next,
			"That link has been used or has expired. Enter the token, or restart the server for a new link.")
	default:
		return s.renderSignIn(c, http.StatusOK, next, "")
	}
}

func (s *Server) signIn(c echo.Context) error {
	form, err := request.Form(c)
	if err != nil {
		return err
	}
	cookie, err := s.config.App.SignInWithToken(c.Request().Context(), strings.TrimSpace(form.Get("token")))
	switch {
	case errors.Is(err, app.ErrNotSignedIn):
		return s.renderSignIn(c, http.StatusUnauthorized, form.Get("next"), "That is not this server's token.")
	case err != nil:
		return err
	default:
		return s.finishSignIn(c, cookie, form.Get("next"))
	}
}

func (s *Server) renderSignIn(c echo.Context, status int, next, message string) error {
	form := web.SignIn{TokenFile: s.config.TokenFile, Next: request.LocalPath(next), Error: message}
	return respond.Page(c, status, web.Page{Title: "Sign in", Content: web.SignInPage(form)})
}

func (s *Server) finishSignIn(c echo.Context, cookie, next string) error {
	s.setCookie(c, cookie, int(app.SignInLifetime.Seconds()))
	return c.Redirect(http.StatusSeeOther, request.LocalPath(next))
}

func (s *Server) signOut(c echo.Context) error {
	for _, cookie := range c.Request().CookiesNamed(s.cookieName()) {
		if err := s.config.App.SignOut(c.Request().Context(), request.Actor(c), cookie.Value); err != nil {
			return err
		}
	}
	s.setCookie(c, "", -1)
	return c.Redirect(http.StatusSeeOther, signInPath)
}

func (s *Server) setCookie(c echo.Context, value string, maxAge int) {
	c.SetCookie(&http.Cookie{
		Name: s.cookieName(), Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: c.Scheme() == "https", SameSite: http.SameSiteLaxMode,
	})
}
