package measure_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/weighbridge/weighbridge/measure"
	"github.com/weighbridge/weighbridge/measure/dialect"
)

// folderOf writes the files of an example.
func folderOf(files map[string]string) (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			log.Fatal(err)
		}
	}
	return dir, func() { _ = os.RemoveAll(dir) }
}

func ExampleCount() {
	dir, remove := folderOf(map[string]string{
		"events.jsonl": `{"id":1}` + "\n" + `{"id":2}` + "\n" + `{"id":3}` + "\n",
		"orders.csv":   "id;note\n1;\"two\nlines\"\n2;plain\n",
	})
	defer remove()

	counts, err := measure.Count(context.Background(), []string{dir}, measure.Options{})
	if err != nil || counts.Total.Failed > 0 {
		fmt.Println("not all was weighed:", err)
		return
	}
	for _, file := range counts.Files {
		fmt.Printf("%s: %s, %d records in %d lines\n", filepath.Base(file.Path), file.Format.Kind, file.Records, file.Lines)
	}
	fmt.Println("total:", counts.Total.Records)
	// Output:
	// events.jsonl: jsonl, 3 records in 3 lines
	// orders.csv: delimited, 2 records in 4 lines
	// total: 5
}

// A guess that could be wrong comes with a finding, and a setting overrides it.
func ExampleCount_format() {
	for _, format := range []dialect.Settings{{}, {Header: "no"}} {
		opts := measure.Options{Stdin: strings.NewReader("Ann,Oslo\nBob,Rome\nCy,Bern\n"), Format: format}
		counts, err := measure.Count(context.Background(), []string{measure.StdinPath}, opts)
		if err != nil || counts.Total.Failed > 0 {
			fmt.Println("not all was weighed:", err)
			return
		}
		fmt.Println(counts.Total.Records, "records")
		for _, finding := range counts.Files[0].Findings {
			fmt.Println(finding.Code, finding.Lines)
		}
	}
	// Output:
	// 2 records
	// header_assumed [1]
	// 3 records
}

// A file that fails is no error of the call. It has a status and no Weight, and the total leaves it out.
func ExampleCount_failedFile() {
	dir, remove := folderOf(map[string]string{"cut.csv": "id,note\n1,a\n2,\"unfini", "whole.csv": "id,note\n1,a\n2,b\n"})
	defer remove()

	counts, err := measure.Count(context.Background(), []string{dir}, measure.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, file := range counts.Files {
		if file.Weight == nil {
			fmt.Printf("%s: %s: %s\n", filepath.Base(file.Path), file.Status, file.Error)
		}
	}
	if total := counts.Total; total.Weight != nil {
		fmt.Printf("%d records, without %d of %d files\n", total.Records, total.Failed, total.Files)
	}
	// Output:
	// cut.csv: cut_off: the quote in the row at line 3 is never closed; check whether the export finished
	// 2 records, without 1 of 2 files
}

func ExampleEstimate() {
	var rows strings.Builder
	for id := range 500_000 {
		fmt.Fprintf(&rows, "%d,%s\n", id, strings.Repeat("x", 1+id%40))
	}
	dir, remove := folderOf(map[string]string{"orders.csv": "id,note\n" + rows.String()})
	defer remove()

	// The seed makes the sample repeatable.
	estimates, err := measure.Estimate(context.Background(), []string{dir}, measure.Options{Within: 0.02, Seed: 1})
	if err != nil || estimates.Total.Failed > 0 {
		fmt.Println("not all was weighed:", err)
		return
	}
	total := estimates.Total
	fmt.Printf("about %.2f million records, exact: %t\n", float64(total.Records)/1e6, total.Exact)
	// A large compressed stream is estimated from its start, and has no interval.
	if total.Interval != nil {
		fmt.Println("the interval holds the true count:", total.Low <= 500_000 && 500_000 <= total.High)
	}
	// Output:
	// about 0.50 million records, exact: false
	// the interval holds the true count: true
}

func ExampleProgress() {
	dir, remove := folderOf(map[string]string{"a.csv": "id\n1\n2\n", "b.csv": "id\n3\n"})
	defer remove()

	var progress measure.Progress
	done := make(chan error)
	go func() {
		_, err := measure.Count(context.Background(), []string{dir}, measure.Options{Progress: &progress})
		done <- err
	}()
	for tick := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-tick:
			at := progress.Position()
			fmt.Fprintf(os.Stderr, "\r%d of %d bytes", at.BytesDone, at.Bytes)
		case err := <-done:
			at := progress.Position()
			fmt.Printf("%d of %d files, %d records, error: %v\n", at.FilesDone, at.Files, at.Records, err)
			return
		}
	}
	// Output: 2 of 2 files, 3 records, error: <nil>
}
