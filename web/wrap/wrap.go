// Package wrap lets long names run over several lines, so that no page has to cut one short.
package wrap

import (
	"strings"

	"github.com/a-h/templ"
)

// shortNameBytes is the length of a name that fits the narrowest column.
const shortNameBytes = 20

var afterSeparators = strings.NewReplacer("_", "_<wbr>", "/", "/<wbr>", `\`, `\<wbr>`)

// Name renders the name of a source, file or table, with a chance to break the line after each of its
// words. A browser finds only those that end in a space or a hyphen.
func Name(name string) templ.Component {
	escaped := templ.EscapeString(name)
	if len(name) > shortNameBytes {
		escaped = afterSeparators.Replace(escaped)
	}
	return templ.Raw(escaped)
}
