package runs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/weighbridge/weighbridge/measure/sample"
)

const sampleSeed = 1

// SampleProgress is the state of the sample data. It is the zero value when there is nothing to tell.
type SampleProgress struct {
	Writing          bool
	Bytes, BytesDone int64
	// Error is why the last attempt stopped.
	Error string
}

type sampleFile struct {
	shape sample.Shape
	bytes int64
}

// sampleFiles shares the bytes among shapes that show something: one large enough to watch, line
// breaks inside quotes, a finding, rows that drift or come in bursts, and another format.
func sampleFiles(totalBytes int64) []sampleFile {
	sixteenths := map[string]int64{"plain": 7, "multiline": 2, "stray": 1, "drift": 2, "bursty": 3, "jsonl": 1}
	var files []sampleFile
	for _, shape := range sample.Shapes {
		if share := sixteenths[shape.Name]; share > 0 {
			files = append(files, sampleFile{shape: shape, bytes: totalBytes / 16 * share})
		}
	}
	return files
}

// SampleBytes is roughly the disk space that the sample data takes.
func (s *Service) SampleBytes() int64 { return s.config.SampleBytes }

// AddSamples starts to write the sample files that are not there yet, adding a source for each.
// While it is at work, a further call does nothing.
func (s *Service) AddSamples(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.background.Err() != nil {
		return ErrStopping
	}
	if s.Snapshot().Samples.Writing {
		return nil
	}
	present, err := s.samplesInUse(ctx)
	if err != nil {
		return err
	}
	files := slices.DeleteFunc(sampleFiles(s.config.SampleBytes), func(f sampleFile) bool { return present[f.shape.FileName] })
	progress := SampleProgress{Writing: true}
	for _, file := range files {
		progress.Bytes += file.bytes
	}
	s.board.change(func(state *Snapshot) { state.Samples = progress })

	s.backgroundTasks.Go(func() {
		var outcome SampleProgress
		if err := s.writeSamples(s.background, files); err != nil {
			outcome.Error = err.Error()
		}
		s.board.change(func(state *Snapshot) { state.Samples = outcome })
	})
	return nil
}

// writeSamples adds the sources only once all the files are whole.
func (s *Service) writeSamples(ctx context.Context, files []sampleFile) error {
	err := os.MkdirAll(s.config.SampleDir, 0o700)
	for i := 0; err == nil && i < len(files); i++ {
		err = s.writeSample(ctx, files[i])
	}
	for i := 0; err == nil && i < len(files); i++ {
		name := files[i].shape.FileName
		_, err = s.AddSource(ctx, Source{Path: filepath.Join(s.config.SampleDir, name), SampleFile: name})
	}
	if err != nil {
		return errors.Join(err, s.sweepSamples(context.WithoutCancel(ctx)))
	}
	return nil
}

func (s *Service) writeSample(ctx context.Context, f sampleFile) error {
	file, err := os.Create(filepath.Join(s.config.SampleDir, f.shape.FileName))
	if err != nil {
		return err
	}
	var unreported int64
	reported := time.Now()
	report := func() {
		s.board.change(func(state *Snapshot) { state.Samples.BytesDone += unreported })
		unreported, reported = 0, time.Now()
	}
	defer report()
	_, err = sample.Write(writerFunc(func(p []byte) (int, error) {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if unreported += int64(len(p)); time.Since(reported) >= progressEvery {
			report()
		}
		return file.Write(p)
	}), f.shape, f.bytes, sampleSeed)
	return errors.Join(err, file.Close())
}

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (s *Service) samplesInUse(ctx context.Context) (map[string]bool, error) {
	sources, err := s.config.Store.AllSources(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the sample sources: %w", err)
	}
	names := map[string]bool{}
	for _, source := range sources {
		names[source.SampleFile] = true
	}
	return names, nil
}

// sweepSamples removes the sample files that have no source, as after a failure or a crash.
func (s *Service) sweepSamples(ctx context.Context) error {
	inUse, err := s.samplesInUse(ctx)
	if err != nil {
		return err
	}
	for _, file := range sampleFiles(0) {
		if !inUse[file.shape.FileName] {
			s.removeSample(file.shape.FileName)
		}
	}
	return nil
}

func (s *Service) removeSample(name string) {
	if err := os.Remove(filepath.Join(s.config.SampleDir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.config.Log.Warn("could not remove a sample file", "error", err)
	}
}
