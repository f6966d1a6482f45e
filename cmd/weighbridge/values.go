package main

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// wholeNumber is a flag that takes a count as manifests and our own tables write it: 0001200 or
// 1,200. The stock integer flags would read the first as octal.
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

// fraction is a flag that takes 0.5% or 0.005.
type fraction float64

func (f *fraction) Set(text string) error {
	digits, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if isPercent {
		value /= 100
	}
	if inRange := value > 0 && value < 1; err != nil || !inRange {
		return errors.New("give a percentage above 0% and below 100%, such as 1% or 0.5%")
	}
	*f = fraction(value)
	return nil
}

func (f *fraction) String() string { return strconv.FormatFloat(float64(*f)*100, 'g', 6, 64) + "%" }
func (*fraction) Type() string     { return "percentage" }
