package sourcepage

import (
	"testing"

	"github.com/weighbridge/weighbridge/measure/weight"
	"github.com/weighbridge/weighbridge/web"
)

func TestDensityBarsCoverTheFile(t *testing.T) {
	var stretches []weight.Segment
	for i := range int64(10 * web.MaxBars) {
		stretches = append(stretches, weight.Segment{Offset: i * 1000, Bytes: 1000, Records: 10 + 10*(i/(5*web.MaxBars))})
	}
	plot := newDensityPlot(stretches)
	if len(plot.bars) != web.MaxBars || plot.bytes != 10*web.MaxBars*1000 || plot.bars[0].Height != "50.00%" || plot.bars[web.MaxBars-1].Height != "100.00%" {
		t.Errorf("%d bars over %d bytes, from %+v to %+v", len(plot.bars), plot.bytes, plot.bars[0], plot.bars[len(plot.bars)-1])
	}
}
