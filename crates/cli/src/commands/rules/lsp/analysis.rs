//! Compiling an open document, with the editor's text in place of the files on disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use lifeworld::RuleEnvironment;
use lifeworld_datalog::compile::{Checked, Includes};
use lifeworld_datalog::diagnostic::{Code, Diagnostic, Diagnostics};
use lifeworld_datalog::lint::lint;
use lifeworld_datalog::program::{Program, SourceFile, Span};
use lifeworld_rules::testing::{name_of, stock_folder, tidy};
use lifeworld_rules::{Pack, RuleFile, files_under};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;

use super::positions::range;
use crate::context::Result;

pub struct Workspace {
    /// The text of each open document, by its URI.
    pub open: BTreeMap<String, String>,
    pub environment: RuleEnvironment,
    /// The stock and installed rules as files, since an editor can go only to those.
    copies: TempDir,
}

pub struct Analysis {
    pub text: String,
    pub program: Program,
    /// Of each of the program's files.
    pub uris: Vec<String>,
    pub predicates: Vec<String>,
    /// The document's place among the files.
    own: usize,
    problems: Vec<Diagnostic>,
}

/// The open documents, by their paths.
#[derive(Clone)]
struct Buffers(BTreeMap<PathBuf, String>);

impl Buffers {
    fn read(&self, path: &Path) -> std::io::Result<String> {
        match self.0.get(path) {
            Some(text) => Ok(text.clone()),
            None => Ok(RuleFile::read(path, "")?.remove(0).text),
        }
    }
}

impl Includes for Buffers {
    fn load(&self, from: &str, path: &str) -> std::result::Result<SourceFile, String> {
        let path = tidy(&Path::new(from).with_file_name(path));
        let text = self.read(&path).map_err(|cause| cause.to_string())?;
        Ok(SourceFile { name: path.display().to_string(), text })
    }
}

/// A document that was never saved has no path, and goes by its URI.
fn path_of(uri: &str) -> PathBuf {
    let path = Url::parse(uri)
        .ok()
        .filter(|it| it.scheme() == "file")
        .and_then(|it| it.to_file_path().ok());
    path.unwrap_or_else(|| uri.into())
}

impl Workspace {
    pub fn new(environment: RuleEnvironment) -> Result<Self> {
        let copies = tempfile::Builder::new().prefix("lifeworld-rules-").tempdir()?;
        let workspace = Self { open: BTreeMap::new(), environment, copies };
        RuleFile::stock().iter().try_for_each(|file| workspace.copy(file, "").map(drop))?;
        Ok(workspace)
    }

    fn copy(&self, file: &RuleFile, folder: &str) -> std::io::Result<PathBuf> {
        let parts = Path::new(&file.name).components();
        let name: PathBuf =
            parts.filter(|it| matches!(it, std::path::Component::Normal(_))).collect();
        let path = self.copies.path().join(folder).join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(&path, &file.text).map(|()| path)
    }

    pub fn analyse(&self, uri: &str) -> Analysis {
        let buffers =
            Buffers(self.open.iter().map(|(uri, text)| (path_of(uri), text.clone())).collect());
        let (path, text) = (path_of(uri), self.open.get(uri).cloned().unwrap_or_default());
        let own = RuleFile { name: name_of(&path), text: text.clone() };
        // Inside the stock pack's own folder, its files stand in for the embedded ones.
        let folder = stock_folder(&path);
        let (stock, files) = match &folder {
            Some(folder) => (stock_in(folder, &buffers), Vec::new()),
            None => (RuleFile::stock(), self.beside_installed(&own)),
        };
        let Checked { program, diagnostics: mut problems } =
            match Pack::compiler(&stock, &files, &self.environment.zone) {
                Ok(compiler) => compiler.includes(buffers).check(),
                Err(error) => {
                    let files = vec![SourceFile { name: own.name.clone(), text: text.clone() }];
                    let problem =
                        Diagnostic::new(Code::Include, Span::default(), error.to_string());
                    Checked {
                        program: Program { files, ..Program::default() },
                        diagnostics: vec![problem],
                    }
                }
            };
        let vocabulary = &self.environment.vocabulary;
        problems.extend(lint(&program, vocabulary, !problems.iter().any(Diagnostic::is_error)));
        problems.extend(lifeworld_rules::idle_additions(&program));

        let stock_path = folder.unwrap_or_else(|| self.copies.path().join("stock"));
        let uri_of = |file: &SourceFile| {
            let path = match file.name.strip_prefix("stock/") {
                _ if file.name == own.name => return uri.to_owned(),
                Some(name) => stock_path.join(name),
                None => PathBuf::from(&file.name),
            };
            let open = self.open.keys().find(|uri| path_of(uri) == path).cloned();
            open.or_else(|| Url::from_file_path(path).ok().map(String::from)).unwrap_or_default()
        };
        Analysis {
            uris: program.files.iter().map(uri_of).collect(),
            own: program.files.iter().position(|file| file.name == own.name).unwrap_or(usize::MAX),
            problems: Diagnostics::new(problems, Vec::new()).list,
            predicates: vocabulary.known.iter().cloned().collect(),
            text,
            program,
        }
    }

    /// The document takes the place of an installed file of the same name, with what that includes.
    fn beside_installed(&self, own: &RuleFile) -> Vec<RuleFile> {
        let name = Path::new(&own.name).file_name();
        let is_own = |file: &RuleFile| Path::new(&file.name).file_name() == name;
        let others = self.environment.installed.iter().filter(|files| !files.iter().any(is_own));
        let copy = |file: &RuleFile| {
            let path = self.copy(file, "installed").ok()?;
            Some(RuleFile { name: path.display().to_string(), text: file.text.clone() })
        };
        others.flatten().filter_map(copy).chain([own.clone()]).collect()
    }
}

fn stock_in(folder: &Path, buffers: &Buffers) -> Vec<RuleFile> {
    let mut paths = files_under(folder).unwrap_or_default();
    paths.retain(|path| path.extension().is_some_and(|it| it == "dl"));
    let read =
        |path: &PathBuf| Some(RuleFile { name: name_of(path), text: buffers.read(path).ok()? });
    paths.iter().filter_map(read).collect()
}

impl Analysis {
    pub fn location(&self, span: Span) -> Value {
        let text = &self.program.files[span.file].text;
        json!({"uri": self.uris[span.file], "range": range(text, span.start..span.end)})
    }

    /// The document's own, and at its start the errors that other files have.
    pub fn diagnostics(&self) -> Vec<Value> {
        let shown = self.problems.iter().filter(|it| it.is_error() || it.span.file == self.own);
        let diagnostic = |problem: &Diagnostic| {
            let (mut message, mut notes) = (problem.message.clone(), problem.notes.clone());
            let mut bytes = problem.span.start..problem.span.end;
            if problem.span.file != self.own {
                notes.push((problem.span, message.clone()));
                (bytes, message) =
                    (0..0, format!("{}: {message}", self.program.location(problem.span)));
            }
            message.extend(problem.hint.iter().map(|hint| format!("\n{hint}")));
            let related = notes
                .iter()
                .map(|(span, note)| json!({"location": self.location(*span), "message": note}));
            json!({
                "range": range(&self.text, bytes),
                "severity": if problem.is_error() { 1 } else { 2 },
                "code": problem.code.text(),
                "source": "lifeworld",
                "message": message,
                "relatedInformation": Vec::from_iter(related),
            })
        };
        shown.map(diagnostic).collect()
    }
}
