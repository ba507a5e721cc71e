package sync_test

import "testing"

var javaKinds = []kind{
	{path: "«¦p/¦q/»src/«main¦main¦test»/java/«a¦b»/$class.java", whole: true, lines: []string{
		"package «a¦b»;\n«import «a¦b».«*¦$class»;¦import static «a¦b».$class.*;¦»\n" +
			"«@Data ¦@RequestMapping(\"/a\") ¦¦»public «class¦class¦interface» $class«<T>¦»« extends $javatype¦» {\n" +
			javaMember + javaMember + javaMember + "«}¦}¦}¦»",
		"package a;\nimport jakarta.persistence.*;\n@«Entity¦MappedSuperclass» class $class« extends $class¦» { $javatype $column; }",
	}},
	{path: "«¦p/¦q/»pom.xml", whole: true, lines: []string{
		"<project><groupId>g</groupId><artifactId>«p¦q»</artifactId>«<dependencies><dependency><groupId>g</groupId>" +
			"<artifactId>«p¦q»</artifactId></dependency></dependencies>¦»</project>",
	}},
	{path: "p/src/main/kotlin/$file.kt", lines: []string{"class «$class¦List»"}},
	{path: "«p¦q»/build.gradle", lines: []string{"dependencies { implementation project(':«p¦q»') }"}},
}

const javaMember = "«public «static ¦»$javatype $member(«$javatype a¦») { return «$value¦$member()¦a¦new $class()».$member(); }" +
	"¦«static ¦»$javatype $value;¦static class $class« extends $javatype¦» { $javatype $value; }" +
	"¦@Test void t() { get(\"/a/b\"); $class.$value.getX(); }¦@GetMapping(\"/b\") void $member() { $value.forEach(e -> e.$member()); }»\n"

var csharpKinds = []kind{
	{path: "«p¦q»/«¦lib/»$file.cs", whole: true, lines: []string{
		"««global ¦»using «M¦N¦static N.$class»;¦»\nnamespace «M¦N¦N.M»;\n" +
			"«[Route(\"«a¦[controller]»\")] ¦»public «partial ¦»class ${class}«Controller¦¦»« : $javatype¦» {\n" +
			csharpMember + csharpMember + csharpMember + "«}¦}¦}¦»",
	}},
	{path: "«p/p¦q/q».csproj", whole: true, lines: []string{
		`<Project><ItemGroup>«<ProjectReference Include="../«p/p¦q/q».csproj" />¦»«<Using Include="N" />¦»</ItemGroup></Project>`,
	}},
	{
		path:  "Directory.Build.props",
		whole: true,
		lines: []string{`<Project><ItemGroup><Using Include="«M¦N»" /></ItemGroup></Project>`},
	},
}

const csharpMember = "«public «virtual ¦override ¦»$javatype $member() => «$value¦$member()¦new $class()».$member();" +
	"¦public static $javatype $member(this $javatype a) => a.$value;¦public $javatype $value { get; }" +
	"¦#if X\n[Fact] void T() { c.GetAsync(\"/a/b\"); }\n#else\n$javatype $value;\n#endif" +
	"¦[HttpGet(\"b\")] public void $member() { $value.Select(e => e.$member()); }»\n"

var rustKinds = []kind{
	{path: "«p¦q»/«src/lib¦src/lib¦src/a¦src/b¦src/a/mod¦src/a/b¦src/main¦tests/a».rs", lines: []string{
		"«#[macro_use] ¦»«pub ¦»mod «a¦b»;",
		"pub mod a; pub mod b;",
		"«pub ¦»use $rustpath::«*¦$class¦$class as $class¦Run»;",
		"pub struct $class { pub $value: $rusttype }",
		"pub type $class = $rusttype;",
		"pub trait Run { fn $member(&self) -> $rusttype; }",
		"impl «Run for ¦»$rusttype { pub fn $member(&self) -> $rusttype { self.«$value¦$member()».$member() } }",
		"«#[macro_export] ¦»macro_rules! $value { () => {} }",
		"«#[test] ¦»fn $value(a: $rusttype) { $value!(a.$member()); $rustpath::$value(a).$member(); }",
		"«fn (¦// @implements $id»",
	}},
	{path: "«p¦q»/Cargo.toml", whole: true, lines: []string{
		"[package]\nname = \"«p¦q»\"\n«[dependencies]\n«p¦q» = { «path = \"../«p¦q»\"¦workspace = true» }\n¦»",
	}},
	{path: "Cargo.toml", whole: true, lines: []string{
		"[workspace]\nmembers = [\"*\"]\n[workspace.dependencies]\np = { path = \"«p¦q»\" }\n",
	}},
}

func init() {
	vocabulary["javatype"] = []string{"A", "B", "A", "B", "A.B", "List<A>", "B<A>"}
	vocabulary["rusttype"] = []string{"A", "B", "crate::A", "a::B", "p::A", "Box<B>", "Box<dyn Run>"}
	vocabulary["rustpath"] = []string{"crate", "super", "crate::a", "a", "b", "p", "q", "p::a"}
}

func TestTheLiveGraphOfJavaEqualsAFreshIndex(t *testing.T) { keepsEqualToAFreshIndex(t, javaKinds) }

func TestTheLiveGraphOfCSharpEqualsAFreshIndex(t *testing.T) { keepsEqualToAFreshIndex(t, csharpKinds) }

func TestTheLiveGraphOfRustEqualsAFreshIndex(t *testing.T) { keepsEqualToAFreshIndex(t, rustKinds) }
