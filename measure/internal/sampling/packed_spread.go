package sampling

import "github.com/weighbridge/weighbridge/measure/internal/strata"

// findPackedSpread sets the variances of a frame whose windows are blocks or whole files. records has, for each
// stratum, those of a frame that is all like it.
func (fr *frame) findPackedSpread(sum *frameSum, records []float64) {
	// Neighbours in one block that was read only in part share its error, so they are one stratum and not two that agree.
	var merged []strata.Stratum
	var values []float64
	places := make([]int, len(sum.strata))
	var units int
	var last *window
	for i, stratum := range sum.strata {
		w := fr.windows[stratum.Point]
		f := w.file
		isRepeat := last != nil && f == last.file && (!f.isSampled() || f.blocks.BlockOf(w.index) == f.blocks.BlockOf(last.index))
		last = w
		if !isRepeat {
			units++
		}
		if !isRepeat || !f.isSampled() || !f.blocks.BlockFacts().ArePartial {
			merged, values = append(merged, strata.Stratum{}), append(values, records[i])
		}
		places[i] = len(merged) - 1
		merged[places[i]].Width += stratum.Width
	}
	variances := strata.Variances(merged, values)
	for _, variance := range variances {
		sum.spread.Observe(variance)
	}
	sum.variances = make([]float64, len(sum.strata))
	for i, place := range places {
		sum.variances[i] = variances[place] * sum.strata[i].Width / merged[place].Width
	}

	// As with text, allow for one unit's worth of records in the gaps, of which there are fewer the more was read.
	unread := 1.0
	for _, f := range fr.files {
		share := float64(f.size()) / fr.bytes()
		if !f.isSampled() {
			unread -= share
		} else if f.blocks != nil {
			unread -= share * f.blocks.BlockFacts().Share
		}
	}
	unseen := max(sum.Records*unread/float64(max(units, 1)), 1)
	sum.spread.Allow(unseen * unseen)
}
