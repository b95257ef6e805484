//! Parsing the files of a layer, and those that they include.

use super::Includes;
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::{SourceFile, Span};
use crate::syntax::ast::{Item, Name};
use crate::syntax::parse_file;

/// The paths that `text` includes, as they are written.
pub fn included_paths(text: &str) -> Vec<String> {
    let items =
        if text.contains("include") { parse_file(0, text, &mut Vec::new()) } else { Vec::new() };
    let path = |item| if let Item::Include(path) = item { Some(path.text) } else { None };
    items.into_iter().filter_map(path).collect()
}

pub(super) struct Loader<'a> {
    includes: Option<&'a dyn Includes>,
    pub files: Vec<SourceFile>,
    pub diagnostics: Vec<Diagnostic>,
    /// Where the files of the current layer begin.
    first: usize,
}

impl<'a> Loader<'a> {
    pub fn new(includes: Option<&'a dyn Includes>) -> Self {
        Self { includes, files: Vec::new(), diagnostics: Vec::new(), first: 0 }
    }

    pub fn layer(&mut self, files: &[SourceFile]) -> Vec<Item> {
        self.first = self.files.len();
        let mut items = Vec::new();
        for file in files {
            self.add(file.clone(), 0, &mut items);
        }
        super::component::expand(items, &mut self.diagnostics)
    }

    fn add(&mut self, mut file: SourceFile, depth: usize, items: &mut Vec<Item>) {
        let same = |other: &SourceFile| other.name == file.name && other.text == file.text;
        if self.files[self.first..].iter().any(same) {
            return;
        }
        let index = self.files.len();
        if file.text.len() > limits::FILE_BYTES {
            file.text.clear();
            let message = format!("a rule file may have {} MiB", limits::FILE_BYTES >> 20);
            let error =
                Diagnostic::new(Code::Limit, Span { file: index, start: 0, end: 0 }, message);
            self.diagnostics.push(error.hint("load bulk data with `.input`"));
        }
        let parsed = parse_file(index, &file.text, &mut self.diagnostics);
        self.files.push(file);
        for item in parsed {
            match item {
                Item::Include(path) => match self.find(&path, depth) {
                    Ok(included) => self.add(included, depth + 1, items),
                    Err(cause) => {
                        let message = format!("cannot include `{}`: {cause}", path.text);
                        self.diagnostics.push(Diagnostic::new(Code::Include, path.span, message));
                    }
                },
                item => items.push(item),
            }
        }
    }

    fn find(&self, path: &Name, depth: usize) -> Result<SourceFile, String> {
        if depth == limits::INCLUDE_DEPTH {
            return Err(format!("includes may be nested {} deep", limits::INCLUDE_DEPTH));
        }
        if self.files.len() >= limits::FILES {
            return Err(format!("a program may have {} files", limits::FILES));
        }
        let includes = self.includes.ok_or("these rules do not come from a folder")?;
        includes.load(&self.files[path.span.file].name, &path.text)
    }
}
