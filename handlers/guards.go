package handlers

import (
	"net/http"
	"net/netip"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/catalog"
)

const (
	healthPath = "/healthz"

	maxBodyBytes   = 1 << 20
	maxSchemaBytes = 32 << 20
	maxCountsBytes = 8 << 20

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
// becomes "same origin". That cannot be done with an IP address or localhost.
func (s *Server) checkHost(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		host := request.HostName(c.Request().Host)
		_, parseErr := netip.ParseAddr(host)
		named := func(allowed string) bool { return request.HostName(allowed) == host }
		if parseErr == nil || host == "localhost" || slices.ContainsFunc(s.config.Hosts, named) || c.Path() == healthPath {
			return next(c)
		}
		return respond.Errorf(http.StatusForbidden,
			"this server does not answer to the name %q; if that name is yours, start it with --allow-host", host)
	}
}

func refuseCrossSite() echo.MiddlewareFunc {
	protection := http.NewCrossOriginProtection()
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if protection.Check(c.Request()) != nil {
				return respond.Errorf(http.StatusForbidden, "this request came from another site, and was refused")
			}
			return next(c)
		}
	}
}

func (s *Server) limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		limit := int64(maxBodyBytes)
		switch c.Path() {
		case "/api/v1/uploads":
			limit = s.config.MaxUploadBytes
		case "/sources/import", "/sources/import/preview", "/api/v1/import":
			limit = catalog.MaxBytes
		case "/plan/schema", "/api/v1/plan/schema":
			limit = maxSchemaBytes
		case "/plan/reconcile", "/api/v1/plan/reconcile":
			limit = maxCountsBytes
		}
		if r.ContentLength > limit {
			return &http.MaxBytesError{Limit: limit}
		}
		r.Body = http.MaxBytesReader(c.Response().Writer, r.Body, limit)
		return next(c)
	}
}
