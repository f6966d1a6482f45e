package sourceform

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/web"
)

// SourceForm adds a source, or edits one if Source has an ID.
type SourceForm struct {
	Source app.Source
	// Landing is the source's policy as it was typed.
	Landing map[string]string
	// Dirs are the served folders.
	Dirs   []string
	Groups []app.Group
	web.Form
}

// Title says what the form is for.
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

// choicesWith adds a value that the API accepted in another spelling, so that saving the form keeps it.
func choicesWith(setting dialect.Setting, value string) []string {
	if value == "" || slices.Contains(setting.Choices, value) {
		return setting.Choices
	}
	return append(slices.Clone(setting.Choices), value)
}
