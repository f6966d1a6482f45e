package handlers

import (
	"mime"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/static"
)

const assetsPath = "/static/:version/*"

func serveAsset(c echo.Context) error {
	name := c.Param("*")
	content, err := static.FS.ReadFile(name)
	if err != nil {
		return echo.ErrNotFound
	}
	if c.Param("version") == static.Version() {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	return c.Blob(http.StatusOK, mime.TypeByExtension(path.Ext(name)), content)
}
