package sourcepage

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/weighbridge/weighbridge/measure/blocks"
	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

// maxKeyColumns limits the columns offered for Weight by key. It is more than PostgreSQL allows in a table.
const maxKeyColumns = 2000

// keyColumns lists the selected file's columns for Weight by key, if it is delimited or COPY text.
// A dump has none, since the same column means something else in each of its tables.
func (d Detail) keyColumns() (columns []web.SelectOption) {
	if d.Selected < 0 {
		return nil
	}
	format := d.Files[d.Selected].Format
	if format.Dump != "" || format.Kind != dialect.Delimited && format.Kind != dialect.CopyText {
		return nil
	}
	for i := range min(format.Columns, maxKeyColumns) {
		columns = append(columns, web.SelectOption{
			Value: blocks.ColumnArgument(format.Names, i),
			Label: blocks.ColumnLabel(format.Names, i),
		})
	}
	return columns
}

// hasKeyMembers says whether the selected file is JSON Lines, whose members a count does not list.
func (d Detail) hasKeyMembers() bool {
	return d.Selected >= 0 && d.Files[d.Selected].Format.Kind == dialect.JSONLines
}

func keyName(key blocks.KeyWeight) string { return cmp.Or(key.Value, "(empty)") }

func lowerBoundSign(key blocks.KeyWeight) string {
	if key.Missed > 0 {
		return "≥ "
	}
	return ""
}

func keyTip(key blocks.KeyWeight) string {
	return keyName(key) + ": " + lowerBoundSign(key) + wording.Plural(key.Records, "record") + ", " +
		lowerBoundSign(key) + wording.Plural(key.Bytes, "byte")
}

// keyAxisMax is the fraction of all bytes at which the axis of the key chart ends.
func keyAxisMax(w blocks.KeyWeights) float64 {
	return min(1, web.RoundUp(max(wording.Ratio(w.Heaviest[0].Bytes, w.Bytes), 1e-9)))
}

func describeSkew(w blocks.KeyWeights) string {
	top := w.Heaviest[0]
	share := wording.Percent(wording.Ratio(top.Bytes, w.Bytes))
	text := fmt.Sprintf("In “%s”, the heaviest value holds %s%s of the bytes", w.Name, lowerBoundSign(top), share)
	least, isTiny := strings.CutPrefix(share, "<")
	if isTiny && top.Missed > 0 {
		text = fmt.Sprintf("In “%s”, no value was seen to hold even %s of the bytes", w.Name, least)
	}
	if w.Distinct == 0 {
		return text + ". The column has too many values to keep them all, so a figure marked ≥ may be short."
	}
	return fmt.Sprintf("%s, %.1f times an even share among %s.",
		text, wording.Ratio(top.Bytes, w.Bytes)*float64(w.Distinct), wording.Plural(w.Distinct, "value"))
}

// unlistedKeys is the total weight of the values that are not among the heaviest.
func unlistedKeys(w blocks.KeyWeights) blocks.KeyWeight {
	rest := blocks.KeyWeight{Records: w.Records, Bytes: w.Bytes}
	for _, key := range w.Heaviest {
		rest.Records -= key.Records
		rest.Bytes -= key.Bytes
	}
	return rest
}
