package parquet

import (
	"bytes"
	"strings"
	"sync/atomic"

	"github.com/weighbridge/weighbridge/measure/format/internal/typed"
	"github.com/weighbridge/weighbridge/measure/storage"
	"github.com/weighbridge/weighbridge/measure/weight"
)

const (
	maxSchemaFields = 1 << 18
	maxSchemaBytes  = 16 << 20
	// maxSharedSchemaBytes bounds what lastSchema keeps in memory.
	maxSharedSchemaBytes = 256 << 10
)

var errSchemaTooLarge = storage.Errorf(storage.StatusTooLarge,
	"has a Parquet schema of more than %d fields, %d levels or %d MiB", maxSchemaFields, typed.MaxDepth, maxSchemaBytes>>20)

// The repetitions of a field.
const (
	required = iota
	optional
	repeated
)

// field is a node of the schema's tree. Only the leaves are stored, each as a chunk in every row group.
type field struct {
	name       string
	repetition int64
	children   []*field
	fieldType
	// definitionLevel counts the fields from the root to here that may be absent, and repetitionLevel those that repeat.
	definitionLevel, repetitionLevel uint64
	// The leaves at or below this field are those from firstLeaf up to endLeaf.
	firstLeaf, endLeaf int
}

// schema is never changed once it has been read, since files share it.
type schema struct {
	root   *field
	leaves []*field
	// columns are the children of the root, with no sizes. columnOf gives the index of the one that holds each leaf.
	columns  []weight.Column
	names    []string
	columnOf []int
	// encoded is the schema as the footer has it.
	encoded []byte
}

// lastSchema saves the time and the memory of a schema for each of a folder's files, which mostly have the same one.
var lastSchema atomic.Pointer[schema]

func readSchema(t *thrift) (*schema, error) {
	t.expect(thriftList)
	start := t.at
	last := lastSchema.Load()
	if last != nil && bytes.HasPrefix(t.data[start:], last.encoded) {
		t.at += len(last.encoded)
		return last, nil
	}
	n, kind := t.listHeader()
	if n > maxSchemaFields {
		return nil, errSchemaTooLarge
	}
	r := schemaReader{thrift: t, schema: new(schema), left: n}
	root, err := r.read(nil, 0)
	if err != nil {
		return nil, err
	}
	if kind != thriftStruct || r.left != 0 {
		return nil, errDamagedFooter
	}
	if t.at-start > maxSchemaBytes {
		return nil, errSchemaTooLarge
	}
	s := r.schema
	s.root = root
	for i, f := range root.children {
		s.columns = append(s.columns, weight.Column{Name: f.name, Type: f.typeName()})
		s.names = append(s.names, f.name)
		for range f.endLeaf - f.firstLeaf {
			s.columnOf = append(s.columnOf, i)
		}
	}
	if t.at-start <= maxSharedSchemaBytes {
		s.encoded = bytes.Clone(t.data[start:t.at])
		lastSchema.Store(s)
	}
	return s, nil
}

// schemaReader builds the tree from the footer's list, in which each field comes before its children.
type schemaReader struct {
	thrift *thrift
	schema *schema
	left   int
}

func (r *schemaReader) read(parent *field, depth int) (*field, error) {
	if depth > typed.MaxDepth {
		return nil, errSchemaTooLarge
	}
	f, children := readField(r.thrift)
	r.left--
	if r.thrift.failed || children < 0 || children > int64(r.left) {
		return nil, errDamagedFooter
	}
	if parent != nil {
		f.definitionLevel, f.repetitionLevel = parent.definitionLevel, parent.repetitionLevel
		if f.repetition != required {
			f.definitionLevel++
		}
		if f.repetition == repeated {
			f.repetitionLevel++
		}
	}
	f.firstLeaf = len(r.schema.leaves)
	if parent != nil && children == 0 && f.physical != noType {
		r.schema.leaves = append(r.schema.leaves, f)
	}
	for range children {
		child, err := r.read(f, depth+1)
		if err != nil {
			return nil, err
		}
		f.children = append(f.children, child)
	}
	f.endLeaf = len(r.schema.leaves)
	return f, nil
}

// readField reads a SchemaElement.
func readField(t *thrift) (f *field, children int64) {
	f = &field{fieldType: fieldType{physical: noType}}
	t.kind = thriftStruct
	for id := range t.fields() {
		switch id {
		case 1:
			f.physical = t.int()
		case 2:
			f.length = t.int()
		case 3:
			f.repetition = t.int()
		case 4:
			f.name = strings.ToValidUTF8(string(t.bytes()), "\uFFFD")
		case 5:
			children = t.int()
		case 6:
			f.setConvertedType(t.int())
		case 7:
			f.scale = t.int()
		case 8:
			f.precision = t.int()
		case 10:
			f.readLogicalType(t)
		}
	}
	return f, children
}

func (f *field) isLeaf() bool { return len(f.children) == 0 && f.physical != noType }

// entries is the repeated child of a list or a map, and is nil for any other field.
func (f *field) entries() *field {
	if (f.logical == "list" || f.logical == "map") && len(f.children) == 1 && f.children[0].repetition == repeated {
		return f.children[0]
	}
	return nil
}

func (f *field) isMap() bool {
	return f.logical == "map" && f.entries() != nil && len(f.entries().children) == 2
}

// wrapsElements reports whether each of the entries is only a wrapper around one element. In the lists
// of old writers, the entries are the elements themselves.
func (f *field) wrapsElements() bool {
	entries := f.entries()
	return len(entries.children) == 1 && entries.children[0].repetition != repeated &&
		entries.name != "array" && entries.name != f.name+"_tuple"
}

func (f *field) typeName() string {
	if f.repetition == repeated {
		return typed.Compose("list", 1, func(int) string { return f.valueTypeName() })
	}
	return f.valueTypeName()
}

// valueTypeName is the type of one value, whether or not the field repeats.
func (f *field) valueTypeName() string {
	entries := f.entries()
	switch {
	case f.isLeaf():
		return f.leafTypeName()
	case entries == nil:
		return typed.Compose("struct", len(f.children), func(i int) string { return f.children[i].name + ": " + f.children[i].typeName() })
	case f.isMap():
		return typed.Compose("map", 2, func(i int) string { return entries.children[i].typeName() })
	case f.wrapsElements():
		return typed.Compose("list", 1, func(int) string { return entries.children[0].typeName() })
	default:
		return entries.typeName()
	}
}
