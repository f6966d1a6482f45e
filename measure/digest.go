package measure

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"

	"github.com/weighbridge/weighbridge/measure/weight"
)

// Digest hashes the header and the rows of a table that was weighed, so it is the same however they
// are packed. It fails if the file has changed since.
func Digest(ctx context.Context, weighed weight.Outcome, opts Options) (digest string, err error) {
	opts.Sources = nil
	j, err := newJob(opts)
	if err != nil {
		return "", err
	}
	wanted := map[string]*weight.FileCount{weighed.Path: {Outcome: weighed}}
	err = j.readTargets(ctx, j.list(ctx, []string{weighed.File()}), wanted, func(body *Body) error {
		hash := sha256.New()
		_, err := io.Copy(hash, io.MultiReader(bytes.NewReader(body.Header), body))
		digest = string(hash.Sum(nil))
		return err
	})
	if err == nil && digest == "" {
		err = errors.New("its rows cannot be read one by one")
	}
	return digest, err
}
