package handlers

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/sourceform"
)

const (
	uploadPath = "/api/v1/uploads"
	// uploadSilence is how long an upload may send nothing. It may take as long as it likes in all.
	uploadSilence = time.Minute
)

func (s *Server) showUpload(c echo.Context) error {
	return render(c, http.StatusOK, web.Page{Title: "Upload", Section: web.SourcesSection, Content: sourceform.UploadPage(s.config.MaxUploadBytes)})
}

// apiUpload streams the body, which is the file itself, to disk.
func (s *Server) apiUpload(c echo.Context) error {
	r := c.Request()
	if strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
		return refusal(http.StatusUnsupportedMediaType, "send the file itself as the body, not in a form: curl -X POST -T FILE")
	}
	weigh, err := queryFlag(c, "weigh")
	if err != nil {
		return err
	}
	connection := http.NewResponseController(c.Response().Writer)
	// Without deadlines, as behind a test's recorder, there are none to put off.
	_ = connection.SetWriteDeadline(time.Time{})
	id, err := s.config.App.Upload(r.Context(), c.QueryParam("name"), patientBody{r.Body, connection})
	_ = connection.SetReadDeadline(time.Time{})
	if err != nil {
		return err
	}
	if weigh {
		// The file is kept whatever comes of this, and an error would have it sent again.
		if _, err := s.config.App.StartRun(r.Context(), id, app.RunRequest{Mode: app.Both}); err != nil {
			s.config.Log.Warn("an upload was kept, but not weighed", "source", id, "error", err)
		}
	}
	c.Response().Header().Set("Location", fmt.Sprintf("/api/v1/sources/%d", id))
	return s.sendSource(c, http.StatusCreated, id)
}

// patientBody puts off the server's deadline for as long as bytes keep coming.
type patientBody struct {
	body       io.Reader
	connection *http.ResponseController
}

func (b patientBody) Read(p []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(uploadSilence)) // If this fails, so does the read.
	n, err := b.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = unreadableBody("upload", err)
	}
	return n, err
}
