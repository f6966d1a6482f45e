package web

import (
	"encoding/hex"
	"net/url"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Form is what was Typed into a form that is shown again, and what is Invalid in it.
type Form struct {
	Values  url.Values
	Invalid app.InvalidError
}

func (f Form) Value(field, stored string) string {
	if f.Values.Has(field) {
		return f.Values.Get(field)
	}
	return stored
}

func (f Form) ErrorIn(field string) string {
	if f.Invalid.Field != field {
		return ""
	}
	return wording.Sentence(f.Invalid.Message)
}

type Option struct{ Value, Label string }

func GroupOptions(groups []app.Group, chosen, all string) []Option {
	choices := []Option{{Value: "", Label: all}}
	for _, group := range groups {
		if group.Name != "" {
			choices = append(choices, Option{Value: group.Name, Label: group.Name + " (" + wording.Number(group.Sources) + ")"})
		}
		if group.Name == chosen {
			chosen = ""
		}
	}
	if chosen != "" {
		choices = append(choices, Option{Value: chosen, Label: chosen})
	}
	return choices
}

// hexOf makes any text fit for an element's id, by which a live update keeps the chosen option.
func hexOf(text string) string { return hex.EncodeToString([]byte(text)) }
