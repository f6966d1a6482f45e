package target

import (
	"math"

	"github.com/weighbridge/weighbridge/measure/ddl"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/plan"
)

// Table is a table to load: its definition, its weight and a sample of its rows.
type Table struct {
	// Name is the table's name in the plan.
	Name string
	ddl.Table
	// SampledTypes is set if no schema gave the definition.
	SampledTypes bool
	// Records and TextBytes are the weight of all the table's files, unpacked.
	Records, TextBytes int64
	// Rows are runs of neighbouring records from all over the table, in the order of the load.
	Rows []Row
	// Whole is set if Rows are all of the table's.
	Whole bool
	// Parents has the weights of the tables that its foreign keys refer to, by name, where they are known.
	Parents map[string]*plan.Size

	// unexplained is by what fraction the files are larger than the sample makes them, if chance cannot be the cause.
	unexplained float64
	// guessed names the columns whose values the database computes, and whose size is not known.
	guessed []string
}

// Row is a record of the sample as the table will hold it.
type Row struct {
	// Values are parallel to the table's columns, and in their standard spelling. A column that the file
	// lacks has its default, or a value like those that it will get.
	Values []format.Value
	// Weight is how many records the row stands for. The weights add up to [Table.Records].
	Weight float64
	// Number is about how many records are loaded before the row. Within a run it rises by 1.
	Number int64
	// Record is the row as File has it.
	Record *format.Record
	File   *File
}

// File is one of a table's files.
type File struct {
	format.RowSample
	// Columns has, for each field, its place in the table's columns.
	Columns []int
}

// Total is an estimate of a sum over all of a table's records.
type Total struct {
	Sum float64
	// Margin is the half-width of the 95% interval.
	Margin float64
}

// Total estimates the sum of a figure over all records, from its value for each of t.Rows.
func (t *Table) Total(figure func(row int) float64) Total {
	figures := make([]float64, len(t.Rows))
	var total Total
	for i := range t.Rows {
		figures[i] = figure(i)
		total.Sum += t.Rows[i].Weight * figures[i]
	}
	if !t.Whole {
		total.Margin = 2 * math.Sqrt(t.variance(figures))
	}
	return total
}

// variance treats each run as one draw. The weights already fit the table's records and bytes, so only the part
// of a figure that a row's length does not explain is in doubt.
func (t *Table) variance(figures []float64) float64 {
	var weights, meanBytes, meanFigure float64
	for i, row := range t.Rows {
		weights += row.Weight
		meanBytes += row.Weight * float64(row.Record.Bytes)
		meanFigure += row.Weight * figures[i]
	}
	meanBytes, meanFigure = meanBytes/weights, meanFigure/weights
	var spread, covariance, slope float64
	for i, row := range t.Rows {
		distance := float64(row.Record.Bytes) - meanBytes
		spread += row.Weight * distance * distance
		covariance += row.Weight * distance * (figures[i] - meanFigure)
	}
	if spread > 0 {
		slope = covariance / spread
	}
	var variance, run float64
	for i, row := range t.Rows {
		if row.Record.StartsRun {
			variance += run * run
			run = 0
		}
		run += row.Weight * (figures[i] - meanFigure - slope*(float64(row.Record.Bytes)-meanBytes))
	}
	return variance + run*run
}
