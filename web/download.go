package web

import (
	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/wording"
)

// describeDownload says what counting a source in object storage costs, by whichever weight is known.
func describeDownload(estimated *measure.Approximation, counted *measure.Weight) string {
	switch {
	case counted != nil:
		return "An exact count downloads all " + wording.Size(counted.Bytes) + "."
	case estimated != nil:
		return "An exact count downloads all " + wording.Size(estimated.Bytes) + "."
	default:
		return "An exact count downloads everything. Estimate first to see how much that is."
	}
}
