package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// field reads and writes one key of a source in a native list. Its text is "" when the value is the default.
type field struct {
	key   string
	text  string
	parse func(text string) error
	clear func()
	// unquoted is set for numbers, booleans and times, which are written without YAML's quotes.
	unquoted bool
}

func textField(key string, value *string) field {
	return field{
		key: key, text: *value,
		parse: func(text string) error { *value = text; return nil },
		clear: func() { *value = "" },
	}
}

func typedField[T comparable](key string, value *T, format func(T) string, parse func(string) (T, error)) field {
	f := field{
		key: key, unquoted: true,
		parse: func(text string) (err error) { *value, err = parse(text); return err },
		clear: func() { *value = *new(T) },
	}
	if *value != *new(T) {
		f.text = format(*value)
	}
	return f
}

// fields lists the keys of a source in a native list. They are spelled like the command line's flags.
func (s *Source) fields() []field {
	l := &s.Landing
	fields := []field{
		textField("name", &s.Name), textField("path", &s.Path), textField("group", &s.Group),
		typedField("newest", &s.Newest, strconv.FormatBool, parseBool),
		typedField("watch", &s.Watch, strconv.FormatBool, parseBool),
	}
	for _, setting := range dialect.AllSettings {
		fields = append(fields, textField(setting.Name, setting.Value(&s.Format)))
	}
	return append(fields,
		typedField("quiet-for", &l.QuietFor, time.Duration.String, landing.ParsePeriod),
		textField("marker", &l.Marker), textField("checksums", &l.Checksums),
		typedField("newer-than", &l.NewerThan, func(t time.Time) string { return t.Format(time.RFC3339Nano) }, landing.ParseTime),
		typedField("max-age", &l.MaxAge, time.Duration.String, landing.ParsePeriod),
		typedField("expect-files", &l.ExpectFiles, strconv.Itoa, parseNumber[int]),
		typedField("expect-records", &l.ExpectRecords, func(n *int64) string { return strconv.FormatInt(*n, 10) },
			func(text string) (*int64, error) { n, err := parseNumber[int64](text); return &n, err }),
	)
}

// relaxedFieldKeys holds the relaxed key of each of [Source.fields], in the same order.
var relaxedFieldKeys = sync.OnceValue(func() (keys []string) {
	for _, f := range new(Source).fields() {
		keys = append(keys, relaxedKey(f.key))
	}
	return keys
})

func parseBool(text string) (bool, error) {
	var yes bool
	if yaml.Unmarshal([]byte(strings.ToLower(text)), &yes) != nil {
		return false, errors.New("give true or false")
	}
	return yes, nil
}

func parseNumber[T int | int64](text string) (T, error) {
	n, err := strconv.ParseInt(strings.NewReplacer(",", "", "_", "").Replace(text), 10, 64)
	if err != nil {
		return 0, errors.New("give a whole number")
	}
	return T(n), nil
}

func isNative(document *yaml.Node) bool {
	list := findValue(mapEntries(document), "sources")
	return list != nil && list.Kind == yaml.SequenceNode &&
		(len(list.Content) == 0 || findValue(mapEntries(list.Content[0]), "filename") == nil)
}

func parseNative(documents []*yaml.Node) (sources []Source, err error) {
	lineOf := map[string]int{}
	for _, document := range documents {
		for _, entry := range findValue(mapEntries(document), "sources").Content {
			s, err := parseEntry(entry)
			if err != nil {
				return nil, err
			}
			if line, taken := lineOf[NameKey(s.Name)]; taken {
				return nil, fmt.Errorf("line %d: the name %q is already used on line %d", entry.Line, s.Name, line)
			}
			lineOf[NameKey(s.Name)] = entry.Line
			sources = append(sources, s)
		}
	}
	return sources, nil
}

func parseEntry(entry *yaml.Node) (Source, error) {
	s := Source{Path: scalarText(resolveAlias(entry))}
	fields := s.fields()
	given := make([]bool, len(fields))
	// Backwards, so that an entry's own keys override those that it merges in.
	for _, p := range slices.Backward(mapEntries(entry)) {
		if relaxedKey(p.key) == expectKey {
			s.Cleared = nil
			if err := s.parseExpect(p.value); err != nil {
				return s, err
			}
			continue
		}
		i := slices.Index(relaxedFieldKeys(), relaxedKey(p.key))
		var err error
		text := scalarText(p.value)
		switch {
		case i < 0 && expectFieldOf(p.key) != "":
			err = errors.New("this key belongs under expect")
		case i < 0:
			err = errors.New("a source has no such key")
		case p.value.Kind != yaml.ScalarNode:
			err = errors.New("give one value, in quotes if it has braces or brackets")
		case text != "":
			err = fields[i].parse(text)
			given[i] = true
		}
		if err != nil {
			return s, fmt.Errorf("line %d: %s: %w", p.value.Line, p.key, err)
		}
	}
	for i, f := range s.fields() {
		if given[i] && f.text == "" {
			s.Cleared = append(s.Cleared, f.key)
		}
	}
	if s.Path == "" {
		return s, fmt.Errorf("line %d: the source has no path", entry.Line)
	}
	if err := cmp.Or(s.Format.Validate(), s.Landing.Validate()); err != nil {
		return s, fmt.Errorf("line %d: %w", entry.Line, err)
	}
	s.Name = cmp.Or(s.Name, feed.DefaultName(s.Path))
	return s, nil
}

// Write writes sources as a native list, and omits each key that has its default value.
func Write(w io.Writer, sources []Source) error {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, s := range sources {
		entry := &yaml.Node{Kind: yaml.MappingNode}
		for _, f := range s.fields() {
			if f.key == "watch" && feed.IsDated(s.Path) {
				f.text = strconv.FormatBool(s.Watch) // A new source with dates is watched unless its list says otherwise.
			}
			if f.text == "" {
				continue
			}
			value := plainNode(f.text)
			if !f.unquoted {
				value.SetString(f.text)
			}
			entry.Content = append(entry.Content, plainNode(f.key), value)
		}
		if !s.Expect.IsZero() {
			entry.Content = append(entry.Content, plainNode(expectKey), expectNode(s.Expect))
		}
		list.Content = append(list.Content, entry)
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(map[string]*yaml.Node{"sources": list}), encoder.Close())
}
