package rust_test

import (
	"testing"

	"github.com/bunner-kb/bunner-kb/parsers"
	"github.com/bunner-kb/bunner-kb/parsers/frameworks"
	"github.com/bunner-kb/bunner-kb/parsers/internal/hosttest"
	"github.com/bunner-kb/bunner-kb/parsers/internal/token"
	"github.com/bunner-kb/bunner-kb/parsers/rust"
	"github.com/bunner-kb/bunner-kb/parsers/rust/internal/extract"
)

func TestTheSketchParses(t *testing.T) {
	if _, fault := extract.Sketch(frameworks.RustSketch); fault != (token.Fault{}) {
		t.Errorf("%+v", fault)
	}
}

const syntax = `use std::collections::HashMap;

struct Dot { x: i32 }
enum Shape { One(Dot), Line { to: Box<Dot> } }
trait Wide { fn width(&self) -> i32; }

impl Wide for Shape {
    fn width(&self) -> i32 {
        match self {
            Shape::One(Dot { x }) if *x > 0 => *x,
            Self::Line { to } => to.x,
            _ => 0,
        }
    }
}

fn all<'a>(shapes: &'a HashMap<u8, Shape>, any: &impl Wide) -> Option<i32> {
    let Some(first) = shapes.get(&1) else { return None };
    println!("{}", first.width() + any.width()); // open: println
    let sum = shapes.values().map(|s| s.width()).sum::<i32>();
    Some(sum + shapes.get(&2)?.width() + made!().x) // open: made x
}
`

func TestEveryWordIsExplainedButThoseOnUnknownReceivers(t *testing.T) {
	parser := rust.New()
	host := hosttest.New(t, hosttest.Files{"src/lib.rs": syntax}, parser)
	host.CheckExplained("src/lib.rs", parser.(parsers.Resolver))
}

func FuzzExtractAndLink(f *testing.F) {
	for _, source := range []string{
		"",
		syntax,
		`mod a; pub use a::*; pub use self::B as C; type B = C; impl<T: B> B for T { fn f(&self) -> Self::X { self.f().f() } }`,
		`struct A(Box<A>); impl Deref for A { type Target = A; } fn f(a: A) { a.x?.0.await; m!(a.b, {); r#"`,
		`#[macro_use] #[path = "../x.rs"] mod b; macro_rules! m { ($a:expr) => { m!($a) } } #[test] fn t() { m!('a'); 'a: loop`,
		`trait T: T { const A: Self; } enum E { A { b: E } = 1, } use {super::{*, crate::}}; impl`,
	} {
		f.Add(
			source,
			"[package]\nname = \"a\"\n[dependencies]\nb = { path = \".\", package = \"a\" }\n[workspace]\nmembers = [\"*\"]\n",
		)
	}
	f.Fuzz(func(t *testing.T, source, manifest string) {
		source, manifest = hosttest.Decoded(source), hosttest.Decoded(manifest)
		files := hosttest.Files{"src/lib.rs": source, "src/a.rs": source, "tests/t.rs": source, "Cargo.toml": manifest}
		hosttest.LinkAll(t, files, rust.New(), rust.NewProjects())
	})
}
