package plan

import (
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on what is read.
const (
	// MaxSchemaBytes is the largest size of one schema file, including any data in it.
	MaxSchemaBytes = 256 << 20
	// MaxListBytes is the largest size of a list of keys, counts or recorded loads.
	MaxListBytes = 16 << 20
	// MaxTables and MaxKeys are limits for all schema files together.
	MaxTables = 100_000
	MaxKeys   = 500_000
	maxUnread = 10_000
	// MaxWorkers is the most workers that a schedule may have.
	MaxWorkers = 1024
)

type tooLargeError struct{ limit uint64 }

func (e tooLargeError) Error() string {
	return "is larger than the limit of " + humanize.IBytes(e.limit)
}

func readText(r io.Reader, limit int64) (string, error) {
	var data strings.Builder
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			if info.Size() > limit {
				return "", tooLargeError{uint64(limit)}
			}
			data.Grow(int(info.Size()))
		}
	}
	limited := &io.LimitedReader{R: r, N: limit + 1}
	if _, err := io.Copy(&data, transform.NewReader(limited, utf.BOMOverride(encoding.Nop.NewDecoder()))); err != nil {
		return "", err
	}
	if limited.N == 0 {
		return "", tooLargeError{uint64(limit)}
	}
	return data.String(), nil
}

func withLineFeeds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// normalizeName keeps only letters and digits, in lower case, so that OrderDetails matches order_details.
func normalizeName(name string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// oneOf reports whether a word is among the space-separated ASCII choices, in any letter case. It
// allocates nothing, since it runs several times for each word of a dump.
func oneOf(word, choices string) bool {
	for start := 0; word != "" && start+len(word) <= len(choices); start++ {
		if choices[start]|0x20 != word[0]|0x20 { // The first letter rules out most positions.
			continue
		}
		end := start + len(word)
		isWhole := (start == 0 || choices[start-1] == ' ') && (end == len(choices) || choices[end] == ' ')
		if isWhole && strings.EqualFold(word, choices[start:end]) && !strings.Contains(word, " ") {
			return true
		}
	}
	return false
}

func lineError(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %w", line, fmt.Errorf(format, args...))
}
