// Package ddl describes a table's columns, indexes and keys apart from any one database, and writes them as SQL.
package ddl

// Table is the definition of a table. Its name is kept by whoever holds it.
type Table struct {
	Columns []Column `json:"columns"`
	// Indexes include those of the primary key and of unique constraints.
	Indexes     []Index      `json:"indexes,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// FillFactor is how full a load leaves the table's pages, in percent, or 0 for the default.
	FillFactor int  `json:"fill_factor,omitempty"`
	Unlogged   bool `json:"unlogged,omitempty"`
	// Omitted names what the SQL says of the table and this definition does not hold, such as "CHECK (total > 0)".
	Omitted []string `json:"omitted,omitempty"`
}

// Name is an identifier. A database may fold the letter case of one that was not quoted.
type Name struct {
	Text   string `json:"text"`
	Quoted bool   `json:"quoted,omitempty"`
}

// Column is a column of a table.
type Column struct {
	Name    Name `json:"name"`
	Type    Type `json:"type"`
	NotNull bool `json:"not_null,omitempty"`
	// Fill is how the column gets a value that a file does not have.
	Fill Fill `json:"fill,omitempty"`
	// Default is the value for [FillLiteral].
	Default string `json:"default,omitempty"`
}

// Generated reports whether the database computes the column, so that a file cannot load it.
func (c Column) Generated() bool { return c.Fill == FillStored || c.Fill == FillVirtual }

// Fill is a way in which a database gives a column its value.
type Fill string

// The fills. With none, the value is NULL.
const (
	FillLiteral Fill = "literal"
	// FillSequence is serial, IDENTITY, AUTO_INCREMENT or nextval.
	FillSequence Fill = "sequence"
	// FillExpression is any other default, such as now().
	FillExpression Fill = "expression"
	// FillStored and FillVirtual are generated columns, which a file cannot load. A virtual one takes no space.
	FillStored  Fill = "stored"
	FillVirtual Fill = "virtual"
)

// Index is an index of a table.
type Index struct {
	// Name is the one in the SQL, or the one that PostgreSQL would make up.
	Name    string `json:"name"`
	Primary bool   `json:"primary,omitempty"`
	// Unique is also set for a primary key.
	Unique bool `json:"unique,omitempty"`
	// Method is "" for a B-tree, or a name in lower case such as "gin", "hash" or "fulltext".
	Method string `json:"method,omitempty"`
	Keys   []Key  `json:"keys"`
	// Include has the columns of an INCLUDE clause, as places in [Table.Columns].
	Include []int `json:"include,omitempty"`
	// Where is the condition of a partial index, to show and never to run.
	Where      string `json:"where,omitempty"`
	FillFactor int    `json:"fill_factor,omitempty"`
}

// Key is one part of an index's key.
type Key struct {
	// Column is a place in [Table.Columns], or -1 for an expression other than a Function of one column.
	Column int `json:"column"`
	// Function is "", "lower" or "upper".
	Function string `json:"function,omitempty"`
	// Prefix is how many characters MySQL keeps, or 0 for all.
	Prefix     int  `json:"prefix,omitempty"`
	Descending bool `json:"descending,omitempty"`
}

// ForeignKey makes some columns refer to a table.
type ForeignKey struct {
	// Name is the one in the SQL, or the one that PostgreSQL would make up.
	Name Name `json:"name"`
	// Columns are places in [Table.Columns].
	Columns []int `json:"columns"`
	// Parent is the table's name in the plan, and ParentColumns are places in its columns.
	Parent        string `json:"parent"`
	ParentColumns []int  `json:"parent_columns"`
	Deferrable    bool   `json:"deferrable,omitempty"`
}
