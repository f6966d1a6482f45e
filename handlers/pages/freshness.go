package pages

import (
	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
)

// checksFiles makes the middleware that looks for changes to the files of the sources that a page shows.
// Live updates do not pass through it, since they come several times a second.
func (h Handler) checksFiles(shownIDs func(echo.Context) ([]int64, error)) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			ids, err := shownIDs(c)
			if err != nil {
				return err
			}
			h.App.CheckFiles(ids)
			return next(c)
		}
	}
}

func addressedID(c echo.Context) ([]int64, error) { return []int64{request.ID(c)}, nil }

func (h Handler) listedIDs(c echo.Context) (ids []int64, err error) {
	query := c.QueryParams()
	filter, err := request.Filter(query)
	if err != nil {
		return nil, err
	}
	sources, _, err := h.App.ListSources(c.Request().Context(), filter, query.Get("sort"), sourcesPage.page(query))
	for _, source := range sources {
		ids = append(ids, source.ID)
	}
	return ids, err
}

func (h Handler) comparedIDs(c echo.Context) ([]int64, error) {
	view, err := h.loadComparisons(c.Request().Context(), c.QueryParams())
	return view.ShownIDs(), err
}
