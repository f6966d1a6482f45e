package handlers

import (
	"mime"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/web/export"
)

const csvType = "text/csv; charset=utf-8"

func offerDownload(c echo.Context, title, extension string) {
	attach(c, export.FileStem(title)+"."+extension)
}

func attach(c echo.Context, name string) {
	c.Response().Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}
