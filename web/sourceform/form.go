// Package sourceform renders the pages that add and edit sources: the form, the folder browser, bulk add,
// YAML import and upload, with their previews.
package sourceform

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/web"
)

// SourceForm is the data of the form that adds a source, or edits one if Source has an ID.
type SourceForm struct {
	Source app.Source
	// Landing holds the text of each landing setting's field, by the field's name.
	Landing map[string]string
	// Expect holds the text of each expectation's field.
	Expect feed.ExpectText
	// Dirs are the served folders.
	Dirs   []string
	Groups []app.Group
	// Overwrites is set if the source changed while the form was open, and says what saving the form would do.
	Overwrites string
	web.Form
}

// Title is the page's title, which differs for adding and editing.
func (f SourceForm) Title() string {
	if f.Source.ID == 0 {
		return "Add a source"
	}
	return "Edit source"
}

func (f SourceForm) action() string {
	if f.Source.ID == 0 {
		return "/sources"
	}
	return web.SourceURL(f.Source.ID)
}

// choicesIncluding lists a setting's choices plus its stored value, which the API may have accepted in another
// spelling. Without that option, saving the form would lose the value.
func choicesIncluding(setting dialect.Setting, value string) []string {
	if value == "" || slices.Contains(setting.Choices, value) {
		return setting.Choices
	}
	return append(slices.Clone(setting.Choices), value)
}
