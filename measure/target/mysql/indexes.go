package mysql

import (
	"slices"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/target"
)

const (
	// maxKeyCharacters are the 3,072 bytes of a key in utf8mb4.
	maxKeyCharacters = 768
	// expressionBytes is taken for the value of an expression.
	expressionBytes = 16
)

// index is a B-tree of the table.
type index struct {
	ddl.Index
	// key is the fields that order the records, and fields all that a leaf has.
	key, fields layout
	doubt       doubt
}

// table is a definition as InnoDB lays it out.
type table struct {
	*target.Table
	columns   []field
	clustered index
	secondary []index
	// searches are the indexes that are no B-trees.
	searches  []ddl.Index
	uncovered []string
}

func newTable(defined *target.Table) *table {
	t := &table{Table: defined}
	t.clustered = index{key: layout{hidden(rowIDBytes)}, doubt: certain}
	for place, column := range t.Columns {
		s, _ := storageOf(column.Type)
		t.columns = append(t.columns, field{storage: s, column: place, isNullable: !column.NotNull})
	}
	indexes := withForeignKeys(t.Table)
	if place := t.clusteredPlace(indexes); place >= 0 {
		for _, key := range indexes[place].Keys {
			if key.Column >= 0 {
				t.columns[key.Column].isNullable = false
			}
		}
		t.clustered = t.newIndex(indexes[place])
		indexes = slices.Delete(indexes, place, place+1)
	}
	stored := slices.DeleteFunc(slices.Clone(t.columns), func(f field) bool { return t.Columns[f.column].Fill == ddl.FillVirtual })
	t.clustered.fields = t.clustered.key.with(hidden(systemBytes)).with(stored...)
	for _, defined := range indexes {
		if !isBTree(defined) {
			t.searches = append(t.searches, defined)
			continue
		}
		secondary := t.newIndex(defined)
		secondary.fields = secondary.key.with(t.clustered.key...)
		t.secondary = append(t.secondary, secondary)
	}
	return t
}

// InnoDB makes a B-tree of a hash index, and a B-tree is what would take the place of a BRIN.
func isBTree(i ddl.Index) bool { return i.Method == "" || i.Method == "hash" || i.Method == "brin" }

func isWholeColumn(key ddl.Key) bool { return key.Column >= 0 && key.Function == "" && key.Prefix == 0 }

// withForeignKeys adds the index that InnoDB makes for each foreign key whose columns start no other.
func withForeignKeys(t *target.Table) []ddl.Index {
	indexes := slices.Clone(t.Indexes)
	for _, foreign := range t.ForeignKeys {
		serves := func(i ddl.Index) bool {
			leading := i.Keys[:min(len(i.Keys), len(foreign.Columns))]
			return isBTree(i) && slices.EqualFunc(leading, foreign.Columns, func(key ddl.Key, column int) bool {
				return key.Column == column && isWholeColumn(key)
			})
		}
		if slices.ContainsFunc(indexes, serves) {
			continue
		}
		added := ddl.Index{Name: foreign.Name.Text}
		for _, column := range foreign.Columns {
			added.Keys = append(added.Keys, ddl.Key{Column: column})
		}
		indexes = append(indexes, added)
	}
	return indexes
}

// clusteredPlace finds the index that holds the rows: the primary key, or else the first unique one with no NULLs.
func (t *table) clusteredPlace(indexes []ddl.Index) int {
	if place := slices.IndexFunc(indexes, func(i ddl.Index) bool { return i.Primary }); place >= 0 {
		return place
	}
	return slices.IndexFunc(indexes, func(i ddl.Index) bool {
		return i.Unique && i.Where == "" && !slices.ContainsFunc(i.Keys, func(key ddl.Key) bool {
			return !isWholeColumn(key) || !t.Columns[key.Column].NotNull || t.Columns[key.Column].Fill == ddl.FillVirtual
		})
	})
}

func (t *table) newIndex(defined ddl.Index) index {
	i := index{Index: defined, doubt: certain}
	differs := func(d doubt, sentence string, args ...any) {
		i.doubt.widen(d)
		t.note("The index %s "+sentence, append([]any{defined.Name}, args...)...)
	}
	i.Keys = slices.Clone(defined.Keys)
	for part, key := range defined.Keys {
		if key.Column < 0 || t.Columns[key.Column].Fill == ddl.FillVirtual {
			differs(doubt{0.3, 3}, "has an expression, which is sized as %d random bytes.", expressionBytes)
			i.key = append(i.key, hidden(expressionBytes))
			i.Keys[part].Column = -1
			continue
		}
		f, name := t.columns[key.Column], t.Columns[key.Column].Name.Text
		f.prefix, f.isKey = key.Prefix, true
		if key.Function != "" {
			differs(doubt{0.95, 1.1}, "is on %s(%s), and is sized as if on the column.", key.Function, name)
		}
		if f.isBlob && f.prefix == 0 {
			differs(doubt{0.9, 1}, "is on %s, which MySQL cannot index whole; it is sized as if that were a varchar(%d).", name, maxKeyCharacters)
			if defined.Primary {
				// With a prefix instead, each row would have the value twice.
				i.doubt.widen(doubt{1, 1.5})
			} else if !defined.Unique {
				f.prefix = maxKeyCharacters
			}
		}
		i.key = append(i.key, f)
	}
	if defined.Where != "" {
		differs(doubt{0, 1}, "is partial, which MySQL does not allow; it is sized for all rows.")
	}
	if defined.Method == "brin" {
		differs(doubt{0, 1}, "is a BRIN, which MySQL lacks; it is sized as a B-tree.")
	}
	if len(defined.Include) > 0 {
		differs(doubt{1, 2}, "has INCLUDE, which MySQL lacks; it is sized without those columns.")
	}
	return i
}
