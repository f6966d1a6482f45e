// Package request reads the parts of an HTTP request that pages and API calls have in common.
package request

import (
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
)

const actorKey = "actor"

// SetActor records who sent a request, once the credentials are checked.
func SetActor(c echo.Context, actor app.Actor) { c.Set(actorKey, actor) }

// Actor is who sent a request. It is "" on the routes that need no token.
func Actor(c echo.Context) app.Actor {
	actor, _ := c.Get(actorKey).(app.Actor)
	return actor
}

// ParseID returns 0, which nothing has as its ID, for text that is not a number.
func ParseID(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return id
}

// ID is the :id of the route.
func ID(c echo.Context) int64 { return ParseID(c.Param("id")) }

// Filter reads the parameters that choose sources.
func Filter(query url.Values) (app.Filter, error) {
	return app.ParseFilter(query.Get("q"), query.Get("group"), query.Get("status"))
}

// MatchingIDs returns the sources that the filter in the address chooses. With no filter, that is all of them.
func MatchingIDs(c echo.Context, service *app.Service) ([]int64, error) {
	filter, err := Filter(c.QueryParams())
	if err != nil {
		return nil, err
	}
	return service.SourceIDs(c.Request().Context(), filter)
}

// Number reads a query parameter that must be from least to most, if it is there.
func Number(c echo.Context, name string, fallback, least, most int) (int, error) {
	text := c.QueryParam(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		message := fmt.Sprintf("%s must be a number from %d to %d", name, least, most)
		return 0, &app.InvalidError{Field: name, Message: message}
	}
	return n, nil
}

// Form returns the fields of the posted form, and the query parameters.
func Form(c echo.Context) (url.Values, error) {
	form, err := c.FormParams()
	if err != nil {
		return nil, Unreadable("form", err)
	}
	return form, nil
}

// Unreadable turns a failure to read a body into an error for the client. What names the kind of body.
func Unreadable(what string, err error) error {
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return err
	case errors.Is(err, multipart.ErrMessageTooLarge):
		return respond.Errorf(http.StatusRequestEntityTooLarge,
			"a form takes at most 1,000 files and fields; join the files into one")
	default:
		return respond.Errorf(http.StatusBadRequest, "cannot read the %s: %s", what, strings.TrimPrefix(err.Error(), "json: "))
	}
}

// WantsJSON reports whether a request comes from a script, and not from a browser that will show the answer.
func WantsJSON(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == "/ws" || r.URL.Path == "/metrics" ||
		r.Header.Get("Accept") == echo.MIMEApplicationJSON
}

// HostName returns the name in a Host header, in lower case and without a port or a final dot.
func HostName(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

// LocalPath returns target if it is a path on this server, and otherwise "/". Browsers read a backslash
// as a slash and skip tabs, and the two slashes that result would name another host.
func LocalPath(target string) string {
	unsafe := func(r rune) bool { return r == '\\' || unicode.IsControl(r) }
	if !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.ContainsFunc(target, unsafe) {
		return "/"
	}
	return target
}
