package sync_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bunner-kb/bunner-kb/internal/kbtest"
)

// pythonBody marks a place inside a function where statements can be added.
const pythonBody = "'body'"

var pythonLines = []string{
	"from $pyfrom import $value, $class",
	"from $pyfrom import «$class as Other¦$pyfile as ns¦*¦*»",
	"import $pymodule«¦ as ns»",
	"if TYPE_CHECKING:\n    from $pyfrom import $class",
	"__all__ = ['$value', '$class']",
	"$value = «1¦$class()¦make()¦y¦[$class()]¦ns.$value»",
	"def make()«¦ -> $class¦ -> 'Other'»:\n    " + pythonBody + "\n    return «$class()¦x¦ns.$value¦y.$member()»",
	"class $class«¦(Other)¦(ns.$class)¦($class)»:\n    def $member(self):\n        " + pythonBody + "\n        self.held = $class()\n        return «self¦self.held¦super().$member()»",
	"«$value¦ns.$value¦make()¦$class()¦Other().held¦$pymodule.$value».$member()«¦.$member()»",
	"«@dataclass\n¦»class $class«¦(Other)¦(models.Model)¦(Protocol)»:\n    $member: «int¦$class» = «1¦ForeignKey($class)»",
	"«$class¦ns.$class¦make¦$class.objects.get»($member=1)«¦.$member»",
	"«x = = 1¦y = (¦# @implements $id¦raise Error('$code')»",
}

var pythonKinds = []kind{
	{path: "$dir/$pyfile.py", lines: pythonLines},
	{path: "$dir/«$pyfile.py¦__init__.py¦$pyfile.pyi»", lines: pythonLines},
	{path: "«$dir/¦$dir/¦»«conftest¦test_a».py", lines: []string{
		"from $pyfrom import $value, $class",
		"pytest_plugins = ['$pymodule']",
		"@pytest.fixture«¦(autouse=True)¦(name='x')»\ndef $value(«¦$value»):\n    " + pythonBody + "\n    «return¦yield» $class()",
		"«¦@pytest.mark.skip\n»def test_$member($value):\n    " + pythonBody + "\n    assert $value.$member()",
		"class Test$class«¦(TestA)»:\n    def setUp(self):\n        self.held = make()\n    def test_$member(self):\n        self.held.$member()",
	}},
	{path: "«¦packages/p/»requirements.txt", whole: true, lines: []string{"«requests¦lib¦a»==1\n"}},
	{path: "«¦packages/p/¦packages/q/»pyproject.toml", whole: true, lines: []string{
		"[project]\n«name = '$pkg'\n¦name = '$pkg'\n¦»dependencies = ['«$pkg¦lib-more»']\n«¦scripts.go = '$pymodule:make'\n»«¦[tool.setuptools.packages.find]\nwhere = ['$dir']\n»",
	}},
}

func init() {
	vocabulary["pyfile"] = []string{"a", "b"}
	vocabulary["pymodule"] = []string{"a", "b", "lib", "lib.a", "src.b", "os"}
	vocabulary["pyfrom"] = []string{".", ".a", ".b", "..", "..a", ".lib", "a", "b", "lib", "lib.b", "conftest", "requests"}
	kinds = append(kinds, pythonKinds...)
}

// eachPythonSeed starts from Python files alone. Among those of every language they would seldom meet.
func eachPythonSeed(t *testing.T, test func(*testing.T, *history)) {
	for seed := range *seeds {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			h := &history{dice{rand.New(rand.NewPCG(uint64(seed), 1))}, kbtest.New(t), map[string]string{}, map[string]kind{}}
			for range 40 {
				k := pythonKinds[h.IntN(len(pythonKinds))]
				h.put(h.fill(k.path), h.content(k), k)
			}
			h.Sync()
			test(t, h)
		})
	}
}

func TestTheLivePythonGraphEqualsAFreshIndex(t *testing.T) {
	eachPythonSeed(t, func(t *testing.T, h *history) {
		for range 20 {
			h.Sync(slices.Concat(h.step(), h.step())...)
			h.RequireFresh()
		}
		kbtest.Equal(t, "faults", h.SQL(`
			SELECT reason FROM v_unresolved WHERE reason LIKE 'linking failed%' OR reason LIKE '% is not indexed'
			UNION SELECT reason FROM v_file WHERE reason LIKE 'internal error%'`), "")
	})
}

func TestAnEditInsideAPythonFunctionRelinksNoOtherFile(t *testing.T) {
	eachPythonSeed(t, func(t *testing.T, h *history) {
		edited := 0
		for _, file := range slices.Sorted(maps.Keys(h.written)) {
			if !strings.Contains(h.written[file], pythonBody) {
				continue
			}
			statement := h.fill(
				"«local = $value¦$class().$member()¦import $pymodule as local¦[i.$member() for i in x]¦self.unseen = make()»",
			)
			h.put(file, strings.Replace(h.written[file], pythonBody, statement, 1), h.kinds[file])
			stats := h.Sync(file).Stats
			edited += stats.FilesExtracted
			kbtest.Equal(t, "files linked after "+statement+" in\n"+h.written[file], stats.FilesLinked, stats.FilesExtracted)
		}
		h.RequireFresh()
		if edited == 0 {
			t.Fatal("no indexed file had a body to edit")
		}
	})
}
