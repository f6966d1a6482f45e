package pages

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/labstack/echo/v4"

	"github.com/weighbridge/weighbridge/handlers/internal/request"
	"github.com/weighbridge/weighbridge/handlers/internal/respond"
	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/wording"
	"github.com/weighbridge/weighbridge/web"
)

const (
	// noticeCookie carries a notice's ID across a redirect.
	noticeCookie        = "weighbridge_notice"
	noticeCookieSeconds = 60
	// maxNotices bounds the memory of notices, since an undo may hold a whole schema.
	maxNotices = 20
)

// notice tells the user what a button did. Its undo may be nil.
type notice struct {
	id, text string
	undo     app.Undo
}

func (n notice) view() web.Notice {
	if n.undo == nil {
		return web.Notice{Text: n.text}
	}
	return web.Notice{Text: n.text, UndoID: n.id}
}

// noticeList keeps the latest notices in memory, oldest first.
type noticeList struct {
	mu      sync.Mutex
	notices []notice
}

// add returns the notice with its new ID.
func (l *noticeList) add(n notice) notice {
	n.id = rand.Text()
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.notices) == maxNotices {
		l.notices = slices.Delete(l.notices, 0, 1)
	}
	l.notices = append(l.notices, n)
	return n
}

// find returns the zero notice for an ID that is unknown.
func (l *noticeList) find(id string) notice {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.notices, func(n notice) bool { return n.id == id })
	if i < 0 {
		return notice{}
	}
	return l.notices[i]
}

// leaveNotice makes the page that follows a redirect show the notice.
func (h Handler) leaveNotice(c echo.Context, n notice) {
	setNoticeCookie(c, h.notices.add(n).id, noticeCookieSeconds)
}

// showsNotice is the middleware of each page that a redirect with a notice leads to. It shows a notice once.
func (h Handler) showsNotice(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		cookie, err := c.Cookie(noticeCookie)
		if err == nil {
			respond.SetNotice(c, h.notices.find(cookie.Value).view())
			setNoticeCookie(c, "", -1)
		}
		return next(c)
	}
}

func setNoticeCookie(c echo.Context, id string, maxAge int) {
	c.SetCookie(&http.Cookie{
		Name: noticeCookie, Value: id, Path: "/", MaxAge: maxAge,
		HttpOnly: true, Secure: c.Scheme() == "https", SameSite: http.SameSiteLaxMode,
	})
}

// stayWithNotice is [stayOnPage] for a button that says what it did.
func (h Handler) stayWithNotice(c echo.Context, n notice) error {
	if !request.WantsJSON(c.Request()) {
		h.leaveNotice(c, n)
		return stayOnPage(c, nil)
	}
	if n.undo != nil {
		n = h.notices.add(n)
	}
	return c.JSON(http.StatusOK, n.view())
}

func (h Handler) undo(c echo.Context) error {
	undo := h.notices.find(c.FormValue("id")).undo
	if undo == nil {
		return h.stayWithNotice(c, notice{text: "That can no longer be undone."})
	}
	err := undo(c.Request().Context(), request.Actor(c))
	switch {
	case errors.Is(err, app.ErrChangedSince):
		return h.stayWithNotice(c, notice{text: wording.Sentence(err.Error()) + "."})
	case err != nil:
		return err
	default:
		return h.stayWithNotice(c, notice{text: "Undone."})
	}
}
