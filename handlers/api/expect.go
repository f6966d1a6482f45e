package api

import (
	"encoding/json"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
)

// readExpect reads the "expect" of a request as a change. Null clears a field, or all of them in place of the object.
func readExpect(data json.RawMessage) (feed.ExpectText, error) {
	var given map[string]json.RawMessage
	switch {
	case data == nil:
		return nil, nil
	case json.Unmarshal(data, &given) != nil:
		return nil, &app.InvalidError{Field: "expect", Message: "expect must be an object or null"}
	case given == nil:
		return feed.Expect{}.Text(), nil
	}
	change := feed.ExpectText{}
	for name, value := range given {
		var list []string
		if text, ok := scalarText(value); ok {
			change[name] = text
		} else if feed.IsListField(name) && json.Unmarshal(value, &list) == nil {
			change[name] = feed.JoinList(list)
		} else {
			return nil, &app.InvalidError{
				Field: "expect." + name, Message: "give a string, a number or null, or for skip and columns a list of strings",
			}
		}
	}
	return change, nil
}

// scalarText is the text of a JSON string or number, and "" for null.
func scalarText(value json.RawMessage) (text string, ok bool) {
	if json.Unmarshal(value, &text) == nil {
		return text, true
	}
	var number json.Number
	err := json.Unmarshal(value, &number)
	return number.String(), err == nil
}

// expectNotes is the note, if any, that goes with an answer that has saved a source.
func expectNotes(source app.Source) []string {
	if note := source.ExpectNote(); note != "" {
		return []string{note}
	}
	return nil
}

func (h handler) setExpectations(c echo.Context) error {
	var body struct {
		IDs    []int64         `json:"ids"`
		Expect json.RawMessage `json:"expect"`
		Watch  *bool           `json:"watch"`
	}
	if err := readJSON(c, &body); err != nil {
		return err
	}
	if body.IDs == nil || body.Expect == nil {
		return respond.Errorf(http.StatusBadRequest, "give the ids of the sources, and in expect the fields to change")
	}
	if body.Watch != nil && !*body.Watch {
		return &app.InvalidError{Field: "watch", Message: "this call only starts watches; leave watch out to keep them as they are"}
	}
	fields, err := readExpect(body.Expect)
	if err != nil {
		return err
	}
	change := app.ExpectChange{Fields: fields, Watch: body.Watch != nil}
	outcome, err := h.app.SetExpectations(c.Request().Context(), request.Actor(c), body.IDs, change)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, map[string]int{"changed": outcome.Changed, "unwatched": outcome.Unwatched})
}
