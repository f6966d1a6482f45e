package handlers

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/measure/app"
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

func readBody(c echo.Context) ([]byte, error) {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return nil, unreadableBody("body", err)
	}
	return body, nil
}

// readJSON leaves alone what the body does not mention; no body mentions nothing. An unknown field
// is refused, because a mistyped setting that was ignored would give a wrong count.
func readJSON(c echo.Context, into any) error {
	body, err := readBody(c)
	if err != nil {
		return err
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
		return &app.InvalidError{Field: mismatch.Field, Message: fmt.Sprintf("%s cannot be a JSON %s", mismatch.Field, mismatch.Value)}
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

func queryNumber(c echo.Context, name string, fallback, least, most int) (int, error) {
	text := c.QueryParam(name)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, &app.InvalidError{Field: name, Message: fmt.Sprintf("%s must be a number from %d to %d", name, least, most)}
	}
	return n, nil
}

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

func oneOf(field, value string, choices []string) error {
	if value == "" || slices.Contains(choices, value) {
		return nil
	}
	return &app.InvalidError{Field: field, Message: field + " must be one of " + strings.Join(choices, ", ")}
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
