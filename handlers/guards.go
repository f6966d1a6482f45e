package handlers

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/catalog"
)

const (
	healthPath = "/healthz"

	maxBodyBytes = 1 << 20

	contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

func secureHeaders(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		return next(c)
	}
}

// checkHost defeats DNS rebinding, in which another site points its own name at this machine and so
// becomes "same origin". An IP address and localhost cannot be pointed anywhere.
func (s *Server) checkHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		host := hostName(c.Request().Host)
		_, notAnAddress := netip.ParseAddr(host)
		named := func(allowed string) bool { return hostName(allowed) == host }
		if notAnAddress == nil || host == "localhost" || slices.ContainsFunc(s.config.Hosts, named) || c.Path() == healthPath {
			return next(c)
		}
		return refusal(http.StatusForbidden,
			"this server does not answer to the name %q; if that name is yours, start it with --allow-host", host)
	}
}

func hostName(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

func refuseCrossSite() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if protection.Check(c.Request()) != nil {
				return refusal(http.StatusForbidden, "this request came from another site, and was refused")
			}
			return next(c)
		}
	}
}

func (s *Server) limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r, limit := c.Request(), int64(maxBodyBytes)
		switch c.Path() {
		case uploadPath:
			limit = s.config.MaxUploadBytes
		case importPath, importPreviewPath, apiImportPath:
			limit = catalog.MaxBytes
		case schemaPath, apiSchemaPath:
			limit = maxSchemaBytes
		case reconcilePath, apiReconcilePath:
			limit = maxCountsBytes
		}
		if r.ContentLength > limit {
			return &http.MaxBytesError{Limit: limit}
		}
		r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, limit)
		return next(c)
	}
}
