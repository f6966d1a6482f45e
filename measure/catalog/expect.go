package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/weighbridge/weighbridge/measure/feed"
)

// expectKey holds a source's expectations. In [Source.Cleared], one of them is "expect.due".
const expectKey = "expect"

// expectKeyOf spells a field of [feed.Expect] like the list's other keys.
func expectKeyOf(name string) string { return strings.ReplaceAll(name, "_", "-") }

// expectFieldOf is the field of [feed.Expect] that a key names, or "".
func expectFieldOf(key string) string {
	for _, name := range feed.ExpectFields {
		if relaxedKey(name) == relaxedKey(key) {
			return name
		}
	}
	return ""
}

// parseExpect sets the source's expectations. A key with no value clears its field, and so does expect itself.
func (s *Source) parseExpect(node *yaml.Node) (err error) {
	given := feed.ExpectText{}
	lines := map[string]int{}
	if node.Tag == "!!null" {
		given = feed.Expect{}.Text()
	} else if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: expect: give keys under it, such as due and min-records", node.Line)
	}
	for _, p := range slices.Backward(mapEntries(node)) {
		name := cmp.Or(expectFieldOf(p.key), p.key)
		lines[name] = p.value.Line
		given[name], err = expectValue(name, p.value)
		if err != nil {
			return fmt.Errorf("line %d: expect: %s: %w", p.value.Line, p.key, err)
		}
	}
	s.Expect, err = feed.Expect{}.With(given)
	if invalid, ok := errors.AsType[*feed.FieldError](err); ok {
		return fmt.Errorf("line %d: expect: %s: %w", lines[invalid.Field], expectKeyOf(invalid.Field), invalid.Err)
	}
	text := s.Expect.Text()
	for _, name := range feed.ExpectFields {
		if _, isGiven := given[name]; isGiven && text[name] == "" {
			s.Cleared = append(s.Cleared, expectKey+"."+name)
		}
	}
	return err
}

func expectValue(name string, node *yaml.Node) (string, error) {
	if node.Kind == yaml.ScalarNode {
		return scalarText(node), nil
	}
	if node.Kind != yaml.SequenceNode || !feed.IsListField(name) {
		return "", errors.New("give one value")
	}
	items := make([]string, len(node.Content))
	for i, item := range node.Content {
		item = resolveAlias(item)
		if item.Kind != yaml.ScalarNode {
			return "", errors.New("give a list of plain values")
		}
		items[i] = item.Value // A column may be called null.
	}
	return feed.JoinList(items), nil
}

// mergeExpect returns old with each expectation that entry gives or clears.
func mergeExpect(old feed.Expect, entry Source) (feed.Expect, error) {
	change := entry.Expect.Text()
	for name, text := range change {
		if text == "" && !slices.Contains(entry.Cleared, expectKey+"."+name) {
			delete(change, name)
		}
	}
	return old.With(change)
}

func expectChanges(before, after feed.Expect) (phrases []string) {
	was, is := before.Text(), after.Text()
	for _, name := range feed.ExpectFields {
		if was[name] != is[name] {
			phrases = append(phrases, describeChange(field{key: expectKeyOf(name), text: is[name]}, was[name]))
		}
	}
	return phrases
}

func expectNode(e feed.Expect) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	text := e.Text()
	lists := map[string][]string{"skip": e.Skip, "columns": e.Columns}
	for _, name := range feed.ExpectFields {
		if text[name] == "" {
			continue
		}
		value := plainNode(text[name])
		if name == "due" {
			value.Style = yaml.DoubleQuotedStyle
		} else if feed.IsListField(name) {
			value = &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
			for _, item := range lists[name] {
				value.Content = append(value.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: item})
			}
		}
		mapping.Content = append(mapping.Content, plainNode(expectKeyOf(name)), value)
	}
	return mapping
}

func plainNode(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }
