use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::compile::compile;
use crate::engine::{Database, Options, Tuning, evaluate};
use crate::program::Program;
use crate::rows::Rows;
use crate::value::{from_float, from_number};

fn declare(columns: &str, options: &str) -> Program {
    compile("test.dl", &format!(".decl r({columns})\n.input r{options}")).unwrap()
}

fn load(program: &Program, text: &[u8], tuning: Tuning) -> Result<Database, ReadError> {
    let (mut database, options) =
        (Database::new(program), Options { tuning, ..Options::default() });
    read(text, "r.facts", &program.relations[0].inputs[0], (program, 0), &mut database, &options)?;
    evaluate(program, &mut database, &options)?;
    Ok(database)
}

fn text_of(program: &Program, database: &Database) -> (String, Written) {
    let (mut text, relation) = (Vec::new(), &program.relations[0]);
    let written = write(
        &mut text,
        &relation.inputs[0],
        relation,
        &database.sorted_rows(0),
        database.symbols(),
    );
    (String::from_utf8(text).unwrap(), written.unwrap())
}

/// Reads `input` in large blocks and in tiny ones, and expects that output or that error.
#[track_caller]
fn check(columns: &str, options: &str, input: impl AsRef<[u8]>, expected: &str) {
    let program = declare(columns, options);
    for tuning in [Tuning::default(), Tuning::eager()] {
        let outcome =
            load(&program, input.as_ref(), tuning).map(|database| text_of(&program, &database).0);
        assert_eq!(outcome.unwrap_or_else(|error| error.to_string()), expected);
    }
}

#[test]
fn reads_what_other_tools_write() {
    let input = "\u{FEFF}2\t b\r\n\n-0x10\t\n +7 \té\t\n2\t b";
    check("n: number, s: symbol", "", input, "-16\t\n2\t b\n7\té\n");
    check("s: symbol", "", "b\n\na\n", "\na\nb\n");
    check(
        "a: float, b: unsigned",
        "(delimiter=\", \", headers=true)",
        "x, y\n1e300, 0b11\n-0.0, 1\n",
        "a, b\n0, 1\n1e300, 3\n",
    );
    check(
        "s: symbol, n: number",
        "(rfc4180=true)",
        "\"a,\"\"\n\",\"1\"\r\nb,2\n",
        "\"a,\"\"\n\",1\n\"b\",2\n",
    );
    check("", "", "()\n", "()\n");
    check("", "", "", "");
}

#[test]
fn errors_name_the_first_bad_line_and_its_column() {
    let bad = |line: &str| format!("{}{line}\n{}", "ok\t1\n".repeat(40), "\t\t\tx\n".repeat(40));
    let columns = "s: symbol, n: number";
    check(
        columns,
        "",
        bad("é\t1.5"),
        "r.facts:41:3: `n` must be a whole number of 64 bits, but is \"1.5\"",
    );
    let large =
        "r.facts:41:2: `n` must be a whole number of 64 bits, but is \"9223372036854775808\"";
    check(columns, "", bad("\t9223372036854775808"), large);
    check(
        columns,
        "",
        bad("a 1"),
        "r.facts:41:1: `r` has 2 columns separated by \"\\t\", but this line has 1",
    );
    check(
        columns,
        "",
        bad("a\t1\t2"),
        "r.facts:41:5: `r` has 2 columns separated by \"\\t\", but this line has 3",
    );
    check(columns, "", b"a\t1\nb\xFF\t2\n", "r.facts:2:2: the text is not UTF-8");
    check(columns, "(rfc4180=true)", "a,1\n\"b,2\n", "r.facts:2:1: this quote is never closed");
    check(columns, "(rfc4180=true)", "a\"b,1\n", &format!("r.facts:1:2: {}", Cause::StrayQuote));
    check("x: float", "", "nan\n", "r.facts:1:1: `x` must be a float, but is \"nan\"");
}

#[test]
fn an_endless_source_is_refused() {
    let program = declare("s: symbol", "");
    let read = |byte, memory_limit| {
        let (format, options) =
            (&program.relations[0].inputs[0], Options { memory_limit, ..Options::default() });
        read(
            std::io::repeat(byte),
            "r.facts",
            format,
            (&program, 0),
            &mut Database::new(&program),
            &options,
        )
    };
    assert!(matches!(read(b'x', None), Err(ReadError::Malformed { cause: Cause::LongLine, .. })));
    assert!(
        matches!(read(b'\n', Some(1 << 20)), Err(ReadError::Limit(error)) if error.relation == "r")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::with_cases(64) })]

    #[test]
    fn what_is_written_reads_back(
        rows in vec((any::<i64>(), 0..64u32, "[ab\0é\t\n\",]{0,3}|[ab]{6,26}", any::<f64>()), 0..40),
        quoted: bool,
    ) {
        let options = if quoted { "(rfc4180=true)" } else { "" };
        let program = declare("n: number, s: symbol, f: float, u: unsigned", options);
        let (mut database, mut given) = (Database::new(&program), Rows::new(4));
        for (number, shift, text, float) in rows {
            let text = if quoted { text } else { text.replace(['\t', '\n'], " ") };
            let symbol = database.symbols().intern(&text);
            given.push(&[from_number(number >> shift), symbol, from_float(float), number as u64 >> shift]);
        }
        database.insert(0, given);
        evaluate(&program, &mut database, &Options::default()).unwrap();
        let (text, written) = text_of(&program, &database);
        assert_eq!(written.ambiguous, 0);
        check("n: number, s: symbol, f: float, u: unsigned", options, &text, &text);
    }
}
