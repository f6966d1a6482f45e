package handlers

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

// errorBody is the one shape of an error in JSON.
type errorBody struct {
	Error string `json:"error"`
	// Field names the part of the request that is wrong, where there is one.
	Field string `json:"field,omitempty"`
}

const notFoundMessage = "there is nothing at this address; it may have been deleted"

func refusal(status int, format string, args ...any) error {
	return echo.NewHTTPError(status, fmt.Sprintf(format, args...))
}

func explain(err error) (status int, body errorBody) {
	if invalid, ok := errors.AsType[*app.InvalidError](err); ok {
		return http.StatusBadRequest, errorBody{Error: invalid.Message, Field: invalid.Field}
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return http.StatusRequestEntityTooLarge, errorBody{Error: "the request is larger than " + humanize.IBytes(uint64(tooLarge.Limit))}
	}
	switch {
	case errors.Is(err, app.ErrNotFound), errors.Is(err, echo.ErrNotFound):
		return http.StatusNotFound, errorBody{Error: notFoundMessage}
	case errors.Is(err, app.ErrNameTaken):
		return http.StatusConflict, errorBody{Error: err.Error(), Field: "name"}
	case errors.Is(err, app.ErrBusy), errors.Is(err, app.ErrEnded):
		return http.StatusConflict, errorBody{Error: err.Error()}
	case errors.As(err, new(app.UnreadableError)):
		return http.StatusUnprocessableEntity, errorBody{Error: err.Error()}
	case errors.Is(err, app.ErrDiskFull):
		return http.StatusInsufficientStorage, errorBody{Error: app.ErrDiskFull.Error()}
	case errors.Is(err, app.ErrQueueFull):
		return http.StatusTooManyRequests, errorBody{Error: err.Error()}
	case errors.Is(err, app.ErrStopping):
		return http.StatusServiceUnavailable, errorBody{Error: err.Error()}
	}
	if refused, ok := errors.AsType[*echo.HTTPError](err); ok {
		return refused.Code, errorBody{Error: fmt.Sprint(refused.Message)}
	}
	return http.StatusInternalServerError, errorBody{Error: "something went wrong in the server; its log has the details"}
}

// recoverPanic takes the place of the server's own, which would log the panic with any secret in it.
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

// showError turns every error into HTTP.
func (s *Server) showError(err error, c echo.Context) {
	r := c.Request()
	status, body := explain(err)
	if (status == http.StatusInternalServerError || status == http.StatusInsufficientStorage) && r.Context().Err() == nil {
		// The route stands for the URL, which may hold a sign-in code.
		s.config.Log.Error("request failed", "method", r.Method, "route", c.Path(), "error", s.withoutSecrets(c, err))
	}
	// A failure to send the error means that the client has gone.
	switch {
	case c.Response().Committed:
	case wantsJSON(r):
		_ = c.JSON(status, body)
	default:
		_ = render(c, status, problemPage(status, body.Error))
	}
}

func problemPage(status int, message string) web.Page {
	title := http.StatusText(status)
	return web.Page{Title: title, Content: web.ErrorPage(title, message)}
}

func wantsJSON(r *http.Request) bool {
	return strings.HasPrefix(r.URL.Path, "/api/") || r.URL.Path == socketPath ||
		r.Header.Get("Accept") == echo.MIMEApplicationJSON
}
