package app

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure/durable"
	"github.com/weighbridge/weighbridge/measure/sample"
)

const sampleSeed, sampleDays = 1, 30

// SampleProgress says how far the writing of the sample files has come. It is zero after success.
type SampleProgress struct {
	Writing          bool
	Bytes, BytesDone int64
	// Error is why the last attempt stopped.
	Error string
}

type sampleFile struct {
	shape sample.Shape
	bytes int64
	// days is set for the daily feed, which is a folder with a file for each.
	days []sample.Day
}

func (f sampleFile) managedFile() string {
	if f.days != nil {
		return filepath.Join(samplesFolder, "daily")
	}
	return filepath.Join(samplesFolder, f.shape.FileName)
}

// datedName is the name of the daily feed's file for a date.
func (f sampleFile) datedName(date string) string {
	return filepath.Join(f.managedFile(), strings.Replace(f.shape.FileName, ".", "_"+date+".", 1))
}

// sampleFiles divides the bytes among files that each demonstrate something: a count long enough to
// watch, line breaks inside quotes, a finding, rows that drift or come in bursts, another format, and a history.
func sampleFiles(totalBytes int64) []sampleFile {
	sixteenths := map[string]int64{"plain": 7, "multiline": 2, "stray": 1, "drift": 2, "bursty": 3, "jsonl": 1}
	var files []sampleFile
	daily := sampleFile{days: sample.Days(time.Now(), sampleDays, totalBytes/4096)}
	for _, shape := range sample.Shapes {
		if share, ok := sixteenths[shape.Name]; ok {
			files = append(files, sampleFile{shape: shape, bytes: totalBytes / 16 * share})
		}
		if shape.Name == "quoted" {
			daily.shape = shape
		}
	}
	for _, day := range daily.days {
		daily.bytes += day.Bytes
	}
	return append(files, daily)
}

// SampleBytes is roughly the disk space that the sample data takes.
func (s *Service) SampleBytes() int64 { return s.config.SampleBytes }

// AddSamples starts to write the sample files that are not there yet, adding a source for each.
// A call made during the writing does nothing.
func (s *Service) AddSamples(ctx context.Context, actor Actor) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.background.Err() != nil {
		return ErrStopping
	}
	if s.Snapshot().Samples.Writing {
		return nil
	}
	sources, err := s.config.Store.Sources(ctx, Filter{})
	if err != nil {
		return err
	}
	present := managedFiles(sources)
	files := slices.DeleteFunc(sampleFiles(s.config.SampleBytes), func(f sampleFile) bool { return present[f.managedFile()] })
	progress := SampleProgress{Writing: true}
	for _, file := range files {
		progress.Bytes += file.bytes
	}
	s.progress.change(func(state *Snapshot) { state.Samples = progress })

	s.backgroundTasks.Go(func() {
		var outcome SampleProgress
		if err := s.writeSamples(s.background, actor, files); err != nil {
			outcome.Error = translateDiskFull(err).Error()
		}
		s.progress.change(func(state *Snapshot) { state.Samples = outcome })
	})
	return nil
}

// writeSamples adds the sources only once all the files are whole.
func (s *Service) writeSamples(ctx context.Context, actor Actor, files []sampleFile) error {
	err := os.MkdirAll(s.dataPath(samplesFolder), 0o700)
	for i := 0; err == nil && i < len(files); i++ {
		err = s.writeSample(ctx, files[i])
	}
	if err == nil {
		err = durable.SyncFolders(s.dataPath(samplesFolder), s.config.DataDir)
	}
	for i := 0; err == nil && i < len(files); i++ {
		name := files[i].managedFile()
		source := Source{Path: s.dataPath(name), ManagedFile: name}
		if files[i].days != nil {
			source.Path = s.dataPath(files[i].datedName("{date}"))
		}
		_, err = s.AddSource(ctx, actor, source)
	}
	if err == nil {
		return nil
	}
	sources, listErr := s.config.Store.Sources(context.WithoutCancel(ctx), Filter{})
	if listErr == nil {
		s.sweepSamples(sources)
	}
	return errors.Join(err, listErr)
}

// sweepSamples removes the sample files that a failure or a crash left without a source. It leaves
// other files alone, since the user may have had a folder of that name already.
func (s *Service) sweepSamples(sources []Source) {
	inUse := managedFiles(sources)
	for _, file := range sampleFiles(0) {
		if !inUse[file.managedFile()] {
			s.removeManaged(file.managedFile())
		}
	}
}

func (s *Service) writeSample(ctx context.Context, f sampleFile) error {
	path := s.dataPath(f.managedFile())
	if f.days == nil {
		return s.writeShape(ctx, path, f.shape, f.bytes, sampleSeed)
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	for _, day := range f.days {
		file := s.dataPath(f.datedName(day.Date.Format(time.DateOnly)))
		if err := s.writeShape(ctx, file, f.shape, day.Bytes, day.Seed); err != nil {
			return err
		}
		if err := os.Chtimes(file, day.ArrivedAt, day.ArrivedAt); err != nil {
			return err
		}
	}
	return durable.SyncFolders(path)
}

func (s *Service) writeShape(ctx context.Context, path string, shape sample.Shape, bytes int64, seed uint64) error {
	var unreported int64
	reported := time.Now()
	report := func() {
		s.progress.change(func(state *Snapshot) { state.Samples.BytesDone += unreported })
		unreported, reported = 0, time.Now()
	}
	defer report()
	return durable.WriteFile(path, func(file io.Writer) error {
		_, err := sample.Write(writerFunc(func(p []byte) (int, error) {
			if err := ctx.Err(); err != nil {
				return 0, err
			}
			unreported += int64(len(p))
			if time.Since(reported) >= progressEvery {
				report()
			}
			return file.Write(p)
		}), shape, bytes, seed)
		return err
	})
}

type writerFunc func(p []byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
