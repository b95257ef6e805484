//! Libraries, includes, host functors, questions and slices.

use super::{answers, program, run, spelt};
use crate::compile::{Compiler, Includes};
use crate::functor::{HostFunctor, Value};
use crate::program::SourceFile;
use crate::unit::Unit;
use crate::value::Type;

const LIBRARY: &str = "
/// The first line,
/// and the second.
.decl base(x: number)
base(1).
.decl double(x: number)
double(2 * x) :- base(x).";

fn over_library(text: &str) -> Compiler {
    Compiler::new().library("lib.dl", LIBRARY).file("t.dl", text)
}

#[test]
fn users_add_to_library_relations_unless_they_declare_their_own() {
    assert_eq!(answers(over_library("base(5).").compile().unwrap(), "double(x)"), "2; 10");
    let hiding = over_library(".decl base(x: symbol)\nbase(\"mine\").").compile().unwrap();
    assert_ne!(hiding.relation_named("base"), hiding.library_relation("base"));
    assert_eq!(hiding.relations[0].doc, "The first line,\nand the second.");
    assert_eq!(answers(hiding, "base(x), double(y)"), "mine 2");
}

#[test]
fn the_library_cannot_see_the_user() {
    let compiler = Compiler::new().library("lib.dl", "p(1).").file("t.dl", ".decl p(x: number)");
    assert!(compiler.compile().unwrap_err().to_string().contains("no relation `p`"));
}

struct Folder;

impl Includes for Folder {
    fn load(&self, _from: &str, path: &str) -> Result<SourceFile, String> {
        let text = match path {
            "a.dl" => "#include \"b.dl\"\n.decl p(x: number)".to_owned(),
            "b.dl" => ".include \"a.dl\"\np(1).".to_owned(),
            _ => format!(".include \"{path}x\""),
        };
        Ok(SourceFile { name: path.to_owned(), text })
    }
}

#[test]
fn a_file_is_included_once() {
    let compile = |text| Compiler::new().includes(Folder).file("t.dl", text).compile();
    assert_eq!(answers(compile(".include \"a.dl\"\n.include \"b.dl\"").unwrap(), "p(x)"), "1");
    assert!(compile(".include \"x\"").unwrap_err().to_string().contains("nested 32 deep"));
}

#[test]
fn a_quoted_date_is_a_time_only_where_a_number_must_be() {
    let year = |args: &[Value<'_>]| match args {
        [Value::Symbol(text)] if text.len() == 10 => text[..4].parse().ok().map(Value::Number),
        _ => None,
    };
    let time = HostFunctor::new("time", &[Type::Symbol], Type::Number, year).giving("Time");
    let mut program = over_library("").functor(time).compile().unwrap();
    let question = r#"a = "2024-03-01", b = "2024-03-01" + 1, c = @time(a), d = c - c"#;
    assert_eq!(answers(program.clone(), question), "2024-03-01 2025 2024 0");
    let relation = program.add_query("question", question).unwrap();
    let units: Vec<_> = program.relations[relation].columns.iter().map(|c| c.unit()).collect();
    assert_eq!(units, [Unit::Plain, Unit::Time, Unit::Time, Unit::Duration]);
    let error = program.add_query("question", r#"base("2024-03-01 soon")"#).unwrap_err();
    assert!(error.to_string().contains("is not a time"));
}

#[test]
fn a_bad_question_leaves_the_program_rewound() {
    let mut program = program(LIBRARY);
    let before = format!("{:?}", (&program.relations, &program.symbols, program.files.len()));
    assert!(program.add_query("question", "base(x) ; x = \"new\"").is_err());
    assert!(program.pattern("question", "base(x), x > 1").is_err());
    assert_eq!(
        format!("{:?}", (&program.relations, &program.symbols, program.files.len())),
        before
    );
    assert_eq!(program.pattern("question", "double(1 + 1).").unwrap().columns, [Some(2)]);
}

#[test]
fn slices_keep_their_numbering() {
    let program = program(LIBRARY);
    let sizes = |cut| [0, 1].map(|relation| spelt(&program, &run(&cut), relation));
    assert_eq!(sizes(program.sliced(&[0])), ["1", ""]);
    assert_eq!(sizes(program.sliced(&[1])), ["1", "2"]);
    assert_eq!(sizes(program.given(&[0])), ["", ""]);
}
