package main

import (
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

func TestScoreCountsWhatIsMissedAndInvented(t *testing.T) {
	w := kbtest.New(t,
		"a.ts", "export class A { one() {} two() {} three() {} }",
		"b.ts", "import { A } from './a'\nexport class B extends A { three() { this.one(); this.two() } }")
	w.Sync()
	truth := strings.ReplaceAll(`decl a.ts symbol:a.ts#A
decl a.ts symbol:a.ts#A.one
decl a.ts symbol:a.ts#A.two
decl a.ts symbol:a.ts#A.three
decl b.ts symbol:b.ts#B
import b.ts a.ts
name b.ts symbol:a.ts#A
call b.ts symbol:a.ts#A.one
call b.ts symbol:a.ts#A.three
override b.ts symbol:a.ts#A.three
`, " ", "\t")
	report, passed := score(truth, w.Dump(), 5)
	kbtest.Equal(t, "passed", passed, false)
	kbtest.Equal(t, "report", report, `decl     n=5      precision 1.000 recall 1.000
import   n=1      precision 1.000 recall 1.000
name     n=1      precision 1.000 recall 1.000
call     n=2      precision 0.500 recall 0.500  SHORT
  invented b.ts -> symbol:a.ts#A.two
  missed b.ts -> symbol:a.ts#A.three
override n=1      precision 1.000 recall 1.000
`)
}
