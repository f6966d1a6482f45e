package handlers

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
)

// shortestSecret keeps a mistyped code of a letter or two from blotting out half of a message.
const shortestSecret = 8

// withoutSecrets words an error for the log: without the token, or any code or cookie that the request came with.
func (s *Server) withoutSecrets(c echo.Context, err error) string {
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
	return text
}
