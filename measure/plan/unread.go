package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Unread is a place in a schema file that may hold a table or a key which the plan lacks.
type Unread struct {
	File string `json:"file,omitempty"`
	// Line is 0 if it is about the whole file.
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
	// Includes is the file that is missing, if that is the cause.
	Includes string `json:"includes,omitempty"`
}

// Place is the file and the line.
func (u Unread) Place() string {
	if u.Line == 0 {
		return u.File
	}
	return fmt.Sprintf("%s:%d", u.File, u.Line)
}

func (u Unread) String() string { return u.Place() + ": " + u.Text }

// stillUnread leaves out the included files that were given as schema files.
func (s *Schema) stillUnread() []Unread {
	base := func(name string) string {
		return strings.TrimSuffix(path.Base(strings.ReplaceAll(strings.ToLower(name), `\`, "/")), ".sql")
	}
	given := map[string]bool{}
	for _, name := range s.Files {
		given[base(name)] = true
	}
	return slices.DeleteFunc(append([]Unread{}, s.Unread...), func(u Unread) bool { return u.Includes != "" && given[base(u.Includes)] })
}

// lineCounter gives the lines of offsets that come in order.
type lineCounter struct {
	text         string
	offset, line int
}

func (c *lineCounter) at(offset int) int {
	if offset < c.offset {
		c.line -= strings.Count(c.text[offset:c.offset], "\n")
	} else {
		c.line += strings.Count(c.text[c.offset:offset], "\n")
	}
	c.offset = offset
	return c.line
}
