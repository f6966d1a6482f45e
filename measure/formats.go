package measure

import (
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/format/avro"
	"github.com/weighbridge/weighbridge/measure/format/dump"
	"github.com/weighbridge/weighbridge/measure/format/fixed"
	"github.com/weighbridge/weighbridge/measure/format/packed"
	"github.com/weighbridge/weighbridge/measure/format/parquet"
	"github.com/weighbridge/weighbridge/measure/format/text"
	"github.com/weighbridge/weighbridge/measure/format/xlsx"
)

// Each format is asked before those above it whether it recognizes a file.
func init() { //nolint:gochecknoinits // Count must know these formats without any call to set it up.
	format.Register(text.Format)
	format.Register(dump.Format)
	format.Register(parquet.Format)
	format.Register(avro.Format)
	format.Register(fixed.Format)
	format.Register(xlsx.Format)
	format.Register(packed.Format)
	format.Register(packed.SplitZipFormat)
}
