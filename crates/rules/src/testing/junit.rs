//! Reports as JUnit XML, which CI systems read.

use std::io;

use quick_xml::Writer;
use quick_xml::events::BytesText;

use super::{PropertyReport, TestReport};

struct Case<'a> {
    file: &'a str,
    name: &'a str,
    failure: Option<String>,
}

impl TestReport {
    /// As JUnit XML, with a suite for each scenario file.
    pub fn junit(&self) -> String {
        let cases = self.tests.iter().map(|test| Case {
            file: &test.file,
            name: &test.name,
            failure: (!test.passed).then(|| test.failures.join("\n")),
        });
        let mut cases = Vec::from_iter(cases);
        // A run can fail with no failing test, and CI must still see that.
        if !self.passed && cases.iter().all(|case| case.failure.is_none()) {
            let name = if cases.is_empty() { "there are tests" } else { "every rule fires" };
            cases.push(Case { file: "rules test", name, failure: Some(self.to_string()) });
        }
        document(&cases)
    }
}

impl PropertyReport {
    /// As JUnit XML, with a suite for each file.
    pub fn junit(&self) -> String {
        let cases = self.properties.iter().map(|property| Case {
            file: &property.file,
            name: &property.name,
            failure: (!property.passed).then(|| property.to_string()),
        });
        let mut cases = Vec::from_iter(cases);
        if cases.is_empty() {
            let failure = Some(self.to_string());
            cases.push(Case { file: "rules prop", name: "there are properties", failure });
        }
        document(&cases)
    }
}

fn document(cases: &[Case<'_>]) -> String {
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    let suites = |writer: &mut Writer<_>| {
        cases.chunk_by(|a, b| a.file == b.file).try_for_each(|cases| {
            suite(writer, "testsuite", cases[0].file, cases, |writer| {
                cases.iter().try_for_each(|case| case.write(writer))
            })
        })
    };
    // Writing to memory cannot fail.
    let _ = suite(&mut writer, "testsuites", "lifeworld rules", cases, suites);
    let body = writer.into_inner();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", String::from_utf8_lossy(&body))
}

fn suite(
    writer: &mut Writer<Vec<u8>>,
    element: &str,
    name: &str,
    cases: &[Case<'_>],
    content: impl FnOnce(&mut Writer<Vec<u8>>) -> io::Result<()>,
) -> io::Result<()> {
    let failures = cases.iter().filter(|case| case.failure.is_some()).count().to_string();
    let attributes =
        [("name", &*legal(name)), ("tests", &cases.len().to_string()), ("failures", &failures)];
    writer
        .create_element(element)
        .with_attributes(attributes)
        .write_inner_content(content)
        .map(drop)
}

impl Case<'_> {
    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let (name, file) = (legal(self.name), legal(self.file));
        let attributes = [("name", &*name), ("classname", &*file), ("file", &*file)];
        let element = writer.create_element("testcase").with_attributes(attributes);
        let Some(failure) = self.failure.as_deref().map(legal) else {
            return element.write_empty().map(drop);
        };
        let message = ("message", failure.lines().next().unwrap_or_default());
        let content = |writer: &mut Writer<_>| {
            let element = writer.create_element("failure").with_attribute(message);
            element.write_text_content(BytesText::new(&failure)).map(drop)
        };
        element.write_inner_content(content).map(drop)
    }
}

/// XML has no way to write most control characters.
fn legal(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && c != '\n' || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
