package web

import "github.com/weighbridge/weighbridge/measure/app"

// SourceForm adds a source, or edits one if Source has an ID.
type SourceForm struct {
	Source app.Source
	// Landing is the source's policy as it was typed.
	Landing map[string]string
	// Dirs are the served folders.
	Dirs   []string
	Groups []app.Group
	Form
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
	return SourceURL(f.Source.ID)
}
