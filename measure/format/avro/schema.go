package avro

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
	"github.com/weighbridge/weighbridge/measure/weight"
)

// maxSchemaBytes bounds a schema that is parsed, which takes many times its size in memory.
const maxSchemaBytes = 4 << 20

var errNotSchema = errors.New("is not a valid one")

// schema is never changed once it has been read, since files share it.
type schema struct {
	text string
	// root is nil if err says why the text could not be read.
	root *dataType
	err  error
	// fields are those of the root if it is a record, and otherwise one that stands for the root itself.
	fields  []recordField
	columns []weight.Column
	names   []string
}

// dataType is a node of a schema. A record may contain itself.
type dataType struct {
	// kind is a primitive's name, or record, enum, array, map, fixed or union.
	kind, logical string
	fields        []recordField
	// members are a union's branches, or the one type that an array or a map holds.
	members []*dataType
	symbols []any
	// size is for fixed, and precision and scale for a decimal.
	size, precision, scale int64
	// label is the type as a column shows it. While a record's fields are being read, it is the record's name.
	label string
}

type recordField struct {
	name string
	*dataType
}

// lastSchema saves the time and the memory of a schema for each of a folder's files, which mostly have the same one.
var lastSchema atomic.Pointer[schema]

func schemaOf(text []byte) *schema {
	if len(text) > maxSchemaBytes {
		return &schema{err: fmt.Errorf("has more than %d MiB", maxSchemaBytes>>20)}
	}
	s := lastSchema.Load()
	if s == nil || s.text != string(text) {
		s = parseSchema(string(text))
		lastSchema.Store(s)
	}
	return s
}

func parseSchema(text string) *schema {
	var tree any
	err := json.Unmarshal([]byte(text), &tree)
	if err != nil {
		// Python writes a default that is not a finite number as a bare word.
		finite := regexp.MustCompile(`("default":\s*)(NaN|-?Infinity)`).ReplaceAllString(text, "${1}0")
		err = json.Unmarshal([]byte(finite), &tree)
	}
	if err != nil {
		return &schema{text: text, err: errors.New("is not valid JSON")}
	}
	root, err := namedTypes{}.parse(tree, "", 0)
	if err != nil {
		return &schema{text: text, err: err}
	}
	s := &schema{text: text, root: root, fields: root.fields}
	if root.kind != "record" {
		s.fields = []recordField{{"value", root}}
	}
	for _, f := range s.fields {
		s.columns = append(s.columns, weight.Column{Name: f.name, Type: f.label})
		s.names = append(s.names, f.name)
	}
	return s
}

// namedTypes has the types that have been defined so far, by their namespaces and names.
type namedTypes map[[2]string]*dataType

// qualify splits a name that has its own namespace, and gives any other the one around it.
func qualify(name, namespace string) [2]string {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return [2]string{namespace, name}
	}
	return [2]string{name[:dot], name[dot+1:]}
}

func (n namedTypes) parse(tree any, namespace string, depth int) (*dataType, error) {
	if depth > typed.MaxDepth {
		return nil, fmt.Errorf("has more than %d levels", typed.MaxDepth)
	}
	switch node := tree.(type) {
	case string:
		return n.find(node, namespace)
	case []any:
		return n.parseUnion(node, namespace, depth)
	case map[string]any:
		return n.parseObject(node, namespace, depth)
	default:
		return nil, errNotSchema
	}
}

func (n namedTypes) find(name, namespace string) (*dataType, error) {
	switch name {
	case "null", "boolean", "int", "long", "float", "double", "bytes", "string":
		return &dataType{kind: name, label: name}, nil
	}
	found := cmp.Or(n[qualify(name, namespace)], n[qualify(name, "")])
	if found == nil {
		return nil, errNotSchema
	}
	return found, nil
}

// parseUnion labels a type that may be null as the type itself, as databases do.
func (n namedTypes) parseUnion(branches []any, namespace string, depth int) (*dataType, error) {
	t := &dataType{kind: "union"}
	var labels []string
	for _, branch := range branches {
		member, err := n.parse(branch, namespace, depth+1)
		if err != nil {
			return nil, err
		}
		t.members = append(t.members, member)
		if member.kind != "null" {
			labels = append(labels, member.label)
		}
	}
	t.label = typed.Compose("union", len(labels), func(i int) string { return labels[i] })
	if len(labels) == 1 {
		t.label = labels[0]
	}
	return t, nil
}

func (n namedTypes) parseObject(node map[string]any, namespace string, depth int) (*dataType, error) {
	text := func(key string) string {
		value, _ := node[key].(string)
		return value
	}
	number := func(key string) int64 {
		value, _ := node[key].(float64)
		return int64(value)
	}
	t := &dataType{kind: text("type"), logical: text("logicalType"), size: number("size"), precision: number("precision"), scale: number("scale")}
	if _, isGiven := node["namespace"].(string); isGiven {
		namespace = text("namespace")
	}
	name := qualify(text("name"), namespace)
	const maxNameBytes = 1 << 10
	if len(name[0])+len(name[1])+len(t.logical) > maxNameBytes {
		return nil, errNotSchema
	}
	switch t.kind {
	case "record", "error":
		t.kind, t.label, n[name] = "record", name[1], t
		fields, _ := node["fields"].([]any)
		return t, n.parseFields(t, fields, name[0], depth)
	case "enum":
		t.label, n[name] = "enum", t
		t.symbols, _ = node["symbols"].([]any)
	case "fixed":
		t.label, n[name] = fmt.Sprintf("fixed(%d)", t.size), t
	case "array", "map":
		key := map[string]string{"array": "items", "map": "values"}[t.kind]
		member, err := n.parse(node[key], namespace, depth+1)
		if err != nil {
			return nil, err
		}
		t.members, t.label = []*dataType{member}, typed.Compose(t.kind, 1, func(int) string { return member.label })
	default:
		inner, err := n.parse(node["type"], namespace, depth+1)
		if err != nil || inner.kind != t.kind {
			return inner, err
		}
	}
	t.label = cmp.Or(t.logical, t.label, t.kind)
	if t.logical == "decimal" {
		t.label = fmt.Sprintf("decimal(%d, %d)", t.precision, t.scale)
	}
	return t, nil
}

func (n namedTypes) parseFields(record *dataType, fields []any, namespace string, depth int) error {
	for _, tree := range fields {
		node, _ := tree.(map[string]any)
		name, _ := node["name"].(string)
		t, err := n.parse(node["type"], namespace, depth+1)
		if err != nil {
			return err
		}
		record.fields = append(record.fields, recordField{name, t})
	}
	record.label = typed.Compose("record", len(fields), func(i int) string { return record.fields[i].name + ": " + record.fields[i].label })
	return nil
}
