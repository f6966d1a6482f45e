package web

import (
	"net/url"

	"github.com/weighbridge/weighbridge/measure/app"
)

// Form is what was Typed into a form that is shown again, and what is Invalid in it.
type Form struct {
	Typed   url.Values
	Invalid app.InvalidError
}

func (f Form) value(field, stored string) string {
	if f.Typed.Has(field) {
		return f.Typed.Get(field)
	}
	return stored
}

func (f Form) fault(field string) string {
	if f.Invalid.Field != field {
		return ""
	}
	return sentence(f.Invalid.Message)
}
