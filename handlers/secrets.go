package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"runtime/debug"
	"strings"

	"github.com/labstack/echo/v4"
)

// shortestSecret keeps a mistyped code of a letter or two from blotting out half of a message.
const shortestSecret = 8

// discreetError is an error whose text holds no secret.
type discreetError struct {
	text  string
	cause error
}

func (e discreetError) Error() string { return e.text }
func (e discreetError) Unwrap() error { return e.cause }

// keepSecrets turns a panic into an error, and readies every error for the log.
func (s *Server) keepSecrets(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		defer func() {
			value := recover()
			if abort, ok := value.(error); ok && errors.Is(abort, http.ErrAbortHandler) {
				panic(value)
			} else if value != nil {
				err = fmt.Errorf("panic: %v\n%s", value, debug.Stack())
			}
			if err != nil {
				err = s.withoutSecrets(c, err)
			}
		}()
		return next(c)
	}
}

// withoutSecrets takes out the token, and whatever code or cookie the request came with.
func (s *Server) withoutSecrets(c echo.Context, err error) error {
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
	return discreetError{text, err}
}
