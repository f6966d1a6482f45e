package plan

import (
	"errors"
	"fmt"
	"math"
)

// Rates are what a forecast is made from. Each is nil if it is not known.
type Rates struct {
	Load     *LoadRate
	Transfer *Rate
	// Trial takes the place of Load, unless none of its tables fits the plan.
	Trial *Trial
}

// IsZero reports whether there is nothing to make a forecast from.
func (r Rates) IsZero() bool { return r.Load == nil && r.Transfer == nil && r.Trial == nil }

// RatesError is a mistake in one argument of [ParseRates].
type RatesError struct {
	// Field is "rate", "loads" or "transfer".
	Field string
	Err   error
}

func (e *RatesError) Error() string { return e.Err.Error() }
func (e *RatesError) Unwrap() error { return e.Err }

// ErrTransferUnit is the error for a transfer rate in records.
var ErrTransferUnit = errors.New("a transfer rate is in bytes or bits, such as 120 MB/s or 1 Gbit/s")

// ParseRates reads one worker's load rate and the rate of the network, either of which may be "".
// Recorded loads, unless nil, take the place of the load rate. Any error is a [*RatesError].
func ParseRates(rate string, loads []Load, transfer string) (Rates, error) {
	var rates Rates
	if rate != "" {
		parsed, err := ParseRate(rate)
		if err != nil {
			return Rates{}, &RatesError{"rate", err}
		}
		rates.Load = new(parsed.LoadRate())
	}
	if loads != nil {
		fitted, err := Fit(loads)
		if err != nil {
			return Rates{}, &RatesError{"loads", err}
		}
		rates.Load = &fitted
	}
	if transfer != "" {
		parsed, err := ParseRate(transfer)
		if err == nil && parsed.Unit != Bytes {
			err = ErrTransferUnit
		}
		if err != nil {
			return Rates{}, &RatesError{"transfer", err}
		}
		rates.Transfer = &parsed
	}
	return rates, nil
}

// unit is what the schedule must measure work in for the load rate to apply to it.
func (r Rates) unit() Unit {
	if r.Load == nil {
		return Records
	}
	return r.Load.Unit
}

// startCost is the work that a worker could do in the time that a task takes to start.
func (r Rates) startCost() int64 {
	if r.Load == nil {
		return 0
	}
	return max(0, int64(math.Round(r.Load.StartSeconds*r.Load.PerSecond)))
}

func (r Rates) validate() error {
	switch {
	case r.unit() != Records && r.unit() != Bytes:
		return fmt.Errorf("work is measured in records or bytes, not in %q", r.unit())
	case r.Transfer != nil && r.Transfer.Unit != Bytes:
		return ErrTransferUnit
	case r.Load != nil && !(r.Load.PerSecond > 0), r.Transfer != nil && !(r.Transfer.Low > 0):
		return errors.New("a rate must be above zero")
	}
	return nil
}
