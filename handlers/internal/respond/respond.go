// Package respond writes the pages, downloads and errors that several kinds of route send.
package respond

import (
	"bytes"
	"cmp"
	"mime"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/report"
	"github.com/weighbridge/weighbridge/web"
	"github.com/weighbridge/weighbridge/web/export"
)

const noticeKey = "notice"

// SetNotice adds a notice to the page that will answer this request.
func SetNotice(c echo.Context, notice web.Notice) { c.Set(noticeKey, notice) }

// Page sends a whole page.
func Page(c echo.Context, status int, page web.Page) error {
	page.Notice, _ = c.Get(noticeKey).(web.Notice)
	return HTML(c, status, web.Layout(page))
}

// HTML renders a component before it sends any of it, so that a failure can still become an error page.
func HTML(c echo.Context, status int, component templ.Component) error {
	var html bytes.Buffer
	if err := component.Render(c.Request().Context(), &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

// Attach makes the browser save the response as a file of that name.
func Attach(c echo.Context, fileName string) {
	disposition := mime.FormatMediaType("attachment", map[string]string{"filename": fileName})
	c.Response().Header().Set("Content-Disposition", disposition)
}

// Report sends a report as a download, in the format that the address names.
func Report(c echo.Context, r report.Report) error {
	format, known := export.Lookup(cmp.Or(c.QueryParam("format"), "json"))
	if !known {
		var names []string
		for _, f := range export.Formats {
			names = append(names, f.Name)
		}
		return &app.InvalidError{Field: "format", Message: "format must be one of " + strings.Join(names, ", ")}
	}
	var file bytes.Buffer
	if err := export.Write(&file, format.Name, r); err != nil {
		return err
	}
	Attach(c, format.FileName(r))
	if format.Name == "csv" {
		return CSV(c, file.Bytes())
	}
	return c.Blob(http.StatusOK, format.MediaType, file.Bytes())
}

// CSV sends a table that holds names. A page's download starts with a byte order mark, without which
// Excel reads it in the system's code page. The API's has none, since a program would take it for
// part of the first column's name.
func CSV(c echo.Context, table []byte) error {
	if !strings.HasPrefix(c.Path(), "/api/") {
		table = append([]byte("\uFEFF"), table...)
	}
	return c.Blob(http.StatusOK, "text/csv; charset=utf-8", table)
}

const publicURLKey = "public URL"

// WithPublicURL makes [Origin] return that address, unless it is "".
func WithPublicURL(address string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			c.Set(publicURLKey, address)
			return next(c)
		}
	}
}

// Origin is what share links start with: the public URL, or else the server's address as the client used it.
func Origin(c echo.Context) string {
	public, _ := c.Get(publicURLKey).(string)
	return cmp.Or(public, c.Scheme()+"://"+c.Request().Host)
}

// ShareURL is a share link at the [Origin], or "" if there is no code.
func ShareURL(c echo.Context, code string) string {
	if code == "" {
		return ""
	}
	return Origin(c) + web.SharedURL(code)
}
