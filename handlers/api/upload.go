package api

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
)

// uploadIdleTimeout is how long an upload may send nothing. The whole upload has no time limit.
const uploadIdleTimeout = time.Minute

// upload streams the body, which is the file itself, to disk.
func (h handler) upload(c echo.Context) error {
	r := c.Request()
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return respond.Errorf(http.StatusUnsupportedMediaType,
			"send the file itself as the body, not in a form: curl -X POST -T FILE")
	}
	weigh, err := queryFlag(c, "weigh")
	if err != nil {
		return err
	}
	connection := http.NewResponseController(c.Response().Writer)
	_ = connection.SetWriteDeadline(time.Time{}) // This fails only for a writer that has no deadlines.
	id, err := h.app.Upload(r.Context(), request.Actor(c), c.QueryParam("name"), uploadBody{r.Body, connection}, weigh)
	_ = connection.SetReadDeadline(time.Time{})
	if err != nil {
		return err
	}
	setLocation(c, "sources", id)
	return h.sendSource(c, http.StatusCreated, id, nil)
}

// uploadBody extends the connection's read deadline for as long as bytes keep coming.
type uploadBody struct {
	body       io.Reader
	connection *http.ResponseController
}

func (b uploadBody) Read(p []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(uploadIdleTimeout)) // On a broken connection the read fails too.
	n, err := b.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = request.Unreadable("upload", err)
	}
	return n, err
}
