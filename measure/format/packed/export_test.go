package packed

import (
	"bytes"
	"context"

	"github.com/weighbridge/weighbridge/measure/dialect"
	"github.com/weighbridge/weighbridge/measure/format"
	"github.com/weighbridge/weighbridge/measure/internal/pool"
)

// WeighTarFragment weighs bytes from anywhere in a tar.
func WeighTarFragment(ctx context.Context, data []byte) (_ format.Figures, isUnknown bool, _ error) {
	in := format.NewPipeInput(ctx, format.NewJob(nil, pool.New(1)), "", bytes.NewReader(nil), dialect.Settings{}, nil)
	defer in.Close()
	w, err := tarContent{}.weigh(ctx, in, format.Fragment{Data: data})
	return w.Figures, w.isUnknown, err
}
