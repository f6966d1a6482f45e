package respond

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/dustin/go-humanize"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
)

// ErrorBody is the one shape of an error in JSON.
type ErrorBody struct {
	Error string `json:"error"`
	// Field names the part of the request that is wrong, where there is one.
	Field string `json:"field,omitempty"`
}

// Errorf makes an error that is sent with that status and message.
func Errorf(status int, format string, args ...any) error {
	return echo.NewHTTPError(status, fmt.Sprintf(format, args...))
}

// Explain gives the status and message of any error. An unexpected error gets a message with no details.
func Explain(err error) (status int, body ErrorBody) {
	if invalid, ok := errors.AsType[*app.InvalidError](err); ok {
		return http.StatusBadRequest, ErrorBody{Error: invalid.Message, Field: invalid.Field}
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		limit := humanize.IBytes(uint64(tooLarge.Limit))
		return http.StatusRequestEntityTooLarge, ErrorBody{Error: "the request is larger than " + limit}
	}
	switch {
	case errors.Is(err, app.ErrNotFound), errors.Is(err, echo.ErrNotFound):
		return http.StatusNotFound, ErrorBody{Error: "there is nothing at this address; it may have been deleted"}
	case errors.As(err, new(app.UnknownGroupError)):
		return http.StatusNotFound, ErrorBody{Error: err.Error()}
	case errors.As(err, new(app.UnknownSourceError)):
		return http.StatusNotFound, ErrorBody{Error: err.Error(), Field: "source"}
	case errors.Is(err, app.ErrNoSources):
		return http.StatusBadRequest, ErrorBody{Error: err.Error()}
	case errors.Is(err, app.ErrNameTaken):
		return http.StatusConflict, ErrorBody{Error: err.Error(), Field: "name"}
	case errors.Is(err, app.ErrBusy), errors.Is(err, app.ErrEnded), errors.Is(err, app.ErrOutdated), errors.Is(err, app.ErrTrialRunning),
		errors.Is(err, app.ErrNotOpen):
		return http.StatusConflict, ErrorBody{Error: err.Error()}
	case errors.As(err, new(app.UnreadableError)):
		return http.StatusUnprocessableEntity, ErrorBody{Error: err.Error()}
	case errors.As(err, new(app.DatabaseError)):
		return http.StatusBadGateway, ErrorBody{Error: err.Error()}
	case errors.Is(err, app.ErrDiskFull):
		return http.StatusInsufficientStorage, ErrorBody{Error: app.ErrDiskFull.Error()}
	case errors.Is(err, app.ErrQueueFull):
		return http.StatusTooManyRequests, ErrorBody{Error: err.Error()}
	case errors.Is(err, app.ErrStopping):
		return http.StatusServiceUnavailable, ErrorBody{Error: err.Error()}
	}
	if refused, ok := errors.AsType[*echo.HTTPError](err); ok {
		return refused.Code, ErrorBody{Error: fmt.Sprint(refused.Message)}
	}
	return http.StatusInternalServerError, ErrorBody{Error: "something went wrong in the server; its log has the details"}
}

// ErrorPage is the page that explains an error.
func ErrorPage(err error) web.Page { return errorPage(err, false) }

// SharedErrorPage is [ErrorPage] for the reader of a share link.
func SharedErrorPage(err error) web.Page { return errorPage(err, true) }

func errorPage(err error, shared bool) web.Page {
	status, body := Explain(err)
	title := http.StatusText(status)
	if errors.As(err, new(app.UnreadableError)) {
		title = "The files cannot be read"
	}
	return web.Page{Title: title, Content: web.ErrorPage(title, body.Error, !shared), Shared: shared}
}
