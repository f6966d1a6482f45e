package main

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weighbridge/weighbridge/measure/landing"
)

// wholeNumber is a flag that takes a count as manifests and our own tables write it: 0001200 or
// 1,200. pflag's integer flags would read 0001200 as octal.
type wholeNumber int64

func (n *wholeNumber) Set(text string) error {
	text = strings.TrimSpace(text)
	if regexp.MustCompile(`^\d{1,3}([,_]\d{3})+$`).MatchString(text) {
		text = strings.NewReplacer(",", "", "_", "").Replace(text)
	}
	value, err := strconv.ParseInt(text, 10, 64)
	if err != nil || value < 0 {
		return errors.New("give a whole number, such as 1200")
	}
	*n = wholeNumber(value)
	return nil
}

func (n *wholeNumber) String() string { return strconv.FormatInt(int64(*n), 10) }
func (*wholeNumber) Type() string     { return "number" }

// byteSize is a flag that takes 500000, 64MB or 1.5GiB.
type byteSize int64

func (s *byteSize) Set(text string) error {
	// "1,5GB" would lose its comma and be ten times too large.
	value, err := humanize.ParseBytes(text)
	if err != nil || value > math.MaxInt64 || regexp.MustCompile(`,\d{0,2}(\D|$)`).MatchString(text) {
		return errors.New("give a size, such as 64MB or 1.5GiB")
	}
	*s = byteSize(value)
	return nil
}

func (s *byteSize) String() string { return strconv.FormatInt(int64(*s), 10) }
func (*byteSize) Type() string     { return "size" }

// period is a flag that takes 90s, 1h30m or 2d.
type period time.Duration

func (p *period) Set(text string) error {
	value, err := landing.ParsePeriod(text)
	*p = period(value)
	return err
}

func (p *period) String() string {
	if *p == 0 {
		return ""
	}
	return time.Duration(*p).String()
}

func (*period) Type() string { return "period" }

// fraction is a flag that takes 0.5% or 0.005.
type fraction float64

func (f *fraction) Set(text string) error {
	digits, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if isPercent {
		value /= 100
	}
	inRange := value > 0 && value < 1 // false for NaN
	if err != nil || !inRange {
		return errors.New("give a percentage above 0% and below 100%, such as 1% or 0.5%")
	}
	*f = fraction(value)
	return nil
}

func (f *fraction) String() string { return strconv.FormatFloat(float64(*f)*100, 'g', 6, 64) + "%" }
func (*fraction) Type() string     { return "percentage" }
