package app_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/weighbridge/weighbridge/measure/app"
	"github.com/weighbridge/weighbridge/measure/feed"
	"github.com/weighbridge/weighbridge/measure/landing"
)

// sendAndWeigh writes the next day's file, and weighs the source by hand.
func (f *fixture) sendAndWeigh(id int64, name, content string) {
	elapse(24 * time.Hour)
	f.write(name, content)
	f.weigh(id, app.Both)
}

func TestAFolderThatAccumulatesIsJudgedOnWhatWasAdded(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("in")
		for day, n := range []int{100, 102, 98, 101, 10, 99} {
			f.sendAndWeigh(id, fmt.Sprintf("in/%d.csv", day), export(day, n))
		}
		f.wantHistory(id, "100 102 98 101 10:smaller 99")
		f.wantWeight(id, 510)
	})
}

func TestTheFilesAlreadyInAFolderShowWhatIsUsual(t *testing.T) {
	for name, c := range map[string]struct {
		apart time.Duration
		want  string
	}{
		"a day apart":      {24 * time.Hour, "100* 100* 100* 100* 100 10:smaller"},
		"copied in one go": {0, "400* 100 10:smaller"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f *fixture) {
				for day := range 4 {
					elapse(c.apart)
					f.write(fmt.Sprintf("in/%d.csv", day), export(day, 100))
				}
				id := f.addPath("in")
				f.weigh(id, app.Both)
				f.sendAndWeigh(id, "in/4.csv", export(4, 100))
				f.sendAndWeigh(id, "in/5.csv", export(5, 10))
				f.wantHistory(id, c.want)
			})
		})
	}
}

// The first release stored a folder's running totals, and no list of its files.
func TestRunningTotalsFromBeforeAnUpgradeShowWhatIsUsual(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("in")
		for files := 1; files <= 4; files++ {
			elapse(24 * time.Hour)
			f.write(fmt.Sprintf("in/%d.csv", files), export(files, 100))
			total := app.Delivery{
				ModifiedAt: time.Now(), SeenAt: time.Now(), CountedAt: time.Now(), Cumulative: files > 1,
				Files: files, TotalFiles: files, Records: int64(100 * files), TotalRecords: int64(100 * files),
				Bytes: int64(files * len(export(files, 100))),
			}
			f.check(f.store.Update(f.ctx, func(tx app.Tx) ([]app.Event, error) {
				_, err := tx.SaveDelivery(id, total)
				return []app.Event{{Actor: user}}, err
			}))
		}
		f.sendAndWeigh(id, "in/5.csv", export(5, 100))
		f.sendAndWeigh(id, "in/6.csv", export(6, 10))
		f.wantHistory(id, "100 200 300 400 100 10:smaller")
	})
}

func TestAReplacedFileIsJudgedOnItsNewContent(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("a.csv")
		for day, n := range []int{100, 100, 100, 100, 10} { // The first four have one size.
			f.sendAndWeigh(id, "a.csv", export(day, n))
		}
		f.wantHistory(id, "100 100 100 100 10:smaller")
	})
}

func TestAnExportIsOneDeliveryThoughSomeTablesStayTheSame(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("dump")
		for day := range 4 {
			elapse(24 * time.Hour)
			if day != 2 { // On that day only the file that differs is copied.
				f.write("dump/countries.csv", table("code,country,region", 200))
			}
			f.write("dump/orders.csv", export(day, 100+day))
			f.weigh(id, app.Both)
		}
		f.wantHistory(id, "300 301 302 303")
	})
}

func TestHousekeepingMakesNoDelivery(t *testing.T) {
	move := func(f *fixture, from, to string) { f.check(os.Rename(f.path(from), f.path(to))) }
	setPath := func(f *fixture, id int64, path string) { f.edit(id, func(s *app.Source) { s.Path = path }) }
	for name, c := range map[string]struct {
		do     func(f *fixture, id int64)
		weight int64
	}{
		"touching an old file": {func(f *fixture, _ int64) { f.touch("in/0.csv") }, 300},
		"touching the latest":  {func(f *fixture, _ int64) { f.touch("in/2.csv") }, 300},
		"clearing out": {func(f *fixture, _ int64) {
			f.check(os.Remove(f.path("in/0.csv")))
			f.check(os.Remove(f.path("in/1.csv")))
		}, 100},
		"renaming": {func(f *fixture, _ int64) { move(f, "in/1.csv", "in/loaded_1.csv") }, 300},
		"moving a file out and back": {func(f *fixture, _ int64) {
			move(f, "in/1.csv", "1.csv")
			aWhile()
			move(f, "1.csv", "in/1.csv")
		}, 300},
		"narrowing the path": {func(f *fixture, id int64) { setPath(f, id, "in/[01].csv") }, 200},
		"widening the path":  {func(f *fixture, id int64) { setPath(f, id, "{in,old}/*.csv") }, 305},
		"a path to a copy": {func(f *fixture, id int64) {
			for day := range 3 {
				f.write(fmt.Sprintf("copy/%d.csv", day), export(day, 100))
			}
			setPath(f, id, "copy")
		}, 300},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(_ *testing.T, f *fixture) {
				f.write("old/x.csv", export("x", 5))
				id := f.add(app.Source{Path: "in/*.csv", Watch: true})
				for day := range 3 {
					aWhile()
					f.write(fmt.Sprintf("in/%d.csv", day), export(day, 100))
				}
				aWhile()
				c.do(f, id)
				aWhile()
				f.wantHistory(id, "100 100 100")
				f.wantWeight(id, c.weight)
			})
		})
	}
}

func TestAPathToOtherFilesIsNotJudgedByTheOldOnes(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("b.csv", table("code,country,region", 5))
		id := f.addPath("a.csv")
		for day := range 3 {
			f.sendAndWeigh(id, "a.csv", export(day, 100))
		}
		f.edit(id, func(s *app.Source) { s.Path = "b.csv" })
		f.weigh(id, app.Both)
		f.wantHistory(id, "(100) (100) (100)")
		f.sendAndWeigh(id, "b.csv", table("code,country,region", 6))
		f.wantHistory(id, "(100) (100) (100) 6")
	})
}

func TestASettingChangesTheFiguresOfTheLatestDelivery(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("a.csv")
		f.sendAndWeigh(id, "a.csv", export(1, 100))
		f.edit(id, func(s *app.Source) { s.Format.Header = "no" })
		f.weigh(id, app.Both)
		f.wantHistory(id, "101")
	})
}

func TestWeighingHalfAFileMakesNoDelivery(t *testing.T) {
	for path, want := range map[string]string{"in/*.csv": "100", datedOrders: "01=100"} {
		t.Run(want, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				id := f.add(app.Source{Path: path, Watch: true})
				weighNow := func(content string) {
					f.write(ordersOn(1), content)
					elapse(6 * time.Second)
					run := must(f.StartRun(f.ctx, user, id, app.RunRequest{Mode: app.Both, SkipLanding: true}))
					elapse(0)
					if f.run(run).State != app.Done {
						t.Fatalf("the run is %+v", f.run(run))
					}
					f.wantHistory(id, "")
				}
				aWhile()
				weighNow(export(1, 50))
				weighNow(export(1, 100))
				// The file was whole after all, which shows once it has been still for long enough.
				aWhile()
				f.wantHistory(id, want)
				f.wantWeight(id, 100)
			})
		})
	}
}

func TestWithNewestFilesThatComeTogetherBothEnter(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("in/0.csv", export(0, 90))
		elapse(time.Hour)
		f.write("in/1.csv", export(1, 100))
		id := f.add(app.Source{Path: "in", Newest: true, Watch: true})
		aWhile()
		f.write("in/2.csv", export(2, 101))
		f.write("in/3.csv", export(3, 102))
		aWhile()
		f.wantHistory(id, "100* 101 102")
		f.wantWeight(id, 102)
		for _, old := range []string{"in/0.csv", "in/2.csv"} {
			f.touch(old)
			aWhile()
			f.wantHistory(id, "100* 101 102")
			f.wantWeight(id, 102)
		}
		f.restart()
		f.touch("in/3.csv")
		f.touch("in/0.csv")
		f.weigh(id, app.Both)
		f.wantWeight(id, 102)

		f.write("in/4.csv", export(4, 50)+"51,\"Gra")
		f.write("in/5.csv", export(5, 103))
		aWhile()
		f.wantHistory(id, "100* 101 102 failed 103")
		f.write("in/4.csv", export(4, 104))
		aWhile()
		f.wantHistory(id, "100* 101 102 104 103")
	})
}

func TestAFileWrittenAgainAsItWasIsADuplicateAndNotLate(t *testing.T) {
	for name, source := range map[string]app.Source{
		"learnt": {Path: "a.csv", Watch: true},
		"newest": {Path: "*.csv", Watch: true, Newest: true},
		"due":    {Path: "a.csv", Watch: true, Expect: feed.Expect{Due: "30 * * * *"}},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				id := f.add(source)
				for _, tag := range []int{1, 2, 3, 4, 4} {
					aWhile()
					f.write("a.csv", export(tag, 100))
					aWhile()
					f.touch("a.csv") // This is too soon to be the next delivery.
					elapse(56 * time.Minute)
				}
				f.wantHistory(id, "100 100 100 100 100:duplicate")
				incidents := must(f.Incidents(f.ctx, app.IncidentFilter{}, app.Page{Limit: 9})).Items
				if len(incidents) != 1 || incidents[0].Kind != feed.Duplicate {
					t.Errorf("got %+v", incidents)
				}
			})
		})
	}
}

func TestOldFilesThatAFolderKeepsAreNotHeldToTheMaxAge(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("in/0.csv", export(0, 100))
		elapse(time.Hour)
		f.write("in/1.csv", export(1, 100))
		id := f.add(app.Source{Path: "in", Watch: true, Landing: landing.Policy{MaxAge: 20 * time.Minute}})
		elapse(time.Hour)
		f.touch("in/0.csv")
		f.write("in/2.csv", export(2, 101))
		aWhile()
		f.wantHistory(id, "200* 101")
	})
}

func TestAHalfReplacedExportIsHeldToTheMaxAge(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		f.write("dump/a.csv", export("a", 100))
		f.write("dump/b.csv", export("b", 100))
		id := f.add(app.Source{Path: "dump", Watch: true, Landing: landing.Policy{MaxAge: 20 * time.Minute}})
		elapse(time.Hour)
		f.write("dump/a.csv", export("c", 101))
		aWhile()
		f.wantHistory(id, "200*")
		f.write("dump/b.csv", export("d", 101))
		aWhile()
		f.wantHistory(id, "200* 202")
	})
}

// The first release stored a count of the files, but no list of those that were delivered.
func TestATouchJustAfterAnUpgradeMakesNoDelivery(t *testing.T) {
	inBubble(t, func(_ *testing.T, f *fixture) {
		id := f.addPath("in")
		f.sendAndWeigh(id, "in/0.csv", export(0, 100))
		f.sendAndWeigh(id, "in/1.csv", export(1, 101))
		f.check(f.store.Update(f.ctx, func(tx app.Tx) ([]app.Event, error) {
			return []app.Event{{Actor: user}}, tx.SaveDelivered(id, app.Delivered{})
		}))
		aWhile()
		f.touch("in/0.csv")
		f.weigh(id, app.Both)
		f.wantHistory(id, "100 101")
	})
}
