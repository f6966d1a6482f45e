package mysql

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// readOptionFile adds the options that ~/.my.cnf has for clients, if there is such a file.
func (s settings) readOptionFile() error {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil //nolint:nilerr // A service may have no home, and so no option file.
	}
	name := filepath.Join(home, ".my.cnf")
	if _, err := os.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return s.readOptions(name, 0)
}

func (s settings) readOptions(name string, depth int) error {
	const maxDepth = 10
	if depth > maxDepth {
		return fmt.Errorf("%s: option files include each other", name)
	}
	text, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	forClients := false
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		line = strings.TrimSpace(withoutComment(line))
		switch {
		case line == "" || line[0] == ';':
		case line[0] == '!':
			for _, included := range includedFiles(line) {
				if err := s.readOptions(included, depth+1); err != nil {
					return err
				}
			}
		case line[0] == '[':
			group := optionName(strings.Trim(line, "[]"))
			forClients = slices.Contains([]string{"client", "client-server", "client-mariadb", "mysql", "mariadb-client"}, group)
		case forClients:
			option, value, hasValue := strings.Cut(line, "=")
			option = strings.TrimPrefix(optionName(option), "loose-")
			if hasValue {
				s[option] = optionValue(value)
			} else if strings.HasPrefix(option, "ssl") {
				s[option] = "on"
			}
		}
	}
	return nil
}

func includedFiles(directive string) []string {
	if folder, ok := strings.CutPrefix(directive, "!includedir"); ok {
		names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(folder), "*.cnf"))
		return names
	}
	if name, ok := strings.CutPrefix(directive, "!include"); ok {
		return []string{strings.TrimSpace(name)}
	}
	return nil
}

// withoutComment cuts a line at a # that is outside quotes.
func withoutComment(line string) string {
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && c == '#':
			return line[:i]
		}
	}
	return line
}

func optionValue(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		text = text[1 : len(text)-1]
	}
	return strings.NewReplacer(`\b`, "\b", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\s`, " ", `\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(text)
}
