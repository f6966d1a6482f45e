package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/runs"
	"github.com/weighbridge/weighbridge/store"
)

const (
	defaultPageLimit = 100
	maxPageLimit     = 1000
)

// parseID gives 0, which nothing has, for anything but a number.
func parseID(text string) int64 {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0
	}
	return id
}

func pathID(c echo.Context) int64 { return parseID(c.Param("id")) }

func readForm(c echo.Context) (url.Values, error) {
	form, err := c.FormParams()
	if err != nil {
		return nil, unreadableBody("form", err)
	}
	return form, nil
}

// readJSON leaves alone what the body does not mention; no body mentions nothing. An unknown field
// is refused, because a mistyped setting that was ignored would give a wrong count.
func readJSON(c echo.Context, into any) error {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return unreadableBody("body", err)
	}
	if len(bytes.TrimSpace(body)) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return refusal(http.StatusBadRequest, "the body must be a JSON object")
		}
		return &runs.InvalidError{Field: mismatch.Field, Message: fmt.Sprintf("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)}
	}
	if err == nil && len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		err = errors.New("more follows its first value")
	}
	if err != nil {
		return unreadableBody("JSON body", err)
	}
	return nil
}

func unreadableBody(what string, err error) error {
	if errors.As(err, new(*http.MaxBytesError)) {
		return err
	}
	if errors.Is(err, multipart.ErrMessageTooLarge) {
		return refusal(http.StatusRequestEntityTooLarge, "a form takes at most 1,000 files and fields; join the files into one")
	}
	return refusal(http.StatusBadRequest, "cannot read the %s: %s", what, strings.TrimPrefix(err.Error(), "json: "))
}

func readPage(c echo.Context) (page store.Page, err error) {
	if page.Limit, err = queryNumber(c, "limit", defaultPageLimit, 1, maxPageLimit); err != nil {
		return page, err
	}
	page.Offset, err = queryNumber(c, "offset", 0, 0, math.MaxInt32)
	return page, err
}

func queryNumber(c echo.Context, name string, fallback, least, most int) (int, error) {
	text := c.QueryParam(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, &runs.InvalidError{Field: name, Message: fmt.Sprintf("%s must be a number from %d to %d", name, least, most)}
	}
	return n, nil
}

func queryFlag(c echo.Context, name string) (bool, error) {
	if c.QueryParam(name) == "" {
		return c.QueryParams().Has(name), nil
	}
	set, err := strconv.ParseBool(c.QueryParam(name))
	if err != nil {
		return false, &runs.InvalidError{Field: name, Message: name + " must be true or false"}
	}
	return set, nil
}

func slice[T any](list []T, page store.Page) []T {
	list = list[min(page.Offset, len(list)):]
	return list[:min(page.Limit, len(list))]
}

// listing is the part that every page of a JSON list has.
type listing struct {
	Total int `json:"total"`
	// Next is the address of the following page, or null on the last.
	Next *string `json:"next"`
}

func newListing(c echo.Context, page store.Page, total int) listing {
	if page.Limit >= total-page.Offset {
		return listing{Total: total}
	}
	query := c.Request().URL.Query()
	query.Set("offset", strconv.Itoa(page.Offset+page.Limit))
	return listing{Total: total, Next: new(c.Request().URL.Path + "?" + query.Encode())}
}

func onlyParameters(c echo.Context, names ...string) error {
	for name := range c.QueryParams() {
		if err := oneOf("a parameter", name, names); err != nil {
			return err
		}
	}
	return nil
}

func noContent(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}
