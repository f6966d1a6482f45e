package tidy

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/storage"
)

// FindInvisible names the first character that a reader cannot see, or tell from a plain space, and says where
// it is. It is "" if text has none.
func FindInvisible(text string) string {
	var previous rune
	for i, r := range text {
		if isStray(previous, r) || r != ' ' && unicode.IsSpace(r) {
			place := "at its start"
			if i > 0 {
				place = fmt.Sprintf("after %q", filepath.Base(text[:i]))
			}
			return fmt.Sprintf("the invisible character %U %s", r, place)
		}
		previous = r
	}
	return ""
}

// withHint adds to the error of an absent location what in its spelling is the likely cause.
func withHint(err error, location string) error {
	cause, isNamed := errors.AsType[*storage.Error](err)
	hint := spellingHint(location)
	if !isNamed || hint == "" {
		return err
	}
	return storage.Errorf(cause.Status, "%s (%s)", cause.Message, hint)
}

// meansDate matches the ways in which other tools mark the date in a path.
var meansDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)yyyy|yymm|mmyy|%y.?%[mbj]|%[mb].?%y|[{<]\s*(ds|ds_nodash|dt|day|today)\s*[}>]|<date>|\$date`)
})

func spellingHint(location string) string {
	invisible := FindInvisible(location)
	hasDrive := len(location) > 2 && (location[1:3] == `:\` || location[1:3] == ":/")
	switch {
	case invisible != "":
		return "it has " + invisible
	case meansDate().MatchString(location) && !strings.Contains(strings.ToLower(location), "{date"):
		return "for a date that changes, write {date}, or spell it out as in {date:YYYYMMDD}"
	case filepath.Separator == '\\':
		return ""
	case hasDrive || strings.HasPrefix(location, `\\`):
		return "it is a Windows path, and this system is not Windows"
	case strings.Contains(location, `\`):
		return "it has a backslash, and folders here are separated by /"
	default:
		return ""
	}
}
