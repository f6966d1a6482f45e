package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/handlers/pages"
)

// shortestSecret keeps a mistyped code of a letter or two from hiding half of a log message.
const shortestSecret = 8

// sendError turns every error into a response, and logs those that are the server's fault.
func (s *Server) sendError(err error, c echo.Context) {
	r := c.Request()
	status, body := respond.Explain(err)
	serverFault := status == http.StatusInternalServerError || status == http.StatusInsufficientStorage
	if serverFault && r.Context().Err() == nil {
		s.logError(c, "request failed", err)
	}
	// A failure to send the error means that the client has gone.
	switch {
	case c.Response().Committed:
	case request.WantsJSON(r):
		_ = c.JSON(status, body)
	case strings.HasPrefix(c.Path(), pages.SharedPath):
		_ = respond.Page(c, status, respond.SharedErrorPage(err))
	default:
		_ = respond.Page(c, status, respond.ErrorPage(err))
	}
}

// logError hides the token, and any code or cookie that came with the request. It names the route and
// not the URL, which may hold a code.
func (s *Server) logError(c echo.Context, message string, err error) {
	secrets := []string{c.Param("code"), c.QueryParam("code")}
	for _, cookie := range c.Cookies() {
		secrets = append(secrets, cookie.Value)
	}
	text := err.Error()
	for _, secret := range append(secrets, s.config.Token, url.QueryEscape(s.config.Token)) {
		if len(secret) >= shortestSecret || secret == s.config.Token {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	s.config.Log.Error(message, "method", c.Request().Method, "route", c.Path(), "error", text)
}

// recoverPanic turns a panic into an error. Otherwise net/http would log the panic with any secret in it.
func recoverPanic(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			value := recover()
			if abort, ok := value.(error); ok && errors.Is(abort, http.ErrAbortHandler) {
				panic(value)
			} else if value != nil {
				err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
			}
		}()
		return next(c)
	}
}
