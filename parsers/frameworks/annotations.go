package frameworks

import (
	"slices"
	"strings"

	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
)

// The reasons for which code in Java, C# and Rust is used without being named.
const (
	RunWithTests     = "the test runner calls it"
	CalledImplicitly = "the compiler or the runtime calls it without its name"
	HoldsAnEntry     = "a member of it is called from outside"
	HoldsExtensions  = "its methods are called without its name"
	FoundByScanning  = "it has a base from outside the workspace, by which a library may find it"
	ReadByReflection = "a library may use it by reflection, as serialisers and templates do"
)

// inertAnnotations only describe, check or wrap a declaration.
var inertAnnotations = set(
	`Override Deprecated SuppressWarnings SafeVarargs FunctionalInterface Retention Target Documented
	Inherited Repeatable Nullable NonNull NotNull Nonnull CheckForNull NullMarked CanIgnoreReturnValue CheckReturnValue
	VisibleForTesting Immutable ThreadSafe GuardedBy InlineMe Beta Generated Contract Transactional Cacheable CacheEvict Async
	Autowired Inject Resource Value Qualifier Mock Spy InjectMocks MockBean MockitoBean Captor
	Getter Setter Data Builder SuperBuilder With ToString EqualsAndHashCode NoArgsConstructor AllArgsConstructor
	RequiredArgsConstructor Slf4j Log4j2 Log SneakyThrows UtilityClass Accessors
	Obsolete Flags AttributeUsage MethodImpl SuppressMessage Conditional DebuggerStepThrough DebuggerDisplay DebuggerBrowsable
	EditorBrowsable ExcludeFromCodeCoverage CLSCompliant Pure ThreadStatic MemberNotNull MemberNotNullWhen NotNullIfNotNull
	MaybeNull AllowNull DoesNotReturn RequiresUnreferencedCode RequiresDynamicCode UnconditionalSuppressMessage SecuritySafeCritical
	allow warn deny forbid expect cfg cfg_attr doc derive inline cold must_use deprecated repr non_exhaustive track_caller
	default path macro_use macro_export serde error from source skip instrument async_trait target_feature`,
)

// ReasonOfAnnotations returns why a framework may use a declaration with some annotations, or nothing.
func ReasonOfAnnotations(annotations token.Annotations) string {
	for _, a := range annotations {
		if !inertAnnotations[a.Name] {
			return "the annotation " + a.Name + " may register it"
		}
	}
	return ""
}

var (
	testMarks = set(`Test ParameterizedTest RepeatedTest TestFactory TestTemplate
		TestCase TestCaseSource TestMethod DataTestMethod`)
	repeatedTests = []string{
		"ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory", "TestCase", "TestCaseSource", "DataRow",
	}
	testHooks = strings.Fields(`Before After BeforeClass AfterClass BeforeEach AfterEach BeforeAll AfterAll BeforeMethod
		AfterMethod BeforeSuite AfterSuite BeforeTest AfterTest Rule ClassRule RegisterExtension Parameters DataProvider
		SetUp TearDown OneTimeSetUp OneTimeTearDown TestInitialize TestCleanup ClassInitialize ClassCleanup
		AssemblyInitialize AssemblyCleanup`)
	testHookNames = set("setUp tearDown Dispose DisposeAsync InitializeAsync")
)

// MarksTest reports whether an annotation makes a test of a method in JUnit, TestNG, xUnit, NUnit or MSTest.
func MarksTest(name string) bool {
	return testMarks[name] || strings.HasSuffix(name, "Fact") || strings.HasSuffix(name, "Theory")
}

// IsTestMethod reports whether any of a method's annotations does.
func IsTestMethod(annotations token.Annotations) bool {
	return slices.ContainsFunc(annotations, func(a token.Annotation) bool { return MarksTest(a.Name) })
}

// RepeatsTest reports whether a test runs once for each row of some data.
func RepeatsTest(annotations token.Annotations) bool {
	return annotations.Has(repeatedTests...) || annotations.Find("Test").Value("dataProvider") != ""
}

// SkipsTest reports whether a test or a suite is left out of a plain run.
func SkipsTest(annotations token.Annotations) bool {
	return annotations.Has("Disabled", "Ignore", "Explicit", "ignore") ||
		annotations.Find("Fact", "Theory").Value("Skip") != "" || annotations.Find("Test").Value("enabled") == "{false}"
}

// TitleOfTest returns the title that a test has beside its name, or nothing.
func TitleOfTest(annotations token.Annotations) string {
	if named := annotations.Find("DisplayName"); named != nil {
		return named.Value("", "value")
	}
	return annotations.Find("Test", "Fact", "Theory").Value("description", "Description", "DisplayName")
}

// SourcesOfTest returns the methods that a test names in a string, to get its data from them.
func SourcesOfTest(annotations token.Annotations, test string) []string {
	source := annotations.Find("MethodSource", "TestCaseSource", "MemberData", "DynamicData")
	if source != nil && source.Arguments == nil {
		return []string{test}
	}
	return source.Values(token.AsWritten, "", "value")
}

// IsTestHook reports whether the runner uses a member with some annotations around each test.
func IsTestHook(annotations token.Annotations) bool { return annotations.Has(testHooks...) }

// IsTestHookName reports whether it does so with a member of a suite that has some name.
func IsTestHookName(name string) bool { return testHookNames[name] }

// IsNamedLikeSuite reports whether a class has a name by which runners take it for one of tests.
func IsNamedLikeSuite(name string) bool {
	hasEnd := func(end string) bool { return strings.HasSuffix(name, end) }
	return slices.ContainsFunc([]string{"Test", "Tests", "IT", "Facts"}, hasEnd) && !strings.HasPrefix(name, "Base")
}

// BeginsAssertion reports whether a statement with some first word is one.
func BeginsAssertion(word string) bool {
	return strings.HasPrefix(word, "assert") || strings.HasPrefix(word, "Assert") || strings.HasSuffix(word, "Assert") ||
		word == "verify"
}

var javaCallbacks = set("readObject writeObject readResolve writeReplace readObjectNoData finalize premain agentmain")

// ReasonOfJavaMethod returns why a method may be called because of its name, or nothing.
func ReasonOfJavaMethod(name string, parameters int, isPublicMember bool) string {
	isGetter := parameters == 0 && (strings.HasPrefix(name, "get") || strings.HasPrefix(name, "is"))
	switch {
	case name == "main":
		return IsAProgram
	case javaCallbacks[name]:
		return CalledImplicitly
	case isPublicMember && (isGetter || parameters == 1 && strings.HasPrefix(name, "set")):
		return ReadByReflection
	}
	return ""
}

var csharpCallbacks = set(
	`GetEnumerator GetAsyncEnumerator GetAwaiter Deconstruct Add Dispose DisposeAsync GetPinnableReference
	Configure ConfigureServices Invoke InvokeAsync`,
)

// ReasonOfCSharpMethod returns why a method may be called because of its name, or nothing.
func ReasonOfCSharpMethod(name string, isPublic bool) string {
	isPageHandler := strings.HasPrefix(name, "OnGet") || strings.HasPrefix(name, "OnPost")
	switch {
	case name == "Main":
		return IsAProgram
	case strings.HasPrefix(name, "operator "), name == "finalizer", isPublic && csharpCallbacks[name]:
		return CalledImplicitly
	case isPublic && (isPageHandler || strings.HasPrefix(name, "ShouldSerialize")):
		return ReadByReflection
	}
	return ""
}

// MarksRustTest reports whether an attribute makes a test of a function, as #[test] and #[tokio::test] do.
func MarksRustTest(name string) bool {
	return name == "test" || name == "rstest" || name == "test_case" || name == "quickcheck" ||
		strings.HasSuffix(name, "_test")
}

var plainDerives = set("Clone Copy Debug Default PartialEq Eq PartialOrd Ord Hash")

// DerivesMore reports whether a type has a derive of a library, which may use its members and declare more.
func DerivesMore(attributes token.Annotations) bool {
	isOfLibrary := func(t token.Token) bool { return t.Kind == token.Word && !plainDerives[t.Text] }
	return slices.ContainsFunc(attributes, func(a token.Annotation) bool {
		isDerive := a.Name == "derive" ||
			a.Name == "cfg_attr" && slices.ContainsFunc(a.Arguments, func(t token.Token) bool { return t.Text == "derive" })
		return isDerive && slices.ContainsFunc(a.Arguments, isOfLibrary)
	})
}
