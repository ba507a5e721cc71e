package locate

import "testing"

func TestCompilerSatisfies(t *testing.T) {
	for versions, want := range map[string]bool{
		"*": true, ">=4.2": true, ">= 5.9.3": true, "<=5.9": true, ">4 <6": true, "3.x || 5.x": true, "^5.1": true,
		"~5.9.1": true, "4.0 - 5": true, ">=5.0.0-0": true,
		"<5.9": false, ">5": false, ">=5.10": false, "^4.1": false, "~5.1": false, "4": false, "latest": false,
	} {
		if got := compilerSatisfies(versions); got != want {
			t.Errorf("compilerSatisfies(%q) = %v", versions, got)
		}
	}
}
