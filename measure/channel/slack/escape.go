package slack

import (
	"strings"
	"unicode"

	"github.com/weighbridge/weighbridge/measure/channel"
)

// gap is a zero-width space. It ends a word for the services' parsers, and shows as nothing.
const gap = "\u200b"

// escape keeps text from becoming a mention, a link or markup. Slack has escapes only for &, < and >, and shows
// Markdown's backslashes, so the other signs are parted from what follows or swapped for ones that look alike.
func escape(text string) string {
	runes := []rune(" " + channel.OneLine(text) + " ")
	var escaped strings.Builder
	for i := 1; i < len(runes)-1; i++ {
		escaped.WriteString(escapeRune(runes[i-1], runes[i], runes[i+1]))
	}
	return escaped.String()
}

func escapeRune(before, r, after rune) string {
	switch r {
	case '&':
		return "&amp;"
	case '<':
		return "&lt;"
	case '>':
		return "&gt;"
	case '*':
		return "\u2217"
	case '~':
		return "\u223c"
	case '`':
		return "\u02cb"
	case '_':
		// Inside a word, as in daily_orders, neither service takes it for emphasis.
		if !inWord(before) || !inWord(after) {
			return "\uff3f"
		}
	case '@', ']', '\\', '#': // Mattermost needs no <> for a mention, and links by [text](url).
		return string(r) + gap
	case ':', '.': // An emoji, a URL or a host's name.
		if after == '/' || unicode.IsLetter(after) {
			return string(r) + gap
		}
	}
	return string(r)
}

func inWord(r rune) bool { return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
