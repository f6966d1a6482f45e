package handlers

import (
	"cmp"
	"mime"
	"strings"
	"unicode"

	"github.com/labstack/echo/v4"
)

const (
	csvType         = "text/csv; charset=utf-8"
	longestFileName = 60
)

// offerDownload names the answer after a title, of which it keeps only the letters and digits.
func offerDownload(c echo.Context, title, extension string) {
	words := strings.FieldsFunc(title, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) })
	name := []rune(cmp.Or(strings.Join(words, "-"), "weighbridge"))
	attach(c, string(name[:min(len(name), longestFileName)])+"."+extension)
}

func attach(c echo.Context, name string) {
	c.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
