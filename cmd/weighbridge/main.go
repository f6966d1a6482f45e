// Weighbridge tells how heavy a load is before it is run: bytes, lines and records for every file.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

func main() {
	delayFirstGC()
	os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// delayFirstGC spares a count its only garbage collection, which is due as soon as the libraries have
// started and takes 2 ms. GOGC applies again after the first collection.
func delayFirstGC() {
	const firstAt16MB = 400
	usual := debug.SetGCPercent(firstAt16MB)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

// run is the whole program. It returns the exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for an orderly end; a second one kills.
	context.AfterFunc(ctx, stop)
	// A reader that leaves early, like head, must not hide the causes of failures or the exit code.
	signal.Ignore(syscall.SIGPIPE)

	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of a nil slice
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root) // after SetOut, whose writer it keeps

	cmd, err := root.ExecuteContextC(ctx)
	code := exitCode(err)
	switch code {
	case exitDone:
	case exitInterrupted:
		fmt.Fprintln(stderr, "weighbridge: interrupted")
	case exitUsage:
		fmt.Fprintf(stderr, "weighbridge: %s\nRun '%s --help' for usage.\n", printable(withoutLogins(err.Error(), args)), cmd.CommandPath())
	default:
		fmt.Fprintf(stderr, "weighbridge: %s\n", printable(withoutLogins(err.Error(), args)))
	}
	return code
}
