package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/web/export"
)

const (
	csvType  = "text/csv; charset=utf-8"
	yamlType = "application/yaml"

	defaultPageLimit = 100
	maxPageLimit     = 1000
)

func readBody(c echo.Context) ([]byte, error) {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return nil, request.Unreadable("body", err)
	}
	return body, nil
}

// readJSON sets only the fields that the body has, and none for an empty body. It refuses an unknown
// field, because a mistyped setting that was ignored would give a wrong count.
func readJSON(c echo.Context, into any) error {
	body, err := readBody(c)
	if err != nil {
		return err
	}
	return decodeJSON(body, into)
}

// decodeJSON is [readJSON] for a body that has been read.
func decodeJSON(body []byte, into any) error {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return respond.Errorf(http.StatusBadRequest, "the body must be a JSON object")
		}
		// The decoder's path has the Go name of each embedded struct, which no key of ours looks like.
		isGoName := func(name string) bool { return name != strings.ToLower(name) }
		field := strings.Join(slices.DeleteFunc(strings.Split(mismatch.Field, "."), isGoName), ".")
		return &app.InvalidError{Field: field, Message: fmt.Sprintf("%s cannot be a JSON %s", field, mismatch.Value)}
	}
	if err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows its first value")
	}
	if err != nil {
		return request.Unreadable("JSON body", err)
	}
	return nil
}

// queryFlag takes a parameter with no value as true.
func queryFlag(c echo.Context, name string) (bool, error) {
	if c.QueryParam(name) == "" {
		return c.QueryParams().Has(name), nil
	}
	set, err := strconv.ParseBool(c.QueryParam(name))
	if err != nil {
		return false, &app.InvalidError{Field: name, Message: name + " must be true or false"}
	}
	return set, nil
}

// onlyParameters refuses any other query parameter, for calls where ignoring a typing error would do harm.
func onlyParameters(c echo.Context, names ...string) error {
	for name := range c.QueryParams() {
		if err := app.OneOf("a parameter", name, names); err != nil {
			return err
		}
	}
	return nil
}

func readPage(c echo.Context) (app.Page, error) {
	limit, limitErr := request.Number(c, "limit", defaultPageLimit, 1, maxPageLimit)
	offset, offsetErr := request.Number(c, "offset", 0, 0, math.MaxInt32)
	return app.Page{Offset: offset, Limit: limit}, cmp.Or(limitErr, offsetErr)
}

// Paging is the fields that every page of a list has.
type Paging struct {
	Total int `json:"total"`
	// Next is the address of the following page, or null on the last.
	Next *string `json:"next"`
}

func newPaging(c echo.Context, page app.Page, total int) Paging {
	if page.Limit >= total-page.Offset {
		return Paging{Total: total}
	}
	query := c.Request().URL.Query()
	query.Set("offset", strconv.Itoa(page.Offset+page.Limit))
	return Paging{Total: total, Next: new(c.Request().URL.Path + "?" + query.Encode())}
}

// convert never returns nil, which JSON would show as null.
func convert[From, To any](items []From, each func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = each(item)
	}
	return converted
}

func noContent(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

func setLocation(c echo.Context, collection string, id int64) {
	c.Response().Header().Set("Location", fmt.Sprintf("/api/v1/%s/%d", collection, id))
}

func offerDownload(c echo.Context, title, extension string) {
	respond.Attach(c, export.FileStem(title)+"."+extension)
}
