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
	// Line is 0 for a problem with the whole file.
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
	// Includes names the included file that could not be read, if that is the problem.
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

// stillUnread is Unread without the missing includes that were given as schema files of their own.
func (s *Schema) stillUnread() []Unread {
	base := func(name string) string {
		return strings.TrimSuffix(path.Base(strings.ReplaceAll(strings.ToLower(name), `\`, "/")), ".sql")
	}
	given := map[string]bool{}
	for _, name := range s.Files {
		given[base(name)] = true
	}
	return slices.DeleteFunc(append([]Unread{}, s.Unread...), func(u Unread) bool {
		return u.Includes != "" && given[base(u.Includes)]
	})
}

// lineCounter turns offsets into line numbers. It is quick when each offset is near the one before.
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
