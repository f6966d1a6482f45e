package app_test

import (
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
)

func (f *fixture) signedIn(cookie string) bool {
	actor, err := f.Authenticate(f.ctx, app.Credentials{Cookie: cookie})
	return err == nil && actor == app.ActorBrowser
}

func TestASignInCodeWorksOnceForFifteenMinutes(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		works := func(code string) bool {
			cookie, err := f.SignInWithCode(f.ctx, code)
			return err == nil && f.signedIn(cookie)
		}
		code := f.NewSignInCode()
		elapse(14 * time.Minute)
		if !works(code) || works(code) || works("") {
			t.Error("a code must work once")
		}
		code = f.NewSignInCode()
		elapse(16 * time.Minute)
		if works(code) {
			t.Error("a code worked after 16 minutes")
		}
	})
}

func TestASignInOutlivesARestartButNotASignOutItsTokenOrNinetyDays(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		kept := must(f.SignInWithToken(f.ctx, token))
		dropped := must(f.SignInWithToken(f.ctx, token))
		f.check(f.SignOut(f.ctx, app.ActorBrowser, dropped))
		f.restart()
		elapse(89 * 24 * time.Hour)
		if !f.signedIn(kept) || f.signedIn(dropped) {
			t.Errorf("after a restart: signed in %t, signed out %t", f.signedIn(kept), f.signedIn(dropped))
		}

		newer := must(f.SignInWithToken(f.ctx, token))
		elapse(24 * time.Hour)
		if f.signedIn(kept) || !f.signedIn(newer) {
			t.Errorf("after 90 days: the old one %t, the new one %t", f.signedIn(kept), f.signedIn(newer))
		}
		f.config.Token = "another-token"
		f.restart()
		if f.signedIn(newer) {
			t.Error("a sign-in outlived its token")
		}
	})
}
