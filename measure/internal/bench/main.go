// Bench checks a weighbridge binary's counts on every sample shape, and times it beside wc -l.
//
//	go run ./measure/internal/bench -size 1.5GB
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/sample"
)

type config struct {
	binary, dir, shapes string
	sizeBytes           int64
	seed                uint64
	runs                int
}

func main() {
	c := config{sizeBytes: 1_500_000_000}
	flag.StringVar(&c.binary, "binary", "", "the program to time (default: build ./cmd/weighbridge)")
	flag.StringVar(&c.dir, "dir", "", "write the files into this `folder` and keep them (default: one temporary file at a time)")
	flag.StringVar(&c.shapes, "shapes", "", "comma-separated `names` of shapes (default: all)")
	flag.Uint64Var(&c.seed, "seed", 1, "the seed of the data")
	flag.IntVar(&c.runs, "runs", 9, "timed runs of each program on each file")
	flag.Func("size", "the `size` of each file (default 1.5GB)", func(text string) error {
		size, err := humanize.ParseBytes(text)
		c.sizeBytes = int64(size)
		return err
	})
	flag.Parse()
	if err := run(c); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(c config) (err error) {
	if c.runs < 1 || c.sizeBytes < 1 || flag.NArg() > 0 {
		return errors.New("-runs and -size must be positive, and there are no other arguments than flags")
	}
	shapes, err := chooseShapes(c.shapes)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "weighbridge-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if c.binary == "" {
		c.binary = filepath.Join(scratch, "weighbridge")
		build := exec.Command("go", "build", "-o", c.binary, "github.com/weighbridge/weighbridge/cmd/weighbridge")
		if output, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build: %w\n%s", err, output)
		}
	}

	fmt.Println("| Shape | Records | GB/s | Times as fast as `wc -l` | Peak RSS |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: |")
	for _, shape := range shapes {
		path := filepath.Join(scratch, shape.FileName)
		if c.dir != "" {
			path = filepath.Join(c.dir, shape.FileName)
		}
		if err := benchShape(c, shape, path); err != nil {
			return fmt.Errorf("%s: %w", shape.Name, err)
		}
		if c.dir == "" {
			if err := os.Remove(path); err != nil {
				return err
			}
		}
	}
	return nil
}

func chooseShapes(names string) ([]sample.Shape, error) {
	if names == "" {
		return sample.Shapes, nil
	}
	var shapes []sample.Shape
	for name := range strings.SplitSeq(names, ",") {
		i := slices.IndexFunc(sample.Shapes, func(s sample.Shape) bool { return s.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no shape is named %q", name)
		}
		shapes = append(shapes, sample.Shapes[i])
	}
	return shapes, nil
}

func benchShape(c config, shape sample.Shape, path string) error {
	records, err := writeFile(c, shape, path)
	if err != nil {
		return err
	}
	result, err := compare(c, path, records)
	if err != nil {
		return err
	}
	memory := "unknown"
	if result.peakBytes > 0 {
		memory = humanize.Bytes(uint64(result.peakBytes))
	}
	fmt.Printf("| %s | %s | %.1f | %.2f | %s |\n",
		shape.Name, humanize.Comma(records), float64(c.sizeBytes)/result.seconds/1e9, result.ratio, memory)
	return nil
}

func writeFile(c config, shape sample.Shape, path string) (records int64, err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return 0, err
	}
	f, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	records, err = sample.Write(f, shape, c.sizeBytes, c.seed)
	// Sync, so that the kernel is not still writing the file out during the timed runs.
	return records, errors.Join(err, f.Sync(), f.Close())
}
