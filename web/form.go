package web

import (
	"encoding/hex"
	"net/url"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// Form holds the submitted values and the validation error of a form that is shown again.
// The zero Form is for a form that has not been submitted.
type Form struct {
	Values  url.Values
	Invalid app.InvalidError
}

// Value is what the user submitted for a field, or else the stored value.
func (f Form) Value(field, stored string) string {
	if f.Values.Has(field) {
		return f.Values.Get(field)
	}
	return stored
}

// ErrorIn is the validation message for a field, or "" if the field is valid.
func (f Form) ErrorIn(field string) string {
	if f.Invalid.Field != field {
		return ""
	}
	return wording.Sentence(f.Invalid.Message)
}

// VersionField is the hidden field in which an edit form carries the version of what it showed.
const VersionField = "version"

// Outdated reports whether the form was refused because its subject changed while it was open.
func (f Form) Outdated() bool { return f.Invalid.Field == VersionField }

// BaseVersion is the version that saving the form may replace. An outdated form takes the stored version,
// so that Save anyway succeeds.
func (f Form) BaseVersion(stored string) string {
	if f.Outdated() {
		return stored
	}
	return f.Value(VersionField, stored)
}

// SelectOption is one entry of a select list.
type SelectOption struct{ Value, Label string }

// GroupOptions lists the groups for a select, after an entry labelled all that chooses every source.
// The chosen group is listed even if it has no sources.
func GroupOptions(groups []app.Group, chosen, all string) []SelectOption {
	options := []SelectOption{{Value: "", Label: all}}
	for _, group := range groups {
		if group.Name != "" {
			options = append(options, SelectOption{Value: group.Name, Label: group.Name + " (" + wording.Number(group.Sources) + ")"})
		}
		if group.Name == chosen {
			chosen = ""
		}
	}
	if chosen != "" {
		options = append(options, SelectOption{Value: chosen, Label: chosen})
	}
	return options
}

// hexID encodes text for use in an element's id, by which a live update recognises the selected option.
func hexID(text string) string { return hex.EncodeToString([]byte(text)) }
