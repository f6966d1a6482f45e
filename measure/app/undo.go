package app

import (
	"context"
	"errors"
)

// Undo reverses one change, as a new change with its own events.
type Undo func(ctx context.Context, actor Actor) error

// ErrChangedSince is an [Undo]'s refusal to overwrite a later change.
var ErrChangedSince = errors.New("nothing was undone, because that would overwrite a later change")
