package app

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"sync"
	"time"
)

const (
	// SignInCodeLifetime is how long the code of a sign-in link works.
	SignInCodeLifetime = 15 * time.Minute
	// SignInLifetime is how long a browser stays signed in.
	SignInLifetime = 90 * 24 * time.Hour
)

// Credentials are the secrets that came with a request. Either may be "".
type Credentials struct{ Token, Cookie string }

// Authenticate returns the actor that the credentials stand for, or [ErrNotSignedIn].
func (s *Service) Authenticate(ctx context.Context, given Credentials) (Actor, error) {
	if sameSecret(given.Token, s.config.Token) {
		return ActorToken, nil
	}
	if given.Cookie == "" {
		return "", ErrNotSignedIn
	}
	signedIn, err := s.config.Store.SignedIn(ctx, s.cookieDigest(given.Cookie), time.Now())
	if err != nil {
		return "", err
	}
	if !signedIn {
		return "", ErrNotSignedIn
	}
	return ActorBrowser, nil
}

// SignInWithToken returns the value of a new browser's cookie, or [ErrNotSignedIn] for a wrong token.
func (s *Service) SignInWithToken(ctx context.Context, token string) (cookie string, err error) {
	if !sameSecret(token, s.config.Token) {
		return "", ErrNotSignedIn
	}
	return s.signIn(ctx, "token")
}

// SignInWithCode is [Service.SignInWithToken] for a code from [Service.NewSignInCode].
func (s *Service) SignInWithCode(ctx context.Context, code string) (cookie string, err error) {
	if !s.signInCode.redeem(code) {
		return "", ErrNotSignedIn
	}
	return s.signIn(ctx, "link")
}

func (s *Service) signIn(ctx context.Context, method string) (cookie string, err error) {
	cookie = rand.Text()
	event := newEvent(ActorBrowser, BrowserSignedIn, Subject{Kind: "browser"}, nil, map[string]string{"by": method})
	err = s.commit(ctx, func(tx Tx) ([]Event, error) {
		if err := tx.DeleteExpiredSignIns(event.At); err != nil {
			return nil, err
		}
		return []Event{event}, tx.AddSignIn(s.cookieDigest(cookie), event.At.Add(SignInLifetime))
	})
	return cookie, err
}

// SignOut makes a browser's cookie useless.
func (s *Service) SignOut(ctx context.Context, actor Actor, cookie string) error {
	event := newEvent(actor, BrowserSignedOut, Subject{Kind: "browser"}, nil, nil)
	return s.commit(ctx, func(tx Tx) ([]Event, error) { return []Event{event}, tx.DeleteSignIn(s.cookieDigest(cookie)) })
}

// cookieDigest is what the Store keeps of a cookie: useless to a reader of the database, and void once
// the token changes.
func (s *Service) cookieDigest(cookie string) []byte {
	mac := hmac.New(sha256.New, []byte(s.config.Token))
	mac.Write([]byte(cookie))
	return mac.Sum(nil)
}

// sameSecret compares digests, so that the time it takes reveals nothing of the secret, not even its length.
func sameSecret(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}

// oneTimeCode works once, so that a sign-in link left in a terminal or a log is worth nothing.
type oneTimeCode struct {
	mu      sync.Mutex
	code    string
	expires time.Time
}

// NewSignInCode returns a code that signs one browser in, and voids any earlier code.
func (s *Service) NewSignInCode() string {
	c := &s.signInCode
	c.mu.Lock()
	defer c.mu.Unlock()
	c.code = rand.Text()
	// Round drops the monotonic clock, which stands still while a laptop sleeps.
	c.expires = time.Now().Add(SignInCodeLifetime).Round(0)
	return c.code
}

func (c *oneTimeCode) redeem(code string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !sameSecret(code, c.code) || time.Now().After(c.expires) {
		return false
	}
	c.code = ""
	return true
}
