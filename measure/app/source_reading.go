package app

import (
	"context"

	"github.com/weighbridge/weighbridge/measure/dialect"
)

// ChooseReading settles an ambiguous finding: it adds the settings of one reading to a source's own,
// and weighs the source again. It returns [ErrOutdated] unless the source has that [Source.Version].
func (s *Service) ChooseReading(ctx context.Context, actor Actor, sourceID int64, version string, reading dialect.Settings) error {
	if reading == (dialect.Settings{}) {
		return invalidf("format", "give the settings of the reading to use")
	}
	source, err := s.Source(ctx, sourceID)
	if err != nil {
		return err
	}
	if source.Version() != version {
		return ErrOutdated
	}
	source.BaseVersion = version
	source.Format = source.Format.With(reading)
	if err := s.EditSource(ctx, actor, source); err != nil {
		return err
	}
	_, err = s.StartRun(ctx, actor, sourceID, RunRequest{Mode: Both})
	return err
}
