package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/weighbridge/weighbridge/handlers/api"
)

// maxAnswerBytes is far more than any answer to a check.
const maxAnswerBytes = 1 << 20

// checkClient makes the API call of check.
type checkClient struct {
	server *url.URL
	token  string
	http   *http.Client
}

// unavailableError is a failure that may pass, as while the server restarts.
type unavailableError struct{ error }

func newCheckClient(server, token string) (checkClient, error) {
	address, err := url.Parse(strings.TrimSpace(server))
	switch {
	case server == "":
		return checkClient{}, usageErrorf("give the address of the web app with --server, or in %s", serverVariable)
	// The address is not repeated, since a sign-in link has a secret in it.
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" || address.User != nil || address.RawQuery != "":
		return checkClient{}, usageErrorf("the server's address must be like http://127.0.0.1:8080, with no password or query")
	case token == "" || strings.ContainsFunc(token, unicode.IsControl):
		return checkClient{}, usageErrorf("set %s to the server's token, which is in the file token in its data folder", tokenVariable)
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/api/v1")
	// A redirect would send the token somewhere that the user did not name.
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return checkClient{address, token, &http.Client{CheckRedirect: noRedirects}}, nil
}

func (c checkClient) ask(ctx context.Context, fields api.CheckFields, timeout time.Duration) (api.Check, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, err := json.Marshal(fields)
	if err != nil {
		return api.Check{}, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server.JoinPath("api/v1/check").String(), bytes.NewReader(body))
	if err != nil {
		return api.Check{}, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return api.Check{}, c.unreachable(errors.Unwrap(err))
	}
	defer func() { _ = response.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	if err != nil {
		return api.Check{}, c.unreachable(err)
	}
	if response.StatusCode != http.StatusOK {
		return api.Check{}, c.refusal(response, body)
	}
	var answer api.Check
	err = json.Unmarshal(body, &answer)
	hasFigures := answer.Delivery != nil && answer.Delivery.Records != nil && answer.Delivery.Bytes != nil
	if err != nil || answer.State == "" || answer.Passed && !hasFigures {
		return api.Check{}, fmt.Errorf("the answer from %s is not that of a Weighbridge server", c.server)
	}
	return answer, nil
}

// unreachable gives up at once on what waiting cannot mend, such as a certificate that is not trusted.
func (c checkClient) unreachable(cause error) error {
	err := fmt.Errorf("no answer from %s: %w", c.server, cause)
	if errors.As(cause, new(net.Error)) || errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		return unavailableError{err}
	}
	return err
}

func (c checkClient) refusal(response *http.Response, body []byte) error {
	var explained struct{ Error, Field string }
	_ = json.Unmarshal(body, &explained) // A proxy's answer is not JSON.
	err := fmt.Errorf("%s answered %s", c.server, response.Status)
	if explained.Error != "" {
		err = fmt.Errorf("%w: %s", err, explained.Error)
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return fmt.Errorf("%s refused the token in %s", c.server, tokenVariable)
	case status == http.StatusBadRequest && explained.Field != "":
		return usageErrorf("%s", explained.Error)
	case status == http.StatusNotFound && explained.Field != "":
		return errors.New(explained.Error)
	case status == http.StatusNotFound:
		return fmt.Errorf("%s has no call for checks; see that the address is right, and the server as new as this program", c.server)
	case status/100 == 3:
		return fmt.Errorf("%w, a redirect, which is not followed; give the address that it leads to", err)
	case status == http.StatusTooManyRequests || status/100 == 5:
		return unavailableError{err}
	default:
		return err
	}
}
