//! Source text to a checked [`Program`].
//!
//! There are two layers. The library is compiled first, and knows nothing of the user's files. They
//! see its relations and types and may add rules to its relations; a declaration of theirs hides the
//! library's name from them alone.

mod aggregate;
mod alternatives;
mod bare;
mod builder;
mod columns;
mod component;
mod declare;
mod expression;
mod finish;
mod grounding;
mod infer;
mod io;
mod load;
mod lower;
mod question;
mod record;
mod rename;
mod singleton;
pub(crate) mod stratify;
mod types;

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::functor::HostFunctor;
use crate::functor::signature::NAMED;
use crate::program::{Program, SourceFile, Span};
use builder::Builder;
use load::Loader;
pub use load::included_paths;
pub use question::Pattern;

/// Where `.include` finds files.
pub trait Includes: Send + Sync {
    /// The file that `path` means when written in the file named `from`, or why there is none.
    /// Files of the same name are taken to be the same file, and read once.
    fn load(&self, from: &str, path: &str) -> Result<SourceFile, String>;
}

/// What a program keeps of its compilation, so that questions can be compiled against it.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    types: types::Types,
    /// The declared type of each column of each relation.
    column_types: Vec<Vec<types::TypeId>>,
    hosts: Vec<Arc<HostFunctor>>,
    /// The library's files come first in [`Program::files`].
    pub(crate) library_files: usize,
}

impl Scope {
    /// The name of each type in sight, with its declaration unless it is built in.
    pub fn types(&self) -> impl Iterator<Item = (&str, Option<Span>)> {
        self.types.names.iter().map(|(name, &id)| (name.as_str(), self.types.all[id].span))
    }

    /// The name of each functor that is written as a call.
    pub fn functors(&self) -> impl Iterator<Item = &str> {
        let built_in = NAMED.iter().map(|entry| entry.0).chain(expression::FORMS);
        built_in.chain(self.hosts.iter().map(|host| host.name.as_str()))
    }
}

#[derive(Clone, Default)]
pub struct Compiler {
    library: Vec<SourceFile>,
    files: Vec<SourceFile>,
    hosts: Vec<Arc<HostFunctor>>,
    includes: Option<Arc<dyn Includes>>,
}

/// Errors and warnings, with as much of the program as made sense.
pub struct Checked {
    /// Fit to evaluate only if there are no errors.
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
}

/// Compiles one self-contained file.
pub fn compile(name: &str, text: &str) -> Result<Program, Diagnostics> {
    Compiler::new().file(name, text).compile()
}

impl Compiler {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn library(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.library.push(SourceFile { name: name.into(), text: text.into() });
        self
    }

    pub fn file(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.files.push(SourceFile { name: name.into(), text: text.into() });
        self
    }

    /// One called `time`, from a symbol to a number, also reads a quoted date that stands where a
    /// number must.
    pub fn functor(mut self, functor: HostFunctor) -> Self {
        self.hosts.push(Arc::new(functor));
        self
    }

    pub fn includes(self, includes: impl Includes + 'static) -> Self {
        Self { includes: Some(Arc::new(includes)), ..self }
    }

    /// Fails with every error, and no warnings.
    pub fn compile(&self) -> Result<Program, Diagnostics> {
        let Checked { program, mut diagnostics } = self.build(false);
        diagnostics.retain(Diagnostic::is_error);
        if diagnostics.is_empty() {
            return Ok(program);
        }
        Err(Diagnostics::new(diagnostics, program.files))
    }

    pub fn check(&self) -> Checked {
        self.build(true)
    }

    fn build(&self, warn: bool) -> Checked {
        let mut loader = Loader::new(self.includes.as_deref());
        let library = loader.layer(&self.library);
        let library_files = loader.files.len();
        let user = loader.layer(&self.files);
        let Loader { files, mut diagnostics, .. } = loader;

        let scope = Scope { hosts: self.hosts.clone(), library_files, ..Scope::default() };
        let mut program = Program { files, scope, ..Program::default() };
        // With a part missing, most further errors would be echoes.
        if !diagnostics
            .iter()
            .any(|one| matches!(one.code, Code::Include | Code::Unsupported | Code::BadComponent))
        {
            let mut builder = Builder::new(&mut program, warn);
            builder.layer(&library);
            builder.layer(&user);
            diagnostics.extend(builder.diagnostics);
            diagnostics.extend(stratify::stratify(&mut program));
        }
        Checked { program, diagnostics }
    }
}
